import assert from "node:assert/strict";
import { test } from "node:test";
import { waitFor } from "../typescript/server.js";
import { button, field, groundOf, joinIn, letTimePass, onStage, placeOf, yard } from "./stage.js";

const scene = `${yard}profiles = { pig = {}, wolf = {} }\nspawns = [{ positions = [[25, 15]] }]`;

test("letters in a menu are the menu's, and no key makes a player", () =>
  onStage(scene, async (stage) => {
    const { page, backend } = stage;
    const menu = field(page, "Profile to tune");
    await button(page, "Tune").click();
    await menu.press("w");
    assert.equal(await menu.inputValue(), "wolf");
    await menu.press("ArrowUp");
    assert.equal(await menu.inputValue(), "pig");
    await menu.press("p");
    await letTimePass(stage);
    assert.equal((await backend.status()).paused, false);

    const view = await groundOf(page);
    await page.keyboard.press("Escape");
    await page.keyboard.down("KeyD");
    await waitFor("the pan", async () => (await groundOf(page)) !== view);
    await page.keyboard.up("KeyD");
    await letTimePass(stage);
    assert.equal(await placeOf(backend), undefined);
  }));

test("after a menu has been picked from with the mouse, the arrows run", () =>
  onStage(scene, async ({ page, backend }) => {
    const size = field(page, "Size of the wave");
    await button(page, "Wave").click();
    await size.focus();
    await size.selectOption("2000");
    for (let press = 0; press < 3; ++press) await page.keyboard.press("ArrowDown");
    assert.equal(await size.inputValue(), "2000");
    await size.focus();
    await size.dispatchEvent("pointerdown");
    await page.keyboard.press("ArrowDown");
    assert.equal(await size.inputValue(), "2000", "opened, and shut with no change");

    await joinIn(page);
    await button(page, "Wave").click();
    await size.focus();
    await size.selectOption("20");
    const start = await waitFor("the guest", () => placeOf(backend));
    await page.keyboard.down("ArrowDown");
    await waitFor("the run", async () => ((await placeOf(backend))?.y ?? 0) < start.y - 2);
    assert.equal(await size.inputValue(), "20");
  }));

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import type { Client } from "../../clients/typescript/src/client/node.js";
import { LiveServer, waitFor } from "../typescript/server.js";
import { button, field, letTimePass, onStage, sceneOf } from "./stage.js";

const one = "spawns = [{ positions = [[0, 0]] }]\n";
const profileOf = async (client: Client) => (await sceneOf(client)).profiles.default;
const speedOf = async (client: Client) => (await profileOf(client)).movement?.maxSpeed;
const loaded = (scene: string) => LiveServer.during({ scene }, (other) => profileOf(other.join()));

async function save(page: Page, name: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFileSync(await file.path(), "utf8");
}

test("a value that is typed and not entered is in the saved file, and a wrong one stops the save", () =>
  onStage(one, async ({ page }) => {
    await button(page, "Tune").click();
    for (const [name, speed] of [
      ["Save profile", 6.5],
      ["Save whole scene", 7.5],
    ] as const) {
      await field(page, "movement.max_speed").fill(`${speed}`);
      assert.equal((await loaded(await save(page, name))).movement?.maxSpeed, speed);
    }
    let downloads = 0;
    page.on("download", () => ++downloads);
    await field(page, "movement.max_speed").fill("500");
    await button(page, "Save profile").click();
    await page.getByText("Nothing was saved, because movement.max_speed").waitFor();
    await field(page, "movement.max_speed").fill("5");
    assert.match(await save(page, "Save profile"), /max_speed = 5,/);
    assert.equal(downloads, 1);
  }));

test("a saved profile is the tuned one, even as a patch of the profile that it came from", () => {
  const lent = `[profiles.default]
movement.max_speed = 6
cohesion.enabled = true
avoid_bounds.obstacle_tags = ["fire"]`;
  return onStage(one + lent, async ({ page, server, backend }) => {
    await button(page, "Tune").click();
    await field(page, "cohesion.enabled").uncheck();
    await page.getByRole("button", { name: /^Reset movement.max_speed(?! to the scene)/ }).click();
    await page.getByText("Avoid bounds", { exact: true }).click();
    await field(page, "avoid_bounds.obstacle_tags").fill("");
    await page.keyboard.press("Enter");
    await waitFor("no tags", async () => !(await profileOf(backend)).avoidBounds?.obstacleTags[0]);
    const saved = await save(page, "Save profile");
    const tuned = await profileOf(backend);
    assert.deepEqual([tuned.movement?.maxSpeed, tuned.cohesion?.enabled], [4, false]);
    const lender = join(server.dir, "lender.toml");
    writeFileSync(lender, lent);
    assert.deepEqual(await loaded(`profiles_from = "${lender}"\n${saved}`), tuned);
  });
});

test("what is typed is used, refused with a reason or cancelled, and never misread", () =>
  onStage(one, async (stage) => {
    const { page, backend } = stage;
    const type = async (text: string, key: string) => {
      await field(page, "movement.max_speed").selectText();
      await page.keyboard.type(text);
      await page.keyboard.press(key);
    };
    await button(page, "Tune").click();
    await type("5,8", "Enter");
    await waitFor("a change", async () => (await speedOf(backend)) !== 4);
    assert.equal(await speedOf(backend), 5.8);
    for (const [text, reason] of [
      ["500", "This must be from 0 to 100."],
      ["fast", "This must be a number."],
      ["1,000", "Write 1000 or 1."],
    ]) {
      await type(text, "Tab");
      await page.getByRole("alert").getByText(`${reason} It is still 5.8.`).waitFor();
    }
    await type("9", "Escape");
    await page.keyboard.press("Tab");
    await letTimePass(stage);
    assert.equal(await field(page, "movement.max_speed").inputValue(), "5.8");
    assert.equal(await page.getByText("It is still").count(), 0);
    assert.equal(await speedOf(backend), 5.8);
  }));

test("a reset says where it goes, and the scene's value outlives changes and a reload", () =>
  onStage(`${one}profiles.default.movement.max_speed = 2.5`, async ({ page, backend }) => {
    await button(page, "Tune").click();
    const toDefault = button(page, "Reset movement.max_speed to the built-in default, 4");
    assert.equal(await toDefault.innerText(), "default 4");
    await toDefault.click();
    await waitFor("the default", async () => (await speedOf(backend)) === 4);
    await page.reload();
    await button(page, "Tune").click();
    await button(page, "Reset movement.max_speed to the scene's value, 2.5").click();
    await waitFor("the scene's value", async () => (await speedOf(backend)) === 2.5);
  }));

test("a field that has the focus shows another designer's change, and keeps a draft beside it", () =>
  onStage(one, async ({ page, backend }) => {
    const speed = field(page, "movement.max_speed");
    const change = (maxSpeed: number) =>
      backend.setProfile({ name: "default", profile: { movement: { maxSpeed } } });
    await button(page, "Tune").click();
    await speed.press("End");
    await speed.press("5");
    await speed.press("Backspace");
    await change(7);
    await waitFor("their value", async () => (await speed.inputValue()) === "7");
    await speed.fill("3");
    await change(8);
    await page.getByText("Somebody else has made this 8.").waitFor();
    assert.equal(await speed.inputValue(), "3");
    await speed.press("Escape");
    assert.equal(await speed.inputValue(), "8");
  }));

test("a setting that cannot work is warned of as by check, until it is mended", () =>
  onStage(`${one}profiles.default.surround.standoff = 3`, async ({ page }) => {
    const warning = page.getByRole("button", {
      name: /strike.reach is less than the standoff of 3/,
    });
    await button(page, "Tune").click();
    await field(page, "strike.enabled").check();
    await warning.click();
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type("3.5\n");
    await warning.waitFor({ state: "detached" });
    assert.equal(await field(page, "strike.reach").inputValue(), "3.5");
  }));

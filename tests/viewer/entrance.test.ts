import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { waitFor } from "../typescript/server.js";
import { button, field, groundOf, onStage, yard } from "./stage.js";

const scene = `${yard}targets = [{ id = "p" }]`;
const onKeyedStage = (work: Parameters<typeof onStage>[1]) => onStage(scene, work, { keyed: true });
const isIn = (page: Page, role: string) =>
  page.getByTitle("What your token allows").getByText(role).waitFor();

test("a good token for another room leads to that room", () =>
  onKeyedStage(async ({ page, server }) => {
    await page.goto(`http://${server.address}/#room=other&token=${server.token("designer")}`);
    await button(page, "Go to test").click();
    await isIn(page, "designer");
    assert.ok(await field(page, "Room").isDisabled());
  }));

test("a whole link, or a token with what was copied around it, is taken where a token is asked for", () =>
  onKeyedStage(async ({ page, server }) => {
    const home = `http://${server.address}/`;
    for (const [start, role, wrap] of [
      ["#room=gone", "spectator", (token: string) => `see it at ${home}#room=test&token=${token}.`],
      ["#token=TOKEN", "designer", (token: string) => `Bearer "${token}"`],
    ] as const) {
      // The query makes it load afresh, which a change after # alone would not.
      await page.goto(`${home}?${role}${start}`);
      await page.getByText("This server needs a token").waitFor();
      await page.getByLabel("Token").fill(wrap(server.token(role)));
      await button(page, "Join").click();
      await isIn(page, role);
    }
  }));

test("a page whose room is closed says so, and goes back in when the room opens again", () =>
  onKeyedStage(async ({ page, server }) => {
    const lobby = server.join({ room: "*", token: server.tokenFor("*", "backend") });
    await page.goto(`http://${server.address}/#token=${server.token("spectator")}`);
    await isIn(page, "spectator");
    await lobby.closeRoom({ room: "test" });
    await page.getByText("This page will join test when it opens.").waitFor();
    await field(page, "Another token or link").waitFor();
    await lobby.createRoom({ room: "test", spawns: [{ positions: [{ x: 1 }, { x: 3 }] }] });
    await page.getByText("2 agents").waitFor();
  }));

test("a player who may not move is offered no Play, and its keys pan", () =>
  onKeyedStage(async ({ page, server }) => {
    const token = server.token("player", "--target", "p", "--no-move");
    await page.goto(`http://${server.address}/#token=${token}`);
    await page.getByRole("button", { name: "p", exact: true, pressed: true }).waitFor();
    assert.equal(await button(page, "Play").count(), 0);
    const view = await groundOf(page);
    await page.keyboard.down("ArrowRight");
    await page.getByRole("button", { name: "p", exact: true, pressed: false }).waitFor();
    await waitFor("the pan", async () => (await groundOf(page)) !== view);
    assert.equal(await page.getByText("does not allow").count(), 0);
  }));

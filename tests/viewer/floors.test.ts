import assert from "node:assert/strict";
import { resolve } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { waitFor } from "../typescript/server.js";
import { button, colorAt, field, isNear, joinIn, onStage, pixelsOf, placeOf } from "./stage.js";

// The bridge is 4 m up, along y = -6. Agent 1 stands on it, and agent 2 under it.
const keep = `level = { file = ${JSON.stringify(resolve("scenes/keep.obj"))}, bake = {} }
profiles.default = { movement.max_speed = 0, body.radius = 0.8 }
spawns = [{ positions = [[6, -6, 4], [2, -6, 0]] }]
`;

const pixelsAt = (page: Page, x: number, y: number) => pixelsOf(page, x, y, 1);
const click = async (page: Page, x: number, y: number) =>
  page.mouse.click(...(await pixelsAt(page, x, y)));
const redAt = async (page: Page, x: number, y: number) =>
  (await colorAt(page, await pixelsAt(page, x, y)))[0];

test("the floor on top is the one that is shown brightly, picked and spawned on", () =>
  onStage(keep, async ({ page, backend }) => {
    const spawnedHeights = async () => {
      await button(page, "Wave").click();
      await field(page, "Size of the wave").selectOption("20");
      await click(page, -5, -6);
      const wave = await waitFor("the wave", async () => {
        const spawned = (await backend.listAgents()).agents.filter(({ id }) => id > 2);
        return spawned.length > 0 && spawned;
      });
      await backend.despawn({ agents: { ids: wave.map(({ id }) => id) } });
      await button(page, "Inspect").click();
      return [...new Set(wave.map(({ position }) => Math.round(position?.z ?? NaN)))];
    };
    await waitFor("the agent on the bridge", async () => (await redAt(page, 6, -6)) > 180);
    const [yard, bridge] = [await redAt(page, 0, 6), await redAt(page, -2, -6)];
    const covered = await redAt(page, 2, -6);
    assert.ok(
      yard + 30 < bridge && bridge < covered && covered < 150,
      `${[yard, bridge, covered]}`,
    );
    assert.deepEqual(await spawnedHeights(), [4]);
    await click(page, 6, -6);
    await page.getByText("agent 1").waitFor();
    await page.getByText("4 m", { exact: true }).waitFor();

    await page.getByTitle("Look at one range of heights").press("Enter");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Home");
    await page.keyboard.press("ArrowRight");
    await page.getByText("0 to 0.5 m").waitFor();
    await click(page, 2, -6);
    await page.getByText("agent 2").waitFor();
    await waitFor("the yard alone", async () => (await redAt(page, 6, -6)) < yard + 10);
    assert.deepEqual(await spawnedHeights(), [0]);
  }));

test("a player runs up the stair and onto the bridge, and an agent's link is named", () =>
  onStage(keep, async ({ page, backend }) => {
    await joinIn(page);
    await click(page, -8, -6);
    await waitFor("the bridge", async () => {
      const place = await placeOf(backend);
      return isNear(place, -8, -6) && Math.round(place?.z ?? 0) === 4;
    });

    await backend.despawn({ agents: { ids: [1] } });
    await backend.setLink({
      id: "<b>rope",
      from: [2, -6, 0],
      to: [-5, -6, 4],
      kind: "climb",
      seconds: 6,
    });
    await page.getByText("1 agent", { exact: true }).waitFor();
    await page.getByRole("button", { name: /^default/ }).click();
    await backend.setProfile({ name: "default", profile: { movement: { maxSpeed: 4 } } });
    await page.getByText("<b>rope").waitFor();
    await button(page, "Horde").click();
    await button(page, "state").click();
    await page.getByRole("button", { name: /^crossing.* 1$/ }).waitFor();
  }));

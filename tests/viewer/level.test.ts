import assert from "node:assert/strict";
import { test } from "node:test";
import { waitFor } from "../typescript/server.js";
import {
  button,
  clickAt,
  colorAt,
  letTimePass,
  onStage,
  pixelsOf,
  sceneOf,
  yard,
} from "./stage.js";

const far = `${yard}profiles.default.movement.max_speed = 0\n`;

test("Erase removes only what is lit, once for a double-click, and Undo brings all back", () =>
  onStage(
    `${far}targets = [{ id = "p", position = [1.1, 8], radius = 0.3, path = { speed = 0, points = [[9, 9]] } }, { id = "q", position = [25, 12] }]
spawns = [{ positions = [[25, 15]], target = "p" }]
obstacles = [
  { wall = { points = [[0, 5], [0, 11]], thickness = 1 } },
  { id = "house", tags = ["house"], box = { center = [0, -8], size = [10, 8] } },
  { id = "fence", wall = { points = [[-8, -8], [8, -8]], thickness = 0.6 }, blocks_sight = false },
]`,
    async (stage) => {
      const { page, backend } = stage;
      const before = await sceneOf(backend);
      const left = async () => {
        const { obstacles, targets } = await sceneOf(backend);
        return [...obstacles, ...targets].map(({ id }) => id).join();
      };
      const expectLeft = async (ids: string) => {
        await waitFor(ids, async () => (await left()).split(",").length <= ids.split(",").length);
        await letTimePass(stage);
        assert.equal(await left(), ids);
      };
      await button(page, "Erase").click();
      await clickAt(page, 0.2, 8);
      await expectLeft("fence,house,p,q");
      await page.mouse.dblclick(...(await pixelsOf(page, 0, -8)), { delay: 80 });
      await expectLeft("house,p,q");

      const player = await pixelsOf(page, 1.1, 8);
      await page.mouse.move(...player);
      await waitFor("a lit player", async () => {
        const [red, green] = await colorAt(page, player);
        return red > green + 60;
      });
      await page.mouse.click(...player);
      await expectLeft("house,q");

      await button(page, "Undo").click();
      await page.getByText("Put p back.").waitFor();
      await page.keyboard.press("ControlOrMeta+z");
      await page.keyboard.press("ControlOrMeta+z");
      await page.getByText("Put obstacle #0 back.").waitFor();
      const after = await sceneOf(backend);
      assert.deepEqual([after.obstacles, after.targets], [before.obstacles, before.targets]);
      const { scene } = await backend.getScene({ agents: true });
      assert.equal(scene?.spawns[0].target, "p");
      assert.ok(await button(page, "Undo").isDisabled());
    },
  ));

test("whatever is opened looks open, whoever opened it, and looks as it did once it is shut", () => {
  const tags = ["fence", "house", "water", "hedge", "tree", "tower", "stall"];
  const xOf = (i: number) => 8 * i - 24;
  const obstacles = tags.map(
    (tag, i) =>
      `{ id = "${tag}", tags = ["${tag}"], box = { center = [${xOf(i)}, 5], size = [5, 5] } }`,
  );
  const scene = `${far}spawns = [{ positions = [[25, 15]] }]\nobstacles = [${obstacles}]`;
  return onStage(scene, async ({ page, backend }) => {
    await button(page, "Door").click();
    for (const [i, id] of tags.entries()) {
      const color = async () => {
        await page.mouse.move(0, 0);
        return colorAt(page, await pixelsOf(page, xOf(i) + 0.4, 3.8));
      };
      const shut = await color();
      const change = async () =>
        (await color()).reduce((sum, part, at) => sum + Math.abs(part - shut[at]), 0);
      if (i % 2 === 0) await clickAt(page, xOf(i), 5);
      else await backend.setObstacle({ id, blocksMovement: false });
      await waitFor(`an open ${id}`, async () => {
        const { obstacles: all } = await sceneOf(backend);
        return all.find((one) => one.id === id)?.blocksMovement === false && (await change()) > 20;
      });
      await backend.setObstacle({ id, blocksMovement: true, tags: [id] });
      await waitFor(`a shut ${id}`, async () => (await change()) === 0);
    }
  });
});

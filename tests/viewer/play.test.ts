import assert from "node:assert/strict";
import { test } from "node:test";
import { waitFor } from "../typescript/server.js";
import {
  button,
  clickAt,
  colorAt,
  isNear,
  joinIn,
  onStage,
  pixelsOf,
  sceneOf,
  yard,
} from "./stage.js";

test("the mouse and the keys drive a target, which shoots, and a wave chases it", () =>
  onStage(
    `${yard}profiles.post.movement.max_speed = 0\nspawns = [{ profile = "post", positions = [[20, 5]] }]`,
    async ({ page, backend }) => {
      const position = async () => (await backend.listTargets()).targets[0]?.position;
      await joinIn(page);
      await clickAt(page, 8, 5);
      await waitFor("the walk", async () => isNear(await position(), 8, 5));

      await button(page, "Shoot").click();
      await page.keyboard.press("f");
      await clickAt(page, 20, 5);
      await waitFor("the kill", async () => (await backend.status()).agents === 0);

      await button(page, "Wave").click();
      await page.getByLabel("Size of the wave").selectOption("20");
      await clickAt(page, -20, 10);
      await waitFor("the chase", async () => {
        const { agents } = await backend.listAgents();
        return agents.length === 20 && agents.every(({ target }) => target.startsWith("guest"));
      });

      const { id } = (await backend.listTargets()).targets[0];
      await waitFor("a push by the backend to last", async () => {
        await backend.setTarget({ id, position: { x: 6, y: 5 } });
        await page.waitForTimeout(1000);
        return (await position())?.x === 6;
      });

      await page.keyboard.down("KeyW");
      await waitFor("the run", async () => ((await position())?.y ?? 0) > 8);
      await page.keyboard.up("KeyW");
      await page.keyboard.press("Escape");
      await waitFor("the leaving", async () => !(await position()));
    },
  ));

test("a wall is drawn, opened, shut and erased", () =>
  onStage(`${yard}spawns = [{ positions = [[25, 15]] }]`, async ({ page, backend }) => {
    const across = { from: { x: -5, y: 0 }, to: { x: 5, y: 0 } };
    const expectSight = (visible: boolean) =>
      waitFor(
        `sight to be ${visible}`,
        async () => (await backend.lineOfSight(across)).visible === visible,
      );
    const isDrawn = async () => (await colorAt(page, await pixelsOf(page, 0, 6)))[2] > 100;
    await button(page, "Wall").click();
    await page.mouse.move(...(await pixelsOf(page, 0, 8)));
    await page.mouse.down();
    await page.mouse.move(...(await pixelsOf(page, 0, -8)), { steps: 6 });
    await page.mouse.up();
    await expectSight(false);
    const points = (await sceneOf(backend)).obstacles[0].wall?.points ?? [];
    assert.ok(isNear(points[0], 0, 8) && isNear(points.at(-1), 0, -8));

    for (const [tool, solid] of [
      ["Door", false],
      ["Door", true],
      ["Erase", false],
    ] as const) {
      await button(page, tool).click();
      await waitFor("the page to catch up", async () => (await isDrawn()) !== solid);
      await clickAt(page, 0, 2);
      await expectSight(!solid);
    }
    assert.deepEqual((await sceneOf(backend)).obstacles, []);
  }));

test("what another page left open or behind can be shut as it was, or erased", () =>
  onStage(`${yard}spawns = [{ positions = [[25, 15]] }]`, async ({ page, backend }) => {
    const open = { blocksMovement: false, blocksSight: false, tags: ["fence", "opened_clear"] };
    await backend.setObstacle({ id: "pen", circle: { radius: 3 }, ...open });
    await backend.setTarget({ id: "guest", position: { x: 10, y: 5 } });
    const clickUntil = (x: number, y: number, isDone: () => Promise<boolean>) =>
      waitFor("the click to take", async () => {
        if (await isDone()) return true;
        await clickAt(page, x, y);
        await page.waitForTimeout(1000);
      });
    await button(page, "Erase").click();
    await clickUntil(10, 5, async () => (await backend.listTargets()).targets.length === 0);
    await button(page, "Door").click();
    const pen = async () => (await sceneOf(backend)).obstacles[0];
    await clickAt(page, 0, 0);
    await waitFor("the shutting", async () => (await pen()).blocksMovement !== false);
    assert.deepEqual([(await pen()).blocksSight, (await pen()).tags], [false, ["fence"]]);
  }));

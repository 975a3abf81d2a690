import assert from "node:assert/strict";
import { test } from "node:test";
import { waitFor } from "../typescript/server.js";
import { button, clickAt, colorAt, field, isNear, onStage, pixelsOf, yard } from "./stage.js";

test("agents in a box are selected and sent, and their order is drawn and explained", () =>
  onStage(
    `${yard}spawns = [{ positions = [[-20, 0], [-20, 1], [-20, 12]] }]`,
    async ({ page, backend }) => {
      await button(page, "Order").click();
      await page.mouse.move(...(await pixelsOf(page, -24, -4)));
      await page.mouse.down();
      await page.mouse.move(...(await pixelsOf(page, -16, 4)), { steps: 4 });
      await page.mouse.up();
      await clickAt(page, -10, 0);
      await waitFor("an order", async () => (await backend.listOrders()).groups.length === 1);
      const [{ order, agents }] = (await backend.listOrders()).groups;
      assert.ok(agents === 2 && isNear(order?.moveTo, -10, 0));
      await waitFor(
        "their arrival",
        async () => (await backend.explain({ id: 1 })).state === "idle",
      );

      await backend.pause();
      await clickAt(page, 20, 0);
      await page.mouse.move(0, 0);
      const [x, y] = await pixelsOf(page, 20, 0);
      await waitFor("its mark", async () => (await colorAt(page, [x, y + 7]))[1] > 120);
      await button(page, "Inspect").click();
      await clickAt(page, -10, 0);
      await page.getByText("move to", { exact: true }).waitFor();

      await button(page, "Order").click();
      await field(page, "Order to give").selectOption("dismiss");
      await clickAt(page, 0, 0);
      await waitFor("its end", async () => (await backend.listOrders()).groups.length === 0);
    },
  ));

test("zones are drawn, and so is a projectile until it meets a wall", () =>
  onStage(
    `${yard}paused = true
snapshot_every = 1
spawns = [{ positions = [[-25, 15]] }]
obstacles = [
  { circle = { center = [10, 10], radius = 5 }, zone.damage_per_second = 5 },
  { wall.points = [[4, -15], [4, -5]] },
]`,
    async ({ page, backend }) => {
      const red = async (x: number, y: number) =>
        (await colorAt(page, await pixelsOf(page, x, y)))[0];
      await waitFor("the zone", async () => (await red(11, 11)) > (await red(-11, 11)) + 30);
      await backend.fire({ origin: [-10, -12], velocity: [10, 0], radius: 1 });
      await backend.step({ ticks: 30 });
      await waitFor("the projectile", async () => (await red(0, -12)) > 200);
      await backend.step({ ticks: 30 });
      await waitFor("its end", async () => (await red(0, -12)) < 100);
      assert.ok((await red(10, -12)) < 100);
    },
  ));

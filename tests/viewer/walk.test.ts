import assert from "node:assert/strict";
import { test } from "node:test";
import { waitFor } from "../typescript/server.js";
import { button, clickAt, colorAt, isNear, joinIn, onStage, placeOf, yard } from "./stage.js";

const town = `profiles.default.movement.max_speed = 0
spawns = [{ positions = [[0, 15]] }]
targets = [{ id = "farmer", position = [-23, 0] }]
obstacles = [
  { wall = { points = [[-26, -17], [26, -17], [26, 17], [-26, 17], [-26, -17]], thickness = 1 } },
  { wall = { points = [[10, -17], [10, 17]] } },
]
`;

for (const [name, bounds] of [
  ["with", yard],
  ["without", ""],
]) {
  test(`${name} bounds, a guest starts where the others can reach it, and is followed`, () =>
    onStage(bounds + town, async ({ page, backend }) => {
      const box = await page.getByLabel("Map of the room").boundingBox();
      assert.ok(box);
      const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
      const playInTown = async () => {
        await button(page, "Play").click();
        const start = await waitFor("the guest", () => placeOf(backend));
        assert.ok(
          start.x > -25.5 && start.x < 10 && Math.abs(start.y) < 16.5,
          JSON.stringify(start),
        );
        const chip = page.getByRole("button", { name: /^guest/, pressed: true });
        await chip.waitFor();
        // With no bounds to stop at, the camera ends with the green marker in its middle.
        await waitFor("the marker", async () => bounds || (await colorAt(page, [x, y]))[1] > 200);
        await page.keyboard.press("Escape");
        await waitFor("the leaving", async () => !(await placeOf(backend)));
      };
      await button(page, "farmer").click();
      await page.waitForTimeout(1000);
      await playInTown();
      for (let drag = 0; drag < 3; ++drag) {
        await page.mouse.move(x + 300, y);
        await page.mouse.down();
        await page.mouse.move(x - 300, y);
        await page.mouse.up();
      }
      await playInTown();
    }));
}

test("a click behind a house is run to round it, and one inside is run as near to as can be", () =>
  onStage(
    `${yard}profiles.default.movement.max_speed = 0
spawns = [{ positions = [[-25, 15]] }]
obstacles = [
  { tags = ["house"], box = { center = [7, 0], size = [4, 10] } },
  { wall = { points = [[-2, 5], [5, 5]], thickness = 0 } },
  { wall = { points = [[-2, -5], [5, -5]], thickness = 0 } },
]`,
    async ({ page, backend }) => {
      const arrival = (x: number, y: number) =>
        waitFor(`(${x}, ${y})`, async () => isNear(await placeOf(backend), x, y));
      await joinIn(page);
      await arrival(0, 0);
      await clickAt(page, 12, 0);
      await arrival(12, 0);
      await clickAt(page, 8, 2);
      await arrival(9.5, 2);

      await clickAt(page, 28, 2);
      const points = [-6, 8].map((y) => ({ x: 22, y }));
      await backend.setObstacle({ id: "new", wall: { points } });
      await arrival(28, 2);
    },
  ));

test("a run follows a winding passage that is only as wide as the player", () => {
  const rows = ["#######", "....#.#", "###.#.#", "#...#.#", "#.#####", "#......", "#######"];
  const tiles = rows.flatMap((row, y) =>
    [...row].flatMap((tile, x) =>
      tile === "#" ? `{ box = { center = [${x + 3.5}, ${2.5 - y}], size = [1, 1] } }` : [],
    ),
  );
  const sides = [3, -4].map((y) => `{ wall.points = [[6, ${y}], [6, ${10 * y}]] }`);
  const scene = `${yard}spawns = [{ positions = [[-25, 15]] }]\nobstacles = [${tiles}, ${sides}]`;
  return onStage(scene, async ({ page, backend }) => {
    await joinIn(page);
    await clickAt(page, 13, 0);
    await waitFor("the far side", async () => isNear(await placeOf(backend), 13, 0));
  });
});

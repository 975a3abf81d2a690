import assert from "node:assert/strict";
import { test } from "node:test";
import { waitFor } from "../typescript/server.js";
import { button, clickAt, colorAt, field, onStage, pixelsOf, yard } from "./stage.js";

const duel = `${yard}paused = true
obstacles = [{ id = "gate", box = { center = [0, 12], size = [10, 2] }, health = 100 }]
spawns = [
  { profile = "knight", positions = [[-10, 0]] },
  { profile = "raider", positions = [[10, 0]] },
]
[profiles.knight]
targeting = { team = "blue", hostile_to = ["red"], range = 30 }
body.radius = 2
health.max = 100
[profiles.raider]
targeting = { team = "red", hostile_to = [] }
body.radius = 2
health.max = 100`;

test("a battle is coloured by team, and shows the health of agents and obstacles", () =>
  onStage(duel, async ({ page, backend }) => {
    const at = async (x: number, y: number) => colorAt(page, await pixelsOf(page, x, y));
    await page.getByRole("button", { name: /^blue\s*knight\s*1/ }).waitFor();
    assert.equal(await button(page, "team").getAttribute("aria-pressed"), "true");
    await waitFor("blue", async () => (await at(-10, 0))[2] > 200);
    const [red, , blue] = await at(10, 0);
    assert.ok(red > 200 && blue < 120);

    await backend.damage({ amount: 50, agents: { teams: ["red"] } });
    await waitFor("a hollow", async () => (await at(10, 0))[0] < 100);
    assert.ok((await at(10, 1.4))[0] > 180);

    const [x, y] = await pixelsOf(page, 0, 12);
    await backend.setObstacle({ id: "gate", health: 50 });
    await waitFor("a bar", async () => (await colorAt(page, [x - 10, y + 20]))[1] > 200);
    assert.ok((await colorAt(page, [x + 15, y + 20]))[1] < 60);
  }));

test("an agent says whom it fights, and its side can be tuned", () =>
  onStage(duel, async ({ page, backend }) => {
    await backend.step({ ticks: 2 });
    await backend.damage({ amount: 25, agents: { ids: [1] } });
    await clickAt(page, -10, 0);
    await page.getByText("75%").waitFor();
    assert.match(
      await page.locator("dl").innerText(),
      /agent 2\s+picked it within targeting.range, 30 m/,
    );

    await button(page, "Tune its profile").click();
    await page.getByText("Its side, and whom it fights.").click();
    for (const [label, text] of [
      ["targeting.hostile_to", ""],
      ["targeting.team", "green"],
    ]) {
      await field(page, label).fill(text);
      await field(page, label).press("Enter");
    }
    await button(page, "Horde").click();
    await page.getByRole("button", { name: /^green/ }).waitFor();
    const { scene } = await backend.getScene();
    assert.deepEqual(scene?.profiles.knight.targeting?.hostileTo, []);
  }));

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { waitFor } from "../typescript/server.js";
import { button, clickAt, colorAt, field, onStage, pixelsOf, yard } from "./stage.js";

const paused = `${yard}paused = true\n`;
const pullsOf = (page: Page) =>
  page.evaluate(() =>
    Array.from(document.querySelectorAll(".pull"), (pull) => pull.firstChild?.textContent),
  );

async function explain(page: Page, profile: string): Promise<string> {
  await button(page, "Horde").click();
  await page.getByRole("button", { name: new RegExp(`^${profile}`) }).click();
  await page.getByRole("heading", { name: profile }).waitFor();
  await page.getByText("Steering").waitFor();
  return page.locator("dl").innerText();
}

test("an orbiter, a guard on patrol and a lost agent with no leader are told as what they are", () =>
  onStage(
    `${paused}
profiles.wolf.orbit = { enabled = true, radius = 5 }
profiles.guard.line_of_sight = { enabled = true, max_distance = 3 }
profiles.dolt.out_of_sight = { enabled = true, sight_distance = 5, memory_time = 60 }
targets = [{ id = "p" }]
spawns = [
  { profile = "wolf", positions = [[5, 0]] },
  { profile = "guard", positions = [[20, 15]], patrol.points = [[20, 15], [20, -15]] },
  { profile = "dolt", positions = [[-25, 0]] },
  { positions = [[-23, 0]] },
]`,
    async ({ page, backend }) => {
      await backend.step({ ticks: 15 });
      await backend.despawn({ agents: { ids: [4] } });
      await backend.step({ ticks: 10 });
      await page.getByText("tick 25").waitFor();
      const wolf = await explain(page, "wolf");
      assert.match(wolf, /orbiting\s+circles its target at orbit.radius, 5 m/);
      assert.doesNotMatch(wolf, /approaching|Slot/);

      assert.match(await explain(page, "guard"), /patrolling.*line_of_sight.max_distance, 3 m/s);
      assert.deepEqual(await pullsOf(page), ["patrol", "blend"]);

      assert.equal((await backend.explain({ id: 3 })).state, "following");
      const dolt = await explain(page, "dolt");
      assert.match(dolt, /coasting\s+finds no leader.*memory_time, 60 s.*follow_radius, 6 m/s);
      assert.deepEqual(await pullsOf(page), ["coast", "blend"]);
    },
  ));

test("the bars share one scale, however strong a pull is", () =>
  onStage(
    `${paused}profiles.default.approach.weight = 8
targets = [{ id = "p", position = [25, 0] }]
spawns = [{ positions = [[0, 0]] }]`,
    async ({ page }) => {
      await explain(page, "default");
      const [approach, blend] = await page.evaluate(() =>
        Array.from(document.querySelectorAll(".bar"), (bar) =>
          getComputedStyle(bar).getPropertyValue("--share"),
        ),
      );
      assert.equal(Math.round(Number.parseFloat(approach) / Number.parseFloat(blend)), 8);
      assert.ok(Number.parseFloat(approach) < 101);
    },
  ));

test("the field of view stops at what hides, and not at what is seen over", () =>
  onStage(
    `${paused}profiles.default.line_of_sight = { enabled = true, max_distance = 18, fov_deg = 150 }
obstacles = [
  { wall = { points = [[6, 1], [6, 12]], thickness = 0.5 } },
  { wall = { points = [[6, -1], [6, -12]], thickness = 0.5 }, blocks_sight = false },
]
spawns = [{ positions = [[0, 0]] }]`,
    async ({ page, backend }) => {
      const green = async (x: number, y: number) =>
        (await colorAt(page, await pixelsOf(page, x, y)))[1];
      const bare = await green(-12.5, 6.5);
      await clickAt(page, 0, 0);
      await waitFor("the fan", async () => (await green(12.5, -6.5)) > bare + 8);
      assert.ok((await green(4, 3)) > bare + 8);
      assert.equal(await green(12.5, 6.5), bare);

      const lineOfSight = { obstacleTags: ["smoke"] };
      await backend.setProfile({ name: "default", profile: { lineOfSight } });
      await waitFor("sight through the wall", async () => (await green(12.5, 6.5)) > bare + 8);
    },
  ));

test("an agent that is given another profile is shown and tuned as that one", () =>
  onStage(`${paused}profiles.ghoul = {}\nspawns = [{ positions = [[0, 0]] }]`, async (stage) => {
    const { page, backend } = stage;
    await explain(page, "default");
    await backend.updateAgents({ agents: { ids: [1] }, profile: "ghoul" });
    await page.getByRole("heading", { name: "ghoul" }).waitFor();
    await button(page, "Tune its profile").click();
    assert.equal(await field(page, "Profile to tune").inputValue(), "ghoul");
  }));

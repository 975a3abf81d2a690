import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { profileGroups } from "hordewire";
import { LiveServer, waitFor } from "../typescript/server.js";
import { button, colorAt, onStage, pixelsOf, sceneOf, yard } from "./stage.js";

test("every parameter has a control that acts on the room, and the export loads as a scene", () =>
  onStage("spawns = [{ positions = [[0, 0]] }]", async ({ page, backend }) => {
    const profile = async (client = backend) => (await sceneOf(client)).profiles.default;
    const field = (label: string) => page.getByLabel(label, { exact: true });
    await button(page, "Tune").click();
    const labels = await page
      .locator("details :is(input, select)")
      .evaluateAll((all) => all.map((e) => e.ariaLabel));
    for (const group of profileGroups) {
      for (const { name } of group.parameters)
        assert.ok(labels.includes(`${group.name}.${name}`), name);
    }
    await field("movement.max_speed").fill("6.5");
    await field("movement.acceleration slider").fill("1");
    await field("line_of_sight.enabled").check();
    await page.getByText("Line of sight", { exact: true }).click();
    await field("line_of_sight.obstacle_tags").fill('wall, "fog"');
    await page.getByText("Idle", { exact: true }).click();
    await field("idle.action").selectOption("wander");
    await waitFor("the last change", async () => (await profile()).idle?.action === "wander");
    const tuned = await profile();
    assert.deepEqual(
      [tuned.movement?.maxSpeed, tuned.movement?.acceleration, tuned.lineOfSight?.enabled],
      [6.5, 1000, true],
    );
    assert.deepEqual(tuned.lineOfSight?.obstacleTags, ["wall", '"fog"']);

    await page.getByText('action = "wander"').waitFor();
    for (const name of ["Save profile", "Save whole scene"]) {
      const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
      const scene = readFileSync(await file.path(), "utf8");
      assert.deepEqual(await LiveServer.during({ scene }, (other) => profile(other.join())), tuned);
    }

    await page.getByRole("button", { name: "Reset line_of_sight.obstacle_tags" }).click();
    await waitFor(
      "the reset",
      async () => (await profile()).lineOfSight?.obstacleTags.length === 0,
    );
    await backend.setProfile({ name: "default", profile: { movement: { maxSpeed: 0.3 } } });
    await waitFor(
      "another's change",
      async () => (await field("movement.max_speed").inputValue()) === "0.3",
    );
  }));

test("an agent is drawn where it is, explains itself when clicked, and can be stepped", () =>
  onStage(
    `${yard}y_down = true
paused = true
profiles.default = { body.radius = 1, line_of_sight.enabled = true }
targets = [{ id = "p", position = [-2, 8] }]
obstacles = [{ id = "hut", box = { center = [4, 8], size = [2, 6] } }]
spawns = [{ positions = [[-20, -10], [10, 8]] }]`,
    async ({ page, backend }) => {
      const agent = await pixelsOf(page, 10, 8, 1);
      await waitFor("a red agent", async () => {
        const [red, , blue] = await colorAt(page, agent);
        return red > 180 && blue < 120;
      });
      await page.mouse.click(...agent);
      await page.getByText("agent 2").waitFor();
      await page.getByText("something is in the way").waitFor();
      await backend.removeObstacle({ id: "hut" });
      await button(page, "Step one tick").click();
      await page.getByText("approaching", { exact: true }).waitFor();
      await waitFor("one tick", async () => (await backend.status()).tick === 1);
      await button(page, "Resume").click();
      await waitFor("the clock", async () => !(await backend.status()).paused);
      await page.getByText(/ ms( of 33|, \d+ dropped)/).waitFor({ state: "attached" });
      await button(page, "Pause").click();
      await waitFor("the pause", async () => (await backend.status()).paused);
      await backend.despawn({ agents: { all: true } });
      await page.getByText("Agent 2 has died").waitFor();
    },
  ));

import assert from "node:assert/strict";
import { test } from "node:test";
import { LiveServer, waitFor } from "./server.js";

const scene = `
profiles.default.health.max = 200
targets = [{ id = "p", position = [9, 0], team = "elves" }]
spawns = [{ positions = [[0, 0]] }]`;

for (const encoding of ["compact", "plain"] as const) {
  test(`teams, health and kills arrive in the ${encoding} stream`, () =>
    LiveServer.during({ scene }, async (server) => {
      const client = server.join({ encoding });
      let killed = false;
      client.onDisappear((_, departure) => {
        killed = departure.killed === true;
      });
      await waitFor("the room", () => client.agents.count === 1 && client.targets.length === 1);
      assert.deepEqual([client.agents.health[0], client.targets[0].team], [1, "elves"]);
      const shot = { amount: 150, ray: { origin: [-5, 0], direction: [1, 0] } } as const;
      assert.deepEqual((await client.damage(shot)).hit, [1]);
      await waitFor(
        "its wound",
        () => Math.abs(client.interpolate().agents.health[0] - 0.25) < 0.005,
      );
      assert.deepEqual((await client.damage(shot)).killed, [1]);
      await waitFor("its death", () => killed);
    }));
}

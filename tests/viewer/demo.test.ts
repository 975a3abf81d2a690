import assert from "node:assert/strict";
import { test } from "node:test";
import { agentStates } from "hordewire";
import { LiveServer } from "../typescript/server.js";

test("with nobody playing, the demo shows every state and behaviour within a minute", () =>
  LiveServer.during({ flags: ["--scene-dir", "scenes"] }, async (server) => {
    await server.join({ room: "*" }).createRoom({ room: "town", scene: "demo", paused: true });
    const town = server.join({ room: "town", watch: false });
    const seen = new Set<string>();
    for (let turn = 0; turn < 60; ++turn) {
      await town.step({ ticks: 30 });
      const { agents } = await town.listAgents();
      for (const { state } of agents) seen.add(state);
      const sample = agents.filter(({ id }) => id % 10 === turn % 10);
      for (const { explain } of (await town.batch(sample.map(({ id }) => ({ explain: { id } }))))
        .results) {
        for (const [name, { x, y } = { x: 0, y: 0 }] of Object.entries(explain?.steering ?? {})) {
          if (Math.hypot(x, y) > 0.1) seen.add(name);
        }
      }
    }
    // Only a backend stuns or gives orders, and nobody here stands idle for long enough to be sure of.
    // The town has no links to cross.
    const absent = ["stunned", "moving", "fleeing", "idle", "crossing"];
    const states = agentStates.filter((state) => !absent.includes(state));
    const behaviors = [
      "approach",
      "prediction",
      "orbit",
      "outOfSight",
      "cohesion",
      "idle",
      "avoidBounds",
    ];
    assert.deepEqual(
      [...states, ...behaviors].filter((name) => !seen.has(name)),
      [],
    );
  }));

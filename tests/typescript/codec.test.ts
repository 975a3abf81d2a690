import assert from "node:assert/strict";
import { test } from "node:test";
import type { v1 } from "hordewire";
import { decode, encode } from "../../clients/typescript/src/client/codec.js";
import { streamUrl } from "../../clients/typescript/src/client/connection.js";

function roundTrip(command: v1.CommandInit): v1.Command | undefined {
  const bytes = encode("ClientMessage", { request: { commands: [command] } });
  return decode("ClientMessage", bytes).request?.commands[0];
}

test("integers are numbers, enums are words, floats are short and zero is a value", () => {
  const profile = {
    body: { radius: 0.4 },
    approach: { weight: 0 },
    idle: { action: "stand" },
  } as const;
  const command = roundTrip({ setProfile: { name: "a", profile }, tick: 2 ** 40 });
  assert.deepEqual(command?.setProfile?.profile, profile);
  assert.equal(command?.tick, 2 ** 40);
});

test("a point may be [x, y]", () => {
  const target = roundTrip({
    setTarget: { id: "p", position: [1, 2], path: { points: [[3, 4]] } },
  });
  assert.deepEqual(target?.setTarget?.position, { x: 1, y: 2 });
  assert.equal(target?.setTarget?.path?.points[0]?.y, 4);
  const position = [1, 2, 3, 4] as unknown as v1.Vec2Init;
  assert.throws(() => roundTrip({ setTarget: { id: "p", position } }), /must be \[x, y\]/);
});

test("a point may have a height, in a list or in anything that has a place", () => {
  const agent = { id: 7, x: 1, y: 2, z: 0 };
  for (const position of [[1, 2, 0] as const, agent]) {
    const command = roundTrip({ setTarget: { id: "p", position, path: { points: [[3, 4, 5]] } } });
    assert.deepEqual(command?.setTarget?.position, { x: 1, y: 2, z: 0 });
    assert.equal(command?.setTarget?.path?.points[0]?.z, 5);
  }
});

test("a surface's packed floats come back exactly", () => {
  const vertices = Float32Array.from({ length: 300_000 }, (_, i) => i / 70 - 2000);
  const bytes = encode("ServerMessage", { sceneUpdate: { surface: { vertices } } });
  assert.deepEqual(decode("ServerMessage", bytes).sceneUpdate?.surface?.vertices, [...vertices]);
});

test("a selector with an empty list selects nobody", () => {
  const command = roundTrip({ despawn: { agents: { ids: [], profiles: ["imp"] } } });
  assert.deepEqual(command?.despawn?.agents, { all: false, target: "" });
});

test("a selector with no ids says all, and one that is ambiguous is refused", () => {
  const sent = (agents: v1.SelectorInit) => roundTrip({ despawn: { agents } })?.despawn?.agents;
  assert.equal(sent({ profiles: ["imp"] })?.all, true);
  assert.equal(sent({ ids: [1], profiles: ["imp"] })?.all, false);
  assert.equal(sent({})?.all, false);
  const place = "commands[0].despawn.agents";
  assert.throws(() => sent({ ids: [1], states: [] }), { field: `${place}.states` });
  assert.throws(() => sent({ profiles: ["imp"], target: "" }), { field: `${place}.target` });
});

test("an empty list in a patch empties the old one", () => {
  assert.deepEqual(roundTrip({ setTarget: { id: "p", path: { points: [] } } })?.setTarget, {
    id: "p",
    path: { loop: false },
  });
  const profile = { lineOfSight: { obstacleTags: [] } };
  assert.deepEqual(roundTrip({ setProfile: { name: "a", profile } })?.setProfile?.clear, [
    "line_of_sight.obstacle_tags",
  ]);
  const polygon = { points: [{ x: 1 }], holes: [] };
  assert.deepEqual(roundTrip({ setObstacle: { tags: [], polygon } })?.setObstacle?.clear, ["tags"]);
});

test("what protobuf cannot carry is refused with its place", () => {
  const refusals: [unknown, string][] = [
    [{ spawn: { cuont: 1 } }, "commands[0].spawn.cuont"],
    [{ spawn: { toString: 1 } }, "commands[0].spawn.toString"],
    [{ spawn: { count: -1 } }, "commands[0].spawn.count"],
    [{ spawn: { count: 1.5 } }, "commands[0].spawn.count"],
    [{ spawn: { positions: [{ x: "east" }] } }, "commands[0].spawn.positions[0].x"],
    [{ spawn: { positions: [[1]] } }, "commands[0].spawn.positions[0]"],
    [{ spawn: { area: null } }, "commands[0].spawn.area"],
    [{ despawn: { agents: { states: ["asleep"] } } }, "commands[0].despawn.agents.states[0]"],
    [{ pause: {}, resume: {} }, "commands[0].resume"],
  ];
  for (const [command, field] of refusals) {
    assert.throws(() => roundTrip(command as v1.CommandInit), { code: "invalid_argument", field });
  }
});

test("a server may be named by its address or by any URL of it", () => {
  assert.equal(streamUrl("[::1]:7700"), "ws://[::1]:7700/v1/stream");
  assert.equal(streamUrl("https://a.example/eu/#token=x"), "wss://a.example/eu/v1/stream");
  assert.equal(streamUrl("wss://a.example/v1/stream"), "wss://a.example/v1/stream");
});

// The client against the real server.

import assert from "node:assert/strict";
import { test } from "node:test";
import { WebSocket } from "ws";
import { agentStates, type Client, type v1 } from "../../clients/typescript/src/client/node.js";
import { LiveServer, waitFor } from "./server.js";

const chase = `
[profiles.default]
strike.enabled = true
[[targets]]
id = "p"
path = { points = [[40, 0], [0, 40], [-40, -40]], speed = 5, loop = true }
[[spawns]]
count = 1500
area.circle.radius = 60
`;
const origin = { x: 0, y: 0 };

/** Pauses the room, and waits until `watcher` has every agent as `backend` lists it. */
async function expectExactCopy(backend: Client, watcher: Client): Promise<void> {
  const { tick } = await backend.pause();
  await new Promise<void>((resolve) =>
    watcher.onSnapshot((snapshot) => snapshot.complete && snapshot.tick === tick && resolve()),
  );
  const listed = (await backend.listAgents()).agents;
  const { agents } = watcher;
  assert.equal(agents.count, listed.length);
  for (const { id, position = origin, facingDeg, state, userData } of listed) {
    const row = agents.indexOf(id);
    assert.ok(Math.hypot(agents.x[row] - position.x, agents.y[row] - position.y) < 1 / 64, `${id}`);
    assert.ok(Math.abs(((agents.facingDeg[row] - facingDeg + 540) % 360) - 180) < 1);
    assert.deepEqual([agentStates[agents.state[row]], agents.userData[row]], [state, userData]);
  }
  await backend.resume();
}

/** Sockets that a test can make deaf, and then cut. */
class Wire {
  private socket: WebSocket | undefined;

  readonly openSocket = (url: string) => {
    this.socket = new WebSocket(url);
    return this.socket;
  };

  deafen(): void {
    this.socket?.removeAllListeners("message");
  }

  cut(): void {
    this.socket?.terminate();
  }
}

test("the copy is exact in both encodings and on a tight budget, through deaths and teleports", () =>
  LiveServer.during({ scene: chase }, async (server) => {
    const backend = server.join({ watch: false });
    const watchers = [{}, { encoding: "plain" } as const, { maxKbps: 100 }].map((options) =>
      server.join(options),
    );
    for (const [round, watcher] of watchers.entries()) {
      const seen = watcher.stats.snapshots;
      const area = { circle: { center: { x: 30, y: 10 * round }, radius: 8 } };
      await backend.batch([
        { despawn: { agents: { area } } },
        { spawn: { count: 100, area, userData: 4e9 } },
        { updateAgents: { agents: { ids: [1 + round] }, position: { x: -300, y: 300 } } },
      ]);
      await waitFor("some snapshots", () => watcher.stats.snapshots > seen + 12);
      await expectExactCopy(backend, watcher);
    }
    assert.deepEqual(
      watchers.map(({ stats }) => stats.reconnects),
      [0, 0, 0],
    );
  }));

test("listeners hear why agents come and go", () =>
  LiveServer.during({ scene: "spawns = [{ positions = [[500, 0]] }]" }, async (server) => {
    const client = server.join({ view: { center: origin, radius: 10 } });
    const heard: string[] = [];
    client.onAppear(({ id }, arrival) => heard.push(`${id} ${arrival}`));
    client.onDisappear(({ id }, { cause, reason }) => heard.push(`${id} ${cause} ${reason}`));
    const next = () => waitFor("a callback", () => heard.shift());
    await waitFor("a snapshot", () => client.stats.snapshots > 0);
    assert.deepEqual((await client.spawn({ positions: [origin] })).ids, [2]);
    assert.equal(await next(), "2 spawned");
    await client.despawn({ agents: { ids: [2] }, reason: 7 });
    assert.equal(await next(), "2 despawned 7");
    client.setView({});
    assert.equal(await next(), "1 entered_view");
    client.setView({ center: origin, radius: 10 });
    assert.equal(await next(), "1 left_view 0");
  }));

test("an edit whose reply was lost happens once, and events go on where they left off", () =>
  LiveServer.during({ scene: "" }, async (server) => {
    const wire = new Wire();
    const client = server.join({ openSocket: wire.openSocket, events: { kinds: ["spawned"] } });
    const other = server.join({ watch: false });
    const events: v1.Event[] = [];
    client.onEvents((batch) => events.push(...batch.events));
    await client.ready();
    wire.deafen();
    const spawned = client.spawn({ positions: [origin] });
    await waitFor("the spawn", async () => (await other.status()).agents === 1);
    wire.cut();
    assert.deepEqual((await spawned).ids, [1]);
    await other.spawn({ positions: [origin] });
    await waitFor("both events", () => events.length >= 2);
    assert.deepEqual(
      events.map((event) => event.spawned?.ids),
      [[1], [2]],
    );
    assert.deepEqual([(await other.status()).agents, client.stats.reconnects], [2, 1]);
  }));

test("after a restart the old room is gone whole, and events say that there is a gap", () =>
  LiveServer.during({ scene: chase }, async (server) => {
    const client = server.join({ events: {} });
    const states: string[] = [];
    let lost = 0;
    let gap = false;
    client.onState((state) => states.push(state));
    client.onDisappear((_, { cause }) => (lost += Number(cause === "lost")));
    client.onEvents((events) => (gap ||= events.gap));
    const { epoch } = await client.ready();
    await client.setObstacle({ id: "old", circle: { radius: 1 } });
    await waitFor("the crowd", () => client.agents.count === 1500);
    await server.stop();
    await waitFor("the loss", () => client.interruption?.code === "unavailable");
    const status = client.status();
    await server.start();
    assert.notEqual((await status).epoch, epoch);
    await expectExactCopy(client, client);
    assert.deepEqual(states, ["connected", "reconnecting", "connected"]);
    assert.deepEqual([lost, gap, client.obstacles.size], [1500, true, 0]);
  }));

test("it ends, and says why, on a bad token, a kick, no server and a long outage", () =>
  LiveServer.during({ scene: "", keyed: true }, async (server) => {
    await assert.rejects(server.join({ token: "junk" }).status(), { code: "unauthenticated" });
    const backend = server.join({ token: server.token("backend"), reconnectTimeoutMs: 200 });
    const guest = server.join({ token: server.token("spectator") });
    await guest.ready();
    assert.deepEqual([guest.may("spawn"), (await backend.ready()).role], [false, "backend"]);
    await assert.rejects(guest.spawn(), { code: "permission_denied" });
    await backend.kick({ subject: "spectator" });
    await waitFor("the kick", () => guest.state === "ended");
    await server.stop("SIGKILL");
    await assert.rejects(backend.status(), { code: "unavailable" });
    await assert.rejects(server.join().ready(), { code: "unavailable" });
    await assert.rejects(server.join({ server: "no such" }).ready(), { field: "server" });
  }));

test("a player moves its own target, and an idle client answers pings", () =>
  LiveServer.during(
    { scene: 'targets = [{ id = "p" }]', keyed: true, flags: ["--client-timeout", "4"] },
    async (server) => {
      let messages = 0;
      const openSocket = (url: string) =>
        new WebSocket(url, { autoPong: false }).on("message", () => ++messages);
      const idle = server.join({ token: server.token("backend"), watch: false, openSocket });
      const player = server.join({ token: server.token("player", "--target", "p") });
      assert.equal((await player.ready()).target, "p");
      await waitFor("the move", () => {
        player.reportMove({ id: "p", position: { x: 3, y: 4 } });
        return player.interpolate().targets[0]?.y === 4;
      });
      await waitFor("the welcome and three pings", () => messages > 3);
      assert.deepEqual((await idle.listTargets()).targets[0].position, { x: 3, y: 4 });
      assert.equal(idle.stats.reconnects, 0);
    },
  ));

test("every target of many is moved, and the client's own values are taken as input", () =>
  LiveServer.during(
    { scene: "spawns = [{ count = 3, area.circle.radius = 9 }]" },
    async (server) => {
      const client = server.join();
      const ids = Array.from({ length: 20 }, (_, i) => `t${i}`);
      await client.batch(ids.map((id) => ({ setTarget: { id, position: origin } })));
      for (const id of ids) client.reportMove({ id, position: { x: 1, y: 0 } });
      await waitFor("the moves", () => client.targets.filter(({ x }) => x === 1).length === 20);
      await client.setTarget({ id: "twin", position: client.targets[0] });
      await client.despawn({ agents: { ids: client.agents.id.subarray(0, 0) } });
      await client.despawn({ agents: { ids: client.agents.id.subarray(0, 2) } });
      assert.equal((await client.status()).agents, 1);
    },
  ));

test("a player's moves on their way do not undo a teleport, and an empty filter hits nobody", () =>
  LiveServer.during(
    { scene: "targets = [{ id = 'p' }]\nspawns = [{ positions = [[9, 9]] }]", keyed: true },
    async (server) => {
      const backend = server.join({ token: server.token("backend") });
      const player = server.join({ token: server.token("player", "--target", "p"), maxKbps: 0 });
      const x = async () => (await backend.listTargets()).targets[0].position?.x;
      await waitFor("the target", () => player.targets.length === 1);
      const { jumps } = player.targets[0];
      // The other process does it while this one is blocked, so the player cannot have seen it.
      server.call("set_target", { id: "p", position: [90, 0], teleport: true });
      player.reportMove({ id: "p", position: { x: 1, y: 0 } });
      await player.moveTarget({ id: "p", position: { x: 2, y: 0 }, jumps: 127 });
      assert.equal(await x(), 90);
      await waitFor("the teleport", () => player.targets[0].jumps !== jumps);
      assert.equal(player.targets[0].x, 90);
      player.reportMove({ id: "p", position: { x: 91, y: 0 } });
      await waitFor("the next move", async () => (await x()) === 91);
      assert.equal((await backend.nearest({ position: origin })).agents.length, 1);
      assert.deepEqual(
        (await backend.nearest({ position: origin, filter: { ids: [] } })).agents,
        [],
      );
    },
  ));

test("a saved script selects as the first did", () =>
  LiveServer.during(
    {
      scene: `paused = true
        spawns = [{ positions = [[5, 5]] }]
        script = [{ tick = 5, despawn.agents.all = true }]`,
    },
    async (server) => {
      const client = server.join({ room: "test" });
      const { scene } = await client.getScene({ agents: true });
      await client.createRoom({ ...scene, room: "copy" } as v1.SceneInit);
      const copy = server.join({ room: "copy" });
      assert.equal((await copy.status()).agents, 1);
      await copy.step({ ticks: 10 });
      assert.equal((await copy.status()).agents, 0);
    },
  ));

test("a refused view ends the client at once, and a blocked thread does not", () =>
  LiveServer.during({ scene: "" }, async (server) => {
    const client = server.join({ connectTimeoutMs: 2000 });
    await Promise.resolve();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2300);
    await client.ready();
    client.setView({ center: origin, radius: 1e6 });
    await waitFor("the end", () => client.state === "ended");
    assert.equal(client.error?.field, "view.radius");
  }));

test("a room's bounds and way up reach its clients and its saved scene, and status times ticks", () =>
  LiveServer.during({ scene: "", flags: ["--scene-dir", "scenes"] }, async (server) => {
    const lobby = server.join({ room: "*" });
    await lobby.createRoom({ room: "tiles", scene: "depot" });
    const tiles = server.join({ room: "tiles" });
    const { bounds, yDown } = await tiles.ready();
    const { scene } = await tiles.getScene();
    assert.ok(yDown && bounds && bounds.max.x > bounds.min.x);
    await lobby.createRoom({ ...scene, room: "copy" } as v1.SceneInit);
    const copy = await server.join({ room: "copy" }).ready();
    const open = await server.join({ room: "test" }).ready();
    assert.deepEqual(
      [copy.bounds, copy.yDown, open.bounds, open.yDown],
      [bounds, true, undefined, false],
    );
    await waitFor("a timed tick", async () => (await tiles.status()).totalTickSeconds > 0);
    await lobby.closeRoom({ room: "tiles" });
    await waitFor("the room's end", () => tiles.error?.code === "not_found");
  }));

test("a request that is too large is refused, and not sent again for ever", () =>
  LiveServer.during({ scene: "", keyed: true }, async (server) => {
    const designer = server.join({ token: server.token("designer") });
    const name = "n".repeat(2 ** 21);
    await assert.rejects(designer.setProfile({ name }), { code: "limit_exceeded" });
  }));

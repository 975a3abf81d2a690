// The copy of a room, on made-up frames in virtual time.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decode, encode } from "../../clients/typescript/src/client/codec.js";
import type * as v1 from "../../clients/typescript/src/generated/messages.js";
import type { Population } from "../../clients/typescript/src/stream/population.js";
import { Replica } from "../../clients/typescript/src/stream/replica.js";
import { seeded } from "./random.js";
import { vectors } from "./vectors.js";

const INTERVAL_MS = 100;

class Feed {
  readonly replica = new Replica();
  readonly heard: string[] = [];
  sequence = 0;

  constructor() {
    this.welcome(1);
    this.replica.appearances.add(({ id }, arrival) => this.heard.push(`${id} ${arrival}`));
    this.replica.disappearances.add(({ id }, { cause, reason }) =>
      this.heard.push(`${id} ${cause} ${reason}`),
    );
  }

  welcome(epoch: number): void {
    this.replica.handleWelcome({
      epoch,
      tickHz: 20,
      snapshotEvery: 2,
      errorBound: 4,
    } as v1.Welcome);
  }

  /** Sends the next snapshot, and returns what listeners heard of it. */
  send(plainBlocks: v1.PlainBlockInit[], more: v1.FrameInit = {}, lateMs = 0): string[] {
    const sequence = ++this.sequence;
    const timeMs = sequence * INTERVAL_MS;
    const header = { sequence, tick: 2 * sequence, timeUs: 1000 * timeMs, newestId: 5 };
    const frame = { ...header, coverage: "complete", plainBlocks, ...more } as const;
    const message = decode("ServerMessage", encode("ServerMessage", { frame }));
    this.replica.handleFrame(message.frame as v1.Frame, timeMs + lateMs);
    return this.heard.splice(0);
  }

  /** Where the first agent is drawn at a time that is counted in snapshots. */
  drawnAt(snapshots: number): [x: number, facingDeg: number] {
    const { agents } = this.replica.interpolate(snapshots * INTERVAL_MS);
    return [agents.x[0], agents.facingDeg[0]];
  }
}

const at = (meters: number, more = {}) => [{ ids: [1], x: [64 * meters], ...more }];
const behind = (syncedAge: number) => ({ coverage: "partial", syncedAge }) as const;

test("a row knows its snapshot past 32 bits, and again after a reset", () => {
  const feed = new Feed();
  const sequenceOf = (id: number) => {
    const population = feed.replica.agents as Population;
    return population.sequenceAt(population.indexOf(id));
  };
  for (const [epoch, start] of [2 ** 32 - 3, 2 ** 31 - 3, 5].entries()) {
    feed.welcome(2 + epoch);
    feed.sequence = start;
    feed.send([{ ids: [1], tileX: 1 }]);
    for (let n = 0; n < 5; ++n) feed.send([{ ids: [2] }]);
    assert.deepEqual([sequenceOf(1), sequenceOf(2)], [start + 1, start + 6]);
  }
});

test("a spawn, an entry, a death and a leaving are told apart", () => {
  const feed = new Feed();
  assert.deepEqual(feed.send([{ ids: [1, 2] }]), ["1 entered_view", "2 entered_view"]);
  assert.deepEqual(feed.send([], { ...behind(1), newestId: 6 }), []);
  assert.deepEqual(feed.send([{ ids: [1, 2, 3, 6] }], { newestId: 6 }), [
    "3 entered_view",
    "6 spawned",
  ]);
  const deaths = [{ sequence: 4, reason: 9, ids: [1] }];
  assert.deepEqual(feed.send([{ ids: [3, 6] }], { deaths }), ["1 despawned 9", "2 left_view 0"]);
});

test("heights are interpolated as x is, from whenever the first comes and whoever leaves", () => {
  const feed = new Feed();
  for (let snapshot = 1; snapshot <= 30; ++snapshot) {
    // The crowd outgrows its arrays, and loses its first rows.
    const [first, last] = [Math.max(1, snapshot - 15), snapshot < 12 ? 40 : 100];
    const ids = Array.from({ length: last - first + 1 }, (_, i) => first + i);
    const blocks = [0, 1].map((page) => {
      const own = ids.filter((id) => id % 2 === page);
      const x = own.map((id) => id * Math.max(0, snapshot - 5));
      return { page, ids: own, x, z: snapshot > 5 ? x : [] };
    });
    feed.send(blocks);
    const picture = feed.replica.interpolate((snapshot + 0.4) * INTERVAL_MS);
    for (const { x, z, count } of [feed.replica.agents, picture.agents])
      assert.deepEqual(z.subarray(0, count), x.subarray(0, count), `snapshot ${snapshot}`);
  }
});

test("an agent that crosses into a chunk that is held back does not blink", () => {
  const feed = new Feed();
  feed.send([{ ids: [1, 2] }]);
  assert.deepEqual(feed.send([{ ids: [] }], behind(1)), []);
  assert.deepEqual(feed.send([], behind(2)), []);
  assert.deepEqual(feed.send([{ tileX: 1, ids: [1] }], behind(3)), []);
  assert.deepEqual(feed.send([], behind(1)), ["2 left_view 0"]);
});

test("one that comes back to a chunk that was never sent again is found there", () => {
  const feed = new Feed();
  feed.send(at(3));
  feed.send(at(40, { tileX: 1 }), behind(1));
  assert.deepEqual(feed.send([{ tileX: 1 }]), []);
  assert.equal(feed.replica.agents.x[0], 3);
});

test("after a reconnect the missing are lost, and after a new epoch everybody is", () => {
  const feed = new Feed();
  feed.send([{ ids: [1, 2] }]);
  feed.welcome(1);
  assert.deepEqual(feed.send([{ ids: [2] }]), ["1 lost 0"]);
  feed.welcome(2);
  feed.sequence = 0;
  assert.deepEqual(feed.send([{ ids: [2] }]), ["2 lost 0", "2 entered_view"]);
});

/** Sends a line of the vectors, in its own snapshot or else late. */
function sendLine(feed: Feed, line: number, lateBy = 0, more: v1.FrameInit = {}): string[] {
  const { block, sequence } = vectors[line];
  feed.sequence = sequence + lateBy - 1;
  const blocks = lateBy
    ? { lateBlocks: [{ sequence, blocks: [block] }] }
    : { compactBlocks: [block] };
  return feed.send([], { ...blocks, ...more });
}

test("a step that does not go on from its chunk's last block is refused", () => {
  const feed = new Feed();
  for (const line of [0, 1]) sendLine(feed, line);
  assert.throws(() => sendLine(feed, 3), /does not go on/);
});

test("a late step neither brings back the dead nor undoes newer news", () => {
  const feed = new Feed();
  sendLine(feed, 0);
  const [dead, crosser] = vectors[1].tracks
    .map(([id]: number[]) => id)
    .filter((id: number) => feed.replica.agents.indexOf(id) >= 0);
  feed.sequence = vectors[1].sequence;
  const deaths = [{ sequence: feed.sequence + 1, ids: [dead] }];
  feed.send([{ tileX: 5, ids: [crosser], x: [64 * 170] }], { deaths, ...behind(9) });
  sendLine(feed, 1, 2, behind(10));
  const { agents } = feed.replica;
  assert.equal(agents.indexOf(dead), -1);
  assert.equal(agents.x[agents.indexOf(crosser)], 170);
});

test("tracks are drawn with weights 1, 2, 1, by no more than half their bound", () => {
  const feed = new Feed();
  const xAt = (line: number, id: number) =>
    vectors[line].tracks.find((track: number[]) => track[0] === id)?.[1];
  let smoothed = 0;
  for (let line = 0; line < 20; ++line) {
    sendLine(feed, line);
    const { sequence } = vectors[line];
    if (line < 3 || vectors[line - 3].sequence !== sequence - 3) continue;
    // The picture is two snapshots behind.
    const { agents } = feed.replica.interpolate(sequence * INTERVAL_MS);
    for (const [id] of vectors[line].tracks) {
      const [before, x, after] = [3, 2, 1].map((back) => xAt(line - back, id));
      const change = Math.max(-2, Math.min((before - 2 * x + after) / 4, 2));
      if (Math.abs(64 * agents.x[agents.indexOf(id)] - x - change) < 0.01 && change !== 0)
        ++smoothed;
    }
  }
  assert.ok(smoothed > 40, `${smoothed}`);
});

test("news that comes after its moment was drawn fades in", () => {
  const feed = new Feed();
  for (const meters of [0, 1, 2]) feed.send(at(meters));
  for (const age of [1, 2, 3]) feed.send([], behind(age));
  const [guessed] = feed.drawnAt(7);
  assert.equal(guessed, 4);
  feed.send(at(2));
  assert.equal(feed.drawnAt(7)[0], guessed);
  const path = Array.from({ length: 30 }, (_, i) => {
    feed.send([]);
    return feed.drawnAt(8 + i)[0];
  });
  assert.ok(path[0] > 3 && path.every((x, i) => i === 0 || x <= path[i - 1]));
  assert.equal(path.at(-1), 2);
});

test("a view is whole once the server no longer says that the client is joining", () => {
  const feed = new Feed();
  const wholes: boolean[] = [];
  feed.replica.snapshots.add(({ whole }) => wholes.push(whole));
  for (const joining of [true, true, false]) feed.send([], { ...behind(5), joining });
  feed.welcome(1);
  feed.send([], { ...behind(5), joining: true });
  assert.deepEqual(wholes, [false, false, true, false]);
});

test("the picture is two snapshots behind, and turns the short way", () => {
  const feed = new Feed();
  for (const [x, facing] of [120, 120, 136, 136].entries()) feed.send(at(x, { facing: [facing] }));
  assert.deepEqual(feed.drawnAt(4.25), [1.25, 174.375]);
  assert.deepEqual(feed.drawnAt(4.75), [1.75, -174.375]);
  assert.equal(feed.replica.interpolate(475).tick, 5.5);
});

test("a teleport is not glided, and a sleeper sets off only when it did", () => {
  const feed = new Feed();
  feed.send(at(0));
  feed.send(at(20, { jumps: [1] }));
  assert.equal(feed.drawnAt(3.9)[0], 0);
  for (let i = 0; i < 4; ++i) feed.send([]);
  assert.equal(feed.drawnAt(6)[0], 20);
  feed.send(at(21, { jumps: [1] }));
  assert.equal(feed.drawnAt(7.5)[0], 20);
  assert.equal(feed.drawnAt(8.5)[0], 20.5);
});

test("an agent whose news is late goes on for three snapshots, and one that stopped does not", () => {
  for (const [more, expected] of [
    [behind, 4],
    [() => ({}), 1],
  ] as const) {
    const feed = new Feed();
    feed.send(at(0));
    feed.send(at(1));
    for (let age = 1; age < 9; ++age) feed.send([], more(age));
    assert.equal(feed.drawnAt(10)[0], expected);
  }
});

test("on an uneven network the clock never goes back, nor runs a tenth fast or slow", () => {
  const below = seeded(2);
  const feed = new Feed();
  let before = 0;
  for (let snapshot = 1; snapshot < 400; ++snapshot) {
    feed.send(at(snapshot), {}, below(snapshot < 200 ? 20 : 250));
    const [x] = feed.drawnAt(snapshot + 1);
    if (snapshot > 3) assert.ok(Math.abs(x - before - 1) < 0.101, `${before} to ${x}`);
    before = x;
  }
  assert.ok(before < 400 - 2.5, "it has dropped further behind");
});

test("whatever is held back, a complete snapshot leaves exactly the crowd", () => {
  const below = seeded(3);
  const feed = new Feed();
  const crowd = new Map<number, number>();
  const sent = [0, 1, 2, 3].map(() => ({ text: "", rightAt: 0 }));
  const present = new Set<number>();
  let [settled, settling, settlesAt] = [0, 0, 0];
  for (let sequence = 1, nextId = 1; sequence < 2000; ++sequence) {
    const dead = [...crowd.keys()].filter(() => below(40) === 0);
    for (const id of dead) crowd.delete(id);
    for (const id of crowd.keys()) if (below(12) === 0) crowd.set(id, below(5));
    if (crowd.size < 12) crowd.set(nextId++, below(4));
    const blocks = sent.flatMap((chunk, tileX) => {
      const ids = [...crowd.keys()].filter((id) => crowd.get(id) === tileX);
      const changed = `${ids}` !== chunk.text;
      if (changed && below(2) === 0) return [];
      Object.assign(chunk, { text: `${ids}`, rightAt: sequence });
      return changed ? [{ tileX, ids, x: ids.map(() => 2048 * tileX) }] : [];
    });
    // A snapshot is settled as the server does it, in two stages.
    const rightAt = Math.min(...sent.map((chunk) => chunk.rightAt));
    if (rightAt >= settlesAt)
      [settled, settling, settlesAt] = [
        rightAt === sequence ? sequence : settling,
        rightAt,
        sequence,
      ];
    const age = sequence - settled;
    const deaths = [{ sequence, ids: dead }];
    for (const notice of feed.send(blocks, { deaths, ...(age > 0 && behind(age)) })) {
      const id = Number.parseInt(notice, 10);
      const arrives = /spawned$|entered/.test(notice);
      assert.equal(present.has(id), !arrives, `${notice} at ${sequence}`);
      present[arrives ? "add" : "delete"](id);
    }
    const { agents } = feed.replica;
    assert.equal(agents.count, present.size);
    if (age > 0) continue;
    const held = new Map([...present].map((id) => [id, agents.x[agents.indexOf(id)] / 32]));
    assert.deepEqual(held, new Map([...crowd].filter(([, tile]) => tile < 4)), `at ${sequence}`);
  }
});

test("each picture fills the same objects and arrays", () => {
  const feed = new Feed();
  const sceneUpdate = { targets: [{ number: 7, id: "p" }] };
  const message = decode("ServerMessage", encode("ServerMessage", { sceneUpdate }));
  feed.replica.handleScene(message.sceneUpdate as v1.SceneUpdate);
  const draw = (x: number) => {
    feed.send([...at(x), { layer: "targets", ids: [7], x: [x] }]);
    const picture = feed.replica.interpolate(x * INTERVAL_MS);
    return [picture, picture.agents, picture.agents.x, picture.targets, picture.targets[0]];
  };
  const first = draw(1);
  assert.ok(draw(2).every((part, i) => part !== undefined && part === first[i]));
});

test("each agent keeps its own past while the arrays grow and others leave", () => {
  const feed = new Feed();
  for (let step = 1; step <= 20; ++step) {
    const everybody = Array.from({ length: 6 * step }, (_, i) => i + 1);
    const ids = everybody.filter((id) => id % 3 > 0 || id > 3 * step);
    feed.send([{ ids, x: ids.map((id) => 64 * id * step) }]);
    const { agents } = feed.replica.interpolate((step + 0.5) * INTERVAL_MS);
    for (const id of ids.filter((id) => id <= 6 * (step - 2))) {
      assert.equal(agents.x[agents.indexOf(id)], id * (step - 1.5), `${id} at ${step}`);
    }
  }
});

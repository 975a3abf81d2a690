// B13: decoding the stream of 10,000 chasing agents, against JSON.parse of the same snapshots.

import assert from "node:assert/strict";
import { WebSocket } from "ws";
import { decode } from "../../clients/typescript/src/client/codec.js";
import { Replica } from "../../clients/typescript/src/stream/replica.js";
import { LiveServer, waitFor } from "./server.js";

const AGENTS = 10_000;
const SNAPSHOTS = 150;
const PASSES = 5;

const siege = `
paused = true
targets = [{ id = "p" }]
spawns = [{ count = ${AGENTS}, area.circle.radius = ${Math.sqrt(AGENTS / 0.5 / Math.PI)} }]
`;

/** The messages that a watcher is sent in the chase, with each snapshot's together. */
async function record(server: LiveServer): Promise<Uint8Array[][]> {
  const snapshots: Uint8Array[][] = [[]];
  const client = server.join({
    openSocket: (url) =>
      new WebSocket(url).on("message", (data) =>
        snapshots[snapshots.length - 1].push(new Uint8Array(data as ArrayBuffer)),
      ),
  });
  client.onSnapshot(() => snapshots.push([]));
  await client.step({ ticks: 300 });
  await waitFor("the crowd", () => client.agents.count === AGENTS);
  const points = Array.from({ length: 64 }, (_, i) => {
    const angle = (2 * Math.PI * i) / 64;
    return { x: 20 * Math.cos(angle), y: 20 * Math.sin(angle) };
  });
  await client.setTarget({ id: "p", path: { points, speed: 3, loop: true } });
  await client.resume();
  const wanted = snapshots.length + SNAPSHOTS;
  await waitFor("the chase", () => snapshots.length > wanted);
  return snapshots.slice(0, wanted);
}

/** All that a client does with a snapshot's bytes, up to having them in its arrays. */
function apply(replica: Replica, messages: Uint8Array[]): void {
  for (const bytes of messages) {
    const { welcome, frame } = decode("ServerMessage", bytes);
    if (welcome) replica.handleWelcome(welcome);
    if (frame) replica.handleFrame(frame, 0);
  }
}

/** The same agents, to the centimetre and the degree, which is no finer than the stream. */
function asJson({ agents }: Replica): string {
  const records = Array.from({ length: agents.count }, (_, i) => ({
    id: agents.id[i],
    x: Math.round(100 * agents.x[i]) / 100,
    y: Math.round(100 * agents.y[i]) / 100,
    facing: Math.round(agents.facingDeg[i]),
    state: agents.state[i],
    profile: agents.profile[i],
    userData: agents.userData[i],
    actionTick: agents.actionTick[i],
  }));
  return Buffer.from(JSON.stringify(records)).toString();
}

function timeMs(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

const median = (values: number[]) => values.sort((a, b) => a - b)[values.length >> 1];

const snapshots = await LiveServer.during({ scene: siege }, record);
const oursMs: number[] = [];
const theirsMs: number[] = [];
for (let pass = 0; pass < PASSES; ++pass) {
  const replica = new Replica();
  for (const [index, messages] of snapshots.entries()) {
    const ms = timeMs(() => apply(replica, messages));
    if (index < snapshots.length - SNAPSHOTS / 2) continue;
    assert.equal(replica.agents.count, AGENTS);
    const text = asJson(replica);
    oursMs.push(ms);
    theirsMs.push(timeMs(() => JSON.parse(text)));
  }
}

const [ours, theirs] = [median(oursMs), median(theirsMs)];
const bytes = snapshots
  .slice(-SNAPSHOTS / 2)
  .flat()
  .reduce((sum, { length }) => sum + length, 0);
const bits = (8 * bytes) / (SNAPSHOTS / 2) / AGENTS;
const ratio = theirs / ours;
console.log(`
  Node ${process.version}, ${AGENTS} agents at ${bits.toFixed(1)} bits each
  the client ${ours.toFixed(2)} ms a snapshot, JSON.parse ${theirs.toFixed(2)} ms
${"B13 TypeScript decoding: times faster than JSON.parse".padEnd(58)}\
${ratio.toFixed(3).padStart(8)}  >= 4.6   ${ratio >= 4.6 ? "met    " : "MISSED "} goal 10`);

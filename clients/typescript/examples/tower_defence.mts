// A tower defence in which the backend only reacts to events. Creeps walk a winding road to the
// exit. Arrow towers are agents, and need no help. A frost field slows the creeps, and a cannon fires
// at whichever creep in its range is furthest along.
//
//   hordewire demo &
//   npx tsc --module nodenext tower_defence.mts && node tower_defence.mjs [HOST:PORT] [--fast]

import { setTimeout as sleep } from "node:timers/promises";
import { Client, type v1 } from "hordewire";

const server = process.argv.slice(2).find((argument) => !argument.startsWith("--"));
const isFast = process.argv.includes("--fast");
const room = `towers-${process.pid}`;

const ENTRANCE = { x: -27, y: 15 };
const EXIT = { x: 27, y: -15 };
const CANNON = { x: 9, y: 0 };
const CANNON_RANGE = 11;
const SHELL_SPEED = 60;
const RELOAD_TICKS = 15;
const WAVES = [10, 25, 60];

const hedge = (...points: [number, number][]): v1.ObstacleInit => ({
  wall: { points, thickness: 1 },
  tags: ["hedge"],
  blocksSight: false,
});

const lobby = new Client({ server, room: "*" });
await lobby.createRoom({
  room,
  paused: isFast,
  idleTimeout: 10,
  profiles: {
    creep: { health: { max: 60 }, movement: { maxSpeed: 3 } },
    tower: {
      targeting: { team: "players", hostileTo: ["horde"] },
      body: { radius: 0.8, mass: 10_000 },
      approach: { enabled: false },
      strike: { enabled: true, reach: 8, damage: 20, windup: 0.1, recovery: 0.1, cooldown: 0.5 },
    },
  },
  obstacles: [
    hedge([-30, -20], [30, -20], [30, 20], [-30, 20], [-30, -20]),
    hedge([-15, 20], [-15, -10]),
    hedge([0, -20], [0, 10]),
    hedge([15, 20], [15, -10]),
    {
      id: "frost",
      circle: { center: [0, 14], radius: 5 },
      zone: { speedScale: 0.5, routeCost: 1 },
    },
    {
      id: "range",
      circle: { center: CANNON, radius: CANNON_RANGE },
      zone: { profiles: ["creep"], events: true },
    },
  ],
  spawns: [
    {
      profile: "tower",
      positions: [
        [-12, -5],
        [3, 8],
      ],
    },
  ],
});

const client = new Client({ server, room, watch: false, events: {} });
let wave = 0;
let lives = 20;
let gold = 0;
let cannonKills = 0;
let inRange = 0;

function sendWave(): Promise<unknown> {
  const count = WAVES[wave++];
  console.log(`wave ${wave}: ${count} creeps`);
  const spawn = { profile: "creep", positions: [ENTRANCE], order: { moveTo: EXIT } };
  return client.setSpawner({ id: `wave ${wave}`, spawn, perSecond: count / 10, total: count });
}

async function fireCannon(): Promise<void> {
  const area = { circle: { center: CANNON, radius: CANNON_RANGE } };
  const { agents } = await client.overlap({ area, filter: { profiles: ["creep"] } });
  const left = (creep: v1.Agent) => creep.routeDistance ?? Number.MAX_VALUE;
  const [{ position, velocity } = { position: undefined, velocity: undefined }] = agents.sort(
    (a, b) => left(a) - left(b),
  );
  if (!position || !velocity) return;
  const seconds = Math.max(
    Math.hypot(position.x - CANNON.x, position.y - CANNON.y) / SHELL_SPEED,
    0.02,
  );
  const aim = (axis: "x" | "y") => (position[axis] - CANNON[axis]) / seconds + velocity[axis];
  await client.fire({
    origin: CANNON,
    velocity: [aim("x"), aim("y")],
    damage: 60,
    radius: 0.3,
    pierce: 2,
    seconds: 0.4,
  });
}

let isOver = false;
async function react(event: v1.Event): Promise<void> {
  inRange += (event.zoneEntered?.ids.length ?? 0) - (event.zoneLeft?.ids.length ?? 0);
  cannonKills += event.projectileEnded?.killed.length ?? 0;
  if (event.despawned?.killed) gold += 5 * event.despawned.ids.length;
  if (event.arrived) {
    lives -= event.arrived.ids.length;
    await client.despawn({ agents: { ids: event.arrived.ids } });
  }
  isOver ||= lives <= 0 || (event.spawnerCleared !== undefined && wave === WAVES.length);
  if (event.spawnerCleared && !isOver) await sendWave();
}

const heard: v1.Event[] = [];
client.onEvents(({ events }) => heard.push(...events));
await sendWave();
while (!isOver) {
  await (isFast ? client.step({ ticks: RELOAD_TICKS }) : sleep((1000 * RELOAD_TICKS) / 30));
  for (const event of heard.splice(0)) await react(event);
  if (inRange > 0) await fireCannon();
}
console.log(
  `${lives > 0 ? "won" : "lost"}, with ${lives} lives, ${gold} gold and ${cannonKills} kills by the cannon`,
);

client.close();
await lobby.closeRoom({ room });
lobby.close();

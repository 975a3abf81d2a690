// Plays a match as backend and player at once: three waves chase a player who runs and shoots.
//
//   hordewire demo &
//   node match.mjs [HOST:PORT] [TOKEN]

import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "hordewire";

const [server, token] = process.argv.slice(2);
const room = `match-${process.pid}`;
const SHOT = 1;

const lobby = new Client({ server, token, room: "*" });
await lobby.createRoom({
  room,
  idleTimeout: 10,
  profiles: { default: { movement: { maxSpeed: 6 }, strike: { enabled: true } } },
  targets: [{ id: "hero", position: { x: 6, y: 0 } }],
});

const client = new Client({ server, token, room, events: { kinds: ["strike_landed"] } });
let kills = 0;
let wounds = 0;
client.onDisappear((_agent, { cause, reason }) => {
  if (cause === "despawned" && reason === SHOT) ++kills;
});
client.onEvents(({ events }) => {
  wounds += events.length;
});

/** Fires at the nearest agent in the picture, and lets the server judge it as of that picture. */
async function shoot(hero) {
  const { tick, agents } = client.interpolate();
  let direction = { x: 1000, y: 0 };
  for (let i = 0; i < agents.count; ++i) {
    const offset = { x: agents.x[i] - hero.x, y: agents.y[i] - hero.y };
    if (Math.hypot(offset.x, offset.y) < Math.hypot(direction.x, direction.y)) direction = offset;
  }
  const { hits } = await client.raycast({ origin: hero, direction, maxDistance: 10, atTick: tick });
  await client.despawn({ agents: { ids: hits.map((hit) => hit.id) }, reason: SHOT });
}

let spawned = 0;
for (const count of [5, 10, 20]) {
  const ring = { aroundTarget: "hero", innerRadius: 10, outerRadius: 14 };
  const { ids } = await client.spawn({ count, area: { ring } });
  spawned += ids.length;
  while (client.agents.count < count && client.state !== "ended") await sleep(20);
  while (kills < spawned) {
    const angle = performance.now() / 2000;
    const position = { x: 6 * Math.cos(angle), y: 6 * Math.sin(angle) };
    client.reportMove({ id: "hero", position });
    await shoot(position);
    await sleep(30);
  }
  console.log(`cleared a wave of ${count}`);
}
console.log(`won, with ${kills} kills and ${wounds} wounds`);

client.close();
await lobby.closeRoom({ room });
lobby.close();

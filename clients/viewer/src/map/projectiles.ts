import type { Client, v1 } from "hordewire";
import { ORIGIN, type Point } from "./geometry.js";
import type { Pen } from "./pen.js";

const COLOR = "#fff3b0";
const TAIL_SECONDS = 0.04;
/** No room has more in flight, so any others have had ends that were missed. */
const MAX_FLYING = 16_384;

interface Flight {
  shot: v1.Fire;
  firedTick: number;
  endTick: number;
}

/** Projectiles are not in the stream, so each is flown here from its events. */
export class Projectiles {
  private readonly flying = new Map<number, Flight>();
  private epoch = 0;

  constructor(private readonly client: Client) {
    client.onEvents(({ events, epoch }) => {
      if (epoch !== this.epoch || this.flying.size > 2 * MAX_FLYING) this.flying.clear();
      this.epoch = epoch;
      for (const event of events) this.note(event);
    });
  }

  draw(pen: Pen, tick: number): void {
    for (const [id, { shot, firedTick, endTick }] of this.flying) {
      const seconds = (tick - firedTick) / this.tickHz;
      if (tick >= endTick) this.flying.delete(id);
      if (tick >= endTick || seconds < 0) continue;
      const way = [Math.max(seconds - TAIL_SECONDS, 0), seconds].map((time) => placeAt(shot, time));
      pen.line(way, COLOR, { width: Math.max(2 * shot.radius * pen.camera.scale, 3) });
    }
  }

  private get tickHz(): number {
    return this.client.session?.tickHz ?? 1;
  }

  private note({ tick, fired, projectileEnded }: v1.Event): void {
    if (fired?.projectile) {
      const endTick = tick + (fired.projectile.seconds ?? 0) * this.tickHz;
      this.flying.set(fired.id, { shot: fired.projectile, firedTick: tick, endTick });
    }
    const flight = projectileEnded && this.flying.get(projectileEnded.id);
    if (!flight) return;
    // It ended some way through that tick, and must not be drawn beyond its wall.
    const { origin, velocity } = flight.shot;
    const { x, y } = projectileEnded.position ?? ORIGIN;
    const seconds = Math.hypot(x - origin.x, y - origin.y) / Math.hypot(velocity.x, velocity.y);
    flight.endTick = Number.isFinite(seconds) ? flight.firedTick + seconds * this.tickHz : tick;
  }
}

function placeAt({ origin, velocity }: v1.Fire, seconds: number): Point {
  return { x: origin.x + velocity.x * seconds, y: origin.y + velocity.y * seconds };
}

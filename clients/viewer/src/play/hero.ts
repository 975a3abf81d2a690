import type { Client, Target } from "hordewire";
import { along, angleTo, distance, ORIGIN, type Point } from "../map/geometry.js";
import type { MapView } from "../map/map_view.js";
import type { Notices } from "../notices.js";
import { ACCENT } from "../palette.js";

const SPEED = 7;
const RADIUS = 0.5;
/** The server may hold it back or put it elsewhere. Further apart than this, the server wins. */
const LEASH_METERS = 4;
/** It starts this far from other players, and so clear of the crowds round them. */
const ELBOW_METERS = 15;
const REPORT_MS = 30;
/** It reports for so long after it stops, since any one report may be dropped. Then the server wins. */
const SETTLE_MS = 1000;
const SHOT = { everyMs: 120, maxDistance: 45, radius: 0.2, maxHits: 3 };

/** The target that this viewer drives. It moves at once here, and the server is told. */
export class Hero {
  /** Undefined until the viewer has joined in. */
  target: Target | undefined;
  /** Where it is walking to. */
  goal: Point | undefined;
  /** What it is shooting at. */
  aim: Point | undefined;

  private readonly id: string;
  private entering = false;
  /** A target that has been missing for long after this has been removed. */
  private seenAtSnapshot = 0;
  private reportedAtMs = 0;
  private actedAtMs = 0;
  private shotAtMs = 0;

  constructor(
    private readonly client: Client,
    private readonly map: MapView,
    private readonly notices: Notices,
  ) {
    this.id = client.session?.target || `guest-${Math.random().toString(36).slice(2, 6)}`;
    client.onSnapshot(() => this.reconcile());
  }

  /** A player takes hold of its own target, and a backend makes one in the middle of the map. */
  async enter(): Promise<void> {
    if (this.target || this.entering) return;
    const { client, id } = this;
    const { targets } = client;
    const own = targets.find((target) => target.id === id);
    if (!own && !client.may("setTarget")) {
      this.notices.say(`Your target, ${id}, is not in the room yet.`);
      return;
    }
    const isQuiet = (spot: Point) => targets.every((other) => distance(other, spot) > ELBOW_METERS);
    const { x, y } = own ?? this.map.level.freeGround(this.map.camera, 2 * RADIUS, isQuiet);
    const command = client.may("setTarget") ? "setTarget" : "moveTarget";
    this.entering = true;
    const done = await this.notices.attempt(() => client[command]({ id, position: { x, y } }));
    this.entering = false;
    if (!done) return;
    this.target = own ?? {
      id,
      x,
      y,
      radius: RADIUS,
      facingDeg: 0,
      active: true,
      userData: 0,
      jumps: 0,
    };
    this.seenAtSnapshot = client.stats.snapshots;
    this.actedAtMs = performance.now();
  }

  /** Removes a target that the viewer made. */
  leave(): void {
    if (this.target && this.client.may("removeTarget")) {
      this.client.removeTarget({ id: this.id }).catch(() => {});
    }
    this.target = this.goal = this.aim = undefined;
  }

  /** `keys` is the way that the keyboard points, in the room's axes. */
  advance(keys: Point, tick: number, nowMs: number, seconds: number): void {
    const { target } = this;
    if (!target || this.client.state !== "connected") return;
    const isSteered = keys.x !== 0 || keys.y !== 0;
    if (isSteered || this.goal || this.aim) this.actedAtMs = nowMs;
    if (isSteered) this.walk(target, angleTo(ORIGIN, keys), SPEED * seconds);
    else if (this.goal) this.walkTo(target, this.goal, SPEED * seconds);
    if (this.aim) face(target, angleTo(target, this.aim));
    if (this.aim && nowMs - this.shotAtMs >= SHOT.everyMs) this.shoot(this.aim, tick);
    if (this.isSettled() || nowMs - this.reportedAtMs < REPORT_MS) return;
    const { id, x, y, facingDeg } = target;
    this.client.reportMove({ id, position: { x, y }, facingDeg });
    this.reportedAtMs = nowMs;
  }

  /** Judged as of the picture at `tick`, so that what was under the cross is what is hit. */
  shoot(aim: Point, tick: number): void {
    const { client, target } = this;
    if (!target) return;
    const origin = { x: target.x, y: target.y };
    const angle = angleTo(origin, aim);
    const { maxDistance, radius, maxHits } = SHOT;
    this.shotAtMs = performance.now();
    void this.notices.attempt(async () => {
      const ray = { origin, direction: along(ORIGIN, angle, 1), maxDistance, radius, maxHits };
      const { hits, wall } = await client.raycast({ ...ray, atTick: tick });
      const end = along(origin, angle, (hits[maxHits - 1] ?? wall)?.distance ?? maxDistance);
      this.map.effects.add(220, (pen) => pen.line([origin, end], ACCENT, { width: 2 }));
      if (hits.length > 0) await client.despawn({ agents: { ids: hits.map((hit) => hit.id) } });
    });
  }

  private isSettled(): boolean {
    return this.reportedAtMs > this.actedAtMs + SETTLE_MS;
  }

  private walkTo(target: Target, goal: Point, meters: number): void {
    const left = distance(target, goal);
    if (left > 0.01) this.walk(target, angleTo(target, goal), Math.min(meters, left));
    this.goal = left > meters ? goal : undefined;
  }

  /** In steps that are too short to pass through a wall. */
  private walk(target: Target, angle: number, meters: number): void {
    const steps = Math.ceil(meters / 0.2);
    for (let step = 0; step < steps; ++step) {
      const wanted = along(target, angle, meters / steps);
      Object.assign(target, this.map.level.keepClear(wanted, target.radius + 0.1));
    }
    face(target, angle);
    this.goal = undefined;
  }

  private reconcile(): void {
    if (!this.target) return;
    const known = this.client.targets.find((target) => target.id === this.id);
    if (known) {
      this.seenAtSnapshot = this.client.stats.snapshots;
      const serverWins = this.isSettled() || distance(known, this.target) > LEASH_METERS;
      const { x, y, facingDeg } = serverWins ? known : this.target;
      Object.assign(this.target, known, { x, y, facingDeg });
    } else if (this.client.stats.snapshots > this.seenAtSnapshot + 15) {
      this.target = this.goal = this.aim = undefined;
    }
  }
}

function face(target: Target, angle: number): void {
  target.facingDeg = (angle * 180) / Math.PI;
}

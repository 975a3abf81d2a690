import type { Client, Target } from "hordewire";
import { claimsOf, readLink } from "../base/link.js";
import type { Notices } from "../base/notices.js";
import { ACCENT } from "../base/palette.js";
import type { Pulse } from "../base/pulse.js";
import { along, angleTo, distance, ORIGIN, type Point } from "../map/geometry.js";
import type { MapView } from "../map/map_view.js";
import { floorsApart } from "./ground.js";
import { face, Legs } from "./legs.js";
import { chooseStart } from "./start.js";

const SPEED = 7;
const RADIUS = 0.5;
/** The server may hold it back or put it elsewhere. Further apart than this, the server wins. */
const LEASH_METERS = 4;
const REPORT_MS = 30;
/** It reports for so long after it stops, since any one report may be dropped. Then the server wins. */
const SETTLE_MS = 1000;
/** The room removes a guest whose page has been silent for so long, as one that was killed is. */
const GUEST_TIMEOUT_SECONDS = 10;
const KEEP_ALIVE_MS = 2000;
/** In pixels to the metre, at which a player can be told from the crowd round it. */
const PLAYING_SCALE = 10;
const SHOT = { everyMs: 120, maxDistance: 45, radius: 0.2, maxHits: 3 };

/** The target that this viewer drives. It moves at once here, and the server is told. */
export class Hero {
  /** Undefined until the viewer has joined in. */
  target: Target | undefined;
  /** What it is shooting at. */
  aim: Point | undefined;
  readonly legs: Legs;
  /** Whether the role and the token let this page drive a target at all. */
  readonly mayPlay: boolean;
  /** A backend has no target of its own, and makes one for as long as it plays. */
  readonly isGuest: boolean;

  private readonly id: string;
  private readonly speed: number;
  private entering = false;
  /** Rises each time that it leaves, so that an answer which comes later can be seen to be old. */
  private departures = 0;
  /** A target that has been missing for long after this has been removed. */
  private seenAtSnapshot = 0;
  private reportedAtMs = 0;
  private keptAliveAtMs = 0;
  private actedAtMs = 0;
  private shotAtMs = 0;

  constructor(
    private readonly client: Client,
    private readonly map: MapView,
    private readonly notices: Notices,
    private readonly pulse: Pulse,
  ) {
    this.isGuest = client.may("setTarget");
    const { mayMove, maxSpeed = SPEED } = claimsOf(this.isGuest ? {} : readLink());
    this.mayPlay = client.may("moveTarget") && mayMove;
    this.speed = Math.min(SPEED, maxSpeed);
    this.id = client.session?.target || `guest-${Math.random().toString(36).slice(2, 6)}`;
    this.legs = new Legs(map.level, () => client.session?.bounds);
    client.onSnapshot(() => {
      this.reconcile();
      this.keepAlive();
    });
  }

  /** A player takes hold of its own target, and a backend makes one. Then the camera follows it. */
  async enter(): Promise<void> {
    const isNew = !this.target;
    if (isNew && !this.entering) {
      this.entering = true;
      await this.join();
      this.entering = false;
    }
    if (this.target) this.map.camera.follow(this.id, isNew ? PLAYING_SCALE : 0);
  }

  /** Lets go of the target, and removes one that the viewer made. */
  leave(): void {
    if (this.isGuest && (this.target || this.entering)) {
      this.client.removeTarget({ id: this.id }).catch(() => {});
    }
    ++this.departures;
    this.letGo();
  }

  /** `keys` is the way that the keyboard points, in the room's axes. */
  advance(keys: Point, tick: number, nowMs: number, seconds: number): void {
    const { target, legs } = this;
    if (!target || this.pulse.status !== "live") return;
    const isSteered = keys.x !== 0 || keys.y !== 0;
    if (isSteered || legs.hasGoal || this.aim) this.actedAtMs = nowMs;
    if (isSteered) legs.steer(target, angleTo(ORIGIN, keys), this.speed * seconds);
    // The server goes straight from one report to the next, so it must hear of every corner.
    const isAtCorner = legs.hasGoal && legs.walk(target, this.speed * seconds);
    if (this.aim) face(target, angleTo(target, this.aim));
    if (this.aim && nowMs - this.shotAtMs >= SHOT.everyMs) this.shoot(this.aim, tick);
    if (this.isSettled() || (!isAtCorner && nowMs - this.reportedAtMs < REPORT_MS)) return;
    // With no height, a move keeps to the floor that the target stands on.
    const { id, x, y, facingDeg } = target;
    this.client.reportMove({ id, position: { x, y }, facingDeg });
    this.reportedAtMs = nowMs;
  }

  /** Judged as of the picture at `tick`, so that what was under the cross is what is hit. */
  shoot(aim: Point, tick: number): void {
    const { client, target } = this;
    if (!target) return;
    const origin = { x: target.x, y: target.y, z: this.map.level.floors && target.z };
    const angle = angleTo(origin, aim);
    // The shot leaves at eye height, and passes as high over the floor that is aimed at.
    const slope =
      aim.z === undefined ? undefined : (aim.z - target.z) / Math.max(distance(origin, aim), 1);
    const direction = { ...along(ORIGIN, angle, 1), z: slope };
    const { maxDistance, radius, maxHits } = SHOT;
    this.shotAtMs = performance.now();
    void this.notices.attempt(async () => {
      const ray = { origin, direction, maxDistance, radius, maxHits };
      const { hits, wall } = await client.raycast({ ...ray, atTick: tick });
      const flown = (hits[maxHits - 1] ?? wall)?.distance ?? maxDistance;
      const end = along(origin, angle, flown / Math.hypot(1, slope ?? 0));
      this.map.effects.add(220, (pen) => pen.line([origin, end], ACCENT, { width: 2 }));
      if (hits.length > 0) await client.despawn({ agents: { ids: hits.map((hit) => hit.id) } });
    });
  }

  /**
   * Tells the room that a guest's page is still there, by a move that has no speed and so cannot undo
   * a push. Call it on a timer too: snapshots may be rare, and a hidden tab's timers are slowed.
   */
  keepAlive(): void {
    const nowMs = performance.now();
    const quietMs = nowMs - Math.max(this.keptAliveAtMs, this.reportedAtMs);
    if (!this.isGuest || !this.target || quietMs < KEEP_ALIVE_MS) return;
    this.keptAliveAtMs = nowMs;
    const { x, y } = this.target;
    this.client.reportMove({ id: this.id, position: { x, y }, maxSpeed: 0 });
  }

  private async join(): Promise<void> {
    const { client, id, map, departures } = this;
    const own = client.targets.find((target) => target.id === id);
    if (!own && !this.isGuest) {
      this.notices.say(`Your target, ${id}, is not in the room yet.`);
      return;
    }
    const { x, y, z } = own ?? chooseStart(client, map, RADIUS);
    const guest = { id, position: { x, y, z }, idleTimeout: GUEST_TIMEOUT_SECONDS };
    const make = async () => departures === this.departures && client.setTarget(guest);
    if (this.isGuest && !(await this.notices.attempt(make))) return;
    if (departures !== this.departures) return;
    const rest = {
      radius: RADIUS,
      team: "players",
      facingDeg: 0,
      active: true,
      userData: 0,
      jumps: 0,
    };
    this.target = own ?? { id, x, y, z: z ?? 0, ...rest };
    this.seenAtSnapshot = client.stats.snapshots;
    this.actedAtMs = performance.now();
  }

  private letGo(): void {
    this.target = this.aim = undefined;
    this.legs.setGoal(undefined);
    if (this.isGuest && this.map.camera.follows === this.id) this.map.camera.pan(0, 0);
  }

  private isSettled(): boolean {
    return this.reportedAtMs > this.actedAtMs + SETTLE_MS;
  }

  private reconcile(): void {
    if (!this.target) return;
    const known = this.client.targets.find((target) => target.id === this.id);
    if (known) {
      this.seenAtSnapshot = this.client.stats.snapshots;
      const lead = distance(known, this.target);
      const isOnOtherFloor = this.map.level.floors && floorsApart(known, this.target) > lead;
      const serverWins = this.isSettled() || lead > LEASH_METERS || isOnOtherFloor;
      const { x, y, facingDeg } = serverWins ? known : this.target;
      const z = serverWins ? (this.map.level.floors?.under(known) ?? 0) : this.target.z;
      Object.assign(this.target, known, { x, y, z, facingDeg });
      if (serverWins) this.legs.replan();
    } else if (this.client.stats.snapshots > this.seenAtSnapshot + 15) {
      this.letGo();
      this.notices.say("Your player has left the room. Choose Play to join again.");
    }
  }
}

import type { Target, v1 } from "hordewire";
import { along, angleTo, distance, type Point } from "../map/geometry.js";
import type { Level } from "../map/level.js";
import { floorsApart, Ground, isWithin, STEP_METERS } from "./ground.js";
import { findRoute } from "./routes.js";

/** Planning takes no more than a fifth of the time, however the pointer is waved about. */
const REST_FACTOR = 4;
/** A route's own steps may pass a corner at this share of the clearance. */
const TIGHTEST_SHARE = 0.65;
/** A body that is steered at the edge of a floor tries these turns, and so slides along it. */
const SLIDING_TURNS = [0, 0.4, -0.4, 0.8, -0.8, 1.2, -1.2];

export function face(body: Target, angle: number): void {
  body.facingDeg = (angle * 180) / Math.PI;
}

/** Moves a body through the level: the way that it is steered, or round whatever hides its goal. */
export class Legs {
  /** The corners that are left of the way to the goal. */
  route: Point[] = [];
  private goal: Point | undefined;
  private needsPlan = false;
  private restUntilMs = 0;
  private ground: Ground | undefined;

  constructor(
    private readonly level: Level,
    private readonly bounds: () => v1.Bounds | undefined,
  ) {}

  get hasGoal(): boolean {
    return this.goal !== undefined;
  }

  /** Undefined stops it. */
  setGoal(goal: Point | undefined): void {
    const gap =
      goal && this.goal ? distance(goal, this.goal) + floorsApart(goal, this.goal) : Infinity;
    if (gap < STEP_METERS / 5) return;
    this.goal = goal;
    this.needsPlan = true;
    if (!goal) this.route = [];
  }

  /** Call this when the body has been put somewhere else. */
  replan(): void {
    this.route = [];
    this.needsPlan = true;
  }

  /** It slides along walls, in steps that are too short to pass through one. */
  steer(body: Target, angle: number, meters: number): void {
    const steps = Math.ceil(meters / 0.2);
    const ground = new Ground(this.level, body.radius, undefined);
    for (let step = 0; step < steps; ++step) {
      for (const turn of SLIDING_TURNS) {
        const wanted = along(body, angle + turn, (Math.cos(turn) * meters) / steps);
        const { x, y } = this.level.keepClear({ ...wanted, z: body.z }, body.radius + 0.1);
        const next = ground.step(body, { x, y });
        // One that has been put too near to an edge must be able to walk away from it.
        if (!next || (!ground.isOnFloor(next) && ground.isOnFloor(body))) continue;
        Object.assign(body, next);
        break;
      }
    }
    face(body, angle);
    this.setGoal(undefined);
  }

  /** Goes no further than the next corner, and returns whether it has reached one. */
  walk(body: Target, meters: number): boolean {
    this.plan(body);
    const [corner] = this.route;
    const left = corner ? distance(body, corner) : 0;
    if (left > 0.01) face(body, angleTo(body, corner));
    if (left > 0) {
      const next = along(body, angleTo(body, corner), Math.min(meters, left));
      Object.assign(body, next, { z: this.level.floors?.follow(body, next) ?? corner.z ?? body.z });
    }
    if (left > meters) return false;
    this.route.shift();
    if (this.route.length === 0 && !this.needsPlan) this.goal = undefined;
    return corner !== undefined;
  }

  private plan(body: Target): void {
    const startMs = performance.now();
    if (!this.goal) return;
    if (this.ground?.revision !== this.level.revision) {
      const ground = this.survey(body);
      const isOpen = (corner: Point, i: number) =>
        ground.isClear(this.route[i - 1] ?? body, corner, TIGHTEST_SHARE);
      if (!this.route.every(isOpen)) this.replan();
    }
    if (!this.needsPlan || startMs < this.restUntilMs) return;
    // Only a search of all the ground shows that the inside of a house cannot be reached.
    const isInside = this.level.solidAt(this.goal);
    const goal = isInside ? this.level.keepClear(this.goal, body.radius) : this.goal;
    this.route = findRoute(this.survey(body), body, goal);
    this.needsPlan = false;
    this.restUntilMs = performance.now() + REST_FACTOR * (performance.now() - startMs);
  }

  /** The scene's bounds hold only a body that is well inside them, so that others can walk in. */
  private survey(body: Target): Ground {
    const bounds = this.bounds();
    const fence = bounds && isWithin(bounds, body, body.radius / 2) ? bounds : undefined;
    this.ground = new Ground(this.level, body.radius, fence);
    return this.ground;
  }
}

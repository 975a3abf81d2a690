// Searches over the ground, for the viewer's own player. The horde's routes are the server's.

import { distance, type Point } from "../map/geometry.js";
import { floorsApart, type Ground, STEP_METERS } from "./ground.js";

/** About 150 m square of open ground. A longer search would hold the page up. */
const MAX_VISITS = 90_000;
/** A walk that cannot reach its goal would rather end this many metres aside than one below. */
const HEIGHT_WEIGHT = 4;
const WAYS = [-1, 0, 1].flatMap((x) => [-1, 0, 1].map((y) => ({ x, y }))).filter((w) => w.x || w.y);

interface Visit extends Point {
  walked: number;
  /** The lowest is visited next. */
  rank: number;
  from?: Visit;
}

/** A binary heap. */
class Queue {
  private readonly items: Visit[] = [];

  push(visit: Visit): void {
    const { items } = this;
    let at = items.length;
    for (; at > 0 && items[(at - 1) >> 1].rank > visit.rank; at = (at - 1) >> 1) {
      items[at] = items[(at - 1) >> 1];
    }
    items[at] = visit;
  }

  pop(): Visit | undefined {
    const { items } = this;
    const [first, last] = [items[0], items.pop()];
    if (!last || items.length === 0) return last;
    let at = 0;
    for (let child = 1; child < items.length; at = child, child = 2 * at + 1) {
      if (child + 1 < items.length && items[child + 1].rank < items[child].rank) ++child;
      if (items[child].rank >= last.rank) break;
      items[at] = items[child];
    }
    items[at] = last;
    return first;
  }
}

/** Walks out from `start`, led by `guess`, and gives the point of least `fault`. 0 ends the walk. */
function search(
  ground: Ground,
  start: Point,
  guess: (point: Point) => number,
  fault: (point: Point) => number,
  maxVisits: number,
): Visit {
  const keyOf = ({ x, y, z = 0 }: Point) =>
    (x * 2 ** 18 + y) / STEP_METERS + Math.round(z) * 2 ** 36;
  const seen = new Set([keyOf(start)]);
  const queue = new Queue();
  let best = { visit: { ...start, walked: 0, rank: 0 } as Visit, fault: Infinity };
  let from: Visit | undefined = best.visit;
  for (let visits = 0; from && visits < maxVisits; ++visits, from = queue.pop()) {
    const found = fault(from);
    if (found < best.fault) best = { visit: from, fault: found };
    if (found <= 0) break;
    const here: Visit = from;
    const beside = (x: number, y: number) =>
      ground.step(here, { x: here.x + x * STEP_METERS, y: here.y + y * STEP_METERS });
    const isFree = (point: Point | undefined) => point !== undefined && ground.fits(point);
    for (const way of WAYS) {
      const to = beside(way.x, way.y);
      if (!to || seen.has(keyOf(to))) continue;
      const fits = ground.fits(to);
      const cutsCorner = () => !isFree(beside(way.x, 0)) || !isFree(beside(0, way.y));
      if (fits && way.x && way.y && cutsCorner()) continue;
      seen.add(keyOf(to));
      const walked = from.walked + distance(from, to);
      if (fits) queue.push({ x: to.x, y: to.y, z: to.z, walked, rank: walked + guess(to), from });
    }
  }
  return best.visit;
}

function approach(ground: Ground, start: Point, goal: Point): Visit {
  const left = (point: Point) => distance(point, goal);
  const fault = (point: Point) =>
    left(point) + HEIGHT_WEIGHT * floorsApart(point, goal) - STEP_METERS * 0.75;
  return search(ground, start, left, fault, MAX_VISITS);
}

/** The corners of a walk to `goal`, or to as near to it as can be reached. */
export function findRoute(ground: Ground, from: Point, goal: Point): Point[] {
  if (ground.fits(from, 0.7) && ground.isClear(from, goal)) return [goal];
  const start = ground.footing(from);
  if (!start) return [];
  const steps: Point[] = [];
  for (let visit: Visit | undefined = approach(ground, start, goal); visit; visit = visit.from) {
    steps.push({ x: visit.x, y: visit.y, z: visit.z });
  }
  if (ground.isClear(steps[0], goal)) steps.unshift(goal);
  steps.reverse();
  const corners: Point[] = [];
  for (const [i, step] of steps.entries()) {
    const isPassed = i + 1 < steps.length && ground.isClear(corners.at(-1) ?? from, steps[i + 1]);
    if (!isPassed) corners.push(step);
  }
  return corners;
}

/** Of the spots near `wanted` that can be walked to from `anchor`, the nearest with no `fault`. */
export function findSpot(
  ground: Ground,
  anchor: Point,
  wanted: Point,
  fault: (spot: Point) => number,
): Point | undefined {
  const start = ground.footing(anchor);
  if (!start) return undefined;
  const near = approach(ground, start, wanted);
  const { x, y, z } = search(
    ground,
    { x: near.x, y: near.y, z: near.z },
    () => 0,
    fault,
    MAX_VISITS / 10,
  );
  return { x, y, z };
}

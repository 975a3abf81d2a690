import type { v1 } from "hordewire";
import {
  along,
  angleTo,
  distance,
  type Edge,
  Extent,
  gapTo,
  type Point,
  TAU,
} from "../map/geometry.js";
import { HEADROOM_METERS, type HeightRange, holds } from "../map/heights.js";
import { isSolid, type Level } from "../map/level.js";

/** Routes are planned over points this far apart, which has one in the middle of a 1 m passage. */
export const STEP_METERS = 0.5;
/** More than half the diagonal of a step, so that no wall is thin enough to be stepped over. */
const LEAST_CLEARANCE = 0.36;
/** The server lets a body brush a wall, as long as half of it fits. */
const CLEARANCE_SHARE = 0.72;
const TILE_METERS = 8;
/** So many points round a body must have floor under them. */
const RIM_POINTS = 8;
/** They lie at this share of the clearance, about half a body, since a navmesh's doors are narrow. */
const RIM_SHARE = 0.72;

interface Barrier extends Edge {
  floors: HeightRange;
}

/**
 * Where one body can walk in a level as it stands. It knows only the surfaces of obstacles, so the
 * inside of a house counts as free: it is ground that no walk from outside can reach. In a
 * level with floors, its points have heights, and a ledge stops a walk as a wall does.
 */
export class Ground {
  readonly clearance: number;
  readonly revision: number;
  /** The edges in or near each tile, found when it is first asked about. */
  private readonly tiles = new Map<number, Barrier[]>();

  constructor(
    private readonly level: Level,
    radius: number,
    private readonly bounds: v1.Bounds | undefined,
  ) {
    this.clearance = Math.max(LEAST_CLEARANCE, CLEARANCE_SHARE * radius);
    this.revision = level.revision;
  }

  /** `share` is of the clearance, and may be up to 3. */
  fits(point: Point, share = 1): boolean {
    const needed = share * this.clearance;
    if (this.bounds && !isWithin(this.bounds, point, needed)) return false;
    const isClearOf = (edge: Barrier) =>
      gapTo(edge, point) >= needed || !holds(edge.floors, point.z);
    return this.edgesNear(point).every(isClearOf) && this.isOnFloor(point, share);
  }

  /** Whether there is floor all round a point, whatever obstacles stand on it. */
  isOnFloor(point: Point, share = 1): boolean {
    const { floors } = this.level;
    for (let i = 0; floors && i < RIM_POINTS; ++i) {
      const rim = along(point, (i * TAU) / RIM_POINTS, share * RIM_SHARE * this.clearance);
      if (floors.follow(point, rim) === undefined) return false;
    }
    return true;
  }

  /** Returns `to` on the floor that leads there from `from`, if one does. */
  step(from: Point, to: Point): Point | undefined {
    const { floors } = this.level;
    if (!floors) return to;
    const z = floors.follow(from, to);
    return z === undefined ? undefined : { x: to.x, y: to.y, z };
  }

  /** Whether the straight way is free, where `from` itself may be a little too near to a wall. */
  isClear(from: Point, to: Point, share = 1): boolean {
    const [angle, length] = [angleTo(from, to), distance(from, to)];
    const samples = Math.ceil((2 * length) / STEP_METERS);
    let reached: Point | undefined = from;
    for (let i = 1; i <= samples; ++i) {
      reached = this.step(reached, along(from, angle, (length * i) / samples));
      if (!reached || !this.fits(reached, share)) return false;
    }
    return floorsApart(reached, to) === 0;
  }

  /** The planning point that a body at `point` can step to first, if there is one. */
  footing(point: Point): Point | undefined {
    const { x, y } = this.level.keepClear(point, this.clearance + 0.01);
    // Nothing pushes a body away from a ledge, so on floors it looks one point further.
    const around = (at: number) => {
      const [low, high] = [Math.floor(at / STEP_METERS), Math.ceil(at / STEP_METERS)];
      const steps = this.level.floors ? [low - 1, low, high, high + 1] : [low, high];
      return steps.map((step) => step * STEP_METERS);
    };
    return around(x)
      .flatMap((cornerX) => around(y).map((cornerY) => ({ x: cornerX, y: cornerY })))
      .flatMap((corner) => this.step(point, corner) ?? [])
      .filter((corner) => this.fits(corner))
      .sort((a, b) => distance(a, point) - distance(b, point))[0];
  }

  private edgesNear({ x, y }: Point): Barrier[] {
    const [column, row] = [Math.round(x / TILE_METERS), Math.round(y / TILE_METERS)];
    const key = column * 2 ** 20 + row;
    let edges = this.tiles.get(key);
    if (edges) return edges;
    const middle = { x: column * TILE_METERS, y: row * TILE_METERS };
    const reach = TILE_METERS * Math.SQRT1_2 + 3 * this.clearance;
    edges = this.level
      .within(new Extent().add(middle, reach))
      .filter((shape) => isSolid(shape.obstacle))
      .flatMap(({ edges, floors }) =>
        edges.filter((edge) => gapTo(edge, middle) <= reach).map((edge) => ({ ...edge, floors })),
      );
    this.tiles.set(key, edges);
    return edges;
  }
}

/** Returns how much further apart in height two points are than a slope would explain. */
export function floorsApart(a: Point, b: Point): number {
  if (a.z === undefined || b.z === undefined) return 0;
  return Math.max(0, Math.abs(a.z - b.z) - HEADROOM_METERS / 2);
}

export function isWithin({ min, max }: v1.Bounds, { x, y }: Point, margin = 0): boolean {
  return x >= min.x + margin && x <= max.x - margin && y >= min.y + margin && y <= max.y - margin;
}

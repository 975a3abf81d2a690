import type { v1 } from "hordewire";
import { along, angleTo, distance, type Edge, Extent, gapTo, type Point } from "../map/geometry.js";
import { isSolid, type Level } from "../map/level.js";

/** Routes are planned over points this far apart, which has one in the middle of a 1 m passage. */
export const STEP_METERS = 0.5;
/** More than half the diagonal of a step, so that no wall is thin enough to be stepped over. */
const LEAST_CLEARANCE = 0.36;
/** The server lets a body brush a wall, as long as half of it fits. */
const CLEARANCE_SHARE = 0.72;
const TILE_METERS = 8;

/**
 * Where one body can walk in a level as it stands. It knows only the surfaces of obstacles, so the
 * inside of a house counts as free: it is ground that no walk from outside can reach.
 */
export class Ground {
  readonly clearance: number;
  readonly revision: number;
  /** The edges in or near each tile, found when it is first asked about. */
  private readonly tiles = new Map<number, Edge[]>();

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
    return this.edgesNear(point).every((edge) => gapTo(edge, point) >= needed);
  }

  /** Whether the straight way is free, where `from` itself may be a little too near to a wall. */
  isClear(from: Point, to: Point, share = 1): boolean {
    const [angle, length] = [angleTo(from, to), distance(from, to)];
    const samples = Math.ceil((2 * length) / STEP_METERS);
    for (let i = 1; i <= samples; ++i) {
      if (!this.fits(along(from, angle, (length * i) / samples), share)) return false;
    }
    return true;
  }

  /** The planning point that a body at `point` can step to first, if there is one. */
  footing(point: Point): Point | undefined {
    const { x, y } = this.level.keepClear(point, this.clearance + 0.01);
    const around = (at: number) =>
      [Math.floor, Math.ceil].map((round) => STEP_METERS * round(at / STEP_METERS));
    return around(x)
      .flatMap((cornerX) => around(y).map((cornerY) => ({ x: cornerX, y: cornerY })))
      .filter((corner) => this.fits(corner))
      .sort((a, b) => distance(a, point) - distance(b, point))[0];
  }

  private edgesNear({ x, y }: Point): Edge[] {
    const [column, row] = [Math.round(x / TILE_METERS), Math.round(y / TILE_METERS)];
    const key = column * 2 ** 20 + row;
    let edges = this.tiles.get(key);
    if (edges) return edges;
    const middle = { x: column * TILE_METERS, y: row * TILE_METERS };
    const reach = TILE_METERS * Math.SQRT1_2 + 3 * this.clearance;
    edges = this.level
      .within(new Extent().add(middle, reach))
      .filter((shape) => isSolid(shape.obstacle))
      .flatMap((shape) => shape.edges.filter((edge) => gapTo(edge, middle) <= reach));
    this.tiles.set(key, edges);
    return edges;
  }
}

export function isWithin({ min, max }: v1.Bounds, { x, y }: Point, margin = 0): boolean {
  return x >= min.x + margin && x <= max.x - margin && y >= min.y + margin && y <= max.y - margin;
}

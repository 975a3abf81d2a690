import type { v1 } from "hordewire";
import { floorsIn, type HeightRange, heightsOf } from "./heights.js";

export type Point = v1.Vec2;

export const ORIGIN: Point = { x: 0, y: 0 };
export const TAU = 2 * Math.PI;

export const clamp = (value: number, low: number, high: number) =>
  Math.max(low, Math.min(value, high));
// Math.hypot is several times as slow, which a search for a route would feel.
export const distance = (a: Point, b: Point) => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);
export const angleTo = (from: Point, to: Point) => Math.atan2(to.y - from.y, to.x - from.x);
export const radians = (degrees: number) => (degrees * Math.PI) / 180;

export function along(from: Point, angle: number, length: number): Point {
  return { x: from.x + Math.cos(angle) * length, y: from.y + Math.sin(angle) * length };
}

/** An axis-aligned box, which starts empty. */
export class Extent {
  readonly min = { x: Infinity, y: Infinity };
  readonly max = { x: -Infinity, y: -Infinity };

  get isEmpty(): boolean {
    return this.min.x > this.max.x;
  }

  get center(): Point {
    return { x: (this.min.x + this.max.x) / 2, y: (this.min.y + this.max.y) / 2 };
  }

  add({ x, y }: Point, margin = 0): this {
    this.min.x = Math.min(this.min.x, x - margin);
    this.min.y = Math.min(this.min.y, y - margin);
    this.max.x = Math.max(this.max.x, x + margin);
    this.max.y = Math.max(this.max.y, y + margin);
    return this;
  }

  touches({ min, max }: Extent): boolean {
    return min.x <= this.max.x && this.min.x <= max.x && min.y <= this.max.y && this.min.y <= max.y;
  }
}

/** A piece of an obstacle's surface: a segment that is `pad` thick on each side and at each end. */
export interface Edge {
  a: Point;
  b: Point;
  pad: number;
}

export const gapTo = ({ a, b, pad }: Edge, point: Point) =>
  distance(nearestOnSegment(a, b, point), point) - pad;

/** Any of the four kinds of obstacle, as lines that are `pad` thick on each side. */
export class Shape {
  readonly lines: Point[][];
  readonly pad: number;
  /** The lines are rings round a solid. */
  readonly closed: boolean;
  readonly extent = new Extent();
  /** The heights that it fills, and those of the floors that it stands on. */
  readonly heights: HeightRange;
  readonly floors: HeightRange;
  #path: Path2D | undefined;
  #edges: Edge[] | undefined;

  constructor(readonly obstacle: v1.Obstacle) {
    const { box, circle, polygon, wall } = obstacle;
    this.heights = heightsOf(obstacle);
    this.floors = floorsIn(this.heights);
    this.closed = !circle && !wall;
    this.pad = circle?.radius ?? (wall?.thickness ?? 0.1) * (wall ? 0.5 : 0);
    if (box) this.lines = [cornersOf(box)];
    else if (polygon) this.lines = [polygon, ...polygon.holes].map((ring) => ring.points);
    else this.lines = [wall?.points ?? [circle?.center ?? ORIGIN]];
    for (const point of this.lines[0]) this.extent.add(point, this.pad);
  }

  get edges(): Edge[] {
    const { lines, closed, pad } = this;
    this.#edges ??= lines.flatMap((line) =>
      line
        .map((b, i) => ({ a: line.at(i - 1) as Point, b, pad }))
        .slice(closed || line.length === 1 ? 0 : 1),
    );
    return this.#edges;
  }

  /** In metres. A wall's is its centre line, to be stroked; the others are to be filled. */
  get path(): Path2D {
    if (this.#path) return this.#path;
    const path = new Path2D();
    for (const line of this.lines) {
      if (this.obstacle.circle) path.arc(line[0].x, line[0].y, this.pad, 0, TAU);
      else for (const [i, { x, y }] of line.entries()) path[i > 0 ? "lineTo" : "moveTo"](x, y);
      if (this.closed) path.closePath();
    }
    this.#path = path;
    return path;
  }

  /** How far `point` is from the surface, below 0 inside, and the angle of the way out. */
  clearance(point: Point): { gap: number; outwards: number } {
    let nearest = this.lines[0][0];
    let inside = false;
    for (const line of this.lines) {
      for (let i = this.closed ? 0 : 1; i < line.length; ++i) {
        const [a, b] = [line.at(i - 1) as Point, line[i]];
        const onEdge = nearestOnSegment(a, b, point);
        if (distance(onEdge, point) < distance(nearest, point)) nearest = onEdge;
        const straddles = this.closed && a.y > point.y !== b.y > point.y;
        if (straddles && point.x < a.x + ((b.x - a.x) * (point.y - a.y)) / (b.y - a.y)) {
          inside = !inside;
        }
      }
    }
    return inside
      ? { gap: -distance(nearest, point), outwards: angleTo(point, nearest) }
      : { gap: distance(nearest, point) - this.pad, outwards: angleTo(nearest, point) };
  }
}

function cornersOf({ center = ORIGIN, size, angleDeg }: v1.Box): Point[] {
  const angle = radians(angleDeg);
  const corner = (x: number, y: number) =>
    along(along(center, angle, (x * size.x) / 2), angle + TAU / 4, (y * size.y) / 2);
  return [corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)];
}

function nearestOnSegment(a: Point, b: Point, point: Point): Point {
  const [dx, dy] = [b.x - a.x, b.y - a.y];
  const share = ((point.x - a.x) * dx + (point.y - a.y) * dy) / (dx * dx + dy * dy || 1);
  const clamped = clamp(share, 0, 1);
  return { x: a.x + dx * clamped, y: a.y + dy * clamped };
}

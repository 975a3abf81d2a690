import type { v1 } from "hordewire";
import { clamp, distance, Extent, type Point } from "./geometry.js";
import { ALL_HEIGHTS, type HeightRange, holds, LEEWAY_METERS } from "./heights.js";

/** A point this far outside a face, as a share of its size, is still on it. That closes cracks. */
const CRACK_SHARE = 1e-3;
/** A walk finds its footing this often, so that it cannot pass from one floor to another. */
const HOP_METERS = 0.75;
const USUAL_MAX_STEP_METERS = 0.5;

/** The walkable surface of a level that has heights, indexed to find the floors at a point. */
export class Floors {
  readonly vertices: Float32Array;
  readonly triangles: Uint32Array;
  readonly extent = new Extent();
  readonly heights: HeightRange;

  private readonly maxStep: number;
  private cellMeters: number;
  /** The faces of a cell are in `faces`, from its start up to the next cell's. */
  private readonly starts: Uint32Array;
  private readonly faces: Uint32Array;

  constructor(readonly surface: v1.Surface) {
    const vertices = Float32Array.from(surface.vertices);
    this.vertices = vertices;
    this.triangles = Uint32Array.from(surface.triangles);
    this.maxStep = surface.maxStep ?? USUAL_MAX_STEP_METERS;
    const heights = { min: Infinity, max: -Infinity };
    for (const vertex of this.triangles) {
      this.extent.add({ x: vertices[3 * vertex], y: vertices[3 * vertex + 1] });
      heights.min = Math.min(heights.min, vertices[3 * vertex + 2]);
      heights.max = Math.max(heights.max, vertices[3 * vertex + 2]);
    }
    this.heights = heights;

    const { min, max } = this.extent;
    const cells = Math.max(this.triangles.length / 3, 16_384);
    this.cellMeters = Math.max(Math.sqrt(((max.x - min.x) * (max.y - min.y)) / cells), 0.25);
    // Long faces lie in many cells each, so the cells grow until the index is small.
    while (this.countEntries() > 16 * cells) this.cellMeters *= 2;
    const starts = new Uint32Array(this.cellAt(max) + 2);
    this.forEachEntry((cell) => ++starts[cell]);
    for (let cell = 1; cell < starts.length; ++cell) starts[cell] += starts[cell - 1];
    this.faces = new Uint32Array(starts[starts.length - 1]);
    this.forEachEntry((cell, face) => {
      this.faces[--starts[cell]] = face;
    });
    this.starts = starts;
  }

  /** Returns the height of the highest floor at a point, of those in `range`. */
  topAt(point: Point, range = ALL_HEIGHTS): number | undefined {
    return this.choose(point, (z) => (holds(range, z) ? -z : Infinity));
  }

  lowestAt(point: Point): number | undefined {
    return this.choose(point, (z) => z);
  }

  /** Returns the height of the floor that a body stands on, or has jumped from. */
  under(body: Point): number {
    const { z = 0 } = body;
    return this.topAt(body, { min: -Infinity, max: z + 2 * LEEWAY_METERS }) ?? z;
  }

  /** Returns the height at which a straight walk ends, unless it meets a ledge or a wall. */
  follow(from: Point, to: Point): number | undefined {
    const length = distance(from, to);
    const hops = Math.max(1, Math.ceil(length / HOP_METERS));
    let z: number | undefined = from.z ?? 0;
    for (let hop = 1; hop <= hops && z !== undefined; ++hop) {
      const [share, before]: number[] = [hop / hops, z];
      const point = { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
      z = this.choose(point, (height, slope) => {
        const rise = Math.abs(height - before);
        return rise <= this.maxStep + (Math.min(slope, 1) * length) / hops ? rise : Infinity;
      });
    }
    return z;
  }

  /** Returns the height of the floor at a point whose `cost` is least, and not infinite. */
  private choose(point: Point, cost: (z: number, slope: number) => number): number | undefined {
    const { vertices: v, triangles, starts, faces } = this;
    const cell = this.cellAt(point);
    let chosen: number | undefined;
    let least = Infinity;
    for (let entry = starts[cell]; entry < starts[cell + 1]; ++entry) {
      const a = 3 * triangles[faces[entry]];
      const b = 3 * triangles[faces[entry] + 1];
      const c = 3 * triangles[faces[entry] + 2];
      const [bx, by] = [v[b] - v[a], v[b + 1] - v[a + 1]];
      const [cx, cy] = [v[c] - v[a], v[c + 1] - v[a + 1]];
      const [px, py] = [point.x - v[a], point.y - v[a + 1]];
      const area = bx * cy - by * cx;
      const [ofB, ofC] = [(px * cy - py * cx) / area, (bx * py - by * px) / area];
      // A face with no area gives shares that are not finite, which fail this too.
      if (!(Math.min(ofB, ofC, 1 - ofB - ofC) >= -CRACK_SHARE)) continue;
      const [bz, cz] = [v[b + 2] - v[a + 2], v[c + 2] - v[a + 2]];
      const z = v[a + 2] + ofB * bz + ofC * cz;
      const slope = Math.sqrt((bz * cy - cz * by) ** 2 + (cz * bx - bz * cx) ** 2) / Math.abs(area);
      const found = cost(z, slope);
      if (found < least) [chosen, least] = [z, found];
    }
    return chosen;
  }

  private stepsAlong(axis: "x" | "y", at: number): number {
    const { min, max } = this.extent;
    return Math.floor((clamp(at, min[axis], max[axis]) - min[axis]) / this.cellMeters);
  }

  private get columns(): number {
    return this.stepsAlong("x", Infinity) + 1;
  }

  private cellAt({ x, y }: Point): number {
    return this.stepsAlong("y", y) * this.columns + this.stepsAlong("x", x);
  }

  /** Returns the first and last column, and the first and last row, that a face may lie in. */
  private cellsOf(face: number): number[] {
    const { vertices: v, triangles } = this;
    const [a, b, c] = [3 * triangles[face], 3 * triangles[face + 1], 3 * triangles[face + 2]];
    return [
      this.stepsAlong("x", Math.min(v[a], v[b], v[c])),
      this.stepsAlong("x", Math.max(v[a], v[b], v[c])),
      this.stepsAlong("y", Math.min(v[a + 1], v[b + 1], v[c + 1])),
      this.stepsAlong("y", Math.max(v[a + 1], v[b + 1], v[c + 1])),
    ];
  }

  private countEntries(): number {
    let entries = 0;
    for (let face = 0; face < this.triangles.length; face += 3) {
      const [left, right, first, last] = this.cellsOf(face);
      entries += (right - left + 1) * (last - first + 1);
    }
    return entries;
  }

  /** A face is named by the place of its first corner in `triangles`. */
  private forEachEntry(visit: (cell: number, face: number) => void): void {
    const { columns } = this;
    for (let face = 0; face < this.triangles.length; face += 3) {
      const [left, right, first, last] = this.cellsOf(face);
      for (let row = first; row <= last; ++row) {
        for (let column = left; column <= right; ++column) visit(row * columns + column, face);
      }
    }
  }
}

import type { v1 } from "hordewire";
import { clamp, Extent, type Point } from "./geometry.js";

const MIN_SCALE = 0.01;
const MAX_SCALE = 80;
/** Below this many pixels to the metre, an agent is too small to make out. */
const LEGIBLE_SCALE = 5;
/** What is followed stays this far inside the map, clear of the tools. */
const EDGE_PIXELS = 110;

/** Between the room's metres and the map's CSS pixels. */
export class Camera {
  x = 0;
  y = 0;
  /** Pixels to the metre. */
  scale = 8;
  width = 1;
  height = 1;
  /** 1 where y grows down the screen, and -1 where it grows up. */
  ySign = -1;
  /** What it keeps in the middle: a target by its name, or an agent by its id. */
  follows: string | number | undefined;
  /** Until somebody has steered it, it is free to frame the room. */
  steered = false;

  get visible(): Extent {
    const far = { x: this.width, y: this.height };
    return new Extent().add(this.toWorld({ x: 0, y: 0 })).add(this.toWorld(far));
  }

  /** The uniforms with which a shader turns metres into clip space. */
  get projection(): { center: number[]; clipPerMeter: number[] } {
    const { x, y, scale, width, height, ySign } = this;
    return { center: [x, y], clipPerMeter: [(2 * scale) / width, (-2 * scale * ySign) / height] };
  }

  toScreen({ x, y }: Point): Point {
    return {
      x: (x - this.x) * this.scale + this.width / 2,
      y: (y - this.y) * this.scale * this.ySign + this.height / 2,
    };
  }

  toWorld({ x, y }: Point): Point {
    return {
      x: (x - this.width / 2) / this.scale + this.x,
      y: ((y - this.height / 2) / this.scale) * this.ySign + this.y,
    };
  }

  pan(dxPixels: number, dyPixels: number): void {
    this.x -= dxPixels / this.scale;
    this.y -= (dyPixels / this.scale) * this.ySign;
    this.follows = undefined;
    this.steered = true;
  }

  /** Keeps what is under `anchor` there, unless it is following something. */
  zoom(factor: number, anchor?: Point): void {
    const before = anchor && this.toWorld(anchor);
    this.scale = clamp(this.scale * factor, MIN_SCALE, MAX_SCALE);
    this.steered = true;
    if (!before || this.follows !== undefined) return;
    const after = this.toWorld(anchor);
    this.x += before.x - after.x;
    this.y += before.y - after.y;
  }

  follow(subject: string | number, leastScale = 0): void {
    this.follows = subject;
    this.zoom(Math.max(1, leastScale / this.scale));
  }

  /** It stops short of `goal` rather than show much of what lies outside `bounds`. */
  glideTo(goal: Point, bounds: v1.Bounds | undefined, seconds: number): void {
    const share = 1 - Math.exp(-6 * seconds);
    const half = { x: this.width / 2, y: this.height / 2 };
    for (const axis of ["x", "y"] as const) {
      const reach = Math.max(half[axis] - EDGE_PIXELS, 0) / this.scale;
      const low = (bounds?.min[axis] ?? -Infinity) + reach;
      const high = (bounds?.max[axis] ?? Infinity) - reach;
      const wanted = low > high ? (low + high) / 2 : clamp(goal[axis], low, high);
      this[axis] += (clamp(wanted, goal[axis] - reach, goal[axis] + reach) - this[axis]) * share;
    }
  }

  /** With `mayCrop`, a narrow screen is filled if that is what makes the agents legible. */
  frame({ min, max, center }: Extent, mayCrop: boolean): void {
    const across = this.width / Math.max(max.x - min.x, 20);
    const down = this.height / Math.max(max.y - min.y, 20);
    const [whole, filling] = [Math.min(across, down), Math.max(across, down)];
    const crop =
      mayCrop && whole < LEGIBLE_SCALE && filling >= LEGIBLE_SCALE && filling < 3 * whole;
    this.scale = Math.max(MIN_SCALE, crop ? filling : whole);
    this.x = center.x;
    this.y = center.y;
  }

  /** Sizes a canvas to the map, and returns its pixels to a CSS pixel. */
  fit(canvas: HTMLCanvasElement): number {
    const density = Math.min(devicePixelRatio, 2);
    const [width, height] = [Math.round(this.width * density), Math.round(this.height * density)];
    if (canvas.width !== width) canvas.width = width;
    if (canvas.height !== height) canvas.height = height;
    return density;
  }

  /** Makes `context`, which draws in CSS pixels, draw in metres. */
  applyTo(context: CanvasRenderingContext2D): void {
    const origin = this.toScreen({ x: 0, y: 0 });
    context.transform(this.scale, 0, 0, this.scale * this.ySign, origin.x, origin.y);
  }
}

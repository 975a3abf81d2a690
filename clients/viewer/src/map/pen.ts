import { h } from "../base/dom.js";
import { FONT, INK } from "../base/palette.js";
import type { Camera } from "./camera.js";
import { along, angleTo, distance, type Point, type Shape, TAU } from "./geometry.js";
import { cover } from "./scenery.js";

interface Stroke {
  /** In pixels. */
  width?: number;
  dashed?: boolean;
}

/** Draws over the crowd. Places are in metres; widths and text keep their size at any zoom. */
export class Pen {
  readonly canvas = h("canvas", {
    className: "surface",
    role: "img",
    ariaLabel: "Map of the room",
  });
  private readonly context = this.canvas.getContext("2d") as CanvasRenderingContext2D;

  constructor(readonly camera: Camera) {}

  clear(): void {
    const { context, camera } = this;
    const density = camera.fit(this.canvas);
    context.setTransform(density, 0, 0, density, 0, 0);
    context.clearRect(0, 0, camera.width + 1, camera.height + 1);
    context.lineCap = context.lineJoin = "round";
    context.textAlign = "center";
    context.textBaseline = "middle";
  }

  /** So many pixels, in metres. */
  pixels(count: number): number {
    return count / this.camera.scale;
  }

  faded(opacity: number, draw: () => void): void {
    this.context.globalAlpha = opacity;
    draw();
    this.context.globalAlpha = 1;
  }

  line(points: Point[], color: string, stroke: Stroke = {}): void {
    this.trace(points);
    this.stroke(color, stroke);
  }

  polygon(points: Point[], color: string): void {
    this.trace(points);
    this.fill(color);
  }

  ring(center: Point, radius: number, color: string, stroke: Stroke = {}): void {
    this.traceCircle(center, radius);
    this.stroke(color, stroke);
  }

  disc(center: Point, radius: number, color: string): void {
    this.traceCircle(center, radius);
    this.fill(color);
  }

  arrow(from: Point, to: Point, color: string, width: number): void {
    const back = angleTo(to, from);
    const head = Math.min(this.pixels(9), distance(from, to));
    const points = [from, to, along(to, back - 0.5, head), to, along(to, back + 0.5, head)];
    this.line(points, `${INK}b0`, { width: width + 2 });
    this.line(points, color, { width });
  }

  highlight(shape: Shape, color: string): void {
    this.context.save();
    this.camera.applyTo(this.context);
    this.faded(0.45, () => cover(this.context, shape, color, this.pixels(3)));
    this.context.restore();
  }

  /** Text on a plate, `risePixels` above a place. */
  tag(text: string, at: Point, color: string, risePixels = 0): void {
    const { context } = this;
    const { x, y } = this.camera.toScreen(at);
    context.font = `600 11px ${FONT}`;
    const width = Math.min(context.measureText(text).width, 160);
    context.beginPath();
    context.roundRect(x - width / 2 - 6, y - risePixels - 9, width + 12, 18, 9);
    this.fill(`${INK}d9`);
    context.fillStyle = color;
    context.fillText(text, x, y - risePixels + 0.5, width);
  }

  /** The name of a place, as on a map. */
  caption(text: string, at: Point): void {
    const { context } = this;
    const { x, y } = this.camera.toScreen(at);
    context.font = `600 10px ${FONT}`;
    context.letterSpacing = "1.5px";
    context.lineWidth = 3;
    context.strokeStyle = `${INK}a0`;
    context.fillStyle = "#c5d0dccc";
    context.strokeText(text.toUpperCase(), x, y);
    context.fillText(text.toUpperCase(), x, y);
    context.letterSpacing = "0px";
  }

  private trace(points: Point[]): void {
    this.context.beginPath();
    for (const point of points) {
      const { x, y } = this.camera.toScreen(point);
      this.context.lineTo(x, y);
    }
  }

  private traceCircle(center: Point, radius: number): void {
    const { x, y } = this.camera.toScreen(center);
    this.context.beginPath();
    this.context.arc(x, y, radius * this.camera.scale, 0, TAU);
  }

  private stroke(color: string, { width = 1.5, dashed }: Stroke): void {
    this.context.strokeStyle = color;
    this.context.lineWidth = width;
    this.context.setLineDash(dashed ? [4, 5] : []);
    this.context.stroke();
    this.context.setLineDash([]);
  }

  private fill(color: string): void {
    this.context.fillStyle = color;
    this.context.fill();
  }
}

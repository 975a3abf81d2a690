import type { v1 } from "hordewire";
import { h } from "../base/dom.js";
import type { Camera } from "./camera.js";
import { ORIGIN, type Point, type Shape } from "./geometry.js";
import type { Level } from "./level.js";
import { cover, type Look, lookOf } from "./scenery.js";

/** A level that takes longer than this to draw is slid about as a picture between redraws. */
const SLOW_MS = 8;
/** With more shapes than this in view, they are too small for shadows and edges to show. */
const MAX_DETAILED_SHAPES = 3000;

/** The ground and the obstacles. It draws only when they or the camera have changed. */
export class LevelLayer {
  readonly canvas = h("canvas");
  private readonly context = this.canvas.getContext("2d", {
    alpha: false,
  }) as CanvasRenderingContext2D;
  private drawn = { key: "", corner: ORIGIN as Point, scale: 1 };
  private restUntilMs = 0;

  draw(camera: Camera, level: Level, bounds: v1.Bounds | undefined): void {
    const { x, y } = camera.toScreen(ORIGIN);
    const { scale, width, height, ySign } = camera;
    const key = [x.toFixed(1), y.toFixed(1), scale, width, height, ySign, level.revision].join();
    if (key === this.drawn.key) return;
    const startMs = performance.now();
    if (startMs < this.restUntilMs) {
      const corner = camera.toScreen(this.drawn.corner);
      const growth = scale / this.drawn.scale;
      this.canvas.style.transform = `translate(${corner.x}px, ${corner.y}px) scale(${growth})`;
      this.drawn.key = "";
      return;
    }
    this.paint(camera, level, bounds);
    this.canvas.style.transform = "";
    this.drawn = { key, corner: camera.toWorld(ORIGIN), scale };
    const tookMs = performance.now() - startMs;
    this.restUntilMs = tookMs > SLOW_MS ? startMs + 5 * tookMs : 0;
  }

  private paint(camera: Camera, level: Level, bounds: v1.Bounds | undefined): void {
    const { context } = this;
    const density = camera.fit(this.canvas);
    context.setTransform(density, 0, 0, density, 0, 0);
    context.fillStyle = bounds ? "#10181a" : "#151f21";
    context.fillRect(0, 0, camera.width + 1, camera.height + 1);
    camera.applyTo(context);
    context.lineCap = context.lineJoin = "round";
    if (bounds) {
      const { min, max } = bounds;
      context.fillStyle = "#172322";
      context.fillRect(min.x, min.y, max.x - min.x, max.y - min.y);
    }
    this.paintGrid(camera);
    // Lamps and fires shine in from beyond the edge.
    const { visible } = camera;
    const shapes = level.within(visible.add(visible.min, 12).add(visible.max, 12));
    const byOrder: [Shape, Look][][] = [];
    for (const shape of shapes) {
      const look = lookOf(shape);
      byOrder[look.order] ??= [];
      byOrder[look.order].push([shape, look]);
    }
    const detailed = shapes.length <= MAX_DETAILED_SHAPES;
    for (const group of byOrder.filter(Boolean)) {
      if (detailed) this.paintSurrounds(group, camera);
      for (const [shape, look] of group) look.paint(context, shape);
    }
  }

  private paintSurrounds(group: [Shape, Look][], { ySign, scale }: Camera): void {
    const { context } = this;
    for (const [shape, { shadow }] of group) {
      if (!shadow) continue;
      context.save();
      context.translate(0.7 * shadow, shadow * ySign);
      cover(context, shape, "#04080c59", 0.1);
      context.restore();
    }
    for (const [shape, { edge, order }] of group) {
      if (edge) cover(context, shape, edge, Math.max(order < 4 ? 0.25 : 0.06, 0.6 / scale));
    }
  }

  /** Lines a power of ten apart, which give open ground a scale and show that it is moving. */
  private paintGrid({ visible: { min, max }, scale }: Camera): void {
    const { context } = this;
    const spacing = 10 ** Math.ceil(Math.log10(30 / scale));
    context.fillStyle = "#ffffff06";
    for (let x = Math.ceil(min.x / spacing) * spacing; x < max.x; x += spacing) {
      context.fillRect(x, min.y, 1 / scale, max.y - min.y);
    }
    for (let y = Math.ceil(min.y / spacing) * spacing; y < max.y; y += spacing) {
      context.fillRect(min.x, y, max.x - min.x, 1 / scale);
    }
  }
}

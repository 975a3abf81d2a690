import type { v1 } from "hordewire";
import { h } from "../base/dom.js";
import type { Camera } from "./camera.js";
import type { CrowdLayer } from "./crowd_layer.js";
import type { Cutaway } from "./cutaway.js";
import { ORIGIN, type Point, type Shape } from "./geometry.js";
import { ALL_HEIGHTS } from "./heights.js";
import type { Level } from "./level.js";
import { paintLinks } from "./links.js";
import { cover, type Look, lookOf } from "./scenery.js";

/** A level that takes longer than this to draw is slid about as a picture between redraws. */
const SLOW_MS = 8;
/** With more shapes than this in view, they are too small for shadows and edges to show. */
const MAX_DETAILED_SHAPES = 3000;
/** Each layer of obstacles costs one more pass over the floors. */
const MAX_LAYERS = 8;
/** A floor is drawn again this strongly over the obstacles that are under it. */
const COVER_OPACITY = 0.75;

/** The ground, the obstacles and the links. It draws only when they or the camera have changed. */
export class LevelLayer {
  readonly canvas = h("canvas");
  private readonly context = this.canvas.getContext("2d", {
    alpha: false,
  }) as CanvasRenderingContext2D;
  private drawn = { key: "", corner: ORIGIN as Point, scale: 1 };
  private restUntilMs = 0;

  constructor(
    private readonly level: Level,
    private readonly cutaway: Cutaway,
    private readonly crowd: CrowdLayer,
  ) {}

  draw(camera: Camera, bounds: v1.Bounds | undefined): void {
    const { x, y } = camera.toScreen(ORIGIN);
    const { scale, width, height, ySign } = camera;
    const revisions = [this.level.revision, this.cutaway.revision];
    const key = [x.toFixed(1), y.toFixed(1), scale, width, height, ySign, revisions].join();
    if (key === this.drawn.key) return;
    const startMs = performance.now();
    if (startMs < this.restUntilMs) {
      const corner = camera.toScreen(this.drawn.corner);
      const growth = scale / this.drawn.scale;
      this.canvas.style.transform = `translate(${corner.x}px, ${corner.y}px) scale(${growth})`;
      this.drawn.key = "";
      return;
    }
    this.paint(camera, bounds);
    this.canvas.style.transform = "";
    this.drawn = { key, corner: camera.toWorld(ORIGIN), scale };
    const tookMs = performance.now() - startMs;
    this.restUntilMs = tookMs > SLOW_MS ? startMs + 5 * tookMs : 0;
  }

  private paint(camera: Camera, bounds: v1.Bounds | undefined): void {
    const { context, level, cutaway } = this;
    const painter = level.floors && this.crowd.floorPainter;
    const density = camera.fit(this.canvas);
    context.setTransform(density, 0, 0, density, 0, 0);
    context.fillStyle = bounds ? "#10181a" : "#151f21";
    context.fillRect(0, 0, camera.width + 1, camera.height + 1);
    camera.applyTo(context);
    context.lineCap = context.lineJoin = "round";
    if (level.floors && painter) {
      painter.survey(camera, level.floors, cutaway.range);
      painter.paint(context, ALL_HEIGHTS);
    } else if (bounds) {
      const { min, max } = bounds;
      context.fillStyle = "#172322";
      context.fillRect(min.x, min.y, max.x - min.x, max.y - min.y);
    }
    this.paintGrid(camera);
    // Lamps and fires shine in from beyond the edge.
    const { visible } = camera;
    const shapes = level.within(visible.add(visible.min, 12).add(visible.max, 12));
    const detailed = shapes.length <= MAX_DETAILED_SHAPES;
    const layers = level.floors
      ? layersOf(
          shapes.filter((shape) => cutaway.showsShape(shape)),
          Math.min(level.floors.heights.max, cutaway.range.max),
        )
      : [{ shapes, top: Infinity }];
    for (const [i, layer] of layers.entries()) {
      this.paintShapes(layer.shapes, camera, detailed);
      const over = { min: layer.top, max: layers[i + 1]?.top ?? Infinity };
      if (layer.top < Infinity) painter?.paint(context, over, COVER_OPACITY);
    }
    paintLinks(context, level.links, cutaway, camera.scale);
  }

  private paintShapes(shapes: Shape[], camera: Camera, detailed: boolean): void {
    const { context } = this;
    const byOrder: [Shape, Look][][] = [];
    for (const shape of shapes) {
      const look = lookOf(shape, this.level.floors !== undefined);
      byOrder[look.order] ??= [];
      byOrder[look.order].push([shape, look]);
    }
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

/** Groups shapes by their highest floor, lowest first. Those that reach `highest` have no top. */
function layersOf(shapes: Shape[], highest: number): { shapes: Shape[]; top: number }[] {
  const topOf = ({ floors }: Shape) => (floors.max < highest ? floors.max : Infinity);
  for (let thickness = 1; ; thickness *= 2) {
    const layers = new Map<number, { shapes: Shape[]; top: number }>();
    for (const shape of shapes) {
      const key = Math.floor(topOf(shape) / thickness);
      const layer = layers.get(key) ?? { shapes: [], top: -Infinity };
      layer.shapes.push(shape);
      layer.top = Math.max(layer.top, topOf(shape));
      layers.set(key, layer);
    }
    if (layers.size <= MAX_LAYERS) return [...layers.values()].sort((a, b) => a.top - b.top);
  }
}

// How obstacles look. The first of an obstacle's tags that names a look picks it, which is how a
// scene of plain shapes becomes a town. All drawing here is in metres.

import type { v1 } from "hordewire";
import { along, angleTo, distance, type Point, type Shape, TAU } from "./geometry.js";
import { isOpenedMark, isSolid } from "./level.js";

type Context = CanvasRenderingContext2D;

export interface Look {
  /** Lower ones are drawn first. */
  order: number;
  /** Of the shadow that it casts, in metres. */
  shadow?: number;
  /** Drawn under all the others of its order, so that those that meet share one edge. */
  edge?: string;
  paint(context: Context, shape: Shape): void;
}

/** Fills a shape that has been grown by `margin`. */
export function cover(context: Context, shape: Shape, color: string, margin = 0): void {
  const isWall = shape.obstacle.wall !== undefined;
  const width = 2 * (margin + (isWall ? shape.pad : 0));
  context.fillStyle = context.strokeStyle = color;
  if (!isWall) context.fill(shape.path, "evenodd");
  if (width <= 0) return;
  context.lineWidth = width;
  context.stroke(shape.path);
}

function line(context: Context, from: Point, to: Point, color: string, width: number): void {
  context.strokeStyle = color;
  context.lineWidth = width;
  context.beginPath();
  context.moveTo(from.x, from.y);
  context.lineTo(to.x, to.y);
  context.stroke();
}

function disc(
  context: Context,
  { x, y }: Point,
  radius: number,
  color: string | CanvasGradient,
): void {
  context.fillStyle = color;
  context.beginPath();
  context.arc(x, y, radius, 0, TAU);
  context.fill();
}

function glow(context: Context, at: Point, radius: number, rgb: string, strength: number): void {
  const gradient = context.createRadialGradient(at.x, at.y, 0, at.x, at.y, radius);
  for (const stop of [0, 0.2, 0.4, 0.7, 1]) {
    gradient.addColorStop(stop, `rgb(${rgb} / ${strength * (1 - stop) ** 2})`);
  }
  disc(context, at, radius, gradient);
}

const mix = (a: Point, b: Point, share: number) => along(a, angleTo(a, b), distance(a, b) * share);

/** From 0 to 1, and always the same for one place. */
function chance({ x, y }: Point): number {
  return Math.abs(Math.sin(x * 12.9 + y * 78.2) * 4375.85) % 1;
}

/** A box's corners, starting along a long side, or those of any other shape's extent. */
function cornersOf({ obstacle, lines, extent: { min, max } }: Shape): Point[] {
  const corners = obstacle.box ? lines[0] : [min, { ...min, x: max.x }, max, { ...max, x: min.x }];
  const [a, b, c, d] = corners;
  return distance(a, b) >= distance(b, c) ? corners : [b, c, d, a];
}

/** Planks, furrows or an awning: lines across the short way. */
function striped(base: string, stripe: string, spacing: number, share: number): Look["paint"] {
  return (context, shape) => {
    const [a, b, c, d] = cornersOf(shape);
    const count = Math.min(Math.round(distance(a, b) / spacing), 200);
    cover(context, shape, base);
    context.save();
    context.clip(shape.path, "evenodd");
    for (let i = 0.5; i < count; ++i) {
      line(context, mix(a, b, i / count), mix(d, c, i / count), stripe, spacing * share);
    }
    context.restore();
  };
}

/** One slope of a roof, from its eaves `a` to `b` up to its ridge, lit from the upper left. */
function slope(context: Context, [a, b, c, d]: Point[], tint: string): void {
  const up = angleTo(mix(a, b, 0.5), mix(c, d, 0.5));
  const ySign = Math.sign(context.getTransform().d);
  const light = 0.6 * Math.cos(up) + 0.8 * Math.sin(up) * ySign;
  context.fillStyle = `hsl(${tint} ${29 + 8 * light}%)`;
  context.beginPath();
  for (const { x, y } of [a, b, c, d]) context.lineTo(x, y);
  context.fill();
  for (const share of [0.25, 0.5, 0.75]) {
    line(context, mix(a, d, share), mix(b, c, share), "#00000024", 0.09);
  }
  line(context, a, d, "#ffffff14", 0.12);
}

const ROOF_TINTS = ["14 30%", "22 27%", "212 20%", "8 24%", "30 20%"];
const SLATE = "218 18%";

function paintRoof(context: Context, shape: Shape, tint: string): void {
  const { center } = shape.extent;
  cover(context, shape, "#0d1217", 0.12);
  if (shape.obstacle.circle) {
    const eave = (i: number) => along(center, (TAU * i) / 12, shape.pad);
    for (let i = 0; i < 12; ++i) slope(context, [eave(i), eave(i + 1), center, center], tint);
  } else if (shape.obstacle.box) {
    const [a, b, c, d] = cornersOf(shape);
    const hip = (0.36 * distance(b, c)) / (distance(a, b) || 1);
    const [left, right] = [hip, 1 - hip].map((share) => mix(mix(a, d, 0.5), mix(b, c, 0.5), share));
    slope(context, [a, b, right, left], tint);
    slope(context, [b, c, right, right], tint);
    slope(context, [c, d, left, right], tint);
    slope(context, [d, a, left, left], tint);
    line(context, left, right, `hsl(${tint} 44%)`, 0.2);
    const chimney = mix(mix(left, right, chance(a)), mix(a, b, 0.5), 0.35);
    disc(context, chimney, 0.42, "#6b7280");
    disc(context, chimney, 0.22, "#14191f");
  } else {
    cover(context, shape, `hsl(${tint} 30%)`);
  }
}

function paintTree(context: Context, shape: Shape): void {
  const { center } = shape.extent;
  const radius = (shape.extent.max.x - shape.extent.min.x) / 2;
  const hue = 135 + 35 * chance(center);
  const toLight = Math.atan2(-Math.sign(context.getTransform().d), -0.8);
  for (const [size, lightness] of [
    [1, 15],
    [0.72, 20],
    [0.4, 25],
  ]) {
    const middle = along(center, toLight, radius * (1 - size) * 0.45);
    const color = `hsl(${hue} 32% ${lightness}%)`;
    disc(context, middle, radius * size * 0.7, color);
    for (let i = 0; i < 7; ++i) {
      const angle = (TAU * i) / 7 + 9 * size * chance(center);
      disc(context, along(middle, angle, radius * size * 0.66), radius * size * 0.4, color);
    }
  }
}

function paintWater(context: Context, shape: Shape): void {
  cover(context, shape, "#15374f");
  if (shape.obstacle.wall) {
    cover(context, shape, "#122f46", -0.4 * shape.pad);
    return;
  }
  context.save();
  context.clip(shape.path, "evenodd");
  context.strokeStyle = "#5fb6e014";
  for (const width of [0.5, 1.4, 2.8]) {
    context.lineWidth = width;
    context.stroke(shape.path);
  }
  context.restore();
}

function paintPlaza(context: Context, shape: Shape): void {
  cover(context, shape, "#2d353f");
  if (!shape.obstacle.circle) return;
  const { x, y } = shape.extent.center;
  context.strokeStyle = "#ffffff0a";
  context.lineWidth = 0.14;
  for (let ring = 1; ring <= 7; ++ring) {
    context.beginPath();
    context.arc(x, y, (shape.pad * ring) / 7.3, 0, TAU);
    context.stroke();
  }
}

function paintFire(context: Context, shape: Shape): void {
  const { center, min, max } = shape.extent;
  const radius = (max.x - min.x) / 2;
  glow(context, center, 5 * radius, "255 140 50", 0.55);
  cover(context, shape, "#4a2316");
  for (let i = 0; i < 9; ++i) {
    line(context, center, along(center, (TAU * i) / 9, 0.85 * radius), "#a8481c", 0.18 * radius);
  }
  glow(context, center, 1.3 * radius, "255 130 30", 2.2);
  glow(context, center, 0.8 * radius, "255 236 170", 1.8);
}

function paintLamp(context: Context, { extent: { center } }: Shape): void {
  glow(context, center, 8, "255 196 110", 0.3);
  disc(context, center, 0.22, "#ffe9bd");
}

/** An obstacle that stops nothing, such as an open door. */
function paintOutline(context: Context, shape: Shape, color: string): void {
  cover(context, shape, `${color}1c`);
  context.strokeStyle = `${color}b0`;
  context.lineWidth = 0.14;
  context.setLineDash([0.4, 0.4]);
  context.stroke(shape.path);
  context.setLineDash([]);
}

const flat =
  (color: string): Look["paint"] =>
  (context, shape) =>
    cover(context, shape, color);

const STONE: Look = { order: 6, shadow: 0.5, edge: "#11171d", paint: flat("#566272") };
/** Plain stone has the shade of an upper floor, so a level with floors uses this. */
const PALE_STONE: Look = { ...STONE, paint: flat("#9aa3ad") };
const LOW: Look = { order: 5, edge: "#4d6c86", paint: flat("#22384a") };
const BREAKABLE: Look = {
  order: 7,
  shadow: 0.4,
  edge: "#241b14",
  paint: striped("#a87c4a", "#6f4f2c", 0.7, 0.16),
};
const OPEN: Look = { order: 4, paint: (context, shape) => paintOutline(context, shape, "#8794a6") };

/** What a thing looks like while it stops nobody: a ghost of itself, in a dashed outline. */
function opened({ order, paint }: Look): Look {
  return {
    order,
    paint(context, shape) {
      context.globalAlpha = 0.14;
      paint(context, shape);
      context.globalAlpha = 1;
      paintOutline(context, shape, "#ffc24b");
    },
  };
}

const LOOKS = new Map<string, Look>(
  Object.entries<Look>({
    grass: { order: 0, paint: flat("#1a2b26") },
    field: { order: 0, edge: "#2e3123", paint: striped("#252a20", "#383c25", 1.1, 0.45) },
    road: { order: 1, edge: "#212a30", paint: flat("#29313a") },
    plaza: { order: 2, edge: "#353e49", paint: paintPlaza },
    water: { order: 3, edge: "#2c4653", paint: paintWater },
    bridge: {
      order: 4,
      shadow: 0.4,
      edge: "#241b14",
      paint: striped("#4a3b2e", "#33281f", 0.8, 0.14),
    },
    hedge: { order: 5, shadow: 0.4, edge: "#11201a", paint: flat("#1f3a2d") },
    fence: { order: 5, shadow: 0.25, paint: flat("#7a6a58") },
    stall: { order: 7, shadow: 0.5, edge: "#11171d", paint: striped("#8d8676", "#7d3f3a", 1, 0.5) },
    door: { order: 7, shadow: 0.4, edge: "#3d2a0c", paint: flat("#e0a63c") },
    lamp: { order: 8, paint: paintLamp },
    fire: { order: 8, paint: paintFire },
    house: {
      order: 9,
      shadow: 1.1,
      paint: (context, shape) =>
        paintRoof(context, shape, ROOF_TINTS[Math.floor(chance(shape.extent.center) * 5)]),
    },
    tower: { order: 10, shadow: 1.3, paint: (context, shape) => paintRoof(context, shape, SLATE) },
    tree: { order: 11, shadow: 0.7, paint: paintTree },
    label: { order: 12, paint: () => {} },
  }),
);

/** These look as if they could be walked on or through, and so cannot stand for what is solid. */
const UNDERFOOT = new Set(["grass", "field", "road", "plaza", "bridge", "label"]);
/** These may be either. Every other look is of something solid. */
const EITHER = new Set(["fire", "lamp"]);

/** Red ground hurts, brown slows, and any other zone is blue. Fire and the like show through it. */
function zoned({ damagePerSecond, speedScale = 1 }: v1.Zone, under?: Look): Look {
  const color = damagePerSecond > 0 ? "#ff6b5e" : speedScale < 1 ? "#c9a15e" : "#3fe3e3";
  const idle = damagePerSecond === 0 && speedScale === 1;
  return {
    order: under?.order ?? 4,
    paint(context, shape) {
      under?.paint(context, shape);
      if (!idle) cover(context, shape, `${color}30`);
      paintOutline(context, shape, color);
    },
  };
}

export function lookOf({ obstacle }: Shape, hasFloors: boolean): Look {
  const stone = hasFloors ? PALE_STONE : STONE;
  const tag = obstacle.tags.find((name) => LOOKS.has(name.toLowerCase()))?.toLowerCase() ?? "";
  const look = LOOKS.get(tag);
  const plain = obstacle.health ? BREAKABLE : obstacle.blocksSight === false ? LOW : stone;
  if (isSolid(obstacle)) return look && !UNDERFOOT.has(tag) ? look : plain;
  if (obstacle.zone) return zoned(obstacle.zone, look);
  if (obstacle.tags.some(isOpenedMark)) return opened(look ?? stone);
  if (!look) return OPEN;
  return UNDERFOOT.has(tag) || EITHER.has(tag) ? look : opened(look);
}

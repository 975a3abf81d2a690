// What an agent with `line_of_sight` can see, by the rules that the server casts its rays by.

import type { v1 } from "hordewire";
import {
  along,
  angleTo,
  distance,
  type Edge,
  Extent,
  type Point,
  radians,
  TAU,
} from "./geometry.js";
import { holds } from "./heights.js";
import type { Level } from "./level.js";

const RAYS = 240;
const EYE_METERS = 1.4;

/** The far ends of level rays across the field of view, each cut short by the first thing that hides. */
export function rimOfSight(
  level: Level,
  eye: Point,
  facing: number,
  eyes: v1.LineOfSight,
): Point[] {
  const { maxDistance = 0, fovDeg = 360, obstacleTags } = eyes;
  const hides = ({ tags, blocksSight = true }: v1.Obstacle) =>
    obstacleTags.length > 0 ? tags.some((tag) => obstacleTags.includes(tag)) : blocksSight;
  const reach = new Extent().add(eye, maxDistance);
  const eyeZ = (eye.z ?? 0) + EYE_METERS;
  const screens = level.within(reach).filter((s) => hides(s.obstacle) && holds(s.heights, eyeZ));
  const spot = new Extent().add(eye);
  if (screens.some((shape) => shape.extent.touches(spot) && shape.clearance(eye).gap < 0))
    return [];

  const first = facing - radians(fovDeg) / 2;
  const step = Math.max(radians(fovDeg) / RAYS, 1e-9);
  const ranges = Array<number>(RAYS + 1).fill(maxDistance);
  for (const edge of [...screens.flatMap((shape) => shape.edges), ...wallsOf(level, reach, eyeZ)]) {
    // Only the rays that pass through a circle round the edge can meet it.
    const middle = { x: (edge.a.x + edge.b.x) / 2, y: (edge.a.y + edge.b.y) / 2 };
    const sine = (distance(edge.a, middle) + edge.pad) / distance(eye, middle);
    const half = sine < 1 ? Math.asin(sine) : TAU / 2;
    const bearing = (((angleTo(eye, middle) - first) % TAU) + TAU) % TAU;
    for (const turn of [-TAU, 0, TAU]) {
      const last = Math.min(RAYS, (bearing + turn + half) / step);
      for (let i = Math.max(0, Math.ceil((bearing + turn - half) / step)); i <= last; ++i) {
        ranges[i] = Math.min(ranges[i], rangeTo(edge, eye, first + i * step));
      }
    }
  }
  return ranges.map((range, i) => along(eye, first + i * step, range));
}

/** Returns the surface's own walls that stand in `area` at the height `z`. */
function wallsOf({ floors }: Level, area: Extent, z: number): Edge[] {
  const walls = floors?.surface.walls ?? [];
  const edges: Edge[] = [];
  for (let i = 0; i < walls.length; i += 6) {
    if (z < walls[i + 4] || z > walls[i + 5]) continue;
    const [a, b] = [i, i + 2].map((at) => ({ x: walls[at], y: walls[at + 1] }));
    if (area.touches(new Extent().add(a).add(b))) edges.push({ a, b, pad: 0 });
  }
  return edges;
}

/** How far a ray goes before it meets an edge: at one of its round ends, or one of its sides. */
function rangeTo({ a, b, pad }: Edge, eye: Point, angle: number): number {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  // Seen from the eye, with the ray as the x axis.
  const [p, q] = [a, b].map(({ x, y }) => ({
    x: (x - eye.x) * cos + (y - eye.y) * sin,
    y: (y - eye.y) * cos - (x - eye.x) * sin,
  }));
  const hits = [p, q].map(({ x, y }) => x - Math.sqrt(pad * pad - y * y));
  for (const side of [-pad, pad]) {
    const [from, to] = [p, q].map((end) => along(end, angleTo(p, q) + TAU / 4, side));
    if (from.y > 0 !== to.y > 0) hits.push(from.x + ((to.x - from.x) * from.y) / (from.y - to.y));
  }
  // A miss is not a number, and so is left out along with what lies behind the eye.
  return Math.min(...hits.filter((hit) => hit >= 0));
}

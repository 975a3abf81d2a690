import type { v1 } from "hordewire";
import { INK, STATES } from "../base/palette.js";
import type { Cutaway } from "./cutaway.js";
import { along, angleTo, distance, ORIGIN, type Point, TAU } from "./geometry.js";
import { holds } from "./heights.js";

const COVERED_OPACITY = 0.35;

/** Draws an arrow for each lane of each link that has an end in view. `context` is in metres. */
export function paintLinks(
  context: CanvasRenderingContext2D,
  links: Iterable<v1.Link>,
  cutaway: Cutaway,
  pixelsPerMeter: number,
): void {
  const pixel = 1 / pixelsPerMeter;
  const [covered, onTop] = [new Path2D(), new Path2D()];
  for (const link of links) {
    // An end with no height is on the lowest floor.
    const [from, to] = [link.from ?? ORIGIN, link.to ?? ORIGIN].map((end) => {
      return { ...end, z: end.z ?? cutaway.floors?.lowestAt(end) };
    });
    const shown = [from, to].filter((end) => holds(cutaway.range, end.z));
    if (shown.length === 0) continue;
    const path = shown.every((end) => cutaway.isCovered(end)) ? covered : onTop;
    const lanes = Math.max(1, Math.floor(link.width ?? 1));
    const barb = Math.min(Math.max(0.35, 3 * pixel), 9 * pixel);
    for (let lane = 0; lane < lanes; ++lane) {
      const aside = (end: Point) => along(end, angleTo(from, to) + TAU / 4, lane - (lanes - 1) / 2);
      addArrow(path, aside(from), aside(to), barb);
      if (link.bothWays) addArrow(path, aside(to), aside(from), barb);
    }
  }
  context.save();
  for (const path of [covered, onTop]) {
    context.globalAlpha = path === covered ? COVERED_OPACITY : 1;
    context.strokeStyle = `${INK}90`;
    context.lineWidth = 3.2 * pixel;
    context.stroke(path);
    context.strokeStyle = STATES.crossing.color;
    context.lineWidth = 1.4 * pixel;
    context.stroke(path);
  }
  context.restore();
}

function addArrow(path: Path2D, from: Point, to: Point, barb: number): void {
  // A ladder goes straight up, so from above it is a ring.
  if (distance(from, to) < barb) {
    path.moveTo(to.x + barb, to.y);
    path.arc(to.x, to.y, barb, 0, TAU);
    return;
  }
  const back = angleTo(to, from);
  for (const start of [from, along(to, back - 0.55, barb), along(to, back + 0.55, barb)]) {
    path.moveTo(start.x, start.y);
    path.lineTo(to.x, to.y);
  }
}

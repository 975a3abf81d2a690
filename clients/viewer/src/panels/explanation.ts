// Draws what `explain` says of one agent.

import type { Picture, v1 } from "hordewire";
import { BAD, GOOD, STATES, STEERING_COLORS, WHITE } from "../base/palette.js";
import { along, angleTo, ORIGIN, type Point, radians, TAU } from "../map/geometry.js";
import type { Level } from "../map/level.js";
import { type MapView, placeOf } from "../map/map_view.js";
import type { Pen } from "../map/pen.js";
import { rimOfSight } from "../map/sight.js";
import { orbits, pullsOf } from "./account.js";

/** How long a steering vector is drawn when it asks for top speed. */
const FULL_SPEED_PIXELS = 72;
/** If one would be longer than this, all are drawn shorter, so that they can still be compared. */
const LONGEST_ARROW_PIXELS = 180;
const ROUTE_COLOR = STATES.patrolling.color;

export function drawExplanation(
  map: MapView,
  picture: Picture,
  id: number,
  profile: v1.Profile,
  result: v1.ExplainResult,
): void {
  const { pen, level } = map;
  const agent = placeOf(id, picture);
  if (!agent) return;
  const target = placeOf(result.target, picture);
  const row = picture.agents.indexOf(id);
  const facing = radians(picture.agents.facingDeg[row]);
  drawSenses(pen, level, agent, facing, profile);
  if (target && orbits(result)) {
    pen.ring(target, profile.orbit?.radius ?? 0, STEERING_COLORS.orbit, { dashed: true });
  }
  if (target && profile.lineOfSight?.enabled) {
    pen.line([agent, target], result.informed ? GOOD : BAD, { dashed: !result.informed });
  }
  for (const leader of result.leaders) {
    const place = placeOf(leader, picture);
    if (!place) continue;
    pen.line([agent, place], STEERING_COLORS.outOfSight, { width: 1 });
    pen.ring(place, 0.4 + pen.pixels(3), STEERING_COLORS.outOfSight);
  }
  const enemy = placeOf(result.enemy, picture);
  if (enemy) {
    pen.line([agent, enemy], BAD, { width: 2 });
    pen.ring(enemy, 0.4 + pen.pixels(5), BAD, { width: 2 });
  }
  if (result.fight === "marching")
    pen.ring(agent, profile.targeting?.range ?? 0, `${BAD}a0`, { dashed: true });
  const struck = level.named(result.obstacle);
  if (struck) pen.highlight(struck, BAD);
  const avoided = result.avoidedObstacle && level.named(result.avoidedObstacle);
  if (avoided) pen.highlight(avoided, STEERING_COLORS.avoidBounds);
  const link = result.link === "" ? undefined : level.links.find((one) => one.id === result.link);
  if (link?.from && link.to) pen.arrow(link.from, link.to, STATES.crossing.color, 3.5);
  const goal = { patrolling: "patrol", searching: "search" }[result.state as string];
  const slot = orbits(result) ? undefined : result.slot;
  drawMark(pen, goal ?? "route", agent, result.routePoint, ROUTE_COLOR);
  drawMark(pen, "predicted", target ?? agent, result.predictedPoint, STEERING_COLORS.prediction);
  drawMark(pen, "slot", result.routePoint ?? agent, slot, STEERING_COLORS.approach, -17);
  drawPulls(pen, agent, result);
  pen.disc(
    agent,
    Math.max(profile.body?.radius ?? 0, pen.pixels(3)),
    map.colorOf(picture.agents.profile[row]),
  );
  pen.ring(agent, (profile.body?.radius ?? 0) + pen.pixels(5), WHITE, { width: 2 });
}

function drawSenses(
  pen: Pen,
  level: Level,
  agent: Point,
  facing: number,
  profile: v1.Profile,
): void {
  const { outOfSight, lineOfSight } = profile;
  if (outOfSight?.enabled) {
    const { sightDistance = 0, followRadius = 0 } = outOfSight;
    const color = STEERING_COLORS.outOfSight;
    pen.disc(agent, followRadius, `${color}14`);
    pen.ring(agent, sightDistance, `${color}a0`, { dashed: sightDistance < pen.pixels(5000) });
    pen.tag("sight", along(agent, (-pen.camera.ySign * TAU) / 4, sightDistance), color);
  }
  if (lineOfSight?.enabled) {
    const { fovDeg = 360 } = lineOfSight;
    const rim = rimOfSight(level, agent, facing, lineOfSight);
    const outline = fovDeg < 360 ? [agent, ...rim, agent] : rim;
    pen.polygon(outline, `${GOOD}20`);
    pen.line(outline, `${GOOD}70`, { width: 1 });
  }
}

/** A named point, with a dashed line from where it is reckoned. */
function drawMark(
  pen: Pen,
  name: string,
  from: Point,
  at: Point | undefined,
  color: string,
  risePixels = 17,
): void {
  if (!at) return;
  const diamond = [0, 1, 2, 3, 4].map((corner) => along(at, (corner * TAU) / 4, pen.pixels(6)));
  pen.line([from, at], color, { dashed: true });
  pen.line(diamond, color, { width: 2 });
  pen.tag(name, at, color, risePixels);
}

function drawPulls(pen: Pen, agent: Point, result: v1.ExplainResult): void {
  const pulls = pullsOf(result);
  const strongest = Math.max(...pulls.map(({ strength }) => strength));
  const unitPixels = Math.min(FULL_SPEED_PIXELS, LONGEST_ARROW_PIXELS / strongest);
  // The blend goes underneath and wider, so that a behaviour that it agrees with still shows.
  for (const [i, { vector, strength, color }] of pulls.reverse().entries()) {
    const length = pen.pixels(unitPixels * strength);
    const tip = along(agent, angleTo(ORIGIN, vector), length);
    if (strength > 0.02) pen.arrow(agent, tip, color, i === 0 ? 6.5 : 2);
  }
}

// Draws what `explain` says of one agent.

import type { Picture, v1 } from "hordewire";
import { words } from "../dom.js";
import { BAD, GOOD, profileColor, STATES, STEERING_COLORS, WHITE } from "../palette.js";
import { along, angleTo, distance, ORIGIN, type Point, radians, TAU } from "./geometry.js";
import type { Level } from "./level.js";
import { placeOf } from "./map_view.js";
import type { Pen } from "./pen.js";

/** How long a steering vector is drawn when it asks for top speed. */
const FULL_SPEED_PIXELS = 72;
const ROUTE_COLOR = STATES.patrolling.color;

export interface Pull {
  name: string;
  color: string;
  vector: Point;
  strength: number;
}

/** The behaviours that are steering the agent, and then their blend. */
export function pullsOf({ steering, blend }: v1.ExplainResult): Pull[] {
  const pull = (name: string, color: string, vector = ORIGIN): Pull => {
    return { name: words(name), color, vector, strength: distance(ORIGIN, vector) };
  };
  const behaviors = Object.entries(STEERING_COLORS)
    .map(([key, color]) => pull(key, color, steering?.[key as keyof v1.Steering]))
    .filter(({ strength }) => strength >= 0.005);
  return [...behaviors, pull("blend", WHITE, blend)];
}

export function drawExplanation(
  pen: Pen,
  { picture, level }: { picture: Picture; level: Level },
  id: number,
  profile: v1.Profile,
  result: v1.ExplainResult,
): void {
  const agent = placeOf(id, picture);
  if (!agent) return;
  const target = placeOf(result.target, picture);
  const row = picture.agents.indexOf(id);
  const facing = radians(picture.agents.facingDeg[row]);
  drawSenses(pen, agent, facing, profile);
  if (target && profile.lineOfSight?.enabled) {
    pen.line([agent, target], result.informed ? GOOD : BAD, { dashed: !result.informed });
  }
  for (const leader of result.leaders) {
    const place = placeOf(leader, picture);
    if (!place) continue;
    pen.line([agent, place], STEERING_COLORS.outOfSight, { width: 1 });
    pen.ring(place, 0.4 + pen.pixels(3), STEERING_COLORS.outOfSight);
  }
  const avoided = result.avoidedObstacle && level.named(result.avoidedObstacle);
  if (avoided) pen.highlight(avoided, STEERING_COLORS.avoidBounds);
  drawMark(pen, "route", agent, result.routePoint, ROUTE_COLOR);
  drawMark(pen, "predicted", target ?? agent, result.predictedPoint, STEERING_COLORS.prediction);
  drawMark(pen, "slot", result.routePoint ?? agent, result.slot, STEERING_COLORS.approach, -17);
  drawPulls(pen, agent, result);
  pen.disc(
    agent,
    Math.max(profile.body?.radius ?? 0, pen.pixels(3)),
    profileColor(picture.agents.profile[row]),
  );
  pen.ring(agent, (profile.body?.radius ?? 0) + pen.pixels(5), WHITE, { width: 2 });
}

function drawSenses(pen: Pen, agent: Point, facing: number, profile: v1.Profile): void {
  const { outOfSight, lineOfSight } = profile;
  if (outOfSight?.enabled) {
    const { sightDistance = 0, followRadius = 0 } = outOfSight;
    const color = STEERING_COLORS.outOfSight;
    pen.disc(agent, followRadius, `${color}14`);
    pen.ring(agent, sightDistance, `${color}a0`, { dashed: sightDistance < pen.pixels(5000) });
    pen.tag("sight", along(agent, (-pen.camera.ySign * TAU) / 4, sightDistance), color);
  }
  if (lineOfSight?.enabled) {
    const { maxDistance = 0, fovDeg = 360 } = lineOfSight;
    const rim = Array.from({ length: 49 }, (_, i) =>
      along(agent, facing + radians(fovDeg) * (i / 48 - 0.5), maxDistance),
    );
    const outline = fovDeg < 360 ? [agent, ...rim, agent] : rim;
    pen.polygon(outline, `${GOOD}16`);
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
  // The blend goes underneath and wider, so that a behaviour that it agrees with still shows.
  for (const [i, { vector, strength, color }] of pullsOf(result).reverse().entries()) {
    const length = pen.pixels(FULL_SPEED_PIXELS * Math.min(strength, 2.5));
    const tip = along(agent, angleTo(ORIGIN, vector), length);
    if (strength > 0.02) pen.arrow(agent, tip, color, i === 0 ? 6.5 : 2);
  }
}

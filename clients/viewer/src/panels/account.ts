// Puts what `explain` says of an agent into words. A note names the parameter that is at work.

import type { v1 } from "hordewire";
import { words } from "../base/dom.js";
import { OTHER_STEERING_COLOR, STATES, STEERING_COLORS, WHITE } from "../base/palette.js";
import { distance, ORIGIN, type Point } from "../map/geometry.js";
import { goalOf } from "../map/orders.js";

/** Orbiting takes over from approaching within this distance of the circle. */
const ORBIT_HANDOVER_METERS = 3;
/** Routes pay 8 for ground that is jammed, and 1 for open ground. */
const JAMMED_COST = 6;

export interface Subject {
  result: v1.ExplainResult;
  profile: v1.Profile;
  /** How far it is from its target, if that is known. */
  range: number | undefined;
  /** The share of its health that it has left. */
  health: number;
  /** In a level that has floors, this is the height of its feet. */
  height: number | undefined;
  /** The link that it is making for or crossing, if that is still there. */
  link: v1.Link | undefined;
}

export interface Fact {
  name: string;
  value: string;
  note?: string;
}

export interface Pull {
  name: string;
  color: string;
  vector: Point;
  strength: number;
}

const DETOURS: Record<v1.Detour, string> = {
  none: "",
  round_crowd: "going round a crowd",
  making_way: "making way for others",
  to_clear_shot: "looking for a clear shot",
};

const TIERS: Record<v1.Tier, string> = {
  full: "competes for slots",
  reduced: "may keep a slot",
  cheap: "too far back for a slot",
};

/** The server counts all of these under `idle`. */
const IDLE_BEHAVIORS: Partial<Record<v1.AgentState, string>> = {
  patrolling: "patrol",
  searching: "search",
  wandering: "wander",
  moving: "order",
  fleeing: "flight",
};

const CHASING: v1.AgentState[] = ["approaching", "surrounding", "queuing"];
const strengthOf = (vector = ORIGIN) => distance(ORIGIN, vector);

/** Whether it is on its circle or making for it, and so has no use for a slot. */
export const orbits = (result: v1.ExplainResult) => strengthOf(result.steering?.orbit) > 0;
const coasts = ({ state, leaders }: v1.ExplainResult) =>
  state === "following" && leaders.length === 0;

/** The behaviours that are steering the agent, and then their blend. */
export function pullsOf(result: v1.ExplainResult): Pull[] {
  const names: Record<string, string | undefined> = {
    idle: IDLE_BEHAVIORS[result.state],
    outOfSight: coasts(result) ? "coast" : "follow leaders",
  };
  const pull = (key: string, color: string, vector = ORIGIN): Pull => {
    return { name: names[key] ?? words(key), color, vector, strength: strengthOf(vector) };
  };
  const colors: Record<string, string | undefined> = STEERING_COLORS;
  const behaviors = Object.entries(result.steering ?? {})
    .map(([key, vector]) => pull(key, colors[key] ?? OTHER_STEERING_COLOR, vector))
    .filter(({ strength }) => strength >= 0.005);
  return [...behaviors, pull("blend", WHITE, result.blend)];
}

/** Only those that bear on what it is doing. */
export function factsOf(subject: Subject): Fact[] {
  const { result, height } = subject;
  const { avoidedObstacle, groundCost, rightOfWay } = result;
  const avoiding = { name: "Avoiding", value: avoidedObstacle, note: "by avoid_bounds" };
  const ground = {
    name: "Ground",
    value: groundCost >= JAMMED_COST ? "jammed" : groundCost > 1 ? "crowded" : "open",
    note: rightOfWay > 0 ? "it has right of way, and pushes through" : "",
  };
  return [
    { name: "Doing", ...doing(subject) },
    order(result),
    fight(subject),
    (result.target !== "" || (result.fight === "none" && !result.order)) && {
      name: "Target",
      value: result.target || "none",
      note: knowledge(subject),
    },
    health(subject),
    slot(result),
    route(result),
    link(subject),
    height !== undefined && { name: "Height", value: `${Math.round(10 * height) / 10} m` },
    leaders(subject),
    (groundCost > 1 || rightOfWay > 0) && ground,
    avoidedObstacle !== "" && avoiding,
    result.zones.length > 0 && { name: "Zones", value: result.zones.join(", ") },
    result.spawner !== "" && { name: "Spawner", value: result.spawner },
  ].filter((fact) => !!fact);
}

function doing({ result, profile, range }: Subject): Omit<Fact, "name"> {
  const { state } = result;
  const { radius = 0 } = profile.orbit ?? {};
  if (result.order && state === "idle")
    return { value: "holding", note: "stays where it was sent" };
  if (result.order && state === "searching") return { value: state, note: "investigates a place" };
  if (orbits(result) && CHASING.includes(state)) {
    const circle = `orbit.radius, ${radius} m`;
    return range !== undefined && range > radius + ORBIT_HANDOVER_METERS
      ? { value: "closing in", note: `makes for its circle at ${circle}` }
      : { value: "orbiting", note: `circles its target at ${circle}` };
  }
  if (coasts(result)) {
    const time = `out_of_sight.memory_time, ${profile.outOfSight?.memoryTime} s`;
    return { value: "coasting", note: `finds no leader, and slows to a stop over ${time}` };
  }
  const memory = `line_of_sight.memory_time, ${profile.lineOfSight?.memoryTime} s`;
  const notes: Partial<Record<v1.AgentState, string>> = {
    approaching: result.target ? "is after its target" : "is after an enemy",
    following: "is lost, and goes the way that its leaders go",
    searching: `goes to where it last saw its target, for ${memory}`,
    idle: result.target ? "stands, since idle.action is stand" : undefined,
    wandering: `roams at idle.speed, ${profile.idle?.speed} m/s`,
    unreachable: `has no route that fits its body.radius, ${profile.body?.radius} m`,
  };
  if (state === "idle" && result.informed)
    return { value: state, note: "has approach switched off" };
  return { value: state, note: notes[state] ?? STATES[state].meaning };
}

function order({ order }: v1.ExplainResult): Fact | undefined {
  if (!order) return undefined;
  const notes = [
    order.seconds && `for ${Math.ceil(order.seconds)} s more`,
    order.fight && "enemies interrupt it",
  ];
  const value = `${goalOf(order, { targets: [] }).name} ${order.follow ?? ""}`.trim();
  return { name: "Order", value, note: notes.filter(Boolean).join("; ") };
}

function fight({ result, profile: { targeting } }: Subject): Fact | undefined {
  const range = `targeting.range, ${targeting?.range} m`;
  const facts: Record<v1.Fight, Omit<Fact, "name"> | undefined> = {
    none: undefined,
    enemy_in_range: { value: `agent ${result.enemy}`, note: `picked it within ${range}` },
    marching: { value: "marching", note: `has no enemy that it can get at within ${range}` },
    breaking_through: { value: result.obstacle, note: "breaking it is quicker than going round" },
    besieging: { value: result.obstacle, note: "is the outline of its target" },
  };
  const fact = facts[result.fight];
  return fact && { name: "Fight", ...fact };
}

function health({ result, profile, health: share }: Subject): Fact | undefined {
  const { max = 0 } = profile.health ?? {};
  if (max === 0) return undefined;
  const note = `of health.max, ${max}, on the team ${result.team}`;
  return { name: "Health", value: `${Math.round(100 * share)}%`, note };
}

function knowledge({ result, profile: { outOfSight, lineOfSight } }: Subject): string {
  const notes: Record<v1.Ignorance, string> = {
    none: "knows where it is",
    no_target: "has nobody to chase",
    lost: `lost it: beyond out_of_sight.sight_distance, ${outOfSight?.sightDistance} m`,
    too_far: `cannot see it: beyond line_of_sight.max_distance, ${lineOfSight?.maxDistance} m`,
    outside_fov: `cannot see it: outside line_of_sight.fov_deg, ${lineOfSight?.fovDeg}°`,
    blocked: "cannot see it: something is in the way",
    not_looked: `has not looked yet: line_of_sight.interval is ${lineOfSight?.interval} s`,
  };
  return notes[result.whyNot];
}

function slot(result: v1.ExplainResult): Fact | undefined {
  if (!result.slot || orbits(result)) return undefined;
  const value = result.holdsSlot ? "holds one" : "holds none yet";
  return { name: "Slot", value, note: TIERS[result.tier] };
}

function route({ routePoint, detour, state }: v1.ExplainResult): Fact | undefined {
  if (!routePoint && !CHASING.includes(state)) return undefined;
  const value = routePoint ? "by the marked point" : "direct";
  return { name: "Route", value, note: DETOURS[detour] };
}

function link({ result, link }: Subject): Fact | undefined {
  if (result.link === "") return undefined;
  const deed = result.state === "crossing" ? "is on" : "makes for";
  return {
    name: "Link",
    value: result.link,
    note: `${deed} this ${link ? (link.kind ?? "jump") : "link"}`,
  };
}

function leaders({ result, profile }: Subject): Fact | undefined {
  if (result.whyNot !== "lost") return undefined;
  const { followRadius, neighborSamples } = profile.outOfSight ?? {};
  const note =
    neighborSamples === 0
      ? "does not look: out_of_sight.neighbor_samples is 0"
      : `within out_of_sight.follow_radius, ${followRadius} m`;
  return { name: "Leaders", value: `${result.leaders.length || "none"}`, note };
}

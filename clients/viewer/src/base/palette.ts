import type { v1 } from "hordewire";

const PROFILE_COLORS = [
  "#ff6b5e",
  "#f9a8ec",
  "#a56bff",
  "#5aa9ff",
  "#3fe3e3",
  "#ffc93d",
  "#7fb069",
  "#ff9a4d",
  "#dfe3f0",
  "#ff3d81",
];

export function profileColor(number: number): string {
  return PROFILE_COLORS[number % PROFILE_COLORS.length];
}

/** A team that is named after one of these gets it. The others take the rest, in order of name. */
export const TEAM_COLORS = new Map([
  ["orange", "#ff9a4d"],
  ["blue", "#5aa9ff"],
  ["red", "#ff6b5e"],
  ["green", "#7fd88f"],
  ["purple", "#a56bff"],
  ["yellow", "#ffe14d"],
  ["pink", "#f9a8ec"],
  ["white", "#dfe3f0"],
]);

/** Cool for the unaware, and warmer the nearer an agent is to its strike. */
export const STATES: Record<v1.AgentState, { color: string; meaning: string }> = {
  idle: { color: "#8794a6", meaning: "has nothing to chase" },
  wandering: { color: "#62b8a4", meaning: "roams, with nothing to chase" },
  patrolling: { color: "#5aa9ff", meaning: "walks its patrol" },
  approaching: { color: "#ffc93d", meaning: "is after its target, or orbits it" },
  surrounding: { color: "#ff7a45", meaning: "is at its slot, or at rest near the band" },
  queuing: { color: "#c98a6b", meaning: "is held up by others, further off" },
  following: { color: "#9be564", meaning: "is lost, and follows others or coasts to a stop" },
  searching: { color: "#3fe3e3", meaning: "goes to where it last saw its target" },
  striking: { color: "#ff2d55", meaning: "winds up a strike" },
  recovering: { color: "#f58fe0", meaning: "recovers from a strike" },
  stunned: { color: "#f4f7fb", meaning: "was stopped by the backend" },
  unreachable: { color: "#a78bfa", meaning: "has no route to its target" },
  moving: { color: "#5be3a0", meaning: "goes where it was sent" },
  fleeing: { color: "#ffb3c7", meaning: "runs from a place, as it was told to" },
  crossing: { color: "#63d6c4", meaning: "drops, jumps, climbs or teleports along a link" },
};

/** A behaviour that is not listed here is drawn in `OTHER_STEERING_COLOR`. */
export const STEERING_COLORS = {
  approach: "#ffc93d",
  prediction: "#3fe3e3",
  orbit: "#c9b8ff",
  outOfSight: "#9be564",
  cohesion: "#f58fe0",
  idle: "#5aa9ff",
  avoidBounds: "#ff9a4d",
} satisfies Partial<Record<keyof v1.Steering, string>>;
export const OTHER_STEERING_COLOR = "#62b8a4";

/** The shades of a level's lowest and highest floors. */
export const FLOOR_COLORS = { low: "#232b38", high: "#66778a" };

export const WHITE = "#f4f7fb";
export const INK = "#0b1016";
export const GOOD = "#5be3a0";
export const BAD = "#ff6b5e";
export const ACCENT = "#ffc24b";
export const FONT = "Inter, system-ui, sans-serif";

/** Returns a colour's red, green and blue, from 0 to 1, as a shader takes them. */
export function rgb(hex: string): number[] {
  return [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16) / 255);
}

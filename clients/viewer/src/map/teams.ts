import type { Client, v1 } from "hordewire";
import { TEAM_COLORS, WHITE } from "../base/palette.js";

export interface Team {
  name: string;
  color: string;
  profiles: v1.ProfileInfo[];
}

/** Returns the teams that the room's profiles are on, in order of name. */
export function teamsOf({ profiles, agents }: Client): Team[] {
  // The default profile is always there, and often unused.
  const usesDefault = profiles.size < 2 || agents.profile.subarray(0, agents.count).includes(0);
  const used = [...profiles.values()].filter(({ number }) => number > 0 || usesDefault);
  const teamOf = ({ profile }: v1.ProfileInfo) => profile?.targeting?.team ?? "";
  const names = [...new Set(used.map(teamOf))].sort();
  const free = [...TEAM_COLORS].filter(([name]) => !names.includes(name));
  let next = 0;
  return names.map((name) => ({
    name,
    color: TEAM_COLORS.get(name) ?? free[next++ % free.length]?.[1] ?? WHITE,
    profiles: used.filter((info) => teamOf(info) === name),
  }));
}

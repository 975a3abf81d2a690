import type { v1 } from "hordewire";

/** No floor lies nearer than this over another. */
export const HEADROOM_METERS = 1.5;
/** Baked floors are seldom at their nominal heights, so every range of floors has this leeway. */
export const LEEWAY_METERS = 0.25;

export interface HeightRange {
  readonly min: number;
  readonly max: number;
}

export const ALL_HEIGHTS: HeightRange = { min: -Infinity, max: Infinity };

/** A point with no height is on the ground of a flat room. */
export const holds = ({ min, max }: HeightRange, z = 0) => min <= z && z <= max;

/** Returns the heights that an obstacle fills, by the server's rule. */
export function heightsOf({ minZ, maxZ, box, circle, wall, polygon }: v1.Obstacle): HeightRange {
  if (minZ !== undefined || maxZ !== undefined)
    return { min: minZ ?? -Infinity, max: maxZ ?? Infinity };
  let [min, max] = [Infinity, -Infinity];
  for (const point of (wall ?? polygon)?.points ?? [(box ?? circle)?.center]) {
    if (point?.z !== undefined) [min, max] = [Math.min(min, point.z), Math.max(max, point.z)];
  }
  return min > max ? ALL_HEIGHTS : { min: min - HEADROOM_METERS, max: max + HEADROOM_METERS };
}

/** Returns the heights of the floors in a range: one at its bottom is in, and one on its top is not. */
export function floorsIn({ min, max }: HeightRange): HeightRange {
  return { min: min - LEEWAY_METERS, max: Math.max(max - LEEWAY_METERS, min + LEEWAY_METERS) };
}

import { Column } from "../generated/columns.js";
import { MAX_CHUNK_AGENTS } from "./bits.js";

// As enums these reach the hot loops as literals, which a bundler does not do for constants.

/** The places in a row of `Version.poses`. */
export const enum Pose {
  ID,
  X,
  Y,
  FACING,
  JUMPS,
  INTS,
}

/** A row of `Version.traits` has a place for every column from the state on. */
export const TRAIT_INTS = Column.COUNT - Column.STATE;

const isTrait = (column: Column) => column >= Column.STATE && column !== Column.JUMPS;

export const strideOf = (column: Column) => (isTrait(column) ? TRAIT_INTS : Pose.INTS);

/** Where a row's value is in `Version.arrayOf(column)`. */
export function placeOf(column: Column, row: number): number {
  if (isTrait(column)) return row * TRAIT_INTS + column - Column.STATE;
  return row * Pose.INTS + (column === Column.JUMPS ? Pose.JUMPS : column);
}

/**
 * What a chunk held in one snapshot, in order of id. The traits lie apart, since most snapshots
 * need not touch them. Only the low byte of a facing counts.
 */
export class Version {
  sequence = -1;
  count = 0;
  readonly poses = new Int32Array(MAX_CHUNK_AGENTS * Pose.INTS);

  constructor(readonly traits = new Int32Array(MAX_CHUNK_AGENTS * TRAIT_INTS)) {}

  arrayOf(column: Column): Int32Array {
    return isTrait(column) ? this.traits : this.poses;
  }

  idAt(row: number): number {
    return this.poses[row * Pose.INTS] >>> 0;
  }

  /** The first row below `end` whose id is at least `id`, or else `end`. */
  rowFor(id: number, end: number): number {
    let low = 0;
    for (let high = end; low < high; ) {
      const middle = (low + high) >> 1;
      if (this.idAt(middle) < id) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Moves the rows from `first` up to `end`, so that they start at `to`. */
  moveRows(first: number, end: number, to: number): void {
    if (first === end) return;
    this.poses.copyWithin(to * Pose.INTS, first * Pose.INTS, end * Pose.INTS);
    this.traits.copyWithin(to * TRAIT_INTS, first * TRAIT_INTS, end * TRAIT_INTS);
  }

  /** Takes all of `other` but its traits. */
  copyPoses(other: Version): void {
    this.sequence = other.sequence;
    this.count = other.count;
    this.poses.set(other.poses);
  }
}

const NO_TRAITS = new Int32Array(0);

/** For a version that is kept only to predict motion from. */
export const posesOnly = () => new Version(NO_TRAITS);

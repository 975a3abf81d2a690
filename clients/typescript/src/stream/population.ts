import type { Agent, Agents } from "../base/types.js";
import { agentStates } from "../generated/facts.js";
import { Look, Mark, Pose, type Tracks, Trait } from "./tracks.js";

export const enum Scale {
  UNITS_PER_METER = 64,
  DEGREES_PER_STEP = 360 / 256,
  WOUND_STEPS = 127,
}

/**
 * Each row has a ring of its newest samples: sequence, x, y, and facing with its marks above it.
 * The rows of a group interleave their rings, so that one snapshot's samples share pages of memory.
 */
export const enum Ring {
  SAMPLES = 8,
  SAMPLE_INTS = 4,
  GROUP_ROWS = 256,
  /** From one sample of a ring to the next. */
  STEP = GROUP_ROWS * SAMPLE_INTS,
  GROUP_INTS = SAMPLES * STEP,
  MASK = GROUP_INTS - 1,
}

export function ringOf(row: number): number {
  const inGroup = row & (Ring.GROUP_ROWS - 1);
  return ((row - inGroup) * Ring.SAMPLES + inGroup) * Ring.SAMPLE_INTS;
}

/** Returns the place in `heights` of a sample of `samples`. */
export function heightOf(sample: number): number {
  return (sample / Ring.SAMPLE_INTS) | 0;
}

type Numbers = Float32Array | Int32Array | Uint32Array | Uint16Array | Uint8Array;

/** One layer of a room in dense columns, with each row's recent past. */
export class Population implements Agents {
  count = 0;
  id = new Uint32Array(0);
  x = new Float32Array(0);
  y = new Float32Array(0);
  z = new Float32Array(0);
  facingDeg = new Float32Array(0);
  state = new Uint8Array(0);
  profile = new Uint16Array(0);
  userData = new Uint32Array(0);
  actionTick = new Uint32Array(0);
  health = new Float32Array(0);

  /** Rises whenever a row or a sample comes or goes. */
  revision = 0;
  newestSample = new Uint16Array(0);
  samples = new Int32Array(0);
  /** The z of each of `samples`. A flat room does without it. */
  heights: Int32Array | undefined;

  private readonly rows = new Map<number, number>();
  /** No sample is from a later snapshot than this. */
  private newestSequence = 0;

  indexOf(id: number): number {
    return this.rows.get(id) ?? -1;
  }

  agentAt(row: number): Agent {
    return {
      id: this.id[row],
      x: this.x[row],
      y: this.y[row],
      z: this.z[row],
      facingDeg: this.facingDeg[row],
      state: agentStates[this.state[row]] ?? "idle",
      profile: this.profile[row],
      userData: this.userData[row],
      actionTick: this.actionTick[row],
      health: this.health[row],
    };
  }

  /** Returns the snapshot that the row's values are from. */
  sequenceAt(row: number): number {
    const stamp = this.samples[ringOf(row) + this.newestSample[row]];
    return this.newestSequence - ((this.newestSequence - stamp) >>> 0);
  }

  jumpsAt(row: number): number {
    return (
      (this.samples[ringOf(row) + this.newestSample[row] + 3] & Mark.JUMPS) >> Mark.JUMPS_SHIFT
    );
  }

  /** Call this before the first pose whose height may not be 0. */
  keepHeights(): void {
    this.heights ??= new Int32Array(this.samples.length / Ring.SAMPLE_INTS);
  }

  /** Makes a row with no past, for `setPoses`, `setTraits` and then `fillPast`. */
  add(id: number): number {
    if (this.count === this.id.length) this.grow();
    // A room that has been reset counts its snapshots afresh.
    if (this.count === 0) this.newestSequence = 0;
    const row = this.count++;
    this.id[row] = id;
    this.rows.set(id, row);
    return row;
  }

  /** The last row takes its place. */
  remove(row: number): void {
    this.rows.delete(this.id[row]);
    ++this.revision;
    const last = --this.count;
    if (row === last) return;
    for (const name of COLUMNS) this[name][row] = this[name][last];
    for (let sample = 0; sample < Ring.GROUP_INTS; sample += Ring.STEP) {
      this.copySample(ringOf(last) + sample, ringOf(row) + sample);
    }
    this.rows.set(this.id[row], row);
  }

  /** Gives `rows`, from `first` up to `end`, the poses of those entries of a chunk as samples. */
  setPoses(
    rows: Int32Array,
    { poses, traits }: Tracks,
    first: number,
    end: number,
    sequence: number,
    bound: number,
  ): void {
    ++this.revision;
    this.newestSequence = Math.max(this.newestSequence, sequence);
    // V8 checks each array once, and not for every row, only in a short loop with no call in it.
    const { samples, newestSample, x, y, facingDeg } = this;
    const stamp = sequence | 0;
    const boundBits = bound << Mark.BOUND_SHIFT;
    for (let i = first; i < end; ++i) {
      const row = rows[i];
      const pose = i * Pose.INTS;
      const unitsX = poses[pose + Pose.X];
      const unitsY = poses[pose + Pose.Y];
      const look = poses[pose + Pose.LOOK];
      x[row] = unitsX / Scale.UNITS_PER_METER;
      y[row] = unitsY / Scale.UNITS_PER_METER;
      facingDeg[row] = ((look << 24) >> 24) * Scale.DEGREES_PER_STEP;
      const sample = (newestSample[row] + Ring.STEP) & Ring.MASK;
      const at = ringOf(row) | sample;
      newestSample[row] = sample;
      samples[at] = stamp;
      samples[at | 1] = unitsX;
      samples[at | 2] = unitsY;
      samples[at | 3] = (look & Look.SAMPLE) | boundBits;
    }
    const { heights, z } = this;
    if (!heights) return;
    for (let i = first; i < end; ++i) {
      const row = rows[i];
      const height = traits[i * Trait.INTS + Trait.Z];
      z[row] = height / Scale.UNITS_PER_METER;
      heights[heightOf(ringOf(row) + newestSample[row])] = height;
    }
  }

  /** Gives a row the traits of a chunk's `entry`. */
  setTraits(row: number, { traits }: Tracks, entry: number): void {
    const at = entry * Trait.INTS;
    this.state[row] = traits[at + Trait.STATE];
    this.profile[row] = traits[at + Trait.PROFILE];
    this.userData[row] = traits[at + Trait.USER_DATA];
    this.actionTick[row] = traits[at + Trait.ACTION_TICK];
    this.health[row] = 1 - traits[at + Trait.WOUNDS] / Scale.WOUND_STEPS;
  }

  /** Before a row's next pose: if it had no news by `settled`, it sets off no earlier than that. */
  wake(row: number, settled: number): void {
    if (this.sequenceAt(row) < settled) this.hold(row, settled);
  }

  /** A new row has always been where its first pose puts it. */
  fillPast(row: number): void {
    const sequence = this.sequenceAt(row);
    for (let n = 0; n < Ring.SAMPLES; ++n) this.hold(row, sequence);
  }

  /** Repeats the newest sample, at `sequence`. */
  private hold(row: number, sequence: number): void {
    const { samples, newestSample } = this;
    const from = ringOf(row) + newestSample[row];
    newestSample[row] = (newestSample[row] + Ring.STEP) & Ring.MASK;
    const to = ringOf(row) + newestSample[row];
    this.copySample(from, to);
    samples[to] = sequence;
  }

  private copySample(from: number, to: number): void {
    for (let i = 0; i < Ring.SAMPLE_INTS; ++i) this.samples[to + i] = this.samples[from + i];
    if (this.heights) this.heights[heightOf(to)] = this.heights[heightOf(from)];
  }

  private grow(): void {
    const capacity = Math.max(Ring.GROUP_ROWS, 2 * this.count);
    for (const name of COLUMNS) (this[name] as Numbers) = resized(this[name], capacity);
    this.samples = resized(this.samples, ringOf(capacity));
    this.heights &&= resized(this.heights, heightOf(ringOf(capacity)));
  }
}

const COLUMNS = [
  "id",
  "x",
  "y",
  "z",
  "facingDeg",
  "state",
  "profile",
  "userData",
  "actionTick",
  "health",
  "newestSample",
] as const;

export function resized<Kind extends Numbers>(column: Kind, length: number): Kind {
  const larger = new (column.constructor as new (length: number) => Kind)(length);
  larger.set(column);
  return larger;
}

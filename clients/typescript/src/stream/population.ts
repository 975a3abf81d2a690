import type { Agent, Agents } from "../base/types.js";
import { Column } from "../generated/columns.js";
import { agentStates } from "../generated/facts.js";
import { Pose, TRAIT_INTS, type Version } from "./version.js";

const enum Scale {
  UNITS_PER_METER = 64,
  DEGREES_PER_STEP = 360 / 256,
  WOUND_STEPS = 127,
}

/** How many snapshots an agent goes on as it was going, when its news is late. */
export const MAX_COAST_SNAPSHOTS = 3;

/**
 * Each row has a ring of its newest samples: sequence, x, y, and facing with `jumps` above it.
 * Sixteen rows interleave their rings, so that one snapshot's samples share cache lines.
 */
const enum Track {
  SAMPLES = 8,
  SAMPLE_INTS = 4,
  /** From one sample of a ring to the next. */
  STEP = 16 * SAMPLE_INTS,
  GROUP_INTS = SAMPLES * STEP,
  MASK = GROUP_INTS - 1,
}

function trackOf(row: number): number {
  return (row >> 4) * Track.GROUP_INTS + (row & 15) * Track.SAMPLE_INTS;
}

/** Returns the place in `heights` of a sample of `tracks`. */
function heightOf(sample: number): number {
  return (sample / Track.SAMPLE_INTS) | 0;
}

type Numbers = Float64Array | Float32Array | Int32Array | Uint32Array | Uint16Array | Uint8Array;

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
  /** The snapshot that each row's values are from. */
  sequence = new Float64Array(0);

  private newestSample = new Uint16Array(0);
  private tracks = new Int32Array(0);
  /** The z of each sample of `tracks`, in metres. A flat room does without it. */
  private heights: Float32Array | undefined;
  private readonly rows = new Map<number, number>();
  private readonly shown: { -readonly [Key in keyof Agents]: Agents[Key] } = {
    count: 0,
    id: this.id,
    x: this.x,
    y: this.y,
    z: this.z,
    facingDeg: this.facingDeg,
    state: this.state,
    profile: this.profile,
    userData: this.userData,
    actionTick: this.actionTick,
    health: this.health,
    indexOf: (id) => this.indexOf(id),
  };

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

  jumpsAt(row: number): number {
    return this.tracks[trackOf(row) + this.newestSample[row] + 3] >> 8;
  }

  /** Call this before the first pose whose height may not be 0. */
  keepHeights(): void {
    this.heights ??= new Float32Array(this.tracks.length / Track.SAMPLE_INTS);
  }

  /** Makes a row with no past, for `setPoses`, `setTraits` and then `fillPast`. */
  add(id: number): number {
    if (this.count === this.id.length) this.grow();
    const row = this.count++;
    this.id[row] = id;
    this.rows.set(id, row);
    return row;
  }

  /** The last row takes its place. */
  remove(row: number): void {
    this.rows.delete(this.id[row]);
    const last = --this.count;
    if (row === last) return;
    for (const name of COLUMNS) this[name][row] = this[name][last];
    for (let sample = 0; sample < Track.GROUP_INTS; sample += Track.STEP) {
      this.copySample(trackOf(last) + sample, trackOf(row) + sample);
    }
    this.rows.set(this.id[row], row);
  }

  /** Gives `rows`, from `first` up to `end`, the poses of those entries of a chunk as samples. */
  setPoses(
    rows: Int32Array,
    { poses, traits }: Version,
    first: number,
    end: number,
    sequence: number,
  ): void {
    // V8 checks each array once, and not for every row, only in a short loop with no call in it.
    const { tracks, newestSample, x, y, facingDeg, sequence: seen } = this;
    for (let i = first; i < end; ++i) {
      const row = rows[i];
      const pose = i * Pose.INTS;
      seen[row] = sequence;
      x[row] = poses[pose + Pose.X] / Scale.UNITS_PER_METER;
      y[row] = poses[pose + Pose.Y] / Scale.UNITS_PER_METER;
      facingDeg[row] = ((poses[pose + Pose.FACING] << 24) >> 24) * Scale.DEGREES_PER_STEP;
    }
    for (let i = first; i < end; ++i) {
      const row = rows[i];
      const pose = i * Pose.INTS;
      const sample = (newestSample[row] + Track.STEP) & Track.MASK;
      const at = trackOf(row) + sample;
      newestSample[row] = sample;
      tracks[at] = sequence;
      tracks[at + 1] = poses[pose + Pose.X];
      tracks[at + 2] = poses[pose + Pose.Y];
      tracks[at + 3] = (poses[pose + Pose.FACING] & 255) | (poses[pose + Pose.JUMPS] << 8);
    }
    const { heights, z } = this;
    if (!heights) return;
    for (let i = first; i < end; ++i) {
      const row = rows[i];
      z[row] = traits[i * TRAIT_INTS + Column.Z - Column.STATE] / Scale.UNITS_PER_METER;
      heights[heightOf(trackOf(row) + newestSample[row])] = z[row];
    }
  }

  setTraits(rows: Int32Array, { traits }: Version, first: number, end: number): void {
    const { state, profile, userData, actionTick, health } = this;
    for (let i = first; i < end; ++i) {
      const row = rows[i];
      const at = i * TRAIT_INTS - Column.STATE;
      state[row] = traits[at + Column.STATE];
      profile[row] = traits[at + Column.PROFILE];
      userData[row] = traits[at + Column.USER_DATA];
      actionTick[row] = traits[at + Column.ACTION_TICK];
      health[row] = 1 - traits[at + Column.WOUNDS] / Scale.WOUND_STEPS;
    }
  }

  /** Before a row's next pose: if it had no news by `settled`, it sets off no earlier than that. */
  wake(row: number, settled: number): void {
    if (this.sequence[row] < settled) this.hold(row, settled);
  }

  /** A new row has always been where its first pose puts it. */
  fillPast(row: number): void {
    for (let n = 0; n < Track.SAMPLES; ++n) this.hold(row, this.sequence[row]);
  }

  /** The rows at a fractional `sequence`. Those with no news since before `settled` are still. */
  interpolate(sequence: number, settled: number): Agents {
    const { shown, tracks, heights, newestSample, count } = this;
    const { x, y, z, facingDeg } = shown;
    // Samples keep the low 32 bits of their sequence, so they are compared by difference.
    const whole = Math.floor(sequence) | 0;
    const fraction = sequence - Math.floor(sequence);
    for (let row = 0; row < count; ++row) {
      const track = trackOf(row);
      let to = track + newestSample[row];
      let from = track + ((to - track - Track.STEP) & Track.MASK);
      for (let left = Track.SAMPLES - 2; left > 0 && ((tracks[from] - whole) | 0) > 0; --left) {
        to = from;
        from = track + ((from - track - Track.STEP) & Track.MASK);
      }
      const span = (tracks[to] - tracks[from]) | 0;
      const elapsed = ((whole - tracks[from]) | 0) + fraction;
      let share = 1;
      if (span > 0 && (tracks[to + 3] ^ tracks[from + 3]) >> 8 === 0) {
        const coast = this.sequence[row] < settled ? 0 : MAX_COAST_SNAPSHOTS;
        share = Math.max(0, Math.min(elapsed, span + coast)) / span;
      } else if (elapsed < span) {
        share = 0;
      }
      const turn = ((tracks[to + 3] - tracks[from + 3]) << 24) >> 24;
      const facing = (tracks[from + 3] & 255) + turn * Math.min(share, 1);
      x[row] =
        (tracks[from + 1] + (tracks[to + 1] - tracks[from + 1]) * share) / Scale.UNITS_PER_METER;
      y[row] =
        (tracks[from + 2] + (tracks[to + 2] - tracks[from + 2]) * share) / Scale.UNITS_PER_METER;
      if (heights) {
        const start = heights[heightOf(from)];
        z[row] = start + (heights[heightOf(to)] - start) * share;
      }
      facingDeg[row] = (facing - 256 * Math.floor(facing / 256 + 0.5)) * Scale.DEGREES_PER_STEP;
    }
    shown.count = count;
    return shown;
  }

  /** Repeats the newest sample, at `sequence`. */
  private hold(row: number, sequence: number): void {
    const { tracks, newestSample } = this;
    const from = trackOf(row) + newestSample[row];
    newestSample[row] = (newestSample[row] + Track.STEP) & Track.MASK;
    const to = trackOf(row) + newestSample[row];
    this.copySample(from, to);
    tracks[to] = sequence;
  }

  private copySample(from: number, to: number): void {
    for (let i = 0; i < Track.SAMPLE_INTS; ++i) this.tracks[to + i] = this.tracks[from + i];
    if (this.heights) this.heights[heightOf(to)] = this.heights[heightOf(from)];
  }

  private grow(): void {
    const capacity = Math.max(64, 2 * this.count);
    for (const name of COLUMNS) (this[name] as Numbers) = resized(this[name], capacity);
    this.tracks = resized(this.tracks, trackOf(capacity));
    this.heights &&= resized(this.heights, heightOf(trackOf(capacity)));
    const { id, state, profile, userData, actionTick, health } = this;
    const [x, y, z, facingDeg] = [this.x, this.y, this.z, this.facingDeg].map((one) => one.slice());
    Object.assign(this.shown, {
      id,
      x,
      y,
      z,
      facingDeg,
      state,
      profile,
      userData,
      actionTick,
      health,
    });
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
  "sequence",
  "newestSample",
] as const;

function resized<Kind extends Numbers>(column: Kind, length: number): Kind {
  const larger = new (column.constructor as new (length: number) => Kind)(length);
  larger.set(column);
  return larger;
}

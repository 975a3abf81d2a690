import { agentStates } from "../generated/facts.js";
import type { Agent, Agents } from "../types.js";
import { At, type Version } from "./block.js";

const METERS_PER_UNIT = 1 / 64;
const DEGREES_PER_STEP = 360 / 256;
/** How many snapshots an agent goes on as it was going, when its news is late. */
export const MAX_COAST_SNAPSHOTS = 3;
const UNSEEN = -1;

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

type Column = Float64Array | Float32Array | Int32Array | Uint32Array | Uint16Array | Uint8Array;

/** One layer of a room in dense columns, with each row's recent past. */
export class Population implements Agents {
  count = 0;
  id = new Uint32Array(0);
  x = new Float32Array(0);
  y = new Float32Array(0);
  facingDeg = new Float32Array(0);
  state = new Uint8Array(0);
  profile = new Uint16Array(0);
  userData = new Uint32Array(0);
  actionTick = new Uint32Array(0);
  /** The snapshot and the chunk that each row's values are from. */
  sequence = new Float64Array(0);
  chunk = new Int32Array(0);

  private newestSample = new Uint16Array(0);
  private tracks = new Int32Array(0);
  private readonly rows = new Map<number, number>();
  private readonly shown: { -readonly [Key in keyof Agents]: Agents[Key] } = {
    count: 0,
    id: this.id,
    x: this.x,
    y: this.y,
    facingDeg: this.facingDeg,
    state: this.state,
    profile: this.profile,
    userData: this.userData,
    actionTick: this.actionTick,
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
      facingDeg: this.facingDeg[row],
      state: agentStates[this.state[row]] ?? "idle",
      profile: this.profile[row],
      userData: this.userData[row],
      actionTick: this.actionTick[row],
    };
  }

  jumpsAt(row: number): number {
    return this.tracks[trackOf(row) + this.newestSample[row] + 3] >> 8;
  }

  /** Makes a row with no past, for `setPoses` and `setTraits` to fill. */
  add(id: number): number {
    if (this.count === this.id.length) this.grow();
    const row = this.count++;
    this.id[row] = id;
    this.sequence[row] = UNSEEN;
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

  /** Gives each of `rows` the place and facing of that entry of a chunk, as a new sample. */
  setPoses(rows: Int32Array, version: Version, settled: number): void {
    const { count, sequence } = version;
    if (this.oldestOf(rows, count) >= settled) {
      this.addSamples(rows, version);
      return;
    }
    const unseen: number[] = [];
    for (const row of rows.subarray(0, count)) {
      if (this.sequence[row] === UNSEEN) unseen.push(row);
      else if (this.sequence[row] < settled) this.hold(row, settled);
    }
    this.addSamples(rows, version);
    for (const row of unseen) for (let n = 0; n < Track.SAMPLES; ++n) this.hold(row, sequence);
  }

  setTraits(rows: Int32Array, { values, count }: Version): void {
    const { state, profile, userData, actionTick } = this;
    for (let i = 0; i < count; ++i) {
      const row = rows[i];
      state[row] = values[At.STATE + i];
      profile[row] = values[At.PROFILE + i];
      userData[row] = values[At.USER_DATA + i];
      actionTick[row] = values[At.ACTION_TICK + i];
    }
  }

  /** The rows at a fractional `sequence`. Those with no news since before `settled` are still. */
  interpolate(sequence: number, settled: number): Agents {
    const { shown, tracks, newestSample, count } = this;
    const { x, y, facingDeg } = shown;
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
      x[row] = (tracks[from + 1] + (tracks[to + 1] - tracks[from + 1]) * share) * METERS_PER_UNIT;
      y[row] = (tracks[from + 2] + (tracks[to + 2] - tracks[from + 2]) * share) * METERS_PER_UNIT;
      facingDeg[row] = (facing - 256 * Math.floor(facing / 256 + 0.5)) * DEGREES_PER_STEP;
    }
    shown.count = count;
    return shown;
  }

  private oldestOf(rows: Int32Array, count: number): number {
    const seen = this.sequence;
    let oldest = Infinity;
    for (let i = 0; i < count; ++i) if (seen[rows[i]] < oldest) oldest = seen[rows[i]];
    return oldest;
  }

  // V8 checks each array once, and not for every row, only in a loop with no call or loop in it.
  private addSamples(rows: Int32Array, { values, count, sequence }: Version): void {
    const { tracks, newestSample, x, y, facingDeg, sequence: seen } = this;
    const [metersPerUnit, degreesPerStep] = [METERS_PER_UNIT, DEGREES_PER_STEP];
    for (let i = 0; i < count; ++i) {
      const row = rows[i];
      const sample = (newestSample[row] + Track.STEP) & Track.MASK;
      // As `trackOf`.
      const at = (row >> 4) * Track.GROUP_INTS + (row & 15) * Track.SAMPLE_INTS + sample;
      const unitsX = values[At.X + i];
      const unitsY = values[At.Y + i];
      const facing = values[At.FACING + i];
      newestSample[row] = sample;
      seen[row] = sequence;
      tracks[at] = sequence;
      tracks[at + 1] = unitsX;
      tracks[at + 2] = unitsY;
      tracks[at + 3] = (facing & 255) | (values[At.JUMPS + i] << 8);
      x[row] = unitsX * metersPerUnit;
      y[row] = unitsY * metersPerUnit;
      facingDeg[row] = ((facing << 24) >> 24) * degreesPerStep;
    }
  }

  /** Notes that a row had not moved by `sequence`, so that it sets off no earlier than that. */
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
  }

  private grow(): void {
    const capacity = Math.max(64, 2 * this.count);
    for (const name of COLUMNS) (this[name] as Column) = resized(this[name], capacity);
    this.tracks = resized(this.tracks, trackOf(capacity));
    const { id, state, profile, userData, actionTick } = this;
    const [x, y, facingDeg] = [this.x.slice(), this.y.slice(), this.facingDeg.slice()];
    Object.assign(this.shown, { id, x, y, facingDeg, state, profile, userData, actionTick });
  }
}

const COLUMNS = [
  "id",
  "x",
  "y",
  "facingDeg",
  "state",
  "profile",
  "userData",
  "actionTick",
  "sequence",
  "chunk",
  "newestSample",
] as const;

function resized<Kind extends Column>(column: Kind, length: number): Kind {
  const larger = new (column.constructor as new (length: number) => Kind)(length);
  larger.set(column);
  return larger;
}

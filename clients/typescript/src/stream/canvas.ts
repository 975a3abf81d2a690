import type { Agents } from "../base/types.js";
import { heightOf, type Population, Ring, resized, ringOf, Scale } from "./population.js";
import { Mark } from "./tracks.js";

/** How many snapshots an agent goes on as it was going, when its news is late. */
export const MAX_COAST_SNAPSHOTS = 3;
/** When late news changes what has been drawn, this share of the difference lasts a snapshot. */
const OFFSET_KEPT = 0.7;
const LEAST_OFFSET_M = 0.002;

/** The straight line that a row is drawn along between two snapshots, in metres and degrees. */
const enum Leg {
  X,
  Y,
  Z,
  FACING,
  DX,
  DY,
  DZ,
  TURN,
  FLOATS,
}

function earlier(ring: number, sample: number): number {
  return ring + ((sample - ring - Ring.STEP) & Ring.MASK);
}

/** Returns, in metres, `value` moved by at most `most` towards the mean with its neighbours. */
function mean(before: number, value: number, after: number, most: number): number {
  const change = Math.max(-most, Math.min((before - 2 * value + after) / 4, most));
  return (value + change) / Scale.UNITS_PER_METER;
}

/** Draws a population between its samples, smoothed so that corrections do not show. */
export class Canvas {
  private readonly shown: { -readonly [Key in keyof Agents]: Agents[Key] };
  /** Each row's leg from snapshot `whole` to the next, as of the population's `revision`. */
  private legs = new Float32Array(0);
  private whole = 0;
  private revision = -1;
  private fraction = 0;
  private readonly leg = new Float64Array(Leg.FLOATS);
  private readonly start = new Float64Array(Leg.DX);
  private readonly end = new Float64Array(Leg.DX);
  /** The id, the row and the `jumps` of each agent whose leg rests on a guess. */
  private readonly guessed: number[] = [];
  private readonly offsets = new Map<number, [x: number, y: number, z: number]>();

  constructor(private readonly population: Population) {
    const none = new Float32Array(0);
    const { count, id, state, profile, userData, actionTick, health } = population;
    const poses = { x: none, y: none, z: none, facingDeg: none };
    const indexOf = (wanted: number) => population.indexOf(wanted);
    this.shown = { count, id, state, profile, userData, actionTick, health, ...poses, indexOf };
  }

  /** The rows at a fractional `sequence`. Those with no news since before `settled` are still. */
  draw(sequence: number, settled: number): Agents {
    const { population, shown } = this;
    const whole = Math.floor(sequence);
    const elapsed = sequence - this.whole - this.fraction;
    if (whole !== this.whole || population.revision !== this.revision) {
      if (population.revision !== this.revision) this.keepWhatWasDrawn(settled);
      this.planLegs(whole, settled);
    }
    const share = sequence - whole;
    this.fraction = share;
    const { legs } = this;
    const { x, y, z, facingDeg, count } = shown;
    for (let row = 0, at = 0; row < count; ++row, at += Leg.FLOATS) {
      x[row] = legs[at + Leg.X] + share * legs[at + Leg.DX];
      y[row] = legs[at + Leg.Y] + share * legs[at + Leg.DY];
      z[row] = legs[at + Leg.Z] + share * legs[at + Leg.DZ];
      const facing = legs[at + Leg.FACING] + share * legs[at + Leg.TURN];
      facingDeg[row] = facing - 360 * Math.floor(facing / 360 + 0.5);
    }
    this.addOffsets(OFFSET_KEPT ** Math.max(elapsed, 0));
    return shown;
  }

  private addOffsets(kept: number): void {
    const { x, y, z } = this.shown;
    if (this.offsets.size === 0) return;
    for (const [id, offset] of this.offsets) {
      const row = this.population.indexOf(id);
      for (let axis = 0; axis < offset.length; ++axis) offset[axis] *= kept;
      if (row < 0 || Math.hypot(offset[0], offset[1], offset[2]) < LEAST_OFFSET_M) {
        this.offsets.delete(id);
        continue;
      }
      x[row] += offset[0];
      y[row] += offset[1];
      z[row] += offset[2];
    }
  }

  /** Notes how far each guess was from what is now known of the moment that was last drawn. */
  private keepWhatWasDrawn(settled: number): void {
    const { guessed, population, legs, leg, fraction } = this;
    for (let i = 0; i < guessed.length; i += 3) {
      const [id, oldRow, jumps] = [guessed[i], guessed[i + 1], guessed[i + 2]];
      const row = population.indexOf(id);
      if (row < 0) continue;
      if (population.jumpsAt(row) !== jumps) {
        this.offsets.delete(id);
        continue;
      }
      this.planLeg(row, this.whole, settled);
      const at = oldRow * Leg.FLOATS;
      const change = (axis: number) =>
        legs[at + axis] - leg[axis] + fraction * (legs[at + Leg.DX + axis] - leg[Leg.DX + axis]);
      const [x, y, z] = [change(Leg.X), change(Leg.Y), change(Leg.Z)];
      if (Math.hypot(x, y, z) < LEAST_OFFSET_M) continue;
      const old = this.offsets.get(id) ?? [0, 0, 0];
      this.offsets.set(id, [old[0] + x, old[1] + y, old[2] + z]);
    }
  }

  private planLegs(whole: number, settled: number): void {
    const { population, leg, guessed } = this;
    if (this.shown.id !== population.id) this.grow();
    const { legs } = this;
    guessed.length = 0;
    for (let row = 0; row < population.count; ++row) {
      if (this.planLeg(row, whole, settled))
        guessed.push(population.id[row], row, population.jumpsAt(row));
      for (let i = 0; i < Leg.FLOATS; ++i) legs[row * Leg.FLOATS + i] = leg[i];
    }
    this.shown.count = population.count;
    this.whole = whole;
    this.revision = population.revision;
  }

  /** Fills `leg`, and returns whether news that is still to come may change it. */
  private planLeg(row: number, whole: number, settled: number): boolean {
    const { samples, newestSample } = this.population;
    const { start, end, leg } = this;
    const ring = ringOf(row);
    let next = -1;
    let to = ring + newestSample[row];
    let from = earlier(ring, to);
    // Samples keep the low 32 bits of their sequence, so they are compared by difference.
    for (let left = Ring.SAMPLES - 3; left > 0 && ((samples[from] - whole) | 0) > 0; --left) {
      next = to;
      to = from;
      from = earlier(ring, from);
    }
    this.smooth(earlier(ring, from), from, to, start);
    this.smooth(from, to, next, end);
    const gap = (samples[to] - samples[from]) | 0;
    // One that stood is not sent until it moves, and so it stood until the snapshot before.
    const span = samples[from + 3] & Mark.STANDS ? Math.min(gap, 1) : gap;
    const elapsed = ((whole - samples[to]) | 0) + span;
    const isStill =
      this.population.sequenceAt(row) < settled || (samples[to + 3] & Mark.STANDS) !== 0;
    let first = elapsed < span ? 0 : 1;
    let last = first;
    if (span > 0 && ((samples[to + 3] ^ samples[from + 3]) & Mark.JUMPS) === 0) {
      const most = span + (isStill ? 0 : MAX_COAST_SNAPSHOTS);
      first = Math.max(0, Math.min(elapsed, most)) / span;
      last = Math.max(0, Math.min(elapsed + 1, most)) / span;
    }
    for (let axis = Leg.X; axis <= Leg.Z; ++axis) {
      leg[axis] = start[axis] + first * (end[axis] - start[axis]);
      leg[Leg.DX + axis] = (last - first) * (end[axis] - start[axis]);
    }
    let turn = end[Leg.FACING] - start[Leg.FACING];
    turn -= 360 * Math.floor(turn / 360 + 0.5);
    leg[Leg.FACING] = start[Leg.FACING] + Math.min(first, 1) * turn;
    leg[Leg.TURN] = (Math.min(last, 1) - Math.min(first, 1)) * turn;
    return next < 0 && !isStill;
  }

  /** Gives a sample's pose as the mean of it and its neighbours, with weights 1, 2, 1. */
  private smooth(before: number, sample: number, after: number, out: Float64Array): void {
    const { samples, heights } = this.population;
    const marks = samples[sample + 3];
    const most = (marks >> Mark.BOUND_SHIFT) / 2;
    const smooths =
      most > 0 &&
      after >= 0 &&
      ((samples[sample] - samples[before]) | 0) === 1 &&
      ((samples[after] - samples[sample]) | 0) === 1 &&
      ((samples[before + 3] ^ samples[after + 3]) & Mark.JUMPS) === 0;
    const a = smooths ? before : sample;
    const b = smooths ? after : sample;
    out[Leg.X] = mean(samples[a + 1], samples[sample + 1], samples[b + 1], most);
    out[Leg.Y] = mean(samples[a + 2], samples[sample + 2], samples[b + 2], most);
    out[Leg.Z] = heights
      ? mean(heights[heightOf(a)], heights[heightOf(sample)], heights[heightOf(b)], most)
      : 0;
    const turns =
      (((samples[a + 3] - marks) << 24) >> 24) + (((samples[b + 3] - marks) << 24) >> 24);
    out[Leg.FACING] = ((marks & 255) + turns / 4) * Scale.DEGREES_PER_STEP;
  }

  private grow(): void {
    const { id, state, profile, userData, actionTick, health } = this.population;
    const [x, y, z, facingDeg] = [0, 1, 2, 3].map(() => new Float32Array(id.length));
    this.legs = resized(this.legs, id.length * Leg.FLOATS);
    const traits = { id, state, profile, userData, actionTick, health };
    Object.assign(this.shown, traits, { x, y, z, facingDeg });
  }
}

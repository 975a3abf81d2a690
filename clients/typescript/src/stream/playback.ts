import type * as v1 from "../generated/messages.js";
import { MAX_COAST_SNAPSHOTS } from "./canvas.js";

const KEPT_SNAPSHOTS = 64;
const SLEW = 0.1;
/** Further behind than this many snapshots, the clock jumps. */
const STALL_SNAPSHOTS = 4;

interface Moment {
  sequence: number;
  tick: number;
  timeMs: number;
  newestId: number;
  /** Our clock less the server's, when it came. */
  lagMs: number;
}

/** Says which moment of the room to show. Its clock is slewed to the server's, and never goes back. */
export class Playback {
  /** The moment shown, between two snapshots. `advance` sets them. */
  sequence = 0;
  tick = 0;

  private readonly moments: Moment[] = [];
  /** Our clock less the time that should be shown. */
  private behindMs = 0;
  private shownMs = -Infinity;
  private advancedAtMs = 0;

  constructor(private readonly intervalMs: number) {}

  /** Takes the first frame of each snapshot. */
  note({ sequence, tick, timeUs, newestId }: v1.Frame, nowMs: number): void {
    const { moments, intervalMs } = this;
    const timeMs = timeUs / 1000;
    moments.push({ sequence, tick, timeMs, newestId, lagMs: nowMs - timeMs });
    if (moments.length > KEPT_SNAPSHOTS) moments.shift();
    const lags = moments.map((moment) => moment.lagMs).sort((a, b) => a - b);
    // Two snapshots behind leaves one to spare for lateness. More than that is added, up to two.
    const lateMs = lags[Math.floor(0.9 * (lags.length - 1))] - lags[0];
    this.behindMs = lags[0] + intervalMs + clamp(lateMs, intervalMs, 3 * intervalMs);
  }

  /** The last id that had been given out by snapshot `sequence`, if one that old is kept. */
  newestIdAt(sequence: number): number | undefined {
    return this.moments.findLast((moment) => moment.sequence <= sequence)?.newestId;
  }

  advance(nowMs: number): void {
    const { moments, intervalMs } = this;
    if (moments.length === 0) return;
    const elapsedMs = Math.max(0, nowMs - this.advancedAtMs);
    this.advancedAtMs = nowMs;
    const wantedMs = nowMs - this.behindMs;
    const step = clamp(wantedMs - this.shownMs, elapsedMs * (1 - SLEW), elapsedMs * (1 + SLEW));
    const stalled = wantedMs - (this.shownMs + step) > STALL_SNAPSHOTS * intervalMs;
    const newest = moments[moments.length - 1];
    const furthestMs = newest.timeMs + MAX_COAST_SNAPSHOTS * intervalMs;
    this.shownMs = Math.min(stalled ? wantedMs : this.shownMs + step, furthestMs);

    let next = moments.length;
    while (next > 0 && moments[next - 1].timeMs > this.shownMs) --next;
    if (next === moments.length) {
      this.sequence = newest.sequence + (this.shownMs - newest.timeMs) / intervalMs;
      this.tick = newest.tick;
      return;
    }
    const to = moments[next];
    const from = moments[Math.max(next - 1, 0)];
    const share = from === to ? 0 : (this.shownMs - from.timeMs) / (to.timeMs - from.timeMs);
    this.sequence = from.sequence + (to.sequence - from.sequence) * share;
    this.tick = from.tick + (to.tick - from.tick) * share;
  }
}

function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(value, high));
}

// Dead reckoning, in the same integers as the server's. docs/protocol.md gives the arithmetic.

// As enums these reach the hot loops as literals, which a bundler does not do for constants.

export const enum Limit {
  TRACKS = 127,
  QUIET = 7,
  VELOCITY = 32767,
}

/** The places in a row of `Tracks.poses`. */
export const enum Pose {
  ID,
  X,
  Y,
  Z,
  FACING,
  VX,
  VY,
  VZ,
  /** The direction that it turns towards, or -1. */
  HEADING,
  /** Its `jumps` and whether it stands, as a sample has them. */
  MARKS,
  /** What `Tracks.steps` was when x and y were last corrected. */
  X_CORRECTED,
  Y_CORRECTED,
  INTS,
}

/** The places in a row of `Tracks.traits`, which are also the bits of a mask of traits. */
export const enum Trait {
  STATE,
  PROFILE,
  USER_DATA,
  ACTION_TICK,
  JUMPS,
  WOUNDS,
  INTS,
}

/** The fields of a sample's last number. Its low byte is the facing. */
export const enum Mark {
  JUMPS_SHIFT = 8,
  JUMPS = 127 << JUMPS_SHIFT,
  STANDS = 1 << 15,
  BOUND_SHIFT = 16,
}

const GAINS = Int32Array.of(0, 32, 24, 18, 14, 10, 7, 4);
const HEIGHT_GAIN = 24;

/** How far a chunk's tracks may be from the truth, and what one correction moves them by. */
export class Tolerance {
  readonly step: number;
  readonly facingStep: number;
  /** What one step adds to a velocity, by the snapshots since the last correction. */
  readonly gains: Int32Array;
  readonly heightGain: number;
  /** The square of the least speed at which a track turns to face its way. */
  readonly turningSpeedSquared: number;

  constructor(readonly bound: number) {
    const stepFor = (most: number) => Math.max(most + ((most + 1) >> 1), 1);
    const gainFor = (gain: number) => (this.step * gain + 2) >> 2;
    this.step = stepFor(bound);
    this.facingStep = stepFor(Math.min(2 * bound, 16));
    this.gains = GAINS.map(gainFor);
    this.heightGain = gainFor(HEIGHT_GAIN);
    this.turningSpeedSquared = bound === 0 ? 2 ** 31 - 1 : (32 * bound) ** 2;
  }
}

export const toVelocity = (value: number) =>
  value > Limit.VELOCITY ? Limit.VELOCITY : value < -Limit.VELOCITY ? -Limit.VELOCITY : value | 0;

// These go by masks of all ones or none, since no branch on a track's motion could be predicted.

const least = (a: number, b: number) => b + ((a - b) & ((a - b) >> 31));
const whereZero = (value: number) => -(Math.clz32(value) >> 5) | 0;

function headingOf(x: number, y: number): number {
  const isLeft = x >> 31;
  const isDown = y >> 31;
  const across = (x ^ isLeft) - isLeft;
  const up = (y ^ isDown) - isDown;
  const isSteep = (across - up) >> 31;
  const swap = (across ^ up) & isSteep;
  const slope = (((up ^ swap) << 8) / (across ^ swap)) | 0;
  let angle = (slope * (11008 - 11 * slope) + 32768) >> 16;
  angle = (angle ^ isSteep) + (isSteep & 65);
  angle = (angle ^ isLeft) + (isLeft & 129);
  return ((angle ^ isDown) - isDown) & 255;
}

/**
 * The tracks of one chunk, in order of id. The traits lie apart, since most snapshots need not touch
 * them. Methods take a track's place in `poses`, unless they say that they take a row.
 */
export class Tracks {
  count = 0;
  /** Counts the steps that have been taken, and wraps round. */
  steps = 0;
  /** Some track has had a height since the last key. */
  hasHeights = false;
  readonly poses = new Int32Array(Limit.TRACKS * Pose.INTS);
  readonly traits = new Int32Array(Limit.TRACKS * Trait.INTS);

  idAt(row: number): number {
    return this.poses[row * Pose.INTS] >>> 0;
  }

  /** The first row whose id is at least `id`, or else `count`. */
  rowFor(id: number): number {
    let low = 0;
    for (let high = this.count; low < high; ) {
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
    this.traits.copyWithin(to * Trait.INTS, first * Trait.INTS, end * Trait.INTS);
  }

  /** Moves and turns every track, over the `age` snapshots up to `sequence`. */
  advance(sequence: number, age: number): void {
    const { poses } = this;
    const from = (sequence - age) & 15;
    const to = (from + Math.min(age, 255)) | 0;
    const end = (this.count * Pose.INTS) | 0;
    this.steps = (this.steps + 1) | 0;
    for (let at = 0; at < end; at = (at + Pose.INTS) | 0) {
      const vx = poses[at + Pose.VX];
      const vy = poses[at + Pose.VY];
      poses[at + Pose.X] += (Math.imul(vx, to) >> 4) - (Math.imul(vx, from) >> 4);
      poses[at + Pose.Y] += (Math.imul(vy, to) >> 4) - (Math.imul(vy, from) >> 4);
      const heading = poses[at + Pose.HEADING];
      const facing = poses[at + Pose.FACING];
      const turn = ((((heading - facing) << 24) >> 24) + 2) >> 2;
      poses[at + Pose.FACING] = (facing + (turn & ~(heading >> 31))) & 255;
    }
    for (let at = 0; this.hasHeights && at < end; at += Pose.INTS) {
      const vz = poses[at + Pose.VZ];
      poses[at + Pose.Z] += ((vz * to) >> 4) - ((vz * from) >> 4);
    }
  }

  /** Reads `list` up to `end` in threes: a track's place, and its steps along x and along y. */
  correct(list: Int32Array, end: number, tolerance: Tolerance): void {
    const { poses, steps } = this;
    const { step, gains } = tolerance;
    for (let i = 0; i < end; i += 3) {
      const at = list[i];
      const x = list[i + 1];
      const y = list[i + 2];
      // The counts of a track that stands do not go past 1.
      const most = poses[at + Pose.MARKS] & Mark.STANDS ? 1 : Limit.QUIET;
      const quietX = least((steps - poses[at + Pose.X_CORRECTED]) & 0x3fffffff, most);
      const quietY = least((steps - poses[at + Pose.Y_CORRECTED]) & 0x3fffffff, most);
      poses[at + Pose.X] += Math.imul(x, step);
      poses[at + Pose.Y] += Math.imul(y, step);
      poses[at + Pose.VX] = toVelocity(poses[at + Pose.VX] + x * gains[quietX]);
      poses[at + Pose.VY] = toVelocity(poses[at + Pose.VY] + y * gains[quietY]);
      poses[at + Pose.X_CORRECTED] = steps - (quietX & whereZero(x));
      poses[at + Pose.Y_CORRECTED] = steps - (quietY & whereZero(y));
      this.aim(at, tolerance);
    }
  }

  /** Moves a track up by `by` units, and sets how fast it climbs. */
  climb(at: number, by: number, velocity: number, tolerance: Tolerance): void {
    const { poses } = this;
    if (poses[at + Pose.MARKS] & Mark.STANDS && !this.wasCorrected(at)) {
      poses[at + Pose.X_CORRECTED] = poses[at + Pose.Y_CORRECTED] = this.steps - 1;
    }
    poses[at + Pose.Z] += by;
    poses[at + Pose.VZ] = toVelocity(velocity);
    this.hasHeights = true;
    this.aim(at, tolerance);
  }

  /** Works out what follows from a track's velocity. */
  aim(at: number, tolerance: Tolerance): void {
    const { poses } = this;
    const x = poses[at + Pose.VX];
    const y = poses[at + Pose.VY];
    const isFast = Math.imul(x, x) + Math.imul(y, y) >= tolerance.turningSpeedSquared;
    poses[at + Pose.HEADING] = isFast ? headingOf(x, y) : -1;
    const stands = (x | y | poses[at + Pose.VZ]) === 0 ? Mark.STANDS : 0;
    poses[at + Pose.MARKS] = (poses[at + Pose.MARKS] & Mark.JUMPS) | stands;
  }

  /** Call this when a row's traits have changed. */
  markJumps(row: number): void {
    const at = row * Pose.INTS + Pose.MARKS;
    const jumps = this.traits[row * Trait.INTS + Trait.JUMPS];
    this.poses[at] = (this.poses[at] & Mark.STANDS) | ((jumps << Mark.JUMPS_SHIFT) & Mark.JUMPS);
  }

  private wasCorrected(at: number): boolean {
    const { poses, steps } = this;
    return poses[at + Pose.X_CORRECTED] === steps || poses[at + Pose.Y_CORRECTED] === steps;
  }
}

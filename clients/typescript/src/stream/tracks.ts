// Dead reckoning, in the same integers as the server's. docs/protocol.md gives the arithmetic.

// As enums these reach the hot loops as literals, which a bundler does not do for constants.

export const enum Limit {
  TRACKS = 127,
  QUIET = 7,
  VELOCITY = 32767,
}

/** The places in a row of `Tracks.poses`. It is packed, since most of its cost is cache misses. */
export const enum Pose {
  ID,
  X,
  Y,
  /** The low half is along x, and the high half along y. */
  VELOCITY,
  /** The fields of `Look`. */
  LOOK,
  INTS,
}

export const enum Look {
  FACING = 255,
  /** The facing, the `jumps` and whether it stands, as a sample has them. */
  SAMPLE = 0xffff,
  /** The direction that it turns towards, with a bit above that says whether it does. */
  HEADING_SHIFT = 16,
  TURNS_SHIFT = 24,
  /** The snapshots since x and y were last corrected, in three bits each. */
  QUIET_X_SHIFT = 25,
  QUIET_Y_SHIFT = 28,
  QUIET_ONES = (1 << QUIET_X_SHIFT) | (1 << QUIET_Y_SHIFT),
  QUIET = 7 * QUIET_ONES,
}

/** The places in a row of `Tracks.traits`. Up to `COUNT` they are also the bits of a mask. */
export const enum Trait {
  STATE,
  PROFILE,
  USER_DATA,
  ACTION_TICK,
  JUMPS,
  WOUNDS,
  COUNT,
  /** The height and its velocity are here because a flat room never reads them. */
  Z = COUNT,
  VZ = Z + 1,
  INTS = VZ + 1,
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

export const packVelocity = (x: number, y: number) => (x & 0xffff) | (y << 16);
export const packQuiet = (x: number, y: number) =>
  (x << Look.QUIET_X_SHIFT) | (y << Look.QUIET_Y_SHIFT);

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
 * them.
 */
export class Tracks {
  count = 0;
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
    const { poses, traits } = this;
    const from = (sequence - age) & 15;
    const to = (from + Math.min(age, 255)) | 0;
    const end = (this.count * Pose.INTS) | 0;
    for (let at = 0; at < end; at = (at + Pose.INTS) | 0) {
      const velocity = poses[at + Pose.VELOCITY];
      const vx = (velocity << 16) >> 16;
      const vy = velocity >> 16;
      poses[at + Pose.X] += (Math.imul(vx, to) >> 4) - (Math.imul(vx, from) >> 4);
      poses[at + Pose.Y] += (Math.imul(vy, to) >> 4) - (Math.imul(vy, from) >> 4);
      const look = poses[at + Pose.LOOK];
      const turn = (((((look >> Look.HEADING_SHIFT) - look) << 24) >> 24) + 2) >> 2;
      const facing = (look + (turn & ((look << (31 - Look.TURNS_SHIFT)) >> 31))) & Look.FACING;
      const unlessFull = ~(look & (look >> 1) & (look >> 2)) & Look.QUIET_ONES;
      poses[at + Pose.LOOK] = ((look & ~Look.FACING) + unlessFull) | facing;
    }
    for (let at = 0; this.hasHeights && at < this.count * Trait.INTS; at += Trait.INTS) {
      const vz = traits[at + Trait.VZ];
      traits[at + Trait.Z] += ((vz * to) >> 4) - ((vz * from) >> 4);
    }
  }

  /** Reads `list` up to `end` in threes: a row, and its steps along x and along y. */
  correct(list: Int32Array, end: number, tolerance: Tolerance): void {
    const { poses } = this;
    const { step, gains } = tolerance;
    for (let i = 0; i < end; i += 3) {
      const row = list[i];
      const x = list[i + 1];
      const y = list[i + 2];
      const at = row * Pose.INTS;
      const look = poses[at + Pose.LOOK];
      const velocity = poses[at + Pose.VELOCITY];
      // The counts of a track that stands do not go past 1.
      const most = look & Mark.STANDS ? 1 : Limit.QUIET;
      const quietX = least((look >> Look.QUIET_X_SHIFT) & Limit.QUIET, most);
      const quietY = least((look >> Look.QUIET_Y_SHIFT) & Limit.QUIET, most);
      const vx = toVelocity(((velocity << 16) >> 16) + x * gains[quietX]);
      const vy = toVelocity((velocity >> 16) + y * gains[quietY]);
      poses[at + Pose.X] += Math.imul(x, step);
      poses[at + Pose.Y] += Math.imul(y, step);
      poses[at + Pose.VELOCITY] = packVelocity(vx, vy);
      poses[at + Pose.LOOK] =
        (look & (Look.FACING | Mark.JUMPS)) |
        packQuiet(quietX & whereZero(x), quietY & whereZero(y)) |
        this.aimOf(row, vx, vy, tolerance);
    }
  }

  /** Moves a track up by `by` units, and sets how fast it climbs. */
  climb(row: number, by: number, velocity: number, tolerance: Tolerance): void {
    const { poses, traits } = this;
    const at = row * Pose.INTS + Pose.LOOK;
    const wasCorrected =
      (poses[at] & packQuiet(Limit.QUIET, 0)) === 0 ||
      (poses[at] & packQuiet(0, Limit.QUIET)) === 0;
    if (poses[at] & Mark.STANDS && !wasCorrected) {
      poses[at] = (poses[at] & ~Look.QUIET) | Look.QUIET_ONES;
    }
    traits[row * Trait.INTS + Trait.Z] += by;
    traits[row * Trait.INTS + Trait.VZ] = toVelocity(velocity);
    this.hasHeights = true;
    this.aim(row, tolerance);
  }

  /** Takes only the low byte of `facing`. */
  face(row: number, facing: number): void {
    const at = row * Pose.INTS + Pose.LOOK;
    this.poses[at] = (this.poses[at] & ~Look.FACING) | (facing & Look.FACING);
  }

  /** Call this when a row's velocity has changed. */
  aim(row: number, tolerance: Tolerance): void {
    const { poses } = this;
    const at = row * Pose.INTS;
    const velocity = poses[at + Pose.VELOCITY];
    poses[at + Pose.LOOK] =
      (poses[at + Pose.LOOK] & (Look.FACING | Mark.JUMPS | Look.QUIET)) |
      this.aimOf(row, (velocity << 16) >> 16, velocity >> 16, tolerance);
  }

  /** Call this when a row's traits have changed. */
  markJumps(row: number): void {
    const at = row * Pose.INTS + Pose.LOOK;
    const jumps = this.traits[row * Trait.INTS + Trait.JUMPS];
    this.poses[at] = (this.poses[at] & ~Mark.JUMPS) | ((jumps << Mark.JUMPS_SHIFT) & Mark.JUMPS);
  }

  /** Returns the fields of a look that follow from the track's velocity. */
  private aimOf(row: number, vx: number, vy: number, tolerance: Tolerance): number {
    if (Math.imul(vx, vx) + Math.imul(vy, vy) >= tolerance.turningSpeedSquared) {
      return (headingOf(vx, vy) << Look.HEADING_SHIFT) | (1 << Look.TURNS_SHIFT);
    }
    return (vx | vy) === 0 && this.traits[row * Trait.INTS + Trait.VZ] === 0 ? Mark.STANDS : 0;
  }
}

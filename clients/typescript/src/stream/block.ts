// The two encodings of a chunk, as docs/protocol.md gives them.

import type * as v1 from "../generated/messages.js";
import { BitReader, DamagedStream } from "./bits.js";
import {
  Limit,
  Pose,
  packQuiet,
  packVelocity,
  type Tolerance,
  type Tracks,
  Trait,
  toVelocity,
} from "./tracks.js";

/** Names the layout of compact blocks that is read here. */
export const COMPACT_VERSION = 2;

const TILE_UNITS = 2048;

/** The orders of the Golomb codes. */
const TILE_ORDER = 2;
const CORRECTION_ORDER = 1;
const REST_ORDER = 2;
const TRAIT_MASK_ORDER = 1;
const STATE_ORDER = 2;
const HEIGHT_ORDER = 5;
const ROUGH_VELOCITY_ORDER = 4;
const VELOCITY_ORDER = 8;

/** The steps along x and y of a short correction, and its length, by the next four bits. */
const NUDGE_X = Int8Array.of(1, 1, 0, 0, -1, -1, 0, 0, 1, 1, 0, 0, -1, -1, 0, 0);
const NUDGE_Y = Int8Array.of(0, 1, 1, 0, 0, 1, -1, 0, 0, -1, 1, 0, 0, -1, -1, 0);
const NUDGE_BITS = Int8Array.of(3, 4, 3, 2, 3, 4, 3, 2, 3, 4, 3, 2, 3, 4, 3, 2);

export interface ChunkKey {
  layer: number;
  tileX: number;
  tileY: number;
  page: number;
}

export function readPlain(block: v1.PlainBlock, out: Tracks): void {
  const { ids, x, y, z, facing } = block;
  if (ids.length > Limit.TRACKS || ids.some((id, i) => i > 0 && id <= ids[i - 1])) {
    throw new DamagedStream("a plain block's ids are too many, or out of order");
  }
  const { state, profile, userData, actionTick, jumps, wounds } = block;
  const poses = [ids, x, y];
  const traits = [state, profile, userData, actionTick, jumps, wounds, z];
  if ([...poses, ...traits, facing].some(({ length }) => length > 0 && length !== ids.length)) {
    throw new DamagedStream("a plain block's columns differ in length");
  }
  out.count = ids.length;
  out.hasHeights = z.length > 0;
  out.poses.fill(0, 0, out.count * Pose.INTS);
  for (let row = 0; row < out.count; ++row) {
    for (let i = 0; i < poses.length; ++i) out.poses[row * Pose.INTS + i] = poses[i][row] ?? 0;
    for (let i = 0; i < traits.length; ++i) out.traits[row * Trait.INTS + i] = traits[i][row] ?? 0;
    out.traits[row * Trait.INTS + Trait.VZ] = 0;
    out.face(row, facing[row] ?? 0);
    out.markJumps(row);
  }
}

/** Call `open`, find the chunk that it names, and then `read`. It allocates nothing. */
export class CompactReader implements ChunkKey {
  layer = 0;
  tileX = 0;
  tileY = 0;
  page = 0;
  isKey = false;
  isCoarse = false;
  /** How many snapshots before this one the chunk's chain last took a step. */
  age = 0;

  /** After `read`: whether anybody came or went, and the rows whose traits changed before that. */
  hasNewMembers = false;
  changedCount = 0;
  readonly changedIds = new Uint32Array(Limit.TRACKS);

  private readonly bits = new BitReader();
  /** The list in hand: the low bits of each gap, the row of its last entry, and the rows in all. */
  private gapBits = 0;
  private row = 0;
  private rows = 0;
  private readonly corrections = new Int32Array(3 * Limit.TRACKS);
  /** The traits of the arrival before. */
  private readonly lastTraits = new Int32Array(Trait.COUNT);

  open(block: Uint8Array): void {
    const { bits } = this;
    bits.load(block);
    this.layer = bits.golomb(0);
    this.tileX = bits.signed(TILE_ORDER);
    this.tileY = bits.signed(TILE_ORDER);
    this.page = bits.golomb(0);
    this.isKey = bits.flag();
    this.isCoarse = bits.flag();
    this.age = bits.golomb(0) + (this.isKey ? 0 : 1);
  }

  /** A key replaces the tracks, and a step brings them on to snapshot `sequence`. */
  read(tracks: Tracks, sequence: number, tolerance: Tolerance): void {
    this.hasNewMembers = this.isKey;
    this.changedCount = 0;
    if (this.isKey) {
      tracks.count = 0;
      tracks.hasHeights = false;
    } else {
      this.readLeavers(tracks);
      tracks.advance(sequence, this.age);
      this.readCorrections(tracks, tolerance);
      this.readClimbs(tracks, tolerance);
      this.readTurns(tracks, tolerance);
      this.readRests(tracks, tolerance);
      this.readChanges(tracks);
    }
    this.readArrivals(tracks, tolerance);
    this.bits.finish();
  }

  /** Returns how many entries the list has. Each begins with `nextRow`. */
  private openList(rows: number): number {
    const count = this.bits.golomb(0);
    if (count > rows) throw new DamagedStream("a list is longer than its chunk");
    this.gapBits = count === 0 ? 0 : 32 - Math.clz32(((rows - count) / count) >> 1);
    this.row = -1;
    this.rows = rows;
    return count;
  }

  private nextRow(): number {
    const { bits, gapBits } = this;
    this.row += (bits.unary() << gapBits) + bits.fixed(gapBits) + 1;
    if (this.row >= this.rows) throw new DamagedStream("a list runs past its chunk");
    return this.row;
  }

  private readLeavers(tracks: Tracks): void {
    const count = this.openList(tracks.count);
    if (count === 0) return;
    this.hasNewMembers = true;
    for (let i = 0, row = this.nextRow(); i < count; ++i) {
      const next = i + 1 < count ? this.nextRow() : tracks.count;
      tracks.moveRows(row + 1, next, row - i);
      row = next;
    }
    tracks.count -= count;
  }

  private readCorrections(tracks: Tracks, tolerance: Tolerance): void {
    const { bits, corrections } = this;
    const end = 3 * this.openList(tracks.count);
    for (let i = 0; i < end; i += 3) {
      corrections[i] = this.nextRow();
      const code = bits.peek() & 15;
      bits.skip(NUDGE_BITS[code]);
      const isLong = (code & 3) === 3;
      corrections[i + 1] = isLong ? bits.signed(CORRECTION_ORDER) : NUDGE_X[code];
      corrections[i + 2] = isLong ? bits.signed(CORRECTION_ORDER) : NUDGE_Y[code];
    }
    tracks.correct(corrections, end, tolerance);
  }

  /** Reads a count of steps that is not zero. */
  private steps(): number {
    return ((this.bits.flag() ? -1 : 1) * (this.bits.golomb(0) + 1)) | 0;
  }

  private readClimbs(tracks: Tracks, tolerance: Tolerance): void {
    for (let left = this.openList(tracks.count); left > 0; --left) {
      const row = this.nextRow();
      if (this.bits.flag()) {
        tracks.climb(row, this.bits.signed(REST_ORDER), 0, tolerance);
      } else {
        const steps = this.steps();
        const velocity = tracks.traits[row * Trait.INTS + Trait.VZ] + steps * tolerance.heightGain;
        tracks.climb(row, Math.imul(steps, tolerance.step), velocity, tolerance);
      }
    }
  }

  private readTurns(tracks: Tracks, { facingStep }: Tolerance): void {
    for (let left = this.openList(tracks.count); left > 0; --left) {
      const row = this.nextRow();
      const look = tracks.poses[row * Pose.INTS + Pose.LOOK];
      tracks.face(row, (look + Math.imul(this.steps(), facingStep)) | 0);
    }
  }

  private readRests(tracks: Tracks, tolerance: Tolerance): void {
    const { bits } = this;
    const { poses, traits } = tracks;
    for (let left = this.openList(tracks.count); left > 0; --left) {
      const row = this.nextRow();
      poses[row * Pose.INTS + Pose.X] += bits.signed(REST_ORDER);
      poses[row * Pose.INTS + Pose.Y] += bits.signed(REST_ORDER);
      traits[row * Trait.INTS + Trait.Z] += bits.signed(REST_ORDER);
      poses[row * Pose.INTS + Pose.VELOCITY] = traits[row * Trait.INTS + Trait.VZ] = 0;
      tracks.face(row, bits.fixed(8));
      tracks.hasHeights ||= traits[row * Trait.INTS + Trait.Z] !== 0;
      tracks.aim(row, tolerance);
    }
  }

  private readChanges(tracks: Tracks): void {
    for (let left = this.openList(tracks.count); left > 0; --left) {
      const row = this.nextRow();
      this.readTraits(tracks.traits, row * Trait.INTS);
      tracks.markJumps(row);
      this.changedIds[this.changedCount++] = tracks.idAt(row);
    }
  }

  private readTraits(traits: Int32Array, first: number): void {
    const { bits } = this;
    const mask = bits.golomb(TRAIT_MASK_ORDER);
    if (mask >= 1 << Trait.COUNT) throw new DamagedStream("a block names an unknown trait");
    for (let trait = 0; mask >> trait !== 0; ++trait) {
      if ((mask >> trait) & 1)
        traits[first + trait] = trait === Trait.STATE ? bits.golomb(STATE_ORDER) : bits.wide();
    }
  }

  private readArrivals(tracks: Tracks, tolerance: Tolerance): void {
    const { bits, lastTraits } = this;
    const { poses, traits } = tracks;
    const count = bits.golomb(0);
    if (count === 0) return;
    if (count > Limit.TRACKS - tracks.count) throw new DamagedStream("a chunk has too many agents");
    this.hasNewMembers = true;
    const hasHeights = bits.flag();
    tracks.hasHeights ||= hasHeights;
    const idOrder = count > 1 ? bits.fixed(5) : 0;
    for (let i = 0; i < Trait.COUNT; ++i) lastTraits[i] = tracks.count > 0 ? traits[i] : 0;
    for (let i = 0, id = 0, z = 0; i < count; ++i) {
      id = i === 0 ? bits.wide() : id + 1 + bits.golomb(idOrder);
      const row = tracks.rowFor(id);
      if (id >= 2 ** 32 || (row < tracks.count && tracks.idAt(row) === id)) {
        throw new DamagedStream("an id is out of range, or comes twice");
      }
      tracks.moveRows(row, tracks.count++, row + 1);
      poses[row * Pose.INTS + Pose.ID] = id;
      traits[row * Trait.INTS + Trait.Z] = z;
      this.readPose(tracks, row, tolerance, hasHeights);
      z = traits[row * Trait.INTS + Trait.Z];
      this.readTraits(lastTraits, 0);
      for (let j = 0; j < Trait.COUNT; ++j) traits[row * Trait.INTS + j] = lastTraits[j];
      tracks.markJumps(row);
    }
  }

  private readPose(tracks: Tracks, row: number, tolerance: Tolerance, hasHeights: boolean): void {
    const { bits } = this;
    const { poses, traits } = tracks;
    const { step } = tolerance;
    const at = row * Pose.INTS;
    const moves = bits.flag();
    const isRough = moves && !this.isKey;
    for (let axis = 0; axis < 2; ++axis) {
      const inside = isRough
        ? bits.fixed(32 - Math.clz32((TILE_UNITS - 1) / step)) * step + (step >> 1)
        : bits.fixed(12) - TILE_UNITS / 2;
      poses[at + Pose.X + axis] = (axis === 0 ? this.tileX : this.tileY) * TILE_UNITS + inside;
    }
    if (hasHeights) traits[row * Trait.INTS + Trait.Z] += bits.signed(HEIGHT_ORDER);
    const facing = bits.fixed(8);
    poses[at + Pose.VELOCITY] = moves ? packVelocity(this.velocity(), this.velocity()) : 0;
    traits[row * Trait.INTS + Trait.VZ] = moves && hasHeights ? this.velocity() : 0;
    poses[at + Pose.LOOK] =
      facing | (moves && !isRough ? packQuiet(bits.fixed(3), bits.fixed(3)) : 0);
    tracks.aim(row, tolerance);
  }

  /** Reads an arrival's velocity along one axis. */
  private velocity(): number {
    const { bits } = this;
    return toVelocity(
      this.isKey ? bits.signed(VELOCITY_ORDER) : 16 * bits.signed(ROUGH_VELOCITY_ORDER),
    );
  }
}

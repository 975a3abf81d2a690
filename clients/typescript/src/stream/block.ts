// The two encodings of a chunk, as docs/protocol.md gives them.

import { Column, plainColumns } from "../generated/columns.js";
import type * as v1 from "../generated/messages.js";
import { accumulate, BitReader, DamagedStream, MAX_CHUNK_AGENTS, unzigzag } from "./bits.js";
import { Pose, placeOf, strideOf, TRAIT_INTS, Version } from "./version.js";

const TILE_UNITS = 2048;
const TILE_MIDDLE = TILE_UNITS >> 1;

export interface ChunkKey {
  layer: number;
  tileX: number;
  tileY: number;
  page: number;
}

export function readPlain(block: v1.PlainBlock, out: Version): void {
  const { ids } = block;
  if (ids.length > MAX_CHUNK_AGENTS || ids.some((id, i) => i > 0 && id <= ids[i - 1])) {
    throw new DamagedStream("a plain block's ids are too many, or out of order");
  }
  out.count = ids.length;
  plainColumns.forEach((name, id) => {
    const column = block[name];
    if (column.length > 0 && column.length !== ids.length) {
      throw new DamagedStream("a plain block's columns differ in length");
    }
    for (let row = 0; row < out.count; ++row) out.arrayOf(id)[placeOf(id, row)] = column[row] ?? 0;
  });
}

/** Call `open`, find the chunk that it names, and then `read`. It allocates nothing. */
export class CompactReader implements ChunkKey {
  layer = 0;
  tileX = 0;
  tileY = 0;
  page = 0;
  ageA = 0;
  ageB = 0;

  private readonly bits = new BitReader();
  /** A bit for each column that the block has, by its id. */
  private columns = 0;
  private readonly starts = new Int32Array(Column.COUNT);
  private readonly ends = new Int32Array(Column.COUNT);
  private readonly numbers = new Int32Array(MAX_CHUNK_AGENTS);
  private readonly newcomers = new Version();

  open(block: Uint8Array): void {
    const bits = this.bits;
    bits.load(block);
    this.tileX = unzigzag(bits.varint());
    this.tileY = unzigzag(bits.varint());
    const pageAndLayer = bits.varint();
    this.page = pageAndLayer >>> 2;
    this.layer = pageAndLayer & 3;
    this.ageA = bits.bits(4);
    this.ageB = bits.bits(4);
    if (this.ageB > 0 && !(this.ageA > 0 && this.ageB > this.ageA)) {
      throw new DamagedStream("baseline B is not older than A");
    }
    this.findColumns();
  }

  /** Whether the open block has a column of heights, as none of a flat room's has. */
  get hasHeights(): boolean {
    return (this.columns & (1 << Column.Z)) !== 0;
  }

  /**
   * Turns `out`, which is baseline A if there is one, into the new version. Returns a bit for each
   * column, by its id, in which one of A's agents may have changed. The ids' bit is for any that
   * comes or goes.
   */
  read(out: Version, b: Version): number {
    if (this.ageA === 0) out.count = 0;
    this.newcomers.count = 0;
    const hasIds = this.seek(Column.ID);
    if (hasIds) this.readIds(out);
    if (this.ageB > 0) this.predictMotion(b, out);
    let changed = hasIds ? 1 << Column.ID : 0;
    for (let id = Column.X; id < Column.COUNT; ++id) {
      const present = this.seek(id);
      if (present && this.bits.addGroup(out.count, out.arrayOf(id), placeOf(id, 0), strideOf(id))) {
        changed |= 1 << id;
      }
      if (this.newcomers.count > 0) this.readNewcomers(id, present);
    }
    this.insertNewcomers(out);
    return this.ageA === 0 ? ~0 : changed;
  }

  private findColumns(): void {
    const bits = this.bits;
    this.columns = 0;
    while (bits.position < bits.end) {
      const header = bits.varint();
      const id = header & 15;
      const end = bits.position + (header >>> 4) * 8;
      if (end > bits.end) throw new DamagedStream("a column runs past its block");
      if (id < Column.COUNT) {
        this.columns |= 1 << id;
        this.starts[id] = bits.position;
        this.ends[id] = end;
      }
      bits.position = end;
    }
  }

  private seek(id: number): boolean {
    if ((this.columns & (1 << id)) === 0) return false;
    this.bits.position = this.starts[id];
    this.bits.end = this.ends[id];
    return true;
  }

  /** Takes those that have gone out of `out`, and notes the newcomers' ids. */
  private readIds(out: Version): void {
    const { bits, numbers, newcomers } = this;
    const removed = bits.bits(7);
    newcomers.count = bits.bits(7);
    if (removed > out.count || out.count - removed + newcomers.count > MAX_CHUNK_AGENTS) {
      throw new DamagedStream("a chunk's count is out of range");
    }
    bits.group(removed, numbers);
    accumulate(numbers, removed, out.count);
    for (let i = 0; i < removed; ++i) {
      out.moveRows(numbers[i] + 1, i + 1 < removed ? numbers[i + 1] : out.count, numbers[i] - i);
    }
    out.count -= removed;
    bits.group(newcomers.count, numbers);
    accumulate(numbers, newcomers.count, 2 ** 32);
    for (let i = 0; i < newcomers.count; ++i) newcomers.poses[i * Pose.INTS] = numbers[i];
  }

  /** Moves each agent that B also has from where A has it, on along the line from B. */
  private predictMotion(b: Version, out: Version): void {
    const scale = Math.floor((256 * this.ageA) / (this.ageB - this.ageA)) | 0;
    const { poses, count } = out;
    const { poses: older, count: olderCount } = b;
    for (let row = 0, old = 0; row < count && old < olderCount; ) {
      const run = extrapolate(
        poses,
        row,
        older,
        old,
        Math.min(count - row, olderCount - old),
        scale,
      );
      row += run;
      old += run;
      if (row === count || old === olderCount) return;
      if (out.idAt(row) < b.idAt(old)) ++row;
      else ++old;
    }
  }

  /** Each is expected in the middle of the tile, and otherwise like the one before it. */
  private readNewcomers(id: number, present: boolean): void {
    const { numbers, newcomers } = this;
    if (present) this.bits.group(newcomers.count, numbers);
    const isPlace = id <= Column.Y;
    let expected = isPlace
      ? (id === Column.X ? this.tileX : this.tileY) * TILE_UNITS + TILE_MIDDLE
      : 0;
    for (let i = 0; i < newcomers.count; ++i) {
      const value = (expected + (present ? unzigzag(numbers[i]) : 0)) | 0;
      newcomers.arrayOf(id)[placeOf(id, i)] = value;
      if (!isPlace) expected = value;
    }
  }

  /** From the last, so that no row is moved twice. */
  private insertNewcomers(out: Version): void {
    const { newcomers } = this;
    for (let i = newcomers.count - 1, end = out.count; i >= 0; --i) {
      const id = newcomers.idAt(i);
      const row = out.rowFor(id, end);
      if (row < end && out.idAt(row) === id) throw new DamagedStream("a chunk has an id twice");
      out.moveRows(row, end, row + i + 1);
      for (let at = 0; at < Pose.INTS; ++at) {
        out.poses[(row + i) * Pose.INTS + at] = newcomers.poses[i * Pose.INTS + at];
      }
      for (let at = 0; at < TRAIT_INTS; ++at) {
        out.traits[(row + i) * TRAIT_INTS + at] = newcomers.traits[i * TRAIT_INTS + at];
      }
      end = row;
    }
    out.count += newcomers.count;
  }
}

/**
 * Works through up to `most` rows of both for as long as their ids agree, and returns how many.
 * Each `| 0` spares V8 a test for overflow.
 */
function extrapolate(
  values: Int32Array,
  row: number,
  older: Int32Array,
  old: number,
  most: number,
  scale: number,
): number {
  const first = (row * Pose.INTS) | 0;
  const end = (first + most * Pose.INTS) | 0;
  const shift = ((old - row) * Pose.INTS) | 0;
  const by = scale | 0;
  let at = first;
  for (; at < end && values[at] === older[(at + shift) | 0]; at = (at + Pose.INTS) | 0) {
    const atX = (at + Pose.X) | 0;
    const atY = (at + Pose.Y) | 0;
    const x = values[atX];
    const y = values[atY];
    values[atX] = x + ((Math.imul(x - older[(atX + shift) | 0], by) + 128) >> 8);
    values[atY] = y + ((Math.imul(y - older[(atY + shift) | 0], by) + 128) >> 8);
  }
  return ((at - first) / Pose.INTS) | 0;
}

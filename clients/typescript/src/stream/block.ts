// The two encodings of a chunk, as docs/protocol.md gives them.

import type * as v1 from "../generated/messages.js";
import { accumulate, BitReader, DamagedStream, MAX_CHUNK_AGENTS, unzigzag } from "./bits.js";

/**
 * Where each column starts in `Version.values`: its id times `STRIDE`. As an enum these reach the
 * hot loops as literals, which a bundler does not do for constants.
 */
export const enum At {
  STRIDE = 128,
  X = STRIDE,
  Y = 2 * STRIDE,
  FACING = 3 * STRIDE,
  STATE = 4 * STRIDE,
  PROFILE = 5 * STRIDE,
  USER_DATA = 6 * STRIDE,
  ACTION_TICK = 7 * STRIDE,
  JUMPS = 8 * STRIDE,
}

export const COLUMN_COUNT = 9;

const TILE_UNITS = 2048;

export interface ChunkKey {
  layer: number;
  tileX: number;
  tileY: number;
  page: number;
}

/** What a chunk held in one snapshot, in order of id. */
export class Version {
  sequence = -1;
  count = 0;
  readonly values = new Int32Array(COLUMN_COUNT * At.STRIDE);
}

export const NOTHING: Readonly<Version> = new Version();

export function readPlain(block: v1.PlainBlock, out: Version): void {
  const { ids, x, y, facing, state, profile, userData, actionTick, jumps } = block;
  if (ids.length > MAX_CHUNK_AGENTS || ids.some((id, i) => i > 0 && id <= ids[i - 1])) {
    throw new DamagedStream("a plain block's ids are too many, or out of order");
  }
  out.count = ids.length;
  out.values.fill(0);
  [ids, x, y, facing, state, profile, userData, actionTick, jumps].forEach((column, id) => {
    if (column.length > 0 && column.length !== ids.length) {
      throw new DamagedStream("a plain block's columns differ in length");
    }
    out.values.set(column, id * At.STRIDE);
  });
}

/** Call `open`, find the baselines whose ages it gives, and then `read`. It allocates nothing. */
export class CompactReader implements ChunkKey {
  layer = 0;
  tileX = 0;
  tileY = 0;
  page = 0;
  ageA = 0;
  ageB = 0;
  /** After `read`: a bit for each column that the block had, by its id. */
  columns = 0;

  private readonly bits = new BitReader();
  private readonly starts = new Int32Array(COLUMN_COUNT);
  private readonly ends = new Int32Array(COLUMN_COUNT);
  private readonly numbers = new Int32Array(MAX_CHUNK_AGENTS);
  private readonly removals = new Int32Array(MAX_CHUNK_AGENTS);
  /** The rows of the agents that A has, and of the others. */
  private readonly keptRows = new Uint8Array(MAX_CHUNK_AGENTS);
  private readonly addedRows = new Uint8Array(MAX_CHUNK_AGENTS);
  private kept = 0;
  private added = 0;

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

  /** A baseline whose age is 0 must be `NOTHING`. */
  read(a: Version, b: Version, out: Version): void {
    if (this.seek(0)) this.readIds(a, out);
    else this.keepAll(a, out);
    if (b.count > 0) this.predictMotion(b, out);
    for (let id = 1; id < COLUMN_COUNT; ++id) this.readColumn(id, out.values);
  }

  private findColumns(): void {
    const bits = this.bits;
    this.columns = 0;
    while (bits.position < bits.end) {
      const header = bits.varint();
      const id = header & 15;
      const end = bits.position + (header >>> 4) * 8;
      if (end > bits.end) throw new DamagedStream("a column runs past its block");
      if (id < COLUMN_COUNT) {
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

  private keepAll(a: Version, out: Version): void {
    out.values.set(a.values);
    out.count = this.kept = a.count;
    this.added = 0;
    for (let row = 0; row < a.count; ++row) this.keptRows[row] = row;
  }

  /** Merges A's survivors, with all their values, and the added ids. */
  private readIds(a: Version, out: Version): void {
    const { bits, removals, numbers: addedIds } = this;
    const removed = bits.bits(7);
    const added = bits.bits(7);
    out.count = a.count - removed + added;
    if (removed > a.count || out.count > MAX_CHUNK_AGENTS) {
      throw new DamagedStream("a chunk's count is out of range");
    }
    bits.group(removed, removals);
    bits.group(added, addedIds);
    accumulate(removals, removed, a.count);
    accumulate(addedIds, added, 2 ** 32);

    const from = a.values;
    const to = out.values;
    this.kept = this.added = 0;
    for (let row = 0, old = 0, gone = 0; row < out.count; ++row) {
      for (; gone < removed && removals[gone] === old; ++gone) ++old;
      const oldId = old < a.count ? from[old] >>> 0 : Infinity;
      const newId = this.added < added ? addedIds[this.added] >>> 0 : Infinity;
      if (newId === oldId) throw new DamagedStream("a chunk has an id twice");
      if (newId < oldId) {
        to[row] = newId;
        this.addedRows[this.added++] = row;
      } else {
        for (let at = 0; at <= At.JUMPS; at += At.STRIDE) to[at + row] = from[at + old];
        this.keptRows[this.kept++] = row;
        ++old;
      }
    }
  }

  /** Moves each agent that B also has from where A has it, on along the line from B. */
  private predictMotion(b: Version, out: Version): void {
    const scale = Math.floor((256 * this.ageA) / (this.ageB - this.ageA));
    const { keptRows, kept } = this;
    const { values: older, count: olderCount } = b;
    const values = out.values;
    for (let i = 0, old = 0; i < kept && old < olderCount; ) {
      const row = keptRows[i];
      const id = values[row];
      const olderId = older[old];
      if (id !== olderId) {
        if (id >>> 0 < olderId >>> 0) ++i;
        else ++old;
        continue;
      }
      const x = values[At.X + row];
      const y = values[At.Y + row];
      values[At.X + row] = x + ((Math.imul(x - older[At.X + old], scale) + 128) >> 8);
      values[At.Y + row] = y + ((Math.imul(y - older[At.Y + old], scale) + 128) >> 8);
      ++i;
      ++old;
    }
  }

  /** Adds the differences to the predictions, which `values` holds for the kept agents. */
  private readColumn(id: number, values: Int32Array): void {
    const { numbers, keptRows, addedRows, kept, added } = this;
    const start = id * At.STRIDE;
    const mask = start === At.FACING ? 255 : -1;
    const present = this.seek(id);
    if (present) {
      this.bits.group(kept, numbers);
      for (let i = 0; i < kept; ++i) {
        const at = start + keptRows[i];
        values[at] = (values[at] + unzigzag(numbers[i])) & mask;
      }
      this.bits.group(added, numbers);
    }
    const isPlace = start <= At.Y;
    let prediction = isPlace ? ((start === At.X ? this.tileX : this.tileY) + 0.5) * TILE_UNITS : 0;
    for (let i = 0; i < added; ++i) {
      const value = (prediction + (present ? unzigzag(numbers[i]) : 0)) & mask;
      values[start + addedRows[i]] = value;
      if (!isPlace) prediction = value;
    }
  }
}

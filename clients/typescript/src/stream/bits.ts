/** Bytes that no server would send. The connection cannot go on after them. */
export class DamagedStream extends Error {}

export const MAX_CHUNK_AGENTS = 127;

const MAX_BLOCK_BYTES = 32 * 1024;
const MOST_IN_A_SHORT_GROUP = 4;
/** Stands for 32. */
const FULL_WIDTH = 31;
const ESCAPE = 12;
/** So that one load of 32 bits, from any bit of a byte, holds a remainder. */
const MOST_RICE_MODE = 23;
const MODE_MASKED = 29;
const MODE_SPARSE = 30;
const MODE_ZEROS = 31;
/** Bits are loaded a word at a time, so a load may run this far past the end. */
const OVERRUN_BYTES = 8;

export const unzigzag = (value: number) => (value >>> 1) ^ -(value & 1);

/** Reads one compact block at a time: varints, bits from the lowest up, and groups. */
export class BitReader {
  /** In bits. */
  position = 0;
  end = 0;
  private readonly bytes = new Uint8Array(MAX_BLOCK_BYTES + OVERRUN_BYTES);
  private readonly view = new DataView(this.bytes.buffer);
  /** For the numbers of a group that are not zero: where each is, and each less 1. */
  private readonly places = new Int32Array(MAX_CHUNK_AGENTS);
  private readonly sizes = new Int32Array(MAX_CHUNK_AGENTS);
  /** Where the remainders of the last Rice codes start. */
  private remainders = 0;

  load(block: Uint8Array): void {
    if (block.length > MAX_BLOCK_BYTES) throw new DamagedStream("a block is too long");
    this.bytes.set(block);
    this.position = 0;
    this.end = block.length * 8;
  }

  /** Up to 32, as a signed integer. */
  bits(count: number): number {
    const value = this.peek(this.position, count);
    this.advanceTo(this.position + count);
    return value;
  }

  varint(): number {
    let value = 0;
    for (let shift = 0; shift < 35; shift += 7) {
      const byte = this.bits(8);
      value |= (byte & 127) << shift;
      if (byte < 128) return value >>> 0;
    }
    throw new DamagedStream("a varint is too long");
  }

  /** Fills the first `count` of `out`, with each number's 32 bits as they are. */
  group(count: number, out: Int32Array): void {
    if (count <= MOST_IN_A_SHORT_GROUP) {
      this.short(0, count, out);
      return;
    }
    const mode = this.bits(5);
    if (mode < MODE_MASKED) {
      this.rice(mode, count, out);
      return;
    }
    for (let i = 0; i < count; ++i) out[i] = 0;
    const filled = this.scattered(mode, count);
    for (let i = 0; i < filled; ++i) out[this.places[i]] = this.sizes[i] + 1;
  }

  /**
   * Reads a group of zigzagged differences, and adds them to every `stride`th of `values` from
   * `first` on. Returns false if the group says that all are zero.
   */
  addGroup(count: number, values: Int32Array, first: number, stride: number): boolean {
    const { places, sizes, view } = this;
    if (count <= MOST_IN_A_SHORT_GROUP) {
      this.short(0, count, sizes);
      for (let i = 0; i < count; ++i) values[first + i * stride] += unzigzag(sizes[i]);
      return count > 0;
    }
    const mode = this.bits(5);
    if (mode >= MODE_MASKED) {
      const filled = this.scattered(mode, count);
      for (let i = 0; i < filled; ++i) values[first + places[i] * stride] += unzigzag(sizes[i] + 1);
      return filled > 0;
    }
    this.highParts(mode, count, sizes);
    const mask = (1 << mode) - 1;
    for (let i = 0, at = first, bit = this.remainders; i < count; ++i, at += stride, bit += mode) {
      const number = (sizes[i] << mode) | ((view.getInt32(bit >>> 3, true) >> (bit & 7)) & mask);
      values[at] = (values[at] + ((number >>> 1) ^ (0 - (number & 1)))) | 0;
    }
    return true;
  }

  /** Fills `places` and `sizes`, and returns how many there are. */
  private scattered(mode: number, count: number): number {
    if (mode === MODE_ZEROS) return 0;
    const filled = mode === MODE_SPARSE ? this.placesFromGaps(count) : this.placesFromMask(count);
    this.inner(filled, this.sizes);
    return filled;
  }

  private placesFromGaps(count: number): number {
    const filled = this.bits(4) + 1;
    this.inner(filled, this.places);
    accumulate(this.places, filled, count);
    return filled;
  }

  private placesFromMask(count: number): number {
    let filled = 0;
    for (let first = 0; first < count; first += 24) {
      for (let mask = this.bits(Math.min(count - first, 24)); mask !== 0; mask &= mask - 1) {
        this.places[filled++] = first + 31 - Math.clz32(mask & -mask);
      }
    }
    return filled;
  }

  private short(first: number, count: number, out: Int32Array): void {
    if (count === 0) return;
    const width = this.bits(5);
    for (let i = 0; i < count; ++i) out[first + i] = this.bits(width === FULL_WIDTH ? 32 : width);
  }

  private inner(count: number, out: Int32Array): void {
    if (count <= MOST_IN_A_SHORT_GROUP) this.short(0, count, out);
    else this.rice(this.bits(5), count, out);
  }

  private rice(k: number, count: number, out: Int32Array): void {
    this.highParts(k, count, out);
    for (let i = 0; i < count; ++i) out[i] = (out[i] << k) | this.peek(this.remainders + i * k, k);
  }

  /** Passes over Rice codes, and gives each number without its low `k` bits. */
  private highParts(k: number, count: number, out: Int32Array): void {
    if (k > MOST_RICE_MODE) throw new DamagedStream("a group has the wrong mode");
    this.remainders = this.position;
    this.advanceTo(this.position + count * k);
    if (!this.quotients(count, out)) return;
    for (let i = 0; i < count; ++i) {
      if (out[i] < ESCAPE) continue;
      if (out[i] > ESCAPE) throw new DamagedStream("a run of zeros is too long");
      this.short(i, 1, out);
      out[i] += ESCAPE;
    }
  }

  /** Each is the number of zero-bits before a one-bit. Returns whether any is escaped. */
  private quotients(count: number, out: Int32Array): boolean {
    const { view, end } = this;
    let last = this.position - 1;
    let start = this.position & ~7;
    let word = view.getInt32(start >>> 3, true) & (-1 << (this.position & 7));
    const most = ESCAPE; // Or a bundled copy would load it for every number.
    let spare = 0;
    for (let i = 0; i < count; ) {
      if (word === 0) {
        start += 32;
        if (start >= end) break;
        word = view.getInt32(start >>> 3, true);
        continue;
      }
      const one = (start + 31 - Math.clz32(word & (0 - word))) | 0;
      word &= (word - 1) | 0;
      out[i++] = one - last - 1;
      spare |= most - (one - last);
      last = one;
    }
    if (start >= end) throw new DamagedStream("a block ends too soon");
    this.advanceTo(last + 1);
    return spare < 0;
  }

  private peek(position: number, count: number): number {
    const shift = position & 7;
    const low = this.view.getInt32(position >>> 3, true) >>> shift;
    const word = shift === 0 ? low | 0 : low | (this.bytes[(position >>> 3) + 4] << (32 - shift));
    return count === 32 ? word : word & ~(-1 << count);
  }

  private advanceTo(position: number): void {
    if (position > this.end) throw new DamagedStream("a block ends too soon");
    this.position = position;
  }
}

/** Turns the gaps between rising numbers into the numbers, which must be below `limit`. */
export function accumulate(gaps: Int32Array, count: number, limit: number): void {
  for (let i = 0, number = -1; i < count; ++i) {
    number += (gaps[i] >>> 0) + 1;
    if (number >= limit) throw new DamagedStream("a number is out of range");
    gaps[i] = number;
  }
}

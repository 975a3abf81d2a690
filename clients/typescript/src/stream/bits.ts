/** Bytes that no server would send. The connection cannot go on after them. */
export class DamagedStream extends Error {}

const MAX_BLOCK_BYTES = 32 * 1024;
/** Bits are loaded a word at a time, so a load may run this far past the end. */
const OVERRUN_BYTES = 8;

export const unzigzag = (value: number) => (value >>> 1) ^ -(value & 1);

/** Reads one compact block at a time, in the codes of docs/protocol.md. */
export class BitReader {
  /** These two count bits. */
  position = 0;
  private end = 0;
  private readonly bytes = new Uint8Array(MAX_BLOCK_BYTES + OVERRUN_BYTES);
  private readonly view = new DataView(this.bytes.buffer);

  load(block: Uint8Array): void {
    if (block.length > MAX_BLOCK_BYTES) throw new DamagedStream("a block is too long");
    this.bytes.set(block);
    this.view.setFloat64(block.length, 0);
    this.position = 0;
    this.end = block.length * 8;
  }

  /** Returns at least the next 25 bits, and leaves them unread. */
  peek(): number {
    return this.view.getInt32(this.position >>> 3, true) >> (this.position & 7);
  }

  skip(count: number): void {
    this.position = (this.position + count) | 0;
    if (this.position > this.end) throw new DamagedStream("a block ends too soon");
  }

  /** Reads at most 24 bits. */
  fixed(count: number): number {
    const value = this.peek() & ~(-1 << count);
    this.skip(count);
    return value;
  }

  flag(): boolean {
    return this.fixed(1) !== 0;
  }

  /** Counts the zeros before a one. */
  unary(): number {
    for (let zeros = 0; ; zeros += 24) {
      const word = this.peek() & 0xffffff;
      if (word !== 0) {
        const more = 31 - Math.clz32(word & -word);
        this.skip(more + 1);
        return zeros + more;
      }
      this.skip(24);
    }
  }

  golomb(order: number): number {
    const width = this.unary() + order;
    if (width <= 24) return (1 << width) + this.fixed(width) - (1 << order);
    const value = width > 32 ? Infinity : 2 ** width + this.long(width) - 2 ** order;
    if (value >= 2 ** 32) throw new DamagedStream("a number is too large");
    return value;
  }

  signed(order: number): number {
    return unzigzag(this.golomb(order));
  }

  wide(): number {
    const width = this.fixed(6);
    if (width > 32) throw new DamagedStream("a number is too large");
    return width === 0 ? 0 : 2 ** (width - 1) + this.long(width - 1);
  }

  /** All that is left must be the zeros that fill the last byte. */
  finish(): void {
    if (this.position + 8 <= this.end || (this.peek() & 255) !== 0) {
      throw new DamagedStream("a block goes on after its end");
    }
  }

  private long(count: number): number {
    const low = Math.min(count, 16);
    return this.fixed(low) + 65536 * this.fixed(count - low);
  }
}

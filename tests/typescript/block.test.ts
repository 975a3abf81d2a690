import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Column } from "../../clients/typescript/src/generated/columns.js";
import { DamagedStream } from "../../clients/typescript/src/stream/bits.js";
import { CompactReader } from "../../clients/typescript/src/stream/block.js";
import { placeOf, Version } from "../../clients/typescript/src/stream/version.js";
import { seeded } from "./random.js";

// The C++ tests write this file, and check their own decoder on it.
const vectors = readFileSync("tests/wire/compact_vectors.jsonl", "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const reader = new CompactReader();

function versionAt(line: number): Version {
  const version = new Version();
  const records: number[][] = vectors[line]?.records ?? [];
  version.count = records.length;
  for (const [row, record] of records.entries()) {
    for (const [id, value] of record.entries()) version.arrayOf(id)[placeOf(id, row)] = value;
  }
  return version;
}

const versions = vectors.map((_, line) => versionAt(line));
const versionBefore = (line: number, back: number) => versions[line - back] ?? new Version();

function decodeAt(line: number, block: Uint8Array): number[][] {
  const out = new Version();
  out.poses.fill(0x55);
  out.traits.fill(0x55);
  reader.open(block);
  if (reader.ageA > 0) {
    out.copyPoses(versionBefore(line, 1));
    out.traits.set(versionBefore(line, 1).traits);
  }
  reader.read(out, versionBefore(line, 2));
  return Array.from({ length: out.count }, (_, row) =>
    Array.from({ length: Column.COUNT }, (_, id) => {
      const value = out.arrayOf(id)[placeOf(id, row)];
      return id === Column.ID ? value >>> 0 : id === Column.FACING ? value & 255 : value;
    }),
  );
}

test("every shared vector decodes to its records", () => {
  assert.ok(vectors.length > 50);
  for (const [line, { block, records, layer, tile_x, tile_y, page }] of vectors.entries()) {
    // A record may leave out its last columns if they are 0.
    const whole = records.map((record: number[]) =>
      Array.from({ length: Column.COUNT }, (_, id) => record[id] ?? 0),
    );
    assert.deepEqual(decodeAt(line, Buffer.from(block, "hex")), whole, `line ${line + 1}`);
    assert.deepEqual(
      [reader.layer, reader.tileX, reader.tileY, reader.page],
      [layer, tile_x, tile_y, page],
    );
  }
});

test("a damaged block is refused, or gives a sound chunk that owes nothing to the block before", () => {
  const below = seeded(1);
  const attempt = (line: number, block: Uint8Array) => {
    try {
      return decodeAt(line, block);
    } catch (error) {
      assert.ok(error instanceof DamagedStream, error as Error);
      return undefined;
    }
  };
  let refused = 0;
  const rounds = 10_000;
  for (let round = 0; round < rounds; ++round) {
    const line = below(vectors.length);
    const whole = Buffer.from(vectors[line].block, "hex");
    for (let flips = 1 + below(3); flips > 0; --flips) whole[below(whole.length)] ^= 1 << below(8);
    const block = round % 4 === 0 ? whole.subarray(0, below(whole.length)) : whole;
    const records = attempt(line, block);
    attempt(line, new Uint8Array(3000).fill(255));
    assert.deepEqual(attempt(line, block), records, `round ${round}`);
    if (!records) ++refused;
    else assert.ok(records.every(([id], row) => row === 0 || id > records[row - 1][0]));
  }
  assert.ok(refused > rounds / 10 && refused < rounds);
});

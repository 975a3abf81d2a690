import assert from "node:assert/strict";
import { test } from "node:test";
import { DamagedStream } from "../../clients/typescript/src/stream/bits.js";
import { CompactReader } from "../../clients/typescript/src/stream/block.js";
import {
  Look,
  Pose,
  Tolerance,
  Tracks,
  Trait,
} from "../../clients/typescript/src/stream/tracks.js";
import { seeded } from "./random.js";
import { vectors } from "./vectors.js";

const reader = new CompactReader();

/** Reads a block in the place of a line's own, and returns the tracks as the vectors have them. */
function read(tracks: Tracks, line: number, block: Uint8Array): number[][] {
  const { sequence, error_bound } = vectors[line];
  reader.open(block);
  const bound = reader.isCoarse ? 4 * Math.max(error_bound, 4) : error_bound;
  reader.read(tracks, sequence, new Tolerance(reader.layer === 0 ? bound : 0));
  return Array.from({ length: tracks.count }, (_, row) => {
    const pose = tracks.poses.subarray(row * Pose.INTS);
    const traits = tracks.traits.subarray(row * Trait.INTS);
    const velocity = pose[Pose.VELOCITY];
    return [
      ...[tracks.idAt(row), pose[Pose.X], pose[Pose.Y], pose[Pose.LOOK] & Look.FACING],
      ...traits.subarray(0, Trait.COUNT),
      ...[traits[Trait.Z], (velocity << 16) >> 16, velocity >> 16, traits[Trait.VZ]],
    ];
  });
}

function copyOf({ count, hasHeights, poses, traits }: Tracks): Tracks {
  const copy = Object.assign(new Tracks(), { count, hasHeights });
  copy.poses.set(poses);
  copy.traits.set(traits);
  return copy;
}

test("every shared vector decodes to its tracks", () => {
  assert.ok(vectors.length > 100);
  const held = new Tracks();
  for (const [line, { block, tracks, layer, tile_x, tile_y, page }] of vectors.entries()) {
    assert.deepEqual(read(held, line, block), tracks, `line ${line + 1}`);
    assert.deepEqual(
      [reader.layer, reader.tileX, reader.tileY, reader.page],
      [layer, tile_x, tile_y, page],
    );
  }
});

test("a damaged block is refused, or gives a sound chunk that owes nothing to the block before", () => {
  const below = seeded(1);
  const held = new Tracks();
  const attempt = (line: number, block: Uint8Array) => {
    try {
      return read(copyOf(held), line, block);
    } catch (error) {
      assert.ok(error instanceof DamagedStream, error as Error);
      return undefined;
    }
  };
  let refused = 0;
  const rounds = 40;
  for (const [line, vector] of vectors.entries()) {
    for (let round = 0; round < rounds; ++round) {
      const whole = Buffer.from(vector.block);
      for (let flips = 1 + below(3); flips > 0; --flips)
        whole[below(whole.length)] ^= 1 << below(8);
      const block = round % 4 === 0 ? whole.subarray(0, below(whole.length)) : whole;
      const tracks = attempt(line, block);
      attempt(line, new Uint8Array(3000).fill(255));
      assert.deepEqual(attempt(line, block), tracks, `line ${line + 1}, round ${round}`);
      if (!tracks) ++refused;
      else assert.ok(tracks.every(([id], row) => row === 0 || id > tracks[row - 1][0]));
    }
    read(held, line, vector.block);
  }
  assert.ok(refused > (rounds * vectors.length) / 2 && refused < rounds * vectors.length);
});

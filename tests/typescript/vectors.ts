import { readFileSync } from "node:fs";

/** The C++ tests write this file, and check their own decoder on it. */
export const vectors = readFileSync("tests/wire/compact_vectors.jsonl", "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .map((vector) => ({ ...vector, block: Buffer.from(vector.block, "hex") }));

import type { Departure } from "../base/types.js";
import type * as v1 from "../generated/messages.js";
import { DamagedStream } from "./bits.js";
import { type ChunkKey, type CompactReader, readPlain } from "./block.js";
import { Canvas } from "./canvas.js";
import { Population } from "./population.js";
import { Limit, type Tolerance, Tracks } from "./tracks.js";

/** It is told of a row just after it is added, and just before it is removed. */
export interface RowListener {
  added(row: number): void;
  removing(row: number, departure: Departure): void;
}

const NO_ROW = -1;
const SWEEP_SNAPSHOTS = 64;
const LEFT_VIEW: Departure = { cause: "left_view", reason: 0 };
const LOST: Departure = { cause: "lost", reason: 0 };

class Chunk {
  readonly tracks = new Tracks();
  /** The snapshot of its last block, and how far the tracks may be from the truth then. */
  sequence = -1;
  bound = 0;
  /** The chain that it follows, if any, and the snapshot in which that last took a step. */
  chain: "fine" | "coarse" | undefined;
  steppedAt = 0;
  /** The population's row for each member, unless it has died or moved to another chunk. */
  readonly rows = new Int32Array(Limit.TRACKS);
  /** The members' ids. They are those of the tracks, except while a block is being applied. */
  readonly ids = new Uint32Array(Limit.TRACKS);
  members = 0;

  setRow(id: number, row: number): void {
    this.rows[this.tracks.rowFor(id)] = row;
  }
}

interface Absence {
  /** It has gone if this snapshot is settled without it. */
  since: number;
  departure: Departure;
}

/** The agents or the targets of a room: follows each through the chunks that it passes. */
export class Layer {
  readonly population = new Population();
  readonly canvas = new Canvas(this.population);
  /** The newest snapshot of which nothing is still to come. */
  settled = 0;

  private readonly chunks = new Map<number, Chunk>();
  /** For each of the population's rows, the chunk that has it in its `rows`. */
  private readonly owners: (Chunk | undefined)[] = [];
  private readonly oldRows = new Int32Array(Limit.TRACKS);
  /** Those that their chunk has lost, by id. */
  private readonly missing = new Map<number, Absence>();
  /** The sequence of each death that is not settled, so that a late step cannot bring a ghost. */
  private readonly tombstones = new Map<number, number>();
  private sweptAt = 0;

  constructor(private readonly listener?: RowListener) {}

  applyCompact(reader: CompactReader, sequence: number, tolerance: Tolerance): void {
    const chunk = this.chunkAt(reader);
    const chain = reader.isCoarse ? "coarse" : "fine";
    const before = (sequence - reader.age) >>> 0;
    if (!reader.isKey && (chunk.chain !== chain || chunk.steppedAt !== before)) {
      throw new DamagedStream("a step does not go on from its chunk's last block");
    }
    reader.read(chunk.tracks, sequence, tolerance);
    chunk.chain = chain;
    chunk.steppedAt = reader.isKey ? before : sequence >>> 0;
    chunk.bound = tolerance.bound;
    if (reader.hasNewMembers) this.matchRows(chunk, sequence);
    for (let i = 0; i < reader.changedCount; ++i) {
      this.copyTraits(chunk, chunk.tracks.rowFor(reader.changedIds[i]));
    }
    this.advance(chunk, sequence, reader.isKey);
  }

  applyPlain(block: v1.PlainBlock, sequence: number): void {
    const chunk = this.chunkAt(block);
    readPlain(block, chunk.tracks);
    chunk.chain = undefined;
    chunk.bound = 0;
    this.matchRows(chunk, sequence);
    this.advance(chunk, sequence, true);
  }

  applyDeaths({ ids, sequence, reason, killed }: v1.Deaths): void {
    const departure: Departure = { cause: "despawned", reason, ...(killed && { killed }) };
    for (const id of ids) {
      this.tombstones.set(id, sequence);
      const row = this.population.indexOf(id);
      if (row >= 0 && this.population.sequenceAt(row) < sequence) this.remove(row, departure);
    }
  }

  /** Lets go of those that went missing by `sequence` and have not turned up. */
  settle(sequence: number): void {
    if (sequence <= this.settled) return;
    this.settled = sequence;
    ++this.population.revision;
    if (this.missing.size > 0) this.searchUnchangedChunks();
    for (const [id, { since, departure }] of this.missing) {
      if (since <= sequence) this.remove(this.population.indexOf(id), departure);
    }
    for (const [id, diedAt] of this.tombstones) {
      if (diedAt <= sequence) this.tombstones.delete(id);
    }
    if (sequence > this.sweptAt + SWEEP_SNAPSHOTS) this.sweep();
  }

  /** For a new connection, whose first snapshot is `sequence`. Everybody must turn up again. */
  startOver(sequence: number): void {
    const { population } = this;
    this.chunks.clear();
    this.tombstones.clear();
    this.settled = this.sweptAt = 0;
    this.owners.fill(undefined);
    for (let row = 0; row < population.count; ++row) {
      this.missing.set(population.id[row], { since: sequence, departure: LOST });
    }
  }

  loseAll(): void {
    this.owners.fill(undefined);
    while (this.population.count > 0) this.remove(this.population.count - 1, LOST);
  }

  private chunkAt({ tileX, tileY, page }: Omit<ChunkKey, "layer">): Chunk {
    if (Math.max(Math.abs(tileX), Math.abs(tileY)) >= 1024) {
      throw new DamagedStream("a tile is outside the world");
    }
    const key = (page * 2048 + tileX) * 2048 + tileY;
    let chunk = this.chunks.get(key);
    if (!chunk) {
      chunk = new Chunk();
      this.chunks.set(key, chunk);
    }
    return chunk;
  }

  /** Gives the population the chunk's tracks. Those of a `whole` block may all have new traits. */
  private advance(chunk: Chunk, sequence: number, whole: boolean): void {
    const { population, settled } = this;
    const { tracks, rows, bound } = chunk;
    const hasRested = chunk.sequence < settled;
    chunk.sequence = sequence;
    if (tracks.hasHeights) population.keepHeights();

    const firstNewRow = population.count;
    let first = 0;
    // Usually only newcomers need more than a pose.
    const start = hasRested || whole ? 0 : rows.indexOf(NO_ROW);
    for (let i = start < 0 ? tracks.count : start; i < tracks.count; ++i) {
      if (rows[i] !== NO_ROW) {
        if (hasRested) population.wake(rows[i], settled);
        if (whole) this.copyTraits(chunk, i);
      } else if (!this.adopt(chunk, i, sequence)) {
        population.setPoses(rows, tracks, first, i, sequence, bound);
        first = i + 1;
      }
    }
    population.setPoses(rows, tracks, first, tracks.count, sequence, bound);
    for (let row = firstNewRow; row < population.count; ++row) {
      population.fillPast(row);
      this.listener?.added(row);
    }
  }

  private copyTraits({ rows, tracks }: Chunk, entry: number): void {
    if (rows[entry] !== NO_ROW) this.population.setTraits(rows[entry], tracks, entry);
  }

  /** Carries `rows` over to the chunk's new members, and notes whom it has lost. */
  private matchRows(chunk: Chunk, sequence: number): void {
    const { oldRows } = this;
    const { tracks, rows, ids } = chunk;
    oldRows.set(rows);
    rows.fill(NO_ROW);
    for (let old = 0, i = 0; old < chunk.members; ++old) {
      const id = ids[old];
      while (i < tracks.count && tracks.idAt(i) < id) ++i;
      if (i < tracks.count && tracks.idAt(i) === id) {
        rows[i++] = oldRows[old];
      } else if (oldRows[old] !== NO_ROW) {
        this.owners[oldRows[old]] = undefined;
        this.missing.set(id, { since: sequence, departure: LEFT_VIEW });
      }
    }
    chunk.members = tracks.count;
    for (let i = 0; i < tracks.count; ++i) ids[i] = tracks.idAt(i);
  }

  /**
   * Finds or makes the row of one of a chunk's agents, and readies it for a pose. Returns false if
   * there is newer news of it, as there may be when a step is late.
   */
  private adopt(chunk: Chunk, entry: number, sequence: number): boolean {
    const { population, owners } = this;
    const id = chunk.tracks.idAt(entry);
    let row = population.indexOf(id);
    if (row < 0) {
      if ((this.tombstones.get(id) ?? 0) > sequence) return false;
      row = population.add(id);
    } else {
      if (population.sequenceAt(row) > sequence) return false;
      owners[row]?.setRow(id, NO_ROW);
      this.missing.delete(id);
      population.wake(row, this.settled);
    }
    owners[row] = chunk;
    chunk.rows[entry] = row;
    this.copyTraits(chunk, entry);
    return true;
  }

  /** One that left a chunk and came back to the same spot is in a chunk that never changed. */
  private searchUnchangedChunks(): void {
    const { population, settled } = this;
    for (const chunk of this.chunks.values()) {
      const { tracks, rows } = chunk;
      if (chunk.sequence >= settled) continue;
      for (let i = 0; i < tracks.count; ++i) {
        if (rows[i] !== NO_ROW) continue;
        if ((this.missing.get(tracks.idAt(i))?.since ?? Infinity) > settled) continue;
        if (this.adopt(chunk, i, settled))
          population.setPoses(rows, tracks, i, i + 1, settled, chunk.bound);
      }
    }
  }

  /** Frees the chunks that have emptied. */
  private sweep(): void {
    this.sweptAt = this.settled;
    for (const [key, chunk] of this.chunks) {
      if (chunk.tracks.count === 0) this.chunks.delete(key);
    }
  }

  private remove(row: number, departure: Departure): void {
    const { population, owners } = this;
    this.listener?.removing(row, departure);
    this.missing.delete(population.id[row]);
    const last = population.count - 1;
    owners[last]?.setRow(population.id[last], row);
    owners[row]?.setRow(population.id[row], NO_ROW);
    owners[row] = owners[last];
    owners.pop();
    population.remove(row);
  }
}

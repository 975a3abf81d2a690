import type { Departure } from "../base/types.js";
import { Column } from "../generated/columns.js";
import type * as v1 from "../generated/messages.js";
import { DamagedStream, MAX_CHUNK_AGENTS } from "./bits.js";
import { type ChunkKey, type CompactReader, readPlain } from "./block.js";
import { Population } from "./population.js";
import { posesOnly, Version } from "./version.js";

/** Told of a row just after it is added, and just before it is removed. */
export interface Witness {
  added(row: number): void;
  removing(row: number, departure: Departure): void;
}

const NO_ROW = -1;
const MAX_BASELINE_AGE = 15;
// Bits for the ids of a compact block's columns.
const IDS_COLUMN = 1 << Column.ID;
const TRAIT_COLUMNS = (-1 << Column.STATE) & ~(1 << Column.JUMPS) & ~(1 << Column.Z);
const LEFT_VIEW: Departure = { cause: "left_view", reason: 0 };
const LOST: Departure = { cause: "lost", reason: 0 };

class Chunk {
  readonly newest = new Version();
  /** The one before. With no UDP, these two are the only baselines. */
  older = posesOnly();
  /** The population's row for each agent of `newest`, unless it has died or moved to another. */
  readonly rows = new Int32Array(MAX_CHUNK_AGENTS);

  setRow(id: number, row: number): void {
    this.rows[this.newest.rowFor(id, this.newest.count)] = row;
  }
}

interface Absence {
  /** It has gone if this snapshot is settled without it. */
  until: number;
  /** Whether `until` has been put off, as it is once in case of a second crossing. */
  putOff: boolean;
  departure: Departure;
}

/** The agents or the targets of a room: follows each through the chunks that it passes. */
export class Layer {
  readonly population = new Population();
  /** The newest snapshot of which nothing is still to come. */
  settled = 0;

  private readonly chunks = new Map<number, Chunk>();
  /** For each of the population's rows, the chunk that has it in its `rows`. */
  private readonly owners: (Chunk | undefined)[] = [];
  private spare = posesOnly();
  private readonly oldRows = new Int32Array(MAX_CHUNK_AGENTS);
  /** Those that their chunk has lost, by id. */
  private readonly missing = new Map<number, Absence>();
  private sweptAt = 0;

  constructor(private readonly witness?: Witness) {}

  applyCompact(reader: CompactReader, sequence: number): void {
    const chunk = this.chunkAt(reader);
    const { newest, older } = chunk;
    const { ageA, ageB } = reader;
    if (
      (ageA > 0 && newest.sequence !== sequence - ageA) ||
      (ageB > 0 && older.sequence !== sequence - ageB)
    ) {
      throw new DamagedStream("a block names a baseline that is not one of the last two");
    }
    if (reader.hasHeights) this.population.keepHeights();
    this.spare.copyPoses(newest);
    this.advance(chunk, sequence, reader.read(newest, older));
  }

  applyPlain(block: v1.PlainBlock, sequence: number): void {
    const chunk = this.chunkAt(block);
    if (block.z.length > 0) this.population.keepHeights();
    this.spare.copyPoses(chunk.newest);
    readPlain(block, chunk.newest);
    this.advance(chunk, sequence, ~0);
  }

  applyDeaths({ ids, sequence, reason, killed }: v1.Deaths): void {
    const departure: Departure = { cause: "despawned", reason, ...(killed && { killed }) };
    for (const id of ids) {
      const row = this.population.indexOf(id);
      if (row >= 0 && this.population.sequence[row] < sequence) this.remove(row, departure);
    }
  }

  /** Lets go of those that went missing by `sequence` and have not turned up by `newest`. */
  settle(sequence: number, newest: number): void {
    if (sequence <= this.settled) return;
    this.settled = sequence;
    if (this.missing.size > 0) this.searchUnchangedChunks();
    for (const [id, absence] of this.missing) {
      if (absence.until > sequence) continue;
      if (!absence.putOff) Object.assign(absence, { until: newest, putOff: true });
      if (absence.until <= sequence) this.remove(this.population.indexOf(id), absence.departure);
    }
    if (sequence > this.sweptAt + 4 * MAX_BASELINE_AGE) this.sweep();
  }

  /** For a new connection, whose first snapshot is `sequence`. Everybody must turn up again. */
  startOver(sequence: number): void {
    const { population } = this;
    this.chunks.clear();
    this.settled = this.sweptAt = 0;
    this.owners.fill(undefined);
    for (let row = 0; row < population.count; ++row) {
      this.missing.set(population.id[row], { until: sequence, putOff: false, departure: LOST });
    }
  }

  loseAll(): void {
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

  /** `spare` is what the chunk held before. `changed` has a bit for each column that may differ. */
  private advance(chunk: Chunk, sequence: number, changed: number): void {
    const { population, settled } = this;
    const { newest, rows } = chunk;
    newest.sequence = sequence;
    [chunk.older, this.spare] = [this.spare, chunk.older];
    if (changed & IDS_COLUMN) this.matchRows(chunk);

    const firstNewRow = population.count;
    const hasRested = chunk.older.sequence < settled;
    for (let i = 0; i < newest.count; ++i) {
      if (rows[i] === NO_ROW) this.adopt(chunk, i);
      else if (hasRested) population.wake(rows[i], settled);
    }
    population.setPoses(rows, newest, 0, newest.count, sequence);
    if (changed & TRAIT_COLUMNS) population.setTraits(rows, newest, 0, newest.count);
    for (let row = firstNewRow; row < population.count; ++row) {
      population.fillPast(row);
      this.witness?.added(row);
    }
  }

  /** Carries `rows` over from the version before, and notes whom that had and this lacks. */
  private matchRows({ newest, older, rows }: Chunk): void {
    const { oldRows } = this;
    oldRows.set(rows);
    rows.fill(NO_ROW);
    for (let old = 0, i = 0; old < older.count; ++old) {
      const id = older.idAt(old);
      while (i < newest.count && newest.idAt(i) < id) ++i;
      if (i < newest.count && newest.idAt(i) === id) {
        rows[i++] = oldRows[old];
      } else if (oldRows[old] !== NO_ROW) {
        this.owners[oldRows[old]] = undefined;
        this.missing.set(id, { until: newest.sequence, putOff: false, departure: LEFT_VIEW });
      }
    }
  }

  /** Finds or makes the row of one of a chunk's agents, and readies it for a pose. */
  private adopt(chunk: Chunk, entry: number): void {
    const { population, owners } = this;
    const id = chunk.newest.idAt(entry);
    let row = population.indexOf(id);
    if (row < 0) {
      row = population.add(id);
    } else {
      owners[row]?.setRow(id, NO_ROW);
      this.missing.delete(id);
      population.wake(row, this.settled);
    }
    owners[row] = chunk;
    chunk.rows[entry] = row;
    population.setTraits(chunk.rows, chunk.newest, entry, entry + 1);
  }

  /** One that left a chunk and came back to the same spot is in a version that never changed. */
  private searchUnchangedChunks(): void {
    const { population, settled } = this;
    for (const chunk of this.chunks.values()) {
      const { newest, rows } = chunk;
      if (newest.sequence >= settled) continue;
      for (let i = 0; i < newest.count; ++i) {
        if (rows[i] !== NO_ROW) continue;
        if ((this.missing.get(newest.idAt(i))?.until ?? Infinity) > settled) continue;
        this.adopt(chunk, i);
        population.setPoses(rows, newest, i, i + 1, settled);
      }
    }
  }

  /** Frees the chunks that have emptied. */
  private sweep(): void {
    this.sweptAt = this.settled;
    for (const [key, chunk] of this.chunks) {
      const { count, sequence } = chunk.newest;
      if (count === 0 && sequence + MAX_BASELINE_AGE < this.settled) this.chunks.delete(key);
    }
  }

  private remove(row: number, departure: Departure): void {
    const { population, owners } = this;
    this.witness?.removing(row, departure);
    this.missing.delete(population.id[row]);
    const last = population.count - 1;
    owners[last]?.setRow(population.id[last], row);
    owners[row]?.setRow(population.id[row], NO_ROW);
    owners[row] = owners[last];
    owners.pop();
    population.remove(row);
  }
}

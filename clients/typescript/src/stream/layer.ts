import type * as v1 from "../generated/messages.js";
import type { Departure } from "../types.js";
import { DamagedStream, MAX_CHUNK_AGENTS } from "./bits.js";
import { type ChunkKey, type CompactReader, NOTHING, readPlain, Version } from "./block.js";
import { Population } from "./population.js";

/** Told of a row just after it is added, and just before it is removed. */
export interface Witness {
  added(row: number): void;
  removing(row: number, departure: Departure): void;
}

const NO_CHUNK = 0;
const MAX_BASELINE_AGE = 15;
// Bits for the ids of a compact block's columns.
const IDS_COLUMN = 1;
const TRAIT_COLUMNS = 0b1111_0000;
const LEFT_VIEW: Departure = { cause: "left_view", reason: 0 };
const LOST: Departure = { cause: "lost", reason: 0 };

class Chunk {
  /** Those that may yet be named as baselines, oldest first. The newest is always kept. */
  readonly versions: Version[] = [];
  newest: Version = NOTHING;
  /** Where the population last had each agent of `newest`. Removals move rows, so check it. */
  readonly rows = new Int32Array(MAX_CHUNK_AGENTS);

  constructor(readonly number: number) {}

  baseline(sequence: number, age: number): Version {
    if (age === 0) return NOTHING;
    for (let i = this.versions.length - 1; i >= 0; --i) {
      if (this.versions[i].sequence === sequence - age) return this.versions[i];
    }
    throw new DamagedStream("a block names a baseline that was not sent");
  }

  /** Gives up a version that no block from snapshot `sequence` on can name, if it has one. */
  takeExpired(sequence: number): Version | undefined {
    const { versions } = this;
    const hasExpired = versions.length > 1 && versions[0].sequence + MAX_BASELINE_AGE < sequence;
    return hasExpired ? versions.shift() : undefined;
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
  private chunksMade = 0;
  private spare = new Version();
  private readonly oldRows = new Int32Array(MAX_CHUNK_AGENTS);
  /** Those that their chunk has lost, by id. */
  private readonly missing = new Map<number, Absence>();
  private sweptAt = 0;

  constructor(private readonly witness?: Witness) {}

  applyCompact(reader: CompactReader, sequence: number): void {
    const chunk = this.chunkAt(reader);
    const a = chunk.baseline(sequence, reader.ageA);
    reader.read(a, chunk.baseline(sequence, reader.ageB), this.spare);
    this.replace(chunk, sequence, a === chunk.newest ? reader.columns : ~0);
  }

  applyPlain(block: v1.PlainBlock, sequence: number): void {
    readPlain(block, this.spare);
    this.replace(this.chunkAt(block), sequence, ~0);
  }

  applyDeaths({ ids, sequence, reason }: v1.Deaths): void {
    const departure: Departure = { cause: "despawned", reason };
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
    for (let row = 0; row < population.count; ++row) {
      population.chunk[row] = NO_CHUNK;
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
      chunk = new Chunk(++this.chunksMade);
      this.chunks.set(key, chunk);
    }
    return chunk;
  }

  /** Makes `spare` the newest version. `changed` has a bit for each column that may differ. */
  private replace(chunk: Chunk, sequence: number, changed: number): void {
    const version = this.spare;
    version.sequence = sequence;
    const older = chunk.newest;
    chunk.versions.push(version);
    chunk.newest = version;
    if (changed & IDS_COLUMN) this.matchRows(chunk, older);
    this.spare = chunk.takeExpired(sequence) ?? new Version();

    const { population } = this;
    const firstNewRow = population.count;
    const adopted = this.findRows(chunk);
    population.setPoses(chunk.rows, version, this.settled);
    if (changed & TRAIT_COLUMNS || adopted) population.setTraits(chunk.rows, version);
    for (let row = firstNewRow; row < population.count; ++row) this.witness?.added(row);
  }

  /** Mends the chunk's `rows`, and returns whether any was wrong or was another chunk's. */
  private findRows({ rows, number, newest: { values, count } }: Chunk): boolean {
    const { population } = this;
    const { id: ids, chunk: owners, count: rowCount } = population;
    let adopted = false;
    for (let i = 0; i < count; ++i) {
      while (
        i < count &&
        rows[i] >= 0 &&
        rows[i] < rowCount &&
        (ids[rows[i]] | 0) === values[i] &&
        owners[rows[i]] === number
      )
        ++i;
      if (i === count) break;
      rows[i] = this.adopt(values[i] >>> 0, number);
      adopted = true;
    }
    return adopted;
  }

  /** Carries `rows` over from the version before, and notes whom that had and this lacks. */
  private matchRows(chunk: Chunk, older: Version): void {
    const { newest, rows } = chunk;
    const { values: ids, count } = newest;
    this.oldRows.set(rows);
    let i = 0;
    for (let old = 0; old < older.count; ++old) {
      const id = older.values[old] >>> 0;
      while (i < count && ids[i] >>> 0 < id) rows[i++] = -1;
      if (i < count && ids[i] >>> 0 === id) {
        rows[i++] = this.oldRows[old];
        continue;
      }
      const row = this.population.indexOf(id);
      if (row < 0 || this.population.chunk[row] !== chunk.number) continue;
      this.population.chunk[row] = NO_CHUNK;
      this.missing.set(id, { until: newest.sequence, putOff: false, departure: LEFT_VIEW });
    }
    while (i < count) rows[i++] = -1;
  }

  /** Finds or makes an agent's row, and gives it to a chunk. */
  private adopt(id: number, chunkNumber: number): number {
    const { population } = this;
    let row = population.indexOf(id);
    if (row < 0) row = population.add(id);
    else if (population.chunk[row] === NO_CHUNK) this.missing.delete(id);
    population.chunk[row] = chunkNumber;
    return row;
  }

  /** One that left a chunk and came back to the same spot is in a version that never changed. */
  private searchUnchangedChunks(): void {
    const { population, settled, spare } = this;
    for (const { newest, number } of this.chunks.values()) {
      if (newest.sequence >= settled) continue;
      for (let i = 0; i < newest.count; ++i) {
        const id = newest.values[i] >>> 0;
        if ((this.missing.get(id)?.until ?? Infinity) > settled) continue;
        // A version of just this agent.
        spare.values.set(newest.values.subarray(i));
        Object.assign(spare, { count: 1, sequence: settled });
        const rows = Int32Array.of(this.adopt(id, number));
        population.setPoses(rows, spare, settled);
        population.setTraits(rows, spare);
      }
    }
  }

  /** Frees the old versions of chunks that have come to rest, and chunks that have emptied. */
  private sweep(): void {
    this.sweptAt = this.settled;
    for (const [key, chunk] of this.chunks) {
      const { count, sequence } = chunk.newest;
      while (chunk.takeExpired(this.settled));
      if (count === 0 && sequence + MAX_BASELINE_AGE < this.settled) this.chunks.delete(key);
    }
  }

  private remove(row: number, departure: Departure): void {
    this.witness?.removing(row, departure);
    this.missing.delete(this.population.id[row]);
    this.population.remove(row);
  }
}

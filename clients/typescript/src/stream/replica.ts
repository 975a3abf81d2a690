import { Listeners } from "../base/listeners.js";
import type {
  Agent,
  Agents,
  Arrival,
  Departure,
  Picture,
  Snapshot,
  Target,
} from "../base/types.js";
import type * as v1 from "../generated/messages.js";
import { DamagedStream } from "./bits.js";
import { CompactReader } from "./block.js";
import { Layer } from "./layer.js";
import { Playback } from "./playback.js";
import { Tolerance } from "./tracks.js";

const EXACT = new Tolerance(0);

/**
 * A copy of a room, built from the messages of reliable connections, which lose nothing and keep
 * their order. It takes the time as an argument and has no socket.
 */
export class Replica {
  readonly obstacles = new Map<string, v1.Obstacle>();
  readonly links = new Map<string, v1.Link>();
  surface: v1.Surface | undefined;
  readonly profiles = new Map<number, v1.ProfileInfo>();
  readonly appearances = new Listeners<[Agent, Arrival]>();
  readonly disappearances = new Listeners<[Agent, Departure]>();
  readonly snapshots = new Listeners<[Snapshot]>();

  private readonly targetInfos = new Map<number, v1.TargetInfo>();
  private readonly reader = new CompactReader();
  private readonly crowd = new Layer({
    added: (row) => this.noteArrival(row),
    removing: (row, departure) => this.noteDeparture(row, departure),
  });
  private readonly players = new Layer();
  /** Calls to listeners, held until the copy is whole. */
  private readonly notices: (() => void)[] = [];
  private playback = new Playback(1);
  private fine = EXACT;
  private coarse = EXACT;
  private isWhole = false;
  private epoch = 0;
  private sequence = 0;
  /** Ids above this were given out after the newest settled snapshot. */
  private newestOldId = 0;
  private awaitsScene = true;
  private awaitsFrame = true;
  private readonly picture = { tick: 0, agents: this.agents, targets: [] as Target[] };

  get agents(): Agents {
    return this.crowd.population;
  }

  get targets(): Target[] {
    return this.describeTargets(this.players.population, []);
  }

  handleWelcome({ epoch, tickHz, snapshotEvery, errorBound }: v1.Welcome): void {
    this.awaitsScene = this.awaitsFrame = true;
    this.isWhole = false;
    this.fine = new Tolerance(errorBound);
    this.coarse = new Tolerance(4 * Math.max(errorBound, 4));
    if (epoch === this.epoch) return;
    this.epoch = epoch;
    this.sequence = 0;
    this.playback = new Playback((1000 * snapshotEvery) / tickHz);
    this.crowd.loseAll();
    this.players.loseAll();
    this.tellListeners();
  }

  handleScene(update: v1.SceneUpdate): void {
    if (this.awaitsScene) {
      for (const map of [this.obstacles, this.links, this.profiles, this.targetInfos]) map.clear();
      this.surface = undefined;
      this.awaitsScene = false;
    }
    for (const id of update.removedObstacles) this.obstacles.delete(id);
    this.surface = update.surface ?? this.surface;
    for (const id of update.removedLinks) this.links.delete(id);
    for (const number of update.removedTargets) this.targetInfos.delete(number);
    for (const obstacle of update.obstacles) this.obstacles.set(obstacle.id, obstacle);
    for (const link of update.links) this.links.set(link.id, link);
    for (const profile of update.profiles) this.profiles.set(profile.number, profile);
    for (const target of update.targets) this.targetInfos.set(target.number, target);
  }

  /** Throws `DamagedStream` for a frame that no server would send. */
  handleFrame(frame: v1.Frame, nowMs: number): void {
    const { sequence } = frame;
    if (sequence < this.sequence) throw new DamagedStream("a frame is out of order");
    if (this.awaitsFrame) this.startOver(frame);
    if (sequence > this.sequence) this.playback.note(frame, nowMs);
    this.sequence = sequence;

    for (const deaths of frame.deaths) this.layerNamed(deaths.layer)?.applyDeaths(deaths);
    for (const late of frame.lateBlocks) {
      if (late.sequence > sequence) throw new DamagedStream("a late block is of a later snapshot");
      this.applyCompact(late.blocks, late.sequence);
    }
    this.applyCompact(frame.compactBlocks, sequence);
    for (const block of frame.plainBlocks)
      this.layerNamed(block.layer)?.applyPlain(block, sequence);
    if (frame.coverage === "unspecified") return;

    const complete = frame.coverage === "complete";
    this.settle(complete ? sequence : sequence - frame.syncedAge);
    this.tellListeners();
    this.isWhole ||= complete || !frame.joining;
    this.snapshots.call({ tick: frame.tick, complete, whole: this.isWhole });
  }

  interpolate(nowMs: number): Picture {
    const { playback, picture, crowd, players } = this;
    playback.advance(nowMs);
    picture.tick = playback.tick;
    picture.agents = crowd.canvas.draw(playback.sequence, crowd.settled);
    const targets = players.canvas.draw(playback.sequence, players.settled);
    this.describeTargets(targets, picture.targets);
    return picture;
  }

  private applyCompact(blocks: readonly Uint8Array[], sequence: number): void {
    const { reader } = this;
    for (const block of blocks) {
      reader.open(block);
      if (reader.layer === 0)
        this.crowd.applyCompact(reader, sequence, reader.isCoarse ? this.coarse : this.fine);
      if (reader.layer === 1) this.players.applyCompact(reader, sequence, EXACT);
    }
  }

  private startOver({ sequence, newestId }: v1.Frame): void {
    this.awaitsFrame = false;
    this.newestOldId = newestId;
    this.crowd.startOver(sequence);
    this.players.startOver(sequence);
  }

  private settle(sequence: number): void {
    this.crowd.settle(sequence);
    this.players.settle(sequence);
    this.newestOldId = this.playback.newestIdAt(this.crowd.settled) ?? this.newestOldId;
  }

  /** Undefined for a layer that a later server has added. */
  private layerNamed(name: v1.Layer): Layer | undefined {
    if (name === "agents") return this.crowd;
    return name === "targets" ? this.players : undefined;
  }

  private noteArrival(row: number): void {
    if (this.appearances.isEmpty) return;
    const agent = this.crowd.population.agentAt(row);
    // By difference, since ids come round again.
    const arrival = ((agent.id - this.newestOldId) | 0) > 0 ? "spawned" : "entered_view";
    this.notices.push(() => this.appearances.call(agent, arrival));
  }

  private noteDeparture(row: number, departure: Departure): void {
    if (this.disappearances.isEmpty) return;
    const agent = this.crowd.population.agentAt(row);
    this.notices.push(() => this.disappearances.call(agent, departure));
  }

  private tellListeners(): void {
    for (const notice of this.notices.splice(0)) notice();
  }

  /** Fills `out`, reusing the objects that it has. */
  private describeTargets(rows: Agents, out: Target[]): Target[] {
    let count = 0;
    for (let row = 0; row < rows.count; ++row) {
      const info = this.targetInfos.get(rows.id[row]);
      if (!info) continue;
      out[count] ??= {
        id: "",
        x: 0,
        y: 0,
        z: 0,
        facingDeg: 0,
        radius: 0,
        team: "",
        active: true,
        userData: 0,
        jumps: 0,
      };
      const target = out[count++];
      target.id = info.id;
      target.x = rows.x[row];
      target.y = rows.y[row];
      target.z = rows.z[row];
      target.facingDeg = rows.facingDeg[row];
      target.radius = info.radius;
      target.team = info.team;
      target.active = rows.state[row] === 0;
      target.userData = rows.userData[row];
      target.jumps = this.players.population.jumpsAt(row);
    }
    if (out.length !== count) out.length = count;
    return out;
  }
}

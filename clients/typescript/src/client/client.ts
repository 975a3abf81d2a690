import { HordewireError } from "../base/error.js";
import { Listeners, type Unsubscribe } from "../base/listeners.js";
import type {
  Agent,
  Agents,
  Arrival,
  ClientOptions,
  ConnectionState,
  Departure,
  Picture,
  Session,
  Snapshot,
  Stats,
  Target,
} from "../base/types.js";
import { type CommandName, Commands, commandFacts } from "../generated/commands.js";
import type * as v1 from "../generated/messages.js";
import type { RequestOptions } from "../schema/types.js";
import { Replica } from "../stream/replica.js";
import { Link } from "./link.js";

/**
 * A connection to one room: it sends commands and keeps a copy of the crowd.
 *
 * When the connection breaks it makes another, sends unanswered requests again so that they happen
 * once, and goes on with its events where it left off.
 */
export class Client extends Commands {
  readonly #replica = new Replica();
  readonly #sceneUpdates = new Listeners<[v1.SceneUpdate]>();
  readonly #events = new Listeners<[v1.Events]>();
  readonly #link: Link;
  #session: Session | undefined;

  /** Starts to connect. Commands may be sent at once, and wait until it has. */
  constructor(options: ClientOptions = {}) {
    super();
    this.#link = new Link(options, (message) => this.#handle(message));
  }

  /** Resolves once it is connected, and rejects if it ends first. */
  ready(): Promise<Session> {
    return new Promise((resolve, reject) => {
      const check = () => {
        if (this.state === "connected") resolve(this.#session as Session);
        else if (this.state === "ended") reject(this.error);
        else return;
        stop();
      };
      const stop = this.onState(check);
      check();
    });
  }

  /** Ends the client. Requests that are unanswered reject, and may or may not have happened. */
  close(): void {
    this.#link.end(new HordewireError("unavailable", "the client was closed"));
  }

  get state(): ConnectionState {
    return this.#link.state;
  }

  /** Why it is reconnecting, if it is. */
  get interruption(): HordewireError | undefined {
    return this.state === "reconnecting" ? this.#link.trouble : undefined;
  }

  /** Why it has ended, if it has. */
  get error(): HordewireError | undefined {
    return this.state === "ended" ? this.#link.trouble : undefined;
  }

  /** Of the newest connection. Undefined until there has been one. */
  get session(): Session | undefined {
    return this.#session;
  }

  get stats(): Stats {
    return { ...this.#link.stats };
  }

  /** Whether the session's role allows a command. A token's other claims may still forbid it. */
  may(command: CommandName): boolean {
    const role = this.#session?.role;
    return role === "backend" || role === commandFacts[command].also;
  }

  /** Sends all edits, or all queries. They are applied whole between two ticks, or not at all. */
  async batch(
    commands: readonly v1.CommandInit[],
    options?: RequestOptions,
  ): Promise<{ tick: number; results: v1.Outcome[] }> {
    if (this.state === "ended") throw this.error;
    const { tick, results } = await this.#link.requests.submit(commands, options?.requestId);
    return { tick, results };
  }

  /**
   * `moveTarget` for every frame: it has no reply, and is dropped rather than sent late. For a
   * player it fills in `jumps` from `targets`, so that moves made before the game could know of a
   * teleport are dropped.
   */
  reportMove(move: v1.MoveTargetInit): void {
    if (this.state !== "connected") return;
    const isOwn = move.id === this.#session?.target;
    const own = isOwn ? this.targets.find(({ id }) => id === move.id) : undefined;
    this.#link.requests.submitMove({ jumps: own?.jumps, ...move });
  }

  /** A view that the server refuses ends the client, as it would among the options. */
  setView(view: v1.ViewInit): void {
    this.#link.setView(view);
  }

  /** Replaces the token before it expires, with one of the same subject, role, room and target. */
  setToken(token: string): void {
    this.#link.setToken(token);
  }

  /**
   * What to draw now: about two snapshots behind the server, moving smoothly. It fills the same
   * objects and arrays each time. `nowMs` is on the clock of `performance.now`.
   */
  interpolate(nowMs: number = performance.now()): Picture {
    return this.#replica.interpolate(nowMs);
  }

  /** As the newest snapshot has them. */
  get agents(): Agents {
    return this.#replica.agents;
  }

  get targets(): Target[] {
    return this.#replica.targets;
  }

  get obstacles(): ReadonlyMap<string, v1.Obstacle> {
    return this.#replica.obstacles;
  }

  /** The walkable surface of a level that has heights. Each connection brings it anew. */
  get surface(): v1.Surface | undefined {
    return this.#replica.surface;
  }

  get links(): ReadonlyMap<string, v1.Link> {
    return this.#replica.links;
  }

  get profiles(): ReadonlyMap<number, v1.ProfileInfo> {
    return this.#replica.profiles;
  }

  onState(listener: (state: ConnectionState) => void): Unsubscribe {
    return this.#link.changes.add(listener);
  }

  /** Called once for each snapshot, with `agents` and `targets` brought up to it. */
  onSnapshot(listener: (snapshot: Snapshot) => void): Unsubscribe {
    return this.#replica.snapshots.add(listener);
  }

  /** Called for an agent that is new to `agents`. */
  onAppear(listener: (agent: Agent, arrival: Arrival) => void): Unsubscribe {
    return this.#replica.appearances.add(listener);
  }

  /** Called with the last state of an agent that is no longer in `agents`. */
  onDisappear(listener: (agent: Agent, departure: Departure) => void): Unsubscribe {
    return this.#replica.disappearances.add(listener);
  }

  /**
   * Called when `obstacles`, `links`, `surface` or `profiles` have changed. Each connection's first
   * update has all.
   */
  onScene(listener: (update: v1.SceneUpdate) => void): Unsubscribe {
    return this.#sceneUpdates.add(listener);
  }

  /** Called with events in order, as the `events` option chose them. */
  onEvents(listener: (events: v1.Events) => void): Unsubscribe {
    return this.#events.add(listener);
  }

  protected async call(
    name: CommandName,
    fields: object,
    options?: RequestOptions,
  ): Promise<object> {
    const { tick, results } = await this.batch([{ [name]: fields }], options);
    return { ...Object.values(results[0] ?? {})[0], tick };
  }

  #handle({ welcome, sceneUpdate, frame, events }: v1.ServerMessage): void {
    if (frame) this.#replica.handleFrame(frame, performance.now());
    if (events) this.#events.call(events);
    if (sceneUpdate) {
      this.#replica.handleScene(sceneUpdate);
      this.#sceneUpdates.call(sceneUpdate);
    }
    if (welcome) {
      const { room, epoch, tickHz, snapshotEvery, role, subject, target, bounds, yDown } = welcome;
      const streamError = welcome.errorBound / welcome.unitsPerMeter;
      this.#session = {
        room,
        epoch,
        tickHz,
        snapshotEvery,
        streamError,
        role,
        subject,
        target,
        bounds,
        yDown,
      };
      this.#replica.handleWelcome(welcome);
    }
  }
}

import { HordewireError } from "../base/error.js";
import { Listeners } from "../base/listeners.js";
import type { ClientOptions, ConnectionState, Socket, Stats } from "../base/types.js";
import type * as v1 from "../generated/messages.js";
import { COMPACT_VERSION } from "../stream/block.js";
import { encode } from "./codec.js";
import { Connection, streamUrl } from "./connection.js";
import { Requests } from "./requests.js";

const PROTOCOL_VERSION = 1;
const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 2000;

function openBrowserSocket(url: string): Socket {
  return new WebSocket(url);
}

/** Keeps a client in its room over one connection after another, with its requests and events. */
export class Link {
  state: ConnectionState = "connecting";
  /** Why it is reconnecting, or has ended. */
  trouble: HordewireError | undefined;
  readonly changes = new Listeners<[ConnectionState]>();
  readonly stats: Stats = { snapshots: 0, frames: 0, bytesReceived: 0, reconnects: 0 };
  readonly requests = new Requests((bytes) => {
    if (this.state === "connected") this.connection?.send(bytes);
  });

  private readonly hello: v1.HelloInit;
  private connection: Connection | undefined;
  private retry: ReturnType<typeof setTimeout> | undefined;
  private failures = 0;
  private lostAtMs = 0;

  constructor(
    private readonly options: ClientOptions,
    private readonly deliver: (message: v1.ServerMessage) => void,
  ) {
    const { room, token, watch = room !== "*", view, encoding, maxKbps, events } = options;
    this.hello = { protocolVersion: PROTOCOL_VERSION, room, token, events };
    if (watch) {
      this.hello.watch = {
        transport: "tcp",
        view,
        encoding,
        maxKbps: maxKbps || undefined,
        compactVersion: COMPACT_VERSION,
      };
    }
    // After the caller has had the chance to add its listeners.
    queueMicrotask(() => this.connect());
  }

  setView(view: v1.ViewInit): void {
    const bytes = encode("ClientMessage", { view });
    if (this.hello.watch) this.hello.watch.view = structuredClone(view);
    this.connection?.send(bytes);
  }

  setToken(token: string): void {
    const bytes = encode("ClientMessage", { token });
    this.hello.token = token;
    this.connection?.send(bytes);
  }

  end(error: HordewireError): void {
    if (this.state === "ended") return;
    clearTimeout(this.retry);
    this.connection?.close();
    this.requests.rejectAll(error);
    this.enter("ended", error);
  }

  private connect(): void {
    if (this.state === "ended") return;
    const { server = "127.0.0.1:7700", openSocket = openBrowserSocket } = this.options;
    const owner = {
      hello: () => this.hello,
      countBytes: (bytes: number) => {
        this.stats.bytesReceived += bytes;
      },
      handleMessage: (message: v1.ServerMessage) => this.handleMessage(message),
      handleLoss: (error: HordewireError) => this.handleLoss(error),
    };
    try {
      const socket = openSocket(streamUrl(server));
      this.connection = new Connection(socket, owner, this.options.connectTimeoutMs ?? 5000);
    } catch (error) {
      this.end(new HordewireError("invalid_argument", (error as Error).message, "server"));
    }
  }

  private handleMessage(message: v1.ServerMessage): void {
    const { welcome, reply, events, frame } = message;
    if (welcome) this.checkCompactVersion(welcome);
    if (reply) this.requests.handleReply(reply);
    if (events)
      this.hello.events = { ...this.hello.events, after: events.nextAfter, epoch: events.epoch };
    if (frame) ++this.stats.frames;
    if (frame && frame.coverage !== "unspecified") ++this.stats.snapshots;
    this.deliver(message);
    if (welcome && this.state !== "ended") this.handleWelcome(welcome);
  }

  /** A server that states no version takes no notice of the client's. */
  private checkCompactVersion({ compactVersion }: v1.Welcome): void {
    const { watch } = this.hello;
    if (compactVersion !== 0 || !watch || watch.encoding === "plain") return;
    throw new HordewireError(
      "invalid_argument",
      "the server is older than this client, and its compact blocks differ; upgrade it, or ask for the plain encoding",
      "encoding",
    );
  }

  private handleWelcome(welcome: v1.Welcome): void {
    const { hello } = this;
    hello.room = welcome.room || hello.room;
    hello.events &&= {
      kinds: hello.events.kinds,
      after: hello.events.after ?? welcome.eventsAfter,
      epoch: hello.events.epoch || welcome.epoch,
    };
    if (this.state === "reconnecting") ++this.stats.reconnects;
    // Older requests go first, before a listener can send a new one.
    this.state = "connected";
    this.requests.roomId = welcome.roomId;
    this.requests.resend();
    this.enter("connected");
  }

  private handleLoss(error: HordewireError): void {
    const nowMs = performance.now();
    if (this.state === "connected") {
      // A server that lets the client in only to drop it is not tried at full speed for ever.
      if (nowMs - this.lostAtMs > 2 * LONGEST_RETRY_MS) this.failures = 0;
      this.lostAtMs = nowMs;
    }
    const mayPass = error.code === "unavailable" || error.code === "rate_limited";
    const hasTime = nowMs - this.lostAtMs < (this.options.reconnectTimeoutMs ?? 30_000);
    if (this.state === "connecting" || !mayPass || !hasTime) {
      this.end(error);
      return;
    }
    // At random within a half, so that a server's clients do not all come back at once.
    const waitMs = Math.min(FIRST_RETRY_MS * 2 ** this.failures++, LONGEST_RETRY_MS);
    this.retry = setTimeout(() => this.connect(), waitMs * (1 - Math.random() / 2));
    if (this.state === "connected") this.enter("reconnecting", error);
  }

  private enter(state: ConnectionState, trouble?: HordewireError): void {
    this.state = state;
    this.trouble = trouble;
    this.changes.call(state);
  }
}

import { fromServer, HordewireError } from "../base/error.js";
import type { Socket } from "../base/types.js";
import type * as v1 from "../generated/messages.js";
import { decode, encode } from "./codec.js";

/** As much as a server lets wait for one client. */
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;

/** Silence is counted in checks, so that a blocked thread, which misses them, blames nobody. */
const CHECKS_IN_A_PERIOD = 8;

export interface ConnectionOwner {
  /** Asked when the socket opens, so that it has the newest token and view. */
  hello(): v1.HelloInit;
  countBytes(bytes: number): void;
  /** If it throws, the connection is closed. */
  handleMessage(message: v1.ServerMessage): void;
  /** Called at most once, and not after `close`. */
  handleLoss(error: HordewireError): void;
}

export function streamUrl(server: string): string {
  const url = new URL(server.includes("://") ? server.replace(/^http/, "ws") : `ws://${server}`);
  url.pathname = `${url.pathname.replace(/\/(v1\/stream)?$/, "")}/v1/stream`;
  url.hash = "";
  return url.href;
}

/** One WebSocket: says hello, joins parts, answers pings, acknowledges frames and notices silence. */
export class Connection {
  /** Whether `Hello` has gone, so that other messages may follow it. */
  greeted = false;

  private closed = false;
  private parts: Uint8Array[] = [];
  private partBytes = 0;
  private acknowledged = 0;
  private silentChecks = 0;
  private watchdog: ReturnType<typeof setInterval> | undefined;

  constructor(
    private readonly socket: Socket,
    private readonly owner: ConnectionOwner,
    connectTimeoutMs: number,
  ) {
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => this.guard(() => this.greet()));
    socket.addEventListener("message", ({ data }) => this.guard(() => this.receive(data)));
    socket.addEventListener("close", () => this.lose(unavailable("the connection was closed")));
    socket.addEventListener("error", (event) => {
      const detail = "message" in event && event.message ? ` (${event.message})` : "";
      this.lose(unavailable(`the server cannot be reached${detail}`));
    });
    this.expectWordEvery(connectTimeoutMs);
  }

  send(bytes: Uint8Array<ArrayBuffer>): void {
    if (this.greeted && !this.closed) this.socket.send(bytes);
  }

  close(): void {
    this.closed = true;
    clearInterval(this.watchdog);
    this.socket.close();
  }

  private greet(): void {
    this.greeted = true;
    this.send(encode("ClientMessage", { hello: this.owner.hello() }));
  }

  private receive(data: unknown): void {
    if (!(data instanceof ArrayBuffer)) throw new Error("a message is not binary");
    this.silentChecks = 0;
    this.owner.countBytes(data.byteLength);
    const piece = decode("ServerMessage", new Uint8Array(data));
    const message = piece.part ? this.join(piece.part) : piece;
    if (!message) return;
    if (message.goodbye) throw fromServer(message.goodbye);
    // A refused view would be refused again in the next `Hello`.
    if (message.reply?.number === 0 && message.reply.error) throw fromServer(message.reply.error);
    if (message.ping) this.send(encode("ClientMessage", { pong: {} }));
    if (message.welcome) this.expectWordEvery(message.welcome.timeoutMs);
    this.owner.handleMessage(message);
    if (message.frame && message.frame.coverage !== "unspecified") this.acknowledge(message.frame);
  }

  private join({ data, last }: v1.Part): v1.ServerMessage | undefined {
    this.parts.push(data);
    this.partBytes += data.length;
    if (this.partBytes > MAX_MESSAGE_BYTES) throw new Error("a message is too long");
    if (!last) return undefined;
    const whole = new Uint8Array(this.partBytes);
    for (const part of this.parts.splice(0).reverse()) {
      this.partBytes -= part.length;
      whole.set(part, this.partBytes);
    }
    return decode("ServerMessage", whole);
  }

  private acknowledge({ number }: v1.Frame): void {
    const runs = [this.acknowledged + 1, number - this.acknowledged];
    this.acknowledged = number;
    this.send(encode("ClientMessage", { ack: { runs } }));
  }

  /** Gives up once a whole period has passed with no message. */
  private expectWordEvery(periodMs: number): void {
    clearInterval(this.watchdog);
    if (!(periodMs > 0 && periodMs < 2 ** 31)) return;
    this.watchdog = setInterval(() => {
      if (++this.silentChecks <= CHECKS_IN_A_PERIOD) return;
      this.lose(unavailable(`the server was silent for ${periodMs} ms`));
    }, periodMs / CHECKS_IN_A_PERIOD);
  }

  private guard(work: () => void): void {
    try {
      if (!this.closed) work();
    } catch (error) {
      if (error instanceof HordewireError) this.lose(error);
      else this.lose(unavailable(`the server's bytes make no sense: ${(error as Error).message}`));
    }
  }

  private lose(error: HordewireError): void {
    if (this.closed) return;
    this.close();
    this.owner.handleLoss(error);
  }
}

export function unavailable(message: string): HordewireError {
  return new HordewireError("unavailable", message);
}

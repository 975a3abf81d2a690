import type * as v1 from "../generated/messages.js";

export interface ClientOptions {
  /** HOST:PORT, or a URL such as `wss://game1.example`. By default `127.0.0.1:7700`. */
  server?: string;
  /**
   * May be left out when the token names a room, or the server has one. "*" joins none, for a
   * client that only creates, lists and closes rooms.
   */
  room?: string;
  /** Not needed by a server with no key. */
  token?: string;
  /** False for a client that wants no state streamed. */
  watch?: boolean;
  /** Left out, the whole room, or for a player the ground round its target. */
  view?: v1.ViewInit;
  /** Set it, if only to `{}`, to have `onEvents` called. */
  events?: v1.EventFilterInit;
  encoding?: v1.Encoding;
  /** Holds the stream to this many kbit/s, from 32 up. */
  maxKbps?: number;
  /** How long the server may take to let the client in. By default 5,000. */
  connectTimeoutMs?: number;
  /** For how long it tries to get back in. By default 30,000; 0 and Infinity both work. */
  reconnectTimeoutMs?: number;
  /** Makes each WebSocket, for one that needs a proxy or a certificate authority of its own. */
  openSocket?: (url: string) => Socket;
}

/** What the client needs of a WebSocket. The browser's and that of `ws` both have it. */
export interface Socket {
  binaryType: string;
  send(data: Uint8Array<ArrayBuffer>): void;
  close(): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "open" | "close" | "error", listener: (event: object) => void): void;
}

export type ConnectionState = "connecting" | "connected" | "reconnecting" | "ended";

/** What the server said on letting the client in. */
export interface Session {
  readonly room: string;
  /** Changes whenever the room is made anew, or recovered from a state directory. */
  readonly epoch: number;
  readonly tickHz: number;
  /** A snapshot comes every so many ticks, and at the same pace while the room is paused. */
  readonly snapshotEvery: number;
  /** How far off a moving agent's x, y and z may each be, in metres. At rest they are exact. */
  readonly streamError: number;
  readonly role: v1.Role;
  readonly subject: string;
  /** A player's own. */
  readonly target: string;
  readonly bounds: v1.Bounds | undefined;
  /** The level is meant to be drawn with y growing downwards. */
  readonly yDown: boolean;
}

export interface Agent {
  id: number;
  /** In metres: at rest to the nearest 1/64, and else within `Session.streamError` of that. */
  x: number;
  y: number;
  /** The height of its feet, which is 0 in a flat level. */
  z: number;
  /** From +x towards +y, from -180 up to 180. */
  facingDeg: number;
  state: v1.AgentState;
  /** A key of `Client.profiles`. */
  profile: number;
  userData: number;
  /** The low 32 bits of the tick at which its present strike or stun began. Otherwise 0. */
  actionTick: number;
  /** The share of `health.max` that it has left. Only one that is unhurt, or has no health, has 1. */
  health: number;
}

/**
 * A crowd, as a column for each field of `Agent`. Read the first `count` rows. They are in no
 * order, and both they and the arrays change as messages come, so keep neither across an `await`.
 */
export interface Agents {
  readonly count: number;
  readonly id: Uint32Array;
  readonly x: Float32Array;
  readonly y: Float32Array;
  readonly z: Float32Array;
  readonly facingDeg: Float32Array;
  /** Indices into `agentStates`. */
  readonly state: Uint8Array;
  readonly profile: Uint16Array;
  readonly userData: Uint32Array;
  readonly actionTick: Uint32Array;
  readonly health: Float32Array;
  /** The row of an agent, or -1. */
  indexOf(id: number): number;
}

export interface Target {
  id: string;
  x: number;
  y: number;
  z: number;
  facingDeg: number;
  radius: number;
  team: string;
  active: boolean;
  userData: number;
  /** Changes when it is teleported. A game must then take its player's position from here. */
  jumps: number;
}

/** The room at one moment between two snapshots. */
export interface Picture {
  /** What to pass as `atTick` for a shot at this picture. */
  readonly tick: number;
  /** Places and facings are of that moment, and all else of the newest snapshot. */
  readonly agents: Agents;
  readonly targets: readonly Readonly<Target>[];
}

export interface Snapshot {
  readonly tick: number;
  /** Nothing of it was held back: `agents` is the crowd in view at this tick. */
  readonly complete: boolean;
  /**
   * Every part of the view has come at least once since this connection began. Unlike `complete` it
   * becomes true however crowded the view is, and stays so.
   */
  readonly whole: boolean;
}

/** All that were there before the client joined have entered its view. */
export type Arrival = "spawned" | "entered_view";

export interface Departure {
  /** One that is lost went while there was no connection, or with a room that was made anew. */
  readonly cause: "despawned" | "left_view" | "lost";
  /** The backend's number, for one that was despawned. */
  readonly reason: number;
  /** Set for one that was despawned because it ran out of health. */
  readonly killed?: true;
}

export interface Stats {
  snapshots: number;
  frames: number;
  /** Of every message, without WebSocket's and TCP's headers. */
  bytesReceived: number;
  reconnects: number;
}

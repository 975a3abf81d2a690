import { fromServer, type HordewireError } from "../base/error.js";
import { type CommandName, commandFacts } from "../generated/commands.js";
import type * as v1 from "../generated/messages.js";
import { encode } from "./codec.js";

type Bytes = Uint8Array<ArrayBuffer>;

interface Unanswered {
  bytes: Bytes;
  resolve(reply: v1.Reply): void;
  reject(error: HordewireError): void;
}

/** With more moves of a target than this on their way, another would be stale when it arrived. */
const MAX_UNANSWERED_MOVES = 8;

function isQuery(command: v1.CommandInit): boolean {
  return Object.keys(command).some((name) => commandFacts[name as CommandName]?.kind === "query");
}

/** Numbers requests, and keeps each until its reply so that it can be sent again. */
export class Requests {
  private readonly unanswered = new Map<number, Unanswered>();
  /** The target of each move that is unanswered, and how many those are for each target. */
  private readonly moves = new Map<number, string>();
  private readonly moveCounts = new Map<string, number>();
  private readonly idPrefix = [0, 1].map(() => Math.random().toString(36).slice(2)).join("");
  private number = 0;
  /** That of the last welcome. */
  roomId = 0;

  /** `send` may drop what it is given, as long as `resend` is called later. */
  constructor(private readonly send: (bytes: Bytes) => void) {}

  submit(commands: readonly v1.CommandInit[], givenId?: string): Promise<v1.Reply> {
    return new Promise((resolve, reject) => {
      const number = ++this.number;
      const requestId = givenId ?? (commands.every(isQuery) ? "" : `${this.idPrefix}-${number}`);
      const bytes = encode("ClientMessage", {
        request: { number, commands, requestId, roomId: this.roomId },
      });
      this.unanswered.set(number, { bytes, resolve, reject });
      this.send(bytes);
    });
  }

  submitMove(moveTarget: v1.MoveTargetInit): void {
    const { id } = moveTarget;
    const count = this.moveCounts.get(id) ?? 0;
    if (count >= MAX_UNANSWERED_MOVES) return;
    const number = ++this.number;
    this.send(encode("ClientMessage", { request: { number, commands: [{ moveTarget }] } }));
    this.moves.set(number, id);
    this.moveCounts.set(id, count + 1);
  }

  handleReply(reply: v1.Reply): void {
    const request = this.unanswered.get(reply.number);
    this.unanswered.delete(reply.number);
    this.forgetMove(reply.number);
    if (reply.error) request?.reject(fromServer(reply.error));
    else request?.resolve(reply);
  }

  resend(): void {
    this.moves.clear();
    this.moveCounts.clear();
    for (const { bytes } of this.unanswered.values()) this.send(bytes);
  }

  rejectAll(error: HordewireError): void {
    for (const { reject } of this.unanswered.values()) reject(error);
    this.unanswered.clear();
  }

  private forgetMove(number: number): void {
    const id = this.moves.get(number);
    if (id === undefined) return;
    this.moves.delete(number);
    const left = (this.moveCounts.get(id) ?? 0) - 1;
    if (left > 0) this.moveCounts.set(id, left);
    else this.moveCounts.delete(id);
  }
}

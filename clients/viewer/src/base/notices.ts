import { type Client, HordewireError } from "hordewire";
import { h, sentence } from "./dom.js";
import type { Pulse } from "./pulse.js";

const NOTICE_MS = 6000;

/** Says in plain words what has gone wrong. */
export class Notices {
  private readonly outage = h("p", { className: "notice outage", hidden: true });
  private readonly passing = h("p", { className: "notice", hidden: true });
  readonly element = h("div", { className: "notices", role: "status" }, this.outage, this.passing);
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly client: Client,
    private readonly pulse: Pulse,
  ) {
    let epoch = client.session?.epoch;
    client.onState((state) => {
      if (state !== "connected" || client.session?.epoch === epoch) return;
      epoch = client.session?.epoch;
      this.say("Back in. The room has been restarted.");
    });
  }

  /** Call this when the pulse changes. */
  refresh(): void {
    const { interruption } = this.client;
    this.outage.hidden = !interruption && this.pulse.status !== "stale";
    this.outage.textContent = interruption
      ? `${sentence(interruption.message)}. Trying to get back in…`
      : "The server is not answering. This picture is old, and nothing you do is sent.";
  }

  say(text: string): void {
    clearTimeout(this.timer);
    this.passing.textContent = text;
    this.passing.hidden = false;
    this.timer = setTimeout(() => {
      this.passing.hidden = true;
    }, NOTICE_MS);
  }

  /**
   * Sends a command, and resolves with undefined once it has said why that failed. Nothing is sent
   * during an outage, since it would land at a moment that nobody chose.
   */
  async attempt<Result>(command: () => Promise<Result>): Promise<Result | undefined> {
    if (!(await this.pulse.answers())) return undefined;
    try {
      return await command();
    } catch (error) {
      if (!(error instanceof HordewireError)) throw error;
      const why = error.message.replace(/^commands\[\d+]\.?/, "");
      const denied = error.code === "permission_denied";
      this.say(denied ? `Your token does not allow that (${why}).` : `The server refused: ${why}.`);
      return undefined;
    }
  }
}

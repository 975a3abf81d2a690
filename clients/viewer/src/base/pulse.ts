import type { Client } from "hordewire";

const CHECK_MS = 100;
/** A snapshot that is later than this may mean trouble, so commands wait for the next. */
const LATE_MS = 250;
const STALE_MS = 1300;

/** Whether the room is answering. A frozen server keeps its connections, and only falls silent. */
export class Pulse {
  private heardAtMs = performance.now();
  private checkedAtMs = performance.now();
  /** It leaves out the time for which the page itself was held up. */
  private silentMs = 0;
  private asking = false;
  private readonly waiting: ((answers: boolean) => void)[] = [];

  constructor(
    private readonly client: Client,
    private readonly onChange: () => void,
    signal: AbortSignal,
  ) {
    const timer = setInterval(() => this.check(), CHECK_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
    client.onSnapshot(() => this.hear());
    client.onState((state) => {
      if (state === "connected") this.hear();
      else this.release(false);
      onChange();
    });
  }

  get status(): "live" | "stale" | "offline" {
    if (this.client.state !== "connected") return "offline";
    return this.silentMs > STALE_MS + this.usualGapMs ? "stale" : "live";
  }

  /** Resolves at once while all is well or plainly wrong, and otherwise when that is known. */
  async answers(): Promise<boolean> {
    if (this.status !== "live") return false;
    const isLate = performance.now() - this.heardAtMs > LATE_MS + this.usualGapMs;
    return !isLate || new Promise((resolve) => this.waiting.push(resolve));
  }

  /** A role that may ask the room how it is need not wait for a snapshot, however rare those are. */
  private get usualGapMs(): number {
    const { snapshotEvery = 1, tickHz = 1 } = this.client.session ?? {};
    return this.client.may("status") ? 0 : (1000 * snapshotEvery) / tickHz;
  }

  private hear(): void {
    const before = this.status;
    this.heardAtMs = performance.now();
    this.silentMs = 0;
    this.release(true);
    if (this.status !== before) this.onChange();
  }

  private check(): void {
    const [before, nowMs] = [this.status, performance.now()];
    this.silentMs += Math.min(nowMs - Math.max(this.checkedAtMs, this.heardAtMs), 4 * CHECK_MS);
    this.checkedAtMs = nowMs;
    if (this.status !== before) this.onChange();
    if (this.status !== "live") this.release(false);
    if (nowMs - this.heardAtMs > LATE_MS && this.client.may("status")) void this.ask();
  }

  private async ask(): Promise<void> {
    if (this.asking) return;
    this.asking = true;
    if (await this.client.status().catch(() => undefined)) this.hear();
    this.asking = false;
  }

  private release(answers: boolean): void {
    for (const resolve of this.waiting.splice(0)) resolve(answers);
  }
}

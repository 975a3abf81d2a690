import type { CDPSession, Page } from "playwright-core";

export type Spot = [x: number, y: number];

/** Touches as the browser's own input gets them, so that it scrolls and cancels as on a phone. */
export class Fingers {
  private constructor(private readonly tools: CDPSession) {}

  static async on(page: Page): Promise<Fingers> {
    return new Fingers(await page.context().newCDPSession(page));
  }

  /** The fingers land one after another, as real ones do, and then move together and lift. */
  async drag(from: Spot[], to: Spot[]): Promise<void> {
    await Promise.all(from.map((_, i) => this.send("touchStart", from.slice(0, i + 1))));
    const steps = 8;
    for (let step = 1; step <= steps; ++step) {
      const between = (a: number, b: number) => a + ((b - a) * step) / steps;
      await this.send(
        "touchMove",
        from.map(([x, y], i) => [between(x, to[i][0]), between(y, to[i][1])]),
      );
    }
    await this.send("touchEnd", []);
  }

  private send(type: "touchStart" | "touchMove" | "touchEnd", spots: Spot[]): Promise<unknown> {
    const touchPoints = spots.map(([x, y], id) => ({ x, y, id }));
    return this.tools.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
}

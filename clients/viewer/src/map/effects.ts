import type { Pen } from "./pen.js";

/** A massacre shows this many of its deaths. */
const MAX_EFFECTS = 200;

/** Marks that fade, such as a shot or a death. */
export class Effects {
  private running: { startMs: number; lifeMs: number; draw(pen: Pen, age: number): void }[] = [];

  /** `age` runs from 0 to 1. */
  add(lifeMs: number, draw: (pen: Pen, age: number) => void): void {
    if (this.running.length >= MAX_EFFECTS) return;
    this.running.push({ startMs: performance.now(), lifeMs, draw });
  }

  draw(pen: Pen, nowMs: number): void {
    this.running = this.running.filter(({ startMs, lifeMs }) => nowMs < startMs + lifeMs);
    for (const { startMs, lifeMs, draw } of this.running) {
      const age = Math.max(0, nowMs - startMs) / lifeMs;
      pen.faded(1 - age, () => draw(pen, age));
    }
  }
}

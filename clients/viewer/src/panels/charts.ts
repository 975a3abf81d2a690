import type { Client, v1 } from "hordewire";
import uPlot from "uplot";
import { h, setText } from "../base/dom.js";
import { ACCENT, FONT, STATES } from "../base/palette.js";

const SAMPLES = 60;
const HEIGHT = 58;

/** The last minute of one figure. */
class Chart {
  readonly element: HTMLElement;
  private readonly figure = h("span", "figure", "…");
  private readonly times = Array.from({ length: SAMPLES }, (_, i) => i);
  private readonly values: (number | null)[] = [];
  private readonly plot: uPlot;

  constructor(title: string, color: string) {
    const holder = h("div");
    const scale: uPlot.Axis = {
      side: 1,
      size: 38,
      gap: 4,
      space: 22,
      font: `10px ${FONT}`,
      stroke: "#8794a6",
      ticks: { show: false },
      grid: { stroke: "#ffffff12", width: 1 },
    };
    const options: uPlot.Options = {
      width: 280,
      height: HEIGHT,
      padding: [6, 0, 6, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: { x: { time: false }, y: { range: (_plot, _min, max) => [0, 1.3 * max || 1] } },
      axes: [{ show: false }, scale],
      series: [{}, { stroke: color, fill: `${color}22`, width: 1.5, points: { show: false } }],
    };
    this.plot = new uPlot(options, [[], []], holder);
    this.element = h("section", "chart", h("h2", {}, title, this.figure), holder);
    new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width > 0) this.plot.setSize({ width: contentRect.width, height: HEIGHT });
    }).observe(this.element);
  }

  add(value: number | null, text: string): void {
    if (this.values.push(value) > SAMPLES) this.values.shift();
    // A young chart is stretched over its width, down to ten samples.
    const shown = Math.max(this.values.length, 10);
    const blanks = Array<null>(shown - this.values.length).fill(null);
    this.plot.setData([this.times.slice(0, shown), [...blanks, ...this.values]]);
    setText(this.figure, text);
  }
}

/** What the room costs the server, for a role that may ask, and what the stream costs the viewer. */
export class Charts {
  readonly element: HTMLElement;
  private readonly tickTime = new Chart("Server tick", ACCENT);
  private readonly bandwidth = new Chart("Stream", STATES.patrolling.color);
  private status: v1.StatusResult | undefined;
  private received = { bytes: 0, atMs: performance.now() };

  constructor(private readonly client: Client) {
    this.element = h(
      "div",
      {},
      client.may("status") && this.tickTime.element,
      this.bandwidth.element,
    );
  }

  addStatus(status: v1.StatusResult): void {
    const before = this.status;
    this.status = status;
    if (before?.epoch !== status.epoch) return;
    const ticks = status.tick - before.tick;
    const ms =
      ticks > 0 ? (1000 * (status.totalTickSeconds - before.totalTickSeconds)) / ticks : null;
    const dropped = status.droppedTicks - before.droppedTicks;
    const allowed =
      dropped > 0 ? `, ${dropped} dropped` : ` of ${Math.round(1000 / status.tickHz)}`;
    this.tickTime.add(ms, ms === null ? "no ticks" : `${ms.toFixed(2)} ms${allowed}`);
  }

  sampleBandwidth(): void {
    const now = { bytes: this.client.stats.bytesReceived, atMs: performance.now() };
    const kbps = (8 * (now.bytes - this.received.bytes)) / (now.atMs - this.received.atMs);
    this.received = now;
    this.bandwidth.add(kbps, `${Math.round(kbps).toLocaleString("en")} kbit/s`);
  }
}

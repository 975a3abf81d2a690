import type { Client } from "hordewire";
import { h, icon, setText } from "../base/dom.js";
import { FLOOR_COLORS } from "../base/palette.js";
import type { Cutaway } from "../map/cutaway.js";
import { ALL_HEIGHTS, LEEWAY_METERS } from "../map/heights.js";

/** Each notch stands for the heights within the leeway of it, so none falls between two. */
const NOTCH_METERS = 2 * LEEWAY_METERS;

const slider = (ariaLabel: string) =>
  h("input", { type: "range", ariaLabel, step: `${NOTCH_METERS}` });

/** Chooses the range of heights that the map shows. It is hidden in a flat room. */
export class HeightFilter {
  readonly element: HTMLElement;
  private readonly top = slider("Highest shown");
  private readonly bottom = slider("Lowest shown");
  private readonly reading = h("span");
  private readonly reset = h("button", { onclick: () => this.showAll() }, "Show all heights");

  constructor(
    client: Client,
    private readonly cutaway: Cutaway,
  ) {
    const { top, bottom } = this;
    // Each pushes the other ahead of it, so the range is never empty.
    top.oninput = () =>
      this.choose(Math.min(bottom.valueAsNumber, top.valueAsNumber), top.valueAsNumber);
    bottom.oninput = () =>
      this.choose(bottom.valueAsNumber, Math.max(bottom.valueAsNumber, top.valueAsNumber));
    this.element = h(
      "details",
      "heights plate",
      h("summary", { title: "Look at one range of heights" }, icon("floors"), this.reading),
      h("label", {}, "Up to", top),
      h("label", {}, "From", bottom),
      this.reset,
    );
    this.element.style.setProperty("--shades", `${FLOOR_COLORS.low}, ${FLOOR_COLORS.high}`);
    client.onScene(() => this.fitLevel());
    this.fitLevel();
  }

  /** A new connection to the same level keeps the range. */
  private fitLevel(): void {
    const { floors } = this.cutaway;
    const ends = floors ? [floors.heights.min, floors.heights.max] : [];
    const [min = "", max = ""] = ends.map((z) => `${NOTCH_METERS * Math.round(z / NOTCH_METERS)}`);
    this.element.hidden = !floors;
    if (min === this.top.min && max === this.top.max) return;
    for (const input of [this.top, this.bottom]) Object.assign(input, { min, max });
    this.showAll();
  }

  private showAll(): void {
    this.choose(Number(this.top.min), Number(this.top.max));
  }

  /** A slider at its end sets no limit, so whatever leaps above the top floor stays in view. */
  private choose(low: number, high: number): void {
    const { top, bottom } = this;
    Object.assign(bottom, { value: `${low}`, ariaValueText: `${low} m` });
    Object.assign(top, { value: `${high}`, ariaValueText: `${high} m` });
    const min = low > Number(top.min) ? low - LEEWAY_METERS : -Infinity;
    const max = high < Number(top.max) ? high + LEEWAY_METERS : Infinity;
    const isAll = min === -Infinity && max === Infinity;
    this.cutaway.show(isAll ? ALL_HEIGHTS : { min, max });
    this.element.classList.toggle("limited", !isAll);
    const span = low === high ? `${low} m` : `${low} to ${high} m`;
    setText(this.reading, isAll ? "All heights" : span);
  }
}

import { h } from "../base/dom.js";
import { clamp } from "../map/geometry.js";
import type { NumberParameter } from "./syntax.js";

const THUMB_PIXELS = 14;
/** A finger must go this far sideways before it is taken to mean the slider and not a scroll. */
const INTENT_PIXELS = 10;

/**
 * A slider for a number. A browser's own jumps to wherever it is touched, even by a finger that goes
 * on to scroll, so here it gets only the keys, and its holder gets the pointer.
 */
export class Slider {
  readonly element: HTMLElement;
  private readonly input: HTMLInputElement;
  private readonly curve: number;
  private drag: { id: number; x: number; y: number; share: number; isSure: boolean } | undefined;

  constructor(
    ariaLabel: string,
    private readonly parameter: NumberParameter,
    private readonly set: (value: number) => void,
  ) {
    const { min, max, initial } = parameter;
    // Ranges reach far beyond the useful values, so the slider is curved to have the default early.
    const usual = (initial - min) / (max - min);
    this.curve = usual > 0 ? Math.max(1, Math.log(usual) / Math.log(0.35)) : max > 1 ? 3 : 1;
    this.input = h("input", { type: "range", ariaLabel, max: "1", step: "0.005" });
    this.input.oninput = () => set(this.value);
    this.element = h("div", "slider", this.input);
    this.element.onpointerdown = (event) => this.press(event);
    this.element.onpointermove = (event) => this.move(event);
    this.element.onpointerup = this.element.onpointercancel = () => {
      this.drag = undefined;
    };
  }

  show(value: number): void {
    const { min, max } = this.parameter;
    this.input.ariaValueText = `${value}`;
    if (this.drag?.isSure || this.value === value) return;
    this.input.value = `${Math.max(0, (value - min) / (max - min)) ** (1 / this.curve)}`;
  }

  private get value(): number {
    const { min, max, integer } = this.parameter;
    const exact = min + (max - min) * this.input.valueAsNumber ** this.curve;
    return integer ? Math.round(exact) : Number(Number(exact.toPrecision(3)).toFixed(2));
  }

  /** A mouse puts the thumb where it is pressed, and a finger moves it on from where it was. */
  private press(event: PointerEvent): void {
    if (event.button !== 0 || !event.isPrimary) return;
    const { pointerId: id, clientX: x, clientY: y } = event;
    const isSure = event.pointerType === "mouse";
    const { left, width } = this.input.getBoundingClientRect();
    const pressed = (x - left - THUMB_PIXELS / 2) / (width - THUMB_PIXELS);
    if (isSure) {
      event.preventDefault();
      this.input.focus({ preventScroll: true });
    }
    this.element.setPointerCapture(id);
    this.drag = { id, x, y, share: isSure ? pressed : this.input.valueAsNumber, isSure };
    this.move(event);
  }

  private move({ pointerId, clientX, clientY }: PointerEvent): void {
    const { drag, input } = this;
    if (drag?.id !== pointerId) return;
    const [dx, dy] = [clientX - drag.x, clientY - drag.y];
    drag.isSure ||= Math.abs(dx) > Math.max(INTENT_PIXELS, 2 * Math.abs(dy));
    if (!drag.isSure) return;
    const before = input.value;
    input.value = `${clamp(drag.share + dx / (input.clientWidth - THUMB_PIXELS), 0, 1)}`;
    if (input.value !== before) this.set(this.value);
  }
}

// One control for each type of parameter, made from what the schema says of it.

import type { Parameter } from "hordewire";
import { fill, h, icon, sentence, setChoices, setText, words } from "../base/dom.js";
import { clamp } from "../map/geometry.js";
import { Slider } from "./slider.js";
import { NAME_SYNTAX, type NumberParameter, numberSyntax, rangeOf, TAGS_SYNTAX } from "./syntax.js";
import { TextField } from "./text_field.js";

export type Value = Parameter["initial"];
type Setter = (value: Value) => void;

interface Field {
  /** Beside the name. */
  input: HTMLElement;
  below?: HTMLElement;
  /** For a field that is typed in. */
  text?: Pick<TextField<Value>, "message" | "enter" | "dropDraft">;
  show(value: Value): void;
}

const isSame = (a: Value, b: Value) => JSON.stringify(a) === JSON.stringify(b);

function inWords(value: Value): string {
  if (typeof value === "boolean") return value ? "on" : "off";
  return Array.isArray(value) ? value.join(", ") || "none" : `${value}`;
}

/** A button that puts a parameter back to one value, and says which. */
class Reset {
  readonly element: HTMLButtonElement;
  private readonly caption = h("span");
  private value: Value = 0;

  constructor(
    private readonly label: string,
    private readonly source: "scene" | "default",
    set: Setter,
  ) {
    this.element = h("button", { className: "reset", onclick: () => set(this.value) });
    fill(this.element, icon("reset"), this.caption);
  }

  show(value: Value, present: Value): void {
    const whose = this.source === "scene" ? "the scene's value" : "the built-in default";
    this.value = value;
    setText(this.caption, `${this.source} ${inWords(value)}`);
    this.element.title = `Reset ${this.label} to ${whose}, ${inWords(value)}`;
    this.element.ariaLabel = this.element.title;
    this.element.disabled = isSame(value, present);
  }
}

export class Control {
  readonly element: HTMLElement;
  readonly field: Field;
  private readonly toScene: Reset;
  private readonly toDefault: Reset;

  /** The switch of a whole group has no line of its own: its `field.input` goes in the heading. */
  constructor(
    private readonly parameter: Parameter,
    label: string,
    set: Setter,
  ) {
    const override: Setter = (value) => {
      this.field.text?.dropDraft();
      set(value);
    };
    this.field = makeField(parameter, label, set, override);
    this.toScene = new Reset(label, "scene", override);
    this.toDefault = new Reset(label, "default", override);
    const { input, below, text } = this.field;
    const number = parameter.type === "number" && parameter;
    const name = h("span", "text", sentence(words(parameter.name.replace(/_deg$/, ""))));
    const unit = number && h("small", "unit", number.unit);
    const range = h("small", "text", number && rangeOf(number));
    this.element = h(
      "div",
      "control",
      parameter.key !== "enabled" && h("div", "line", name, input, unit),
      text?.message,
      below,
      h("small", {}, parameter.help),
      h("div", "resets", range, this.toScene.element, this.toDefault.element),
    );
  }

  /** `original` is the value that the profile was made with. */
  show(value: Value, original: Value): void {
    this.field.show(value);
    this.toScene.show(original, value);
    this.toScene.element.hidden = isSame(original, this.parameter.initial);
    this.toDefault.show(this.parameter.initial, value);
  }
}

/** `override` is for a change that should take the place of whatever is half typed. */
function makeField(parameter: Parameter, ariaLabel: string, set: Setter, override: Setter): Field {
  switch (parameter.type) {
    case "number":
      return makeNumber(parameter, ariaLabel, set, override);
    case "flag": {
      const input = h("input", { type: "checkbox", role: "switch", ariaLabel });
      input.onchange = () => set(input.checked);
      return { input, show: (value) => Object.assign(input, { checked: value }) };
    }
    case "choice": {
      const input = h("select", { ariaLabel, onchange: () => set(input.value) });
      setChoices(input, parameter.choices);
      return { input, show: (value) => Object.assign(input, { value }) };
    }
    case "name": {
      const text = new TextField(ariaLabel, NAME_SYNTAX, set);
      return { input: text.input, text, show: (name) => text.show(name as string) };
    }
    case "tags": {
      const text = new TextField(ariaLabel, TAGS_SYNTAX, set);
      text.input.placeholder = parameter.initial.length > 0 ? "none" : "tag, tag";
      return { input: text.input, text, show: (tags) => text.show(tags as string[]) };
    }
  }
}

function makeNumber(
  parameter: NumberParameter,
  ariaLabel: string,
  set: Setter,
  override: Setter,
): Field {
  const { min, max, integer } = parameter;
  const syntax = numberSyntax(parameter);
  const text = new TextField(ariaLabel, syntax, set);
  const slider = new Slider(`${ariaLabel} slider`, parameter, override);
  const { input } = text;
  // A phone's decimal keypad may have no minus sign.
  Object.assign(input, { className: "number", inputMode: min < 0 ? "text" : "decimal" });
  input.addEventListener("keydown", (event) => {
    const sign = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    const reading = syntax.read(input.value);
    if (!sign || "problem" in reading) return;
    const step = (integer ? 1 : 0.1) * (event.shiftKey ? 10 : 1);
    event.preventDefault();
    override(clamp(Number((reading.value + sign * step).toFixed(6)), min, max));
  });
  return {
    input,
    text,
    below: slider.element,
    show(value) {
      text.show(value as number);
      slider.show(value as number);
    },
  };
}

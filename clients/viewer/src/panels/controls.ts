// One control for each type of parameter, made from what the schema says of it.

import type { Parameter } from "hordewire";
import { h, iconButton, sentence, setChoices, words } from "../dom.js";

export type Value = Parameter["initial"];

export interface Control {
  element: HTMLElement;
  /** Shows the server's value, unless the user is in the middle of changing it. */
  show(value: Value): void;
}

interface Field {
  /** Beside the name. */
  input: HTMLElement;
  below?: HTMLElement;
  show(value: Value): void;
}

export const isInitial = ({ initial }: Parameter, value: Value) => `${initial}` === `${value}`;

export function makeControl(
  parameter: Parameter,
  label: string,
  set: (value: Value) => void,
): Control {
  const field = makeField(parameter, label, set);
  const reset = iconButton("reset", `Reset ${label}`, () => set(parameter.initial));
  const name = h("span", "text", sentence(words(parameter.name.replace(/_deg$/, ""))));
  const unit = parameter.type === "number" && h("small", "unit", parameter.unit);
  const range = parameter.type === "number" ? ` From ${parameter.min} to ${parameter.max}.` : "";
  const help = h("small", {}, parameter.help + range);
  return {
    element: h(
      "div",
      "control",
      h("div", "line", name, reset, field.input, unit),
      field.below,
      help,
    ),
    show(value) {
      reset.hidden = isInitial(parameter, value);
      field.show(value);
    },
  };
}

export function makeSwitch(ariaLabel: string, set: (value: Value) => void): Field {
  const input = h("input", { type: "checkbox", role: "switch", ariaLabel });
  input.onchange = () => set(input.checked);
  return { input, show: (value) => Object.assign(input, { checked: value }) };
}

function makeField(parameter: Parameter, ariaLabel: string, set: (value: Value) => void): Field {
  switch (parameter.type) {
    case "number":
      return makeNumber(parameter, ariaLabel, set);
    case "flag":
      return makeSwitch(ariaLabel, set);
    case "choice": {
      const input = h("select", { ariaLabel, onchange: () => set(input.value) });
      setChoices(input, parameter.choices);
      return { input, show: (value) => Object.assign(input, { value }) };
    }
    case "tags": {
      const input = h("input", { type: "text", ariaLabel, placeholder: "tag, tag" });
      input.onchange = () =>
        set(
          input.value
            .split(",")
            .map((tag) => tag.trim())
            .filter(Boolean),
        );
      return { input, show: unlessTyping(input, (tags) => (tags as string[]).join(", ")) };
    }
  }
}

function makeNumber(
  { min, max, initial, integer }: Parameter & { type: "number" },
  ariaLabel: string,
  set: (value: Value) => void,
): Field {
  const limits = { min: `${min}`, max: `${max}`, step: integer ? "1" : "any" };
  const input = h("input", { type: "number", ariaLabel, required: true, ...limits });
  const slider = h("input", {
    type: "range",
    ariaLabel: `${ariaLabel} slider`,
    max: "1",
    step: "0.005",
  });
  // Ranges reach far beyond the useful values, so the slider is curved to have the default early.
  const usual = (initial - min) / (max - min);
  const curve = usual > 0 ? Math.max(1, Math.log(usual) / Math.log(0.35)) : max > 1 ? 3 : 1;
  const sliderValue = () => {
    const exact = min + (max - min) * slider.valueAsNumber ** curve;
    return integer ? Math.round(exact) : Number(Number(exact.toPrecision(3)).toFixed(2));
  };
  const showText = unlessTyping(input, String);
  input.onchange = () => input.reportValidity() && set(input.valueAsNumber);
  slider.oninput = () => {
    input.value = `${sliderValue()}`;
    set(sliderValue());
  };
  return {
    input,
    below: slider,
    show(value) {
      showText(value);
      if (slider.matches(":active") || sliderValue() === value) return;
      slider.value = `${Math.max(0, (Number(value) - min) / (max - min)) ** (1 / curve)}`;
    },
  };
}

/** Holds back what is shown in a text field while it has edits that are not yet entered. */
function unlessTyping(input: HTMLInputElement, format: (value: Value) => string): Field["show"] {
  let typing = false;
  let text = "";
  input.addEventListener("input", () => {
    typing = true;
  });
  input.addEventListener("change", () => {
    typing = false;
  });
  input.addEventListener("blur", () => {
    typing = false;
    if (!input.validity.valid) input.value = text;
  });
  return (value) => {
    text = format(value);
    if (!typing) input.value = text;
  };
}

// How a parameter's values are typed.

import type { Parameter } from "hordewire";
import type { Syntax } from "./text_field.js";

export type NumberParameter = Parameter & { type: "number" };

const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
/** In some countries this is a thousand, and in others one. */
const GROUPED = /^[-+]?[1-9]\d{0,2},\d{3}$/;

export const rangeOf = ({ min, max }: NumberParameter) => `${min} to ${max}`;

/** A comma is taken for the decimal mark, as the keypads of many phones have no point. */
export function numberSyntax(parameter: NumberParameter): Syntax<number> {
  const { min, max, integer } = parameter;
  return {
    write: String,
    read(typed) {
      const text = typed.trim().replace("−", "-");
      const decimal = text.replace(",", ".");
      const value = Number(decimal);
      if (GROUPED.test(text)) return { problem: `Write ${text.replace(",", "")} or ${value}.` };
      if (!DECIMAL.test(decimal)) return { problem: "This must be a number." };
      if (value < min || value > max)
        return { problem: `This must be from ${rangeOf(parameter)}.` };
      if (integer && !Number.isInteger(value)) return { problem: "This must be a whole number." };
      return { value };
    },
  };
}

export const NAME_SYNTAX: Syntax<string> = {
  write: String,
  read: (text) => (text.trim() ? { value: text.trim() } : { problem: "This needs a name." }),
};

export const TAGS_SYNTAX: Syntax<readonly string[]> = {
  write: (tags) => tags.join(", "),
  read: (text) => ({
    value: text
      .split(",")
      .map((tag) => tag.trim())
      .filter(Boolean),
  }),
};

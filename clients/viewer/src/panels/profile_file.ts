import { profileGroups } from "hordewire";
import { h } from "../base/dom.js";
import type { Values } from "./profile_edits.js";

/** JSON's numbers, flags, strings and lists are TOML's too, but for this one character. */
const literal = (value: unknown) => JSON.stringify(value).replaceAll("\x7f", "\\u007f");

/**
 * A profile as a scene file has it. It has every parameter, because one that was left out would
 * take the value of whatever profile this one patches, such as one from `profiles_from`.
 */
export function toToml(name: string, values: Values): string {
  const lines = profileGroups.map((group) => {
    const pairs = group.parameters.map((p) => `${p.name} = ${literal(values[group.key][p.key])}`);
    return `${group.name} = { ${pairs.join(", ")} }\n`;
  });
  return `[profiles.${/^[\w-]+$/.test(name) ? name : literal(name)}]\n${lines.join("")}`;
}

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/toml" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

import {
  type Client,
  type Parameter,
  type ParameterGroup,
  profileGroups,
  type v1,
} from "hordewire";
import { h, sentence, setChoices, setText, words } from "../dom.js";
import type { Notices } from "../notices.js";
import { isInitial, makeControl, makeSwitch, type Value } from "./controls.js";

type Values = Record<string, Record<string, Value>>;

/** A profile as a scene file has it, with only what differs from the defaults. */
function toToml({ name, profile }: v1.ProfileInfo): string {
  const lines = profileGroups.flatMap((group) => {
    const pairs = group.parameters.flatMap((parameter) => {
      const value = (profile as Values)[group.key][parameter.key];
      return isInitial(parameter, value) ? [] : `${parameter.name} = ${JSON.stringify(value)}`;
    });
    return pairs.length > 0 ? `${group.name} = { ${pairs.join(", ")} }\n` : [];
  });
  return `[profiles.${/^[\w-]+$/.test(name) ? name : JSON.stringify(name)}]\n${lines.join("")}`;
}

function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/toml" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A control for every parameter of every profile. Each change goes to the room at once. */
export class Tuner {
  readonly element: HTMLElement;
  private readonly menu = h("select", {
    ariaLabel: "Profile to tune",
    onchange: () => this.refresh(),
  });
  private readonly toml = h("pre", { ariaLabel: "The profile as TOML" });
  private readonly displays: ((values: Values) => void)[] = [];
  /** Changes that wait for the request before them, by profile. A drag makes many. */
  private readonly unsent = new Map<string, Values>();
  private sending = false;

  constructor(
    private readonly client: Client,
    private readonly notices: Notices,
  ) {
    const saveProfile = () => download(`${this.menu.value}.toml`, this.toml.textContent ?? "");
    this.element = h(
      "div",
      "page",
      h("h2", {}, "Profile", this.menu),
      ...profileGroups.map((group) => this.makeGroup(group)),
      h("h2", {}, "Export as TOML"),
      this.toml,
      h(
        "div",
        "chips",
        h("button", { onclick: saveProfile }, "Save profile"),
        h("button", { onclick: () => this.saveScene() }, "Save whole scene"),
      ),
    );
    client.onScene(({ profiles }) => profiles.length > 0 && this.refresh());
    this.refresh();
  }

  choose(profile: string): void {
    this.menu.value = profile;
    this.refresh();
  }

  private makeGroup(group: ParameterGroup): HTMLElement {
    const title = sentence(words(group.name));
    const summary = h(
      "summary",
      {},
      h("span", "text", h("b", {}, title), h("small", {}, group.help)),
    );
    const details = h("details", { open: group.key === "movement" }, summary);
    for (const parameter of group.parameters) {
      const label = `${group.name}.${parameter.name}`;
      const set = (value: Value) => this.change(group, parameter, value);
      const control =
        parameter.key === "enabled" ? makeSwitch(label, set) : makeControl(parameter, label, set);
      if ("input" in control)
        summary.append(Object.assign(control.input, { title: parameter.help }));
      else details.append(control.element);
      this.displays.push((values) => control.show(values[group.key][parameter.key]));
    }
    if (details.children.length === 1)
      details.append(h("small", "control", group.parameters[0].help));
    return details;
  }

  private refresh(): void {
    const profiles = [...this.client.profiles.values()];
    setChoices(
      this.menu,
      profiles.map(({ name }) => name),
    );
    const info = profiles.find(({ name }) => name === this.menu.value);
    if (!info) return;
    setText(this.toml, toToml(info));
    if (!this.sending) for (const display of this.displays) display(info.profile as Values);
  }

  private change(group: ParameterGroup, parameter: Parameter, value: Value): void {
    const patch = this.unsent.get(this.menu.value) ?? {};
    patch[group.key] = { ...patch[group.key], [parameter.key]: value };
    this.unsent.set(this.menu.value, patch);
    if (!this.sending) void this.send();
  }

  private async send(): Promise<void> {
    this.sending = true;
    for (const [name, profile] of this.unsent) {
      this.unsent.delete(name);
      await this.notices.attempt(() => this.client.setProfile({ name, profile }));
    }
    this.sending = false;
    this.refresh();
  }

  private async saveScene(): Promise<void> {
    const { client } = this;
    const result = await this.notices.attempt(() =>
      client.getScene({ format: "toml", agents: true }),
    );
    if (result?.toml) download(`${client.session?.room}.toml`, result.toml);
  }
}

import { type Client, type ParameterGroup, profileGroups, type v1 } from "hordewire";
import { fill, h, sentence, setChoices, setText, words } from "../base/dom.js";
import type { Notices } from "../base/notices.js";
import { Control } from "./controls.js";
import { ProfileEdits, type Values } from "./profile_edits.js";
import { download, toToml } from "./profile_file.js";

interface Row {
  /** Such as `movement.max_speed`. */
  label: string;
  control: Control;
  section: HTMLDetailsElement;
  read(values: Values): Values[string][string];
}

/** A control for every parameter of every profile. Each change goes to the room at once. */
export class Tuner {
  readonly element: HTMLElement;
  private readonly menu = h("select", {
    ariaLabel: "Profile to tune",
    onchange: () => this.choose(this.menu.value),
  });
  private readonly toml = h("pre", { ariaLabel: "The profile as TOML" });
  private readonly warnings = h("div", { className: "warnings", role: "status" });
  private readonly rows: Row[] = [];
  private readonly edits: ProfileEdits;
  /** The profile that the controls show, which the menu is ahead of for a moment. */
  private name = "";
  private listedWarnings = "";

  constructor(
    private readonly client: Client,
    private readonly notices: Notices,
  ) {
    this.edits = new ProfileEdits(client, notices, () => this.refresh());
    const saves = h(
      "div",
      "chips",
      h("button", { onclick: () => this.saveProfile() }, "Save profile"),
      h("button", { onclick: () => this.saveScene() }, "Save whole scene"),
    );
    const list = h(
      "div",
      "scroll",
      h("h2", {}, "Profile", this.menu),
      ...profileGroups.map((group) => this.makeGroup(group)),
      h("h2", {}, "As TOML"),
      this.toml,
    );
    this.element = h("div", "page tuner", list, h("footer", {}, this.warnings, saves));
    client.onScene(({ profiles }) => profiles.length > 0 && this.refresh());
    this.refresh();
  }

  choose(profile: string): void {
    for (const { control } of this.rows) {
      if (control.field.text?.enter() === false) control.field.text.dropDraft();
    }
    this.name = profile;
    this.refresh();
  }

  private get info(): v1.ProfileInfo | undefined {
    const profiles = [...this.client.profiles.values()];
    return profiles.find(({ name }) => name === this.name) ?? profiles[0];
  }

  private makeGroup(group: ParameterGroup): HTMLElement {
    const title = h("b", {}, sentence(words(group.name)));
    const summary = h("summary", {}, h("span", "text", title, h("small", {}, group.help)));
    const section = h("details", { open: group.key === "movement" }, summary);
    for (const parameter of group.parameters) {
      const label = `${group.name}.${parameter.name}`;
      const control = new Control(parameter, label, (value) =>
        this.edits.add(this.name, { [group.key]: { [parameter.key]: value } }),
      );
      if (parameter.key === "enabled") summary.append(control.field.input);
      section.append(control.element);
      this.rows.push({ label, control, section, read: (all) => all[group.key][parameter.key] });
    }
    return section;
  }

  private refresh(): void {
    const { info, menu } = this;
    if (!info) return;
    const values = this.edits.valuesOf(info);
    const original = (info.original ?? info.profile) as Values;
    const names = Array.from(this.client.profiles.values(), ({ name }) => name);
    setChoices(menu, names);
    this.name = info.name;
    if (menu.value !== info.name) menu.value = info.name;
    setText(this.toml, toToml(info.name, values));
    for (const { control, read } of this.rows) control.show(read(values), read(original));
    this.showWarnings(info.warnings);
  }

  private showWarnings(warnings: v1.ProfileWarning[]): void {
    if (JSON.stringify(warnings) === this.listedWarnings) return;
    this.listedWarnings = JSON.stringify(warnings);
    const buttons = warnings.map(({ parameter, message }) => {
      const onclick = () => this.reveal(this.rows.find(({ label }) => label === parameter));
      return h("button", { onclick }, h("b", {}, parameter), ` ${message}.`);
    });
    fill(this.warnings, ...buttons);
    for (const { label, control } of this.rows) {
      const isNamed = warnings.some(({ parameter }) => parameter === label);
      control.element.classList.toggle("warned", isNamed);
    }
  }

  private reveal(row: Row | undefined): void {
    if (!row) return;
    row.section.open = true;
    row.control.element.scrollIntoView({ block: "center" });
    row.control.field.input.focus({ preventScroll: true });
  }

  /** Brings the room up to what the page shows, or says why it cannot and resolves with false. */
  private async settle(): Promise<boolean> {
    const [wrong] = this.rows.filter(({ control }) => control.field.text?.enter() === false);
    if (!wrong) return this.edits.settle();
    this.reveal(wrong);
    this.notices.say(`Nothing was saved, because ${wrong.label} needs mending.`);
    return false;
  }

  private async saveProfile(): Promise<void> {
    const info = (await this.settle()) && this.info;
    if (info) download(`${info.name}.toml`, toToml(info.name, this.edits.valuesOf(info)));
  }

  private async saveScene(): Promise<void> {
    const { client } = this;
    if (!(await this.settle())) return;
    const result = await this.notices.attempt(() =>
      client.getScene({ format: "toml", agents: true }),
    );
    if (result?.toml) download(`${client.session?.room}.toml`, result.toml);
  }
}

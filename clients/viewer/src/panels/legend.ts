import { agentStates, type Client, profileGroups, type v1 } from "hordewire";
import { count, fill, h, press, setText, swatch, words } from "../base/dom.js";
import { profileColor, STATES } from "../base/palette.js";
import type { Coloring } from "../map/crowd_layer.js";
import type { MapView } from "../map/map_view.js";
import type { Team } from "../map/teams.js";

const MAX_LISTED_TARGETS = 24;
const FOLLOW_SCALE = 14;
const MODES = ["profile", "team", "state"] as const;

/** The behaviours that a profile has switched on, beyond those that all start with. */
function specialtiesOf(profile: v1.Profile = {}): string {
  const names = profileGroups
    .filter(({ key, parameters }) => {
      const values = profile[key as keyof v1.Profile] as { enabled?: boolean } | undefined;
      return values?.enabled && parameters.some((p) => p.key === "enabled" && !p.initial);
    })
    .map(({ name }) => words(name));
  return names.join(" · ") || "approach · surround";
}

/** What the colours mean and how many there are of each, and the players. */
export class Legend {
  readonly element: HTMLElement;
  private readonly list = h("div", "legend");
  private readonly players = h("div", "chips");
  private rows: { number: number; row: HTMLElement; figure: HTMLElement }[] = [];
  private listed = "";
  private readonly modes: HTMLElement[];
  /** Until somebody picks a mode, it goes by whether the room has several teams. */
  private hasChosen = false;
  private listedTeams: Team[] = [];

  constructor(
    private readonly client: Client,
    private readonly map: MapView,
    private readonly onPick: (agent: number) => void,
  ) {
    const choose = (by: Coloring["by"]) => () => {
      this.hasChosen = true;
      this.colorBy(by);
    };
    this.modes = MODES.map((by) => h("button", { onclick: choose(by) }, by));
    this.element = h(
      "div",
      {},
      h("h2", {}, "Colour by", h("span", "segments", ...this.modes)),
      this.list,
      h("h2", {}, "Follow a player"),
      this.players,
    );
    client.onScene(({ profiles }) => profiles.length > 0 && this.followTeams());
    this.followTeams();
  }

  refresh(): void {
    this.map.crowd.findTeams();
    if (this.map.crowd.teams !== this.listedTeams) this.followTeams();
    const numberAt = this.numbering();
    const counts = new Uint32Array(256);
    for (let i = 0; i < this.client.agents.count; ++i) ++counts[numberAt(i)];
    for (const { number, row, figure } of this.rows) {
      setText(figure, count(counts[number]));
      row.classList.toggle("none", counts[number] === 0);
    }
    this.refreshPlayers();
  }

  private followTeams(): void {
    this.listedTeams = this.map.crowd.teams;
    const fitting = this.listedTeams.length > 1 ? "team" : "profile";
    this.colorBy(this.hasChosen ? this.map.coloring.by : fitting);
  }

  private colorBy(by: Coloring["by"]): void {
    this.map.coloring.by = by;
    press(this.modes, this.modes[MODES.indexOf(by)]);
    this.build();
  }

  /** Returns what gives the number of the colour of the agent in a row. */
  private numbering(): (row: number) => number {
    const { agents } = this.client;
    const { by } = this.map.coloring;
    if (by !== "team") return (row) => agents[by][row];
    const teamOf = new Uint8Array(256);
    for (const [team, { profiles }] of this.listedTeams.entries()) {
      for (const { number } of profiles) teamOf[number] = team;
    }
    return (row) => teamOf[agents.profile[row]];
  }

  private entries(): { name: string; number: number; color: string; note: string }[] {
    switch (this.map.coloring.by) {
      case "state":
        return agentStates.map((name, number) => {
          return { name, number, color: STATES[name].color, note: STATES[name].meaning };
        });
      case "team":
        return this.listedTeams.map(({ name, color, profiles }, number) => {
          return { name, number, color, note: profiles.map((info) => info.name).join(" · ") };
        });
      case "profile":
        return [...this.client.profiles.values()].map(({ name, number, profile }) => {
          return { name, number, color: profileColor(number), note: specialtiesOf(profile) };
        });
    }
  }

  private build(): void {
    const { coloring } = this.map;
    this.rows = this.entries().map(({ name, number, color, note }) => {
      const figure = h("span", "figure");
      const text = h("span", "text", h("b", {}, name), h("small", {}, note));
      const row = h("button", { title: "Follow one", onclick: () => this.pick(number) });
      fill(row, swatch(color), text, figure);
      row.onpointerenter = () => Object.assign(coloring, { highlight: number });
      row.onpointerleave = () => Object.assign(coloring, { highlight: -1 });
      return { number, row, figure };
    });
    coloring.highlight = -1;
    fill(this.list, ...this.rows.map(({ row }) => row));
    this.refresh();
  }

  /** Follows one of those of a colour, at random. */
  private pick(number: number): void {
    const { agents } = this.client;
    const numberAt = this.numbering();
    const ids = agents.id.subarray(0, agents.count).filter((_, i) => numberAt(i) === number);
    if (ids.length === 0) return;
    const id = ids[Math.floor(Math.random() * ids.length)];
    this.map.coloring.highlight = -1;
    this.map.camera.follow(id, FOLLOW_SCALE);
    this.onPick(id);
  }

  private refreshPlayers(): void {
    const { camera } = this.map;
    const ids = this.client.targets.map((target) => target.id).sort();
    const key = JSON.stringify([ids, camera.follows]);
    if (key === this.listed) return;
    this.listed = key;
    const chips = ids.slice(0, MAX_LISTED_TARGETS).map((id) => {
      const onclick = () =>
        camera.follows === id ? camera.pan(0, 0) : camera.follow(id, FOLLOW_SCALE);
      return h("button", { ariaPressed: `${camera.follows === id}`, onclick }, id);
    });
    const more = ids.length - chips.length;
    const note =
      more > 0 ? `and ${count(more)} more` : ids.length === 0 && "There are none in view.";
    fill(this.players, ...chips, note && h("small", {}, note));
  }
}

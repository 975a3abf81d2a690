import type { Client, Picture, v1 } from "hordewire";
import { fill, h, setText, swatch } from "../base/dom.js";

import { distance } from "../map/geometry.js";
import { type MapView, placeOf } from "../map/map_view.js";
import { CLICK } from "../play/tool.js";
import { factsOf, pullsOf } from "./account.js";
import { drawExplanation } from "./explanation.js";

/** Asks the server, again and again, what one agent knows and wants. */
export class Inspector {
  readonly element = h("div", "page");
  private readonly facts = h("dl");
  private readonly steering = h("div");
  private readonly name = h("span", "text");
  private readonly swatch = swatch("");
  /** What a full bar stands for. It only grows while one agent is shown, so the bars do not jump. */
  private barScale = 1;
  private id: number | undefined;
  private result: v1.ExplainResult | undefined;
  private asking = false;

  constructor(
    private readonly client: Client,
    private readonly map: MapView,
    private readonly actions: { reveal(): void; tune(profile: string): void },
  ) {
    client.onSnapshot(() => {
      this.showProfile();
      void this.ask();
    });
    client.onDisappear(({ id }, { cause }) => {
      if (id === this.id)
        this.showNobody(`Agent ${id} ${cause === "despawned" ? "has died" : "is gone"}.`);
    });
    this.showNobody();
  }

  select(id: number | undefined): void {
    this.showNobody();
    this.id = id;
    if (id === undefined || !this.profile()) return;
    const tune = () => this.actions.tune(this.name.textContent ?? "");
    this.barScale = 1;
    this.showProfile();
    fill(this.facts);
    fill(this.steering);
    fill(
      this.element,
      h("h3", {}, this.swatch, this.name, h("small", {}, `agent ${id}`)),
      h(
        "div",
        "chips",
        h("button", { onclick: () => this.map.camera.follow(id, 14) }, "Follow"),
        h("button", { onclick: tune }, "Tune its profile"),
      ),
      this.facts,
      this.steering,
    );
    this.actions.reveal();
    void this.ask();
  }

  draw(picture: Picture): void {
    const { id, result, map } = this;
    const profile = this.profile()?.profile;
    map.coloring.opacity = result ? 0.5 : 1;
    if (id === undefined || !result || !profile) return;
    drawExplanation(map, picture, id, profile, result);
  }

  private profile(): v1.ProfileInfo | undefined {
    const { agents, profiles } = this.client;
    return profiles.get(agents.profile[agents.indexOf(this.id ?? -1)]);
  }

  private showNobody(news = ""): void {
    this.id = this.result = undefined;
    const invitation = `${CLICK} an agent on the map to see what it knows and what steers it.`;
    fill(this.element, h("p", "empty", `${news} ${invitation}`));
  }

  private async ask(): Promise<void> {
    const { id } = this;
    if (id === undefined || this.asking) return;
    this.asking = true;
    // It is refused if the agent has just died, which the stream is about to say.
    const result = await this.client.explain({ id }).catch(() => undefined);
    this.asking = false;
    if (!result || id !== this.id) return;
    this.result = result;
    this.describe(result);
  }

  private showProfile(): void {
    const info = this.profile();
    if (!info) return;
    setText(this.name, info.name);
    this.swatch.style.color = this.map.colorOf(info.number);
  }

  private describe(result: v1.ExplainResult): void {
    const profile = this.profile()?.profile ?? {};
    const [agent, target] = [this.id, result.target].map((one) => placeOf(one, this.client));
    const range = agent && target && distance(agent, target);
    const { agents } = this.client;
    const health = agents.health[agents.indexOf(this.id ?? -1)] ?? 1;
    const height = this.client.surface && agent?.z;
    const link = this.client.links.get(result.link);
    const facts = factsOf({ result, profile, range, health, height, link }).flatMap(
      ({ name, value, note }) => [
        h("dt", {}, name),
        h("dd", {}, h("b", {}, value), h("small", {}, note)),
      ],
    );
    // Left alone while they are right, so that a parameter's name can be selected and copied.
    const text = facts.map((fact) => fact.textContent).join("");
    if (text !== this.facts.textContent) fill(this.facts, ...facts);
    fill(this.steering, ...this.chartSteering(result));
  }

  private chartSteering(result: v1.ExplainResult): HTMLElement[] {
    const pulls = pullsOf(result);
    const scale = Math.max(this.barScale, ...pulls.map((pull) => Math.ceil(pull.strength - 0.01)));
    this.barScale = scale;
    const bars = pulls.map(({ name, color, strength }) => {
      const bar = h("span", { className: "bar", role: "meter", ariaLabel: name });
      Object.assign(bar, { ariaValueNow: strength.toFixed(2), ariaValueMax: `${scale}` });
      bar.style.color = color;
      bar.style.setProperty("--share", `${(100 * strength) / scale}%`);
      bar.style.setProperty("--top-speed", `${100 / scale}%`);
      return h("div", "pull", name, bar, h("span", "figure", strength.toFixed(2)));
    });
    const note = "Each pulls by its weight. Their blend is cut down to top speed, the mark at 1.";
    const heading = h("h2", {}, "Steering", h("span", "figure", "1 is top speed"));
    return scale > 1 ? [heading, ...bars, h("small", {}, note)] : [heading, ...bars];
  }
}

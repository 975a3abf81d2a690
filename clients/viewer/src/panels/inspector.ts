import type { Client, Picture, v1 } from "hordewire";
import { fill, h, swatch } from "../dom.js";
import { drawExplanation, pullsOf } from "../map/explanation.js";
import type { MapView } from "../map/map_view.js";
import { profileColor, STATES } from "../palette.js";

const IGNORANCE: Record<v1.Ignorance, string> = {
  none: "knows where it is",
  no_target: "has nobody to chase",
  lost: "lost it: beyond its sight distance",
  too_far: "cannot see it: too far",
  outside_fov: "cannot see it: facing away",
  blocked: "cannot see it: something is in the way",
  not_looked: "has not looked yet",
};

const DETOURS: Record<v1.Detour, string> = {
  none: "",
  round_crowd: "going round a crowd",
  making_way: "making way for others",
  to_clear_shot: "looking for a clear shot",
};

const TIERS: Record<v1.Tier, string> = {
  full: "competes for slots",
  reduced: "may keep a slot",
  cheap: "too far back for a slot",
};

/** Asks the server, again and again, what one agent knows and wants. */
export class Inspector {
  readonly element = h("div", "page");
  private readonly facts = h("div");
  private id: number | undefined;
  private result: v1.ExplainResult | undefined;
  private asking = false;

  constructor(
    private readonly client: Client,
    private readonly map: MapView,
    private readonly actions: { reveal(): void; tune(profile: string): void },
  ) {
    client.onSnapshot(() => void this.ask());
    client.onDisappear(({ id }, { cause }) => {
      if (id === this.id)
        this.showNobody(`Agent ${id} ${cause === "despawned" ? "has died" : "is gone"}.`);
    });
    this.showNobody();
  }

  select(id: number | undefined): void {
    this.showNobody();
    this.id = id;
    const info = this.profile();
    if (id === undefined || !info) return;
    fill(this.facts);
    fill(
      this.element,
      h(
        "h3",
        {},
        swatch(profileColor(info.number)),
        h("span", "text", info.name),
        h("small", {}, `agent ${id}`),
      ),
      h(
        "div",
        "chips",
        h("button", { onclick: () => this.map.camera.follow(id, 14) }, "Follow"),
        h("button", { onclick: () => this.actions.tune(info.name) }, "Tune its profile"),
      ),
      this.facts,
    );
    this.actions.reveal();
    void this.ask();
  }

  draw(picture: Picture): void {
    const { id, result, map } = this;
    const profile = this.profile()?.profile;
    map.coloring.opacity = result ? 0.5 : 1;
    if (id === undefined || !result || !profile) return;
    drawExplanation(map.pen, { picture, level: map.level }, id, profile, result);
  }

  private profile(): v1.ProfileInfo | undefined {
    const { agents, profiles } = this.client;
    return profiles.get(agents.profile[agents.indexOf(this.id ?? -1)]);
  }

  private showNobody(news = ""): void {
    this.id = this.result = undefined;
    const invitation = "Click an agent on the map to see what it knows and what steers it.";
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

  private describe(result: v1.ExplainResult): void {
    const { state, target, whyNot, leaders, routePoint, avoidedObstacle, holdsSlot, tier } = result;
    const fact = (name: string, value: string, note = "") => [
      h("dt", {}, name),
      h("dd", {}, h("b", {}, value), h("small", {}, note)),
    ];
    const bars = pullsOf(result).map(({ name, color, strength }) => {
      const bar = h("span", "bar");
      bar.style.color = color;
      bar.style.setProperty("--share", `${100 * Math.min(strength, 1)}%`);
      return h("div", "pull", name, bar, h("span", "figure", strength.toFixed(2)));
    });
    fill(
      this.facts,
      h(
        "dl",
        {},
        ...fact("State", state, STATES[state].meaning),
        ...fact("Target", target || "none", IGNORANCE[whyNot]),
        ...fact(
          "Slot",
          holdsSlot ? "holds one" : result.slot ? "holds none yet" : "none",
          result.slot && TIERS[tier],
        ),
        ...fact("Route", routePoint ? "by the marked point" : "direct", DETOURS[result.detour]),
        ...fact(
          "Ground",
          result.groundCost > 1 ? `costs ${result.groundCost.toFixed(1)} times as much` : "open",
          result.rightOfWay > 0 ? "pushing through others" : "",
        ),
        ...fact("Leaders", `${leaders.length || "none"}`),
        ...fact("Avoiding", avoidedObstacle || "nothing"),
      ),
      h("h2", {}, "Steering", h("span", "figure", "1 is top speed")),
      ...bars,
    );
  }
}

import type { Client } from "hordewire";
import { fill, h } from "./dom.js";
import { Gestures } from "./map/gestures.js";
import { MapView } from "./map/map_view.js";
import { Notices } from "./notices.js";
import { Charts } from "./panels/charts.js";
import { Dock } from "./panels/dock.js";
import { Inspector } from "./panels/inspector.js";
import { Legend } from "./panels/legend.js";
import { SidePanel } from "./panels/side_panel.js";
import { TopBar } from "./panels/top_bar.js";
import { Tuner } from "./panels/tuner.js";
import { Hero } from "./play/hero.js";
import { Keyboard } from "./play/keyboard.js";
import { makeTools } from "./play/tools.js";

const KEY_PAN_PIXELS_PER_SECOND = 600;
/** After a longer gap, such as in a hidden tab, nothing leaps to make up for it. */
const LONGEST_FRAME_SECONDS = 0.25;

/** The page for one room. It has only the parts that the client's role can use. */
export class Viewer {
  private readonly lifetime = new AbortController();
  private readonly map: MapView;
  private readonly hero: Hero;
  private readonly inspector: Inspector;
  private readonly topBar: TopBar;
  private readonly legend: Legend;
  private readonly charts: Charts;
  private readonly dock: Dock;
  private readonly gestures: Gestures;
  private readonly keyboard: Keyboard;
  private drawnAtMs = performance.now();

  constructor(private readonly client: Client) {
    const notices = new Notices(client);
    const map = new MapView(client);
    const hero = new Hero(client, map, notices);
    const tuner = new Tuner(client, notices);
    const inspector = new Inspector(client, map, {
      reveal: () => side.show("Agent"),
      tune: (profile) => {
        tuner.choose(profile);
        side.show("Tune");
      },
    });
    this.map = map;
    this.hero = hero;
    this.inspector = inspector;
    this.topBar = new TopBar(client, notices);
    this.legend = new Legend(client, map, (id) => client.may("explain") && inspector.select(id));
    this.charts = new Charts(client);
    this.dock = new Dock(makeTools({ client, map, hero, inspector, notices }), map.pen.canvas);
    this.gestures = new Gestures(map.pen.canvas, map.camera, () => this.dock.tool);
    this.keyboard = new Keyboard(this.shortcuts(), () => this.steer(), this.lifetime.signal);
    const side = new SidePanel({
      Horde: h("div", "page", this.legend.element, this.charts.element),
      ...(client.may("setProfile") && { Tune: tuner.element }),
      ...(client.may("explain") && { Agent: inspector.element }),
    });

    map.element.append(notices.element, this.dock.element);
    fill(document.body, h("div", "viewer", this.topBar.element, map.element, side.element));
    document.title = `${client.session?.room} · hordewire`;
    if (!map.crowd.isSupported)
      notices.say("This browser has no WebGL 2, so agents are not drawn.");
    if (client.session?.target) map.camera.follow(client.session.target, 12);
    addEventListener("pagehide", () => hero.leave());
    this.start();
  }

  stop(): void {
    this.lifetime.abort();
  }

  private start(): void {
    const { client, topBar, charts } = this;
    this.repeat(250, () => {
      topBar.refresh();
      this.legend.refresh();
    });
    this.repeat(1000, () => charts.sampleBandwidth());
    this.repeat(1000, () => client.may("status") && this.pollStatus());
    this.repeat(3000, () => topBar.listRooms());
    requestAnimationFrame(this.drawFrame);
  }

  private readonly drawFrame = (): void => {
    if (this.lifetime.signal.aborted) return;
    const { map, hero } = this;
    const nowMs = performance.now();
    const seconds = Math.min((nowMs - this.drawnAtMs) / 1000, LONGEST_FRAME_SECONDS);
    this.drawnAtMs = nowMs;
    const picture = this.client.interpolate(nowMs);
    const { x, y } = this.keyboard.way;
    const stride = -KEY_PAN_PIXELS_PER_SECOND * seconds;
    if (!this.client.may("moveTarget") && (x || y)) map.camera.pan(x * stride, y * stride);
    hero.advance({ x, y: y * map.camera.ySign }, picture.tick, nowMs, seconds);
    map.draw(picture, hero.target, nowMs, seconds);
    this.inspector.draw(picture);
    this.dock.tool.update?.(this.gestures.pointer && map.camera.toWorld(this.gestures.pointer));
    requestAnimationFrame(this.drawFrame);
  };

  private async pollStatus(): Promise<void> {
    const status = await this.client.status().catch(() => undefined);
    if (!status) return;
    this.topBar.setPaused(status.paused);
    this.charts.addStatus(status);
  }

  /** The keys drive the viewer's own target, and bring it into the room if need be. */
  private steer(): void {
    if (!this.client.may("moveTarget")) return;
    void this.hero
      .enter()
      .then(() => this.hero.target && this.map.camera.follow(this.hero.target.id));
  }

  private shortcuts(): Map<string, () => void> {
    const { map, dock, topBar } = this;
    const keys = new Map<string, () => void>([
      ["+", () => map.camera.zoom(1.5)],
      ["=", () => map.camera.zoom(1.5)],
      ["-", () => map.camera.zoom(1 / 1.5)],
      ["f", () => map.showAll()],
      ["escape", () => this.putEverythingDown()],
    ]);
    for (const [i, tool] of dock.tools.entries()) keys.set(`${i + 1}`, () => dock.choose(tool));
    if (this.client.may("pause"))
      keys.set("p", () => topBar.togglePause()).set(".", () => topBar.step());
    return keys;
  }

  private putEverythingDown(): void {
    this.hero.leave();
    this.inspector.select(undefined);
    this.dock.choose(this.dock.tools[0]);
    this.map.camera.pan(0, 0);
  }

  /** Does `work` now, and again so long after each time that it is done. */
  private async repeat(restMs: number, work: () => unknown): Promise<void> {
    while (!this.lifetime.signal.aborted) {
      await work();
      await new Promise((resolve) => setTimeout(resolve, restMs));
    }
  }
}

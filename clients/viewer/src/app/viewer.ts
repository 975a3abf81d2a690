import type { Client } from "hordewire";
import { fill, h, icon } from "../base/dom.js";
import { Notices } from "../base/notices.js";
import { Pulse } from "../base/pulse.js";
import { Gestures } from "../map/gestures.js";
import { MapView } from "../map/map_view.js";
import { Charts } from "../panels/charts.js";
import { Dock } from "../panels/dock.js";
import { HeightFilter } from "../panels/height_filter.js";
import { Inspector } from "../panels/inspector.js";
import { Legend } from "../panels/legend.js";
import { SidePanel } from "../panels/side_panel.js";
import { TopBar } from "../panels/top_bar.js";
import { Tuner } from "../panels/tuner.js";
import { Eraser } from "../play/eraser.js";
import { Hero } from "../play/hero.js";
import { Keyboard } from "../play/keyboard.js";
import { makeTools } from "../play/tools.js";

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
  private readonly eraser: Eraser;
  private readonly stopButton = h(
    "button",
    { className: "leave plate", hidden: true, onclick: () => this.stopPlaying() },
    icon("stop"),
    "Stop playing",
  );
  private drawnAtMs = performance.now();

  constructor(private readonly client: Client) {
    const showPulse = () => {
      notices.refresh();
      this.topBar.refresh();
      map.element.classList.toggle("stale", pulse.status !== "live");
    };
    const pulse = new Pulse(client, showPulse, this.lifetime.signal);
    const notices = new Notices(client, pulse);
    const map = new MapView(client);
    const hero = new Hero(client, map, notices, pulse);
    const eraser = new Eraser(client, notices);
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
    this.eraser = eraser;
    this.inspector = inspector;
    this.topBar = new TopBar(client, notices, pulse);
    this.legend = new Legend(client, map, (id) => client.may("explain") && inspector.select(id));
    this.charts = new Charts(client);
    const tools = makeTools({ client, map, hero, eraser, inspector, notices });
    this.dock = new Dock(tools, map.pen.canvas);
    this.gestures = new Gestures(map.pen.canvas, map.camera, () => this.dock.tool);
    this.keyboard = new Keyboard(this.shortcuts(), () => this.steer(), this.lifetime.signal);
    const pages = {
      Horde: h("div", "page", this.legend.element, this.charts.element),
      ...(client.may("setProfile") && { Tune: tuner.element }),
      ...(client.may("explain") && { Agent: inspector.element }),
    };
    const side = new SidePanel(pages, () => this.dock.dropAdvice());

    const heights = new HeightFilter(client, map.cutaway);
    map.element.append(heights.element, this.stopButton, this.dock.hint, notices.element);
    const parts = [this.topBar.element, map.element, this.dock.tray, side.element];
    fill(document.body, h("div", "viewer", ...parts));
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
    this.repeat(300, () => client.may("listOrders") && this.pollOrders());
    this.repeat(1000, () => this.hero.keepAlive());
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
    if (!this.keysDrive && (x || y)) map.camera.pan(x * stride, y * stride);
    hero.advance({ x, y: y * map.camera.ySign }, picture.tick, nowMs, seconds);
    map.draw(picture, hero.target, nowMs, seconds);
    this.inspector.draw(picture);
    this.stopButton.hidden = !(hero.isGuest && hero.target);
    this.dock.tool.update?.(this.gestures.pointer && map.placeAt(this.gestures.pointer));
    requestAnimationFrame(this.drawFrame);
  };

  private async pollStatus(): Promise<void> {
    const status = await this.client.status().catch(() => undefined);
    if (!status) return;
    this.topBar.setPaused(status.paused);
    this.charts.addStatus(status);
  }

  private async pollOrders(): Promise<void> {
    const result = await this.client.listOrders().catch(() => undefined);
    this.map.orders = result?.groups ?? [];
  }

  /** Otherwise they pan. A key never brings a new player into the room: only a tool does that. */
  private get keysDrive(): boolean {
    const { mayPlay, isGuest, target } = this.hero;
    return mayPlay && (!isGuest || target !== undefined);
  }

  private steer(): void {
    if (this.keysDrive) void this.hero.enter();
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
    if (this.client.may("removeObstacle")) keys.set("mod+z", () => this.eraser.undo());
    return keys;
  }

  private stopPlaying(): void {
    this.hero.leave();
    this.dock.choose(this.dock.tools[0]);
  }

  private putEverythingDown(): void {
    this.stopPlaying();
    this.inspector.select(undefined);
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

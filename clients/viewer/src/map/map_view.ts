import type { Agents, Client, Picture, Target, v1 } from "hordewire";
import { h, iconButton } from "../base/dom.js";
import { BAD, GOOD, INK, profileColor, WHITE } from "../base/palette.js";
import { Camera } from "./camera.js";
import { type Coloring, CrowdLayer } from "./crowd_layer.js";
import { Cutaway } from "./cutaway.js";
import { Effects } from "./effects.js";
import { along, Extent, type Point, radians, type Shape } from "./geometry.js";
import { Level } from "./level.js";
import { LevelLayer } from "./level_layer.js";
import { drawOrders } from "./orders.js";
import { Pen } from "./pen.js";
import { Projectiles } from "./projectiles.js";

const MAX_NAMED_TARGETS = 24;
const WOUND_MS = 300;
const HEALTH_BAR_PIXELS = 44;
/** A base has its target in the middle, and the bar goes below that. */
const HEALTH_BAR_DROP_PIXELS = 20;

/** The room as a picture: the level, the crowd over it, and players and marks over that. */
export class MapView {
  readonly camera = new Camera();
  readonly pen = new Pen(this.camera);
  readonly effects = new Effects();
  readonly coloring: Coloring = { by: "profile", highlight: -1, opacity: 1 };
  readonly level: Level;
  readonly cutaway: Cutaway;
  readonly crowd: CrowdLayer;
  readonly element: HTMLElement;

  /** Orders are not in the stream, so a role that may has to ask for them. */
  orders: readonly v1.OrderedGroup[] = [];

  private readonly projectiles: Projectiles;
  private readonly ground: LevelLayer;
  private readonly woundedAtMs = new Map<string, number>();
  private hasSeenAll = false;

  constructor(private readonly client: Client) {
    const { camera } = this;
    this.level = new Level(client);
    this.cutaway = new Cutaway(this.level);
    this.crowd = new CrowdLayer(client);
    this.ground = new LevelLayer(this.level, this.cutaway, this.crowd);
    // The survey of the floors is lost with the context.
    this.crowd.canvas.addEventListener("webglcontextrestored", () => ++this.cutaway.revision);
    this.projectiles = new Projectiles(client);
    const buttons = h(
      "div",
      "zoom plate",
      iconButton("zoomIn", "Zoom in", () => camera.zoom(1.5)),
      iconButton("zoomOut", "Zoom out", () => camera.zoom(1 / 1.5)),
      iconButton("fit", "Show the whole room", () => this.showAll()),
    );
    this.element = h(
      "main",
      "map",
      this.ground.canvas,
      this.crowd.canvas,
      this.pen.canvas,
      buttons,
    );
    new ResizeObserver(([{ contentRect }]) => {
      camera.width = Math.max(contentRect.width, 1);
      camera.height = Math.max(contentRect.height, 1);
      if (!camera.steered) camera.frame(this.extent(), true);
    }).observe(this.element);
    client.onSnapshot(({ complete }) => {
      if (!this.hasSeenAll && !camera.steered) camera.frame(this.extent(), true);
      this.hasSeenAll ||= complete || client.stats.snapshots > 60;
    });
    this.showWoundsAndDeaths();
  }

  showAll(): void {
    this.camera.pan(0, 0);
    this.camera.frame(this.extent(), false);
  }

  /** Returns the place under a pixel of the map, on the floor that is shown on top there. */
  placeAt(pixel: Point): Point {
    return this.cutaway.locate(this.camera.toWorld(pixel));
  }

  /** The colour that stands for a profile, which is its team's while agents are coloured by team. */
  colorOf(profile: number): string {
    const teams = this.coloring.by === "team" ? this.crowd.teams : [];
    const team = teams.find(({ profiles }) => profiles.some(({ number }) => number === profile));
    return team?.color ?? profileColor(profile);
  }

  /** How large a player is drawn, which is never too small to see. */
  radiusOf(target: Target): number {
    return Math.max(target.radius, this.pen.pixels(5));
  }

  /** `own` is the viewer's target as it has moved it, which is ahead of the picture. */
  draw(picture: Picture, own: Target | undefined, nowMs: number, seconds: number): void {
    const { camera, pen, client, cutaway } = this;
    const others = picture.targets.filter(
      (target) => target.id !== own?.id && cutaway.shows(target),
    );
    const followed = placeOf(camera.follows, picture, own);
    if (followed) camera.glideTo(followed, client.session?.bounds, seconds);
    camera.ySign = client.session?.yDown ? 1 : -1;
    this.ground.draw(camera, client.session?.bounds);
    this.crowd.draw(camera, picture.agents, this.coloring, cutaway);
    pen.clear();
    const isShown = (shape: Shape) => cutaway.showsShape(shape);
    if (camera.scale > 4) {
      for (const { obstacle, extent } of this.level.labels.filter(isShown))
        pen.caption(obstacle.id, extent.center);
    }
    for (const shape of this.level.damaged.filter(isShown)) this.drawHealth(shape);
    drawOrders(pen, picture, this.orders);
    this.projectiles.draw(pen, picture.tick);
    this.effects.draw(pen, nowMs);
    for (const target of others) {
      this.drawTarget(target, WHITE, others.length <= MAX_NAMED_TARGETS ? target.id : "", nowMs);
    }
    if (own) this.drawTarget(own, GOOD, "you", nowMs);
  }

  private drawHealth({ obstacle: { health = 0, maxHealth = 1 }, extent: { center } }: Shape): void {
    const { pen } = this;
    const y = center.y + pen.pixels(HEALTH_BAR_DROP_PIXELS) * this.camera.ySign;
    const at = (share: number) => ({
      x: center.x + pen.pixels(HEALTH_BAR_PIXELS) * (share - 0.5),
      y,
    });
    const share = health / maxHealth;
    pen.line([at(0), at(1)], INK, { width: 8 });
    pen.line([at(0), at(share)], share > 1 / 3 ? GOOD : BAD, { width: 4 });
  }

  private drawTarget(target: Target, color: string, name: string, nowMs: number): void {
    const { pen } = this;
    const radius = this.radiusOf(target);
    const facing = radians(target.facingDeg);
    const wounded = nowMs - (this.woundedAtMs.get(target.id) ?? -Infinity) < WOUND_MS;
    const nose = [-0.5, 0, 0.5].map((turn) =>
      along(target, facing + turn, radius * (turn ? 1.2 : 2)),
    );
    const isOnTop = this.cutaway.isOnTop(target);
    pen.faded((target.active ? 1 : 0.35) * (isOnTop ? 1 : 0.65), () => {
      pen.disc(target, radius + pen.pixels(7), `${wounded ? BAD : color}38`);
      if (isOnTop) {
        pen.disc(target, radius + pen.pixels(2), INK);
        pen.disc(target, radius, color);
      } else {
        pen.ring(target, radius, color);
      }
      pen.polygon(nose, color);
      if (name) pen.tag(name, target, color, radius * this.camera.scale + 19);
    });
  }

  private showWoundsAndDeaths(): void {
    this.client.onEvents(({ events }) => {
      if (this.woundedAtMs.size > 4096) this.woundedAtMs.clear();
      for (const { strikeLanded } of events) {
        if (strikeLanded) this.woundedAtMs.set(strikeLanded.target, performance.now());
      }
    });
    this.client.onDisappear((agent, { cause }) => {
      if (cause !== "despawned" || !this.cutaway.shows(agent)) return;
      const color = this.colorOf(agent.profile);
      this.effects.add(450, (pen, age) => pen.ring(agent, 0.4 + age, color, { width: 2 }));
    });
  }

  /** The floors, or else the scene's bounds, or else all that is in the room. */
  private extent(): Extent {
    const { agents, targets, session } = this.client;
    const extent = new Extent();
    const ground = this.level.floors?.extent ?? session?.bounds;
    if (ground) return extent.add(ground.min, 1).add(ground.max, 1);
    for (const shape of this.level.shapes) extent.add(shape.extent.min, 4).add(shape.extent.max, 4);
    for (const target of targets) extent.add(target, 10);
    for (let i = 0; i < agents.count; ++i) extent.add({ x: agents.x[i], y: agents.y[i] }, 6);
    return extent.isEmpty ? extent.add({ x: 0, y: 0 }, 30) : extent;
  }
}

/** Where a target, by its name, or an agent, by its id, is drawn. */
export function placeOf(
  subject: string | number | undefined,
  { agents, targets }: Pick<Picture, "agents" | "targets">,
  own?: Target,
): Point | undefined {
  if (typeof subject !== "number") {
    return own && own.id === subject ? own : targets.find((target) => target.id === subject);
  }
  const row = agents.indexOf(subject);
  return row < 0 ? undefined : placeInRow(agents, row);
}

export function placeInRow({ x, y, z }: Agents, row: number): Point {
  return { x: x[row], y: y[row], z: z[row] };
}

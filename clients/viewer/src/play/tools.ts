// What a click or a drag on the map does.

import type { Client, CommandName, v1 } from "hordewire";
import { count, h, type IconName, setChoices } from "../dom.js";
import { distance, type Point } from "../map/geometry.js";
import type { PointerHandler } from "../map/gestures.js";
import { isDoor, isSolid } from "../map/level.js";
import type { MapView } from "../map/map_view.js";
import type { Notices } from "../notices.js";
import { ACCENT, BAD, GOOD, WHITE } from "../palette.js";
import type { Inspector } from "../panels/inspector.js";
import type { Hero } from "./hero.js";

export interface Tool extends PointerHandler {
  name: string;
  icon: IconName;
  hint: string;
  /** It is hidden from a role that may not send this. */
  needs?: CommandName;
  options?: HTMLElement[];
  choose?(): void;
  /** Called for each frame while it is chosen, with the place under the pointer. */
  update?(pointer: Point | undefined): void;
}

export interface Workbench {
  client: Client;
  map: MapView;
  hero: Hero;
  inspector: Inspector;
  notices: Notices;
}

const REACH_PIXELS = 14;
const WALL_THICKNESS = 0.8;
const WAVE_SIZES = [20, 200, 2000, 20_000, 100_000];

export function makeTools(bench: Workbench): Tool[] {
  return [inspect, play, shoot, wave, wall, erase, door]
    .map((make) => make(bench))
    .filter(({ needs }) => !needs || bench.client.may(needs));
}

function inspect({ client, map, inspector }: Workbench): Tool {
  const mayExplain = client.may("explain");
  const pick = (place: Point): string | number | undefined => {
    const { agents, targets } = client.interpolate();
    const reach = map.pen.pixels(REACH_PIXELS);
    let nearest = { subject: undefined as string | number | undefined, gap: reach + 1 };
    for (const target of targets) {
      const gap = distance(target, place);
      if (gap < nearest.gap) nearest = { subject: target.id, gap };
    }
    for (let i = 0; mayExplain && i < agents.count; ++i) {
      const gap = Math.hypot(agents.x[i] - place.x, agents.y[i] - place.y);
      if (gap < nearest.gap) nearest = { subject: agents.id[i], gap };
    }
    return nearest.subject;
  };
  return {
    name: mayExplain ? "Inspect" : "Look",
    icon: "inspect",
    hint: mayExplain
      ? "Click an agent to see what it is thinking. Drag to pan."
      : "Drag to pan. Click a player to follow them.",
    click(point) {
      const subject = pick(map.camera.toWorld(point));
      if (typeof subject === "string") map.camera.follow(subject);
      else inspector.select(subject);
    },
  };
}

function play({ map, hero }: Workbench): Tool {
  let held = false;
  return {
    name: "Play",
    icon: "play",
    hint: "Click where to run, or use WASD or the arrow keys.",
    needs: "moveTarget",
    choose: () => void hero.enter(),
    hold(point) {
      held = true;
      hero.goal = map.camera.toWorld(point);
      void hero.enter();
    },
    release() {
      held = false;
    },
    update(pointer) {
      if (held && pointer) hero.goal = pointer;
      if (hero.goal) map.pen.ring(hero.goal, map.pen.pixels(6), GOOD);
    },
  };
}

function shoot({ client, map, hero }: Workbench): Tool {
  return {
    name: "Shoot",
    icon: "shoot",
    hint: "Hold to fire. The keys still move you.",
    needs: "despawn",
    choose: () => void hero.enter(),
    hold(point) {
      const isFirst = !hero.aim;
      hero.aim = map.camera.toWorld(point);
      if (isFirst) hero.shoot(hero.aim, client.interpolate().tick);
      void hero.enter();
    },
    release() {
      hero.aim = undefined;
    },
    update(pointer) {
      if (hero.aim && pointer) hero.aim = pointer;
    },
  };
}

function wave({ client, map, hero, notices }: Workbench): Tool {
  const sizes = WAVE_SIZES.map((size) => h("option", { value: `${size}` }, count(size)));
  const size = h("select", { ariaLabel: "Size of the wave" }, ...sizes);
  const profile = h("select", { ariaLabel: "Profile of the wave" });
  size.value = "200";
  const listProfiles = () =>
    setChoices(
      profile,
      [...client.profiles.values()].map((p) => p.name),
    );
  client.onScene(listProfiles);
  const radius = () => {
    const info = [...client.profiles.values()].find(({ name }) => name === profile.value);
    return 1.6 * (info?.profile?.body?.radius ?? 0.4) * Math.sqrt(Number(size.value));
  };
  return {
    name: "Wave",
    icon: "wave",
    hint: "Click to spawn",
    needs: "spawn",
    options: [size, profile],
    choose: listProfiles,
    async click(point) {
      const area = { circle: { center: map.camera.toWorld(point), radius: radius() } };
      const fields = { count: Number(size.value), profile: profile.value, target: hero.target?.id };
      const result = await notices.attempt(() => client.spawn({ ...fields, area }));
      if (result?.shortfall) notices.say(`${count(result.shortfall)} found no free ground there.`);
    },
    update(pointer) {
      if (pointer) map.pen.ring(pointer, radius(), ACCENT, { dashed: true });
    },
  };
}

function wall({ client, map, notices }: Workbench): Tool {
  let points: Point[] = [];
  return {
    name: "Wall",
    icon: "wall",
    hint: "Drag to draw a wall. The horde finds a way round it.",
    needs: "setObstacle",
    hold(point) {
      const place = map.camera.toWorld(point);
      // The last point trails the pointer until it is far enough on to be a corner.
      const isShort =
        points.length > 1 &&
        distance(points.at(-2) as Point, points.at(-1) as Point) < map.pen.pixels(24);
      points[points.length - Number(isShort)] = place;
    },
    release(completed) {
      const drawn = { points, thickness: WALL_THICKNESS };
      const id = `wall-${Math.random().toString(36).slice(2, 8)}`;
      points = [];
      if (!completed || drawn.points.length < 2) return;
      void notices.attempt(() => client.setObstacle({ id, wall: drawn, tags: ["wall"] }));
    },
    update() {
      map.pen.line(points, `${WHITE}b0`, { width: Math.max(WALL_THICKNESS * map.camera.scale, 2) });
    },
  };
}

/** The click and the highlight of a tool that acts on the obstacle under the pointer. */
function onObstacle(
  { map, notices }: Workbench,
  color: string,
  act: (obstacle: v1.Obstacle) => Promise<unknown>,
): Pick<Tool, "click" | "update"> {
  const pick = (place: Point) => map.level.pick(place, map.pen.pixels(REACH_PIXELS), isMovable);
  return {
    click(point) {
      const shape = pick(map.camera.toWorld(point));
      if (shape) void notices.attempt(() => act(shape.obstacle));
    },
    update(pointer) {
      const shape = pointer && pick(pointer);
      if (!shape) return;
      map.pen.highlight(shape, color);
      map.pen.tag(shape.obstacle.id, pointer, color, 24);
    },
  };
}

/** Tags that an obstacle has while the Door tool holds it open, which say how it shuts. */
const OPENED = { opaque: "opened", clear: "opened_clear" };
const isMark = (tag: string) => Object.values(OPENED).includes(tag);
const isMovable = (o: v1.Obstacle) => isSolid(o) || isDoor(o) || o.tags.some(isMark);

function erase(bench: Workbench): Tool {
  const { client, map, notices } = bench;
  const { click, update } = onObstacle(bench, BAD, ({ id }) => client.removeObstacle({ id }));
  return {
    name: "Erase",
    icon: "erase",
    hint: "Click a wall, a player or anything else that is in the way, to remove it.",
    needs: "removeObstacle",
    click(point) {
      const place = map.camera.toWorld(point);
      const reach = map.pen.pixels(REACH_PIXELS);
      const target = client.interpolate().targets.find((one) => distance(one, place) < reach);
      if (target) void notices.attempt(() => client.removeTarget({ id: target.id }));
      else click?.(point);
    },
    update,
  };
}

/** Any obstacle can be opened, and shuts again as it was. */
function door(bench: Workbench): Tool {
  const { client, map } = bench;
  const { click, update } = onObstacle(bench, ACCENT, (obstacle) => {
    const { id, blocksSight = true } = obstacle;
    const shut = !isSolid(obstacle);
    const tags = obstacle.tags.filter((tag) => !isMark(tag));
    if (!shut) tags.push(blocksSight ? OPENED.opaque : OPENED.clear);
    const hides = shut && !obstacle.tags.includes(OPENED.clear);
    return client.setObstacle({ id, tags, blocksMovement: shut, blocksSight: hides });
  });
  return {
    name: "Door",
    icon: "door",
    hint: "Click a door, or any wall, to open or shut it.",
    needs: "setObstacle",
    click,
    update(pointer) {
      for (const { obstacle, extent } of map.level.doors) {
        map.pen.tag(isSolid(obstacle) ? "shut" : "open", extent.center, ACCENT);
      }
      update?.(pointer);
    },
  };
}

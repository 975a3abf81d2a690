// The tools that change the level.

import type { Target } from "hordewire";
import { ACCENT, BAD, WHITE } from "../base/palette.js";
import { distance, type Point, Shape } from "../map/geometry.js";
import { isChangeable, isOpenedMark, isSolid, nameOf, OPENED } from "../map/level.js";
import type { MapView } from "../map/map_view.js";
import { CLICK, IS_TOUCH_SCREEN, REACH_PIXELS, type Tool, type Workbench } from "./tool.js";

const WALL_THICKNESS = 0.8;

export function wall({ client, map, notices }: Workbench): Tool {
  let points: Point[] = [];
  return {
    name: "Wall",
    icon: "wall",
    hint: "Drag to draw a wall. The horde finds a way round it.",
    isAllowed: client.may("setObstacle"),
    drafts: true,
    hold(point) {
      const place = map.placeAt(point);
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

const pickObstacle = (map: MapView, place: Point) =>
  map.level.pick(
    place,
    map.pen.pixels(REACH_PIXELS),
    (shape) => isChangeable(shape.obstacle) && map.cutaway.isShapeOnTop(shape, place),
  );

/** An obstacle, or a player by its id. */
type Erasable = Shape | string;

/** A click removes what is lit, and nothing else. A finger cannot hover, so its first tap lights. */
export function erase({ client, map, hero, eraser }: Workbench): Tool {
  const { pen } = map;
  let lit: { subject: Erasable; at: Point } | undefined;
  let tapped: typeof lit;
  const players = () =>
    client
      .interpolate()
      .targets.filter((one) => one.id !== hero.target?.id && map.cutaway.isOnTop(one));
  const pick = (at: Point): typeof lit => {
    const shape = pickObstacle(map, at);
    const gapTo = (player: Target) => distance(player, at) - map.radiusOf(player);
    const [player] = players().sort((a, b) => gapTo(a) - gapTo(b));
    const rival = shape ? Math.max(shape.clearance(at).gap, 0) : pen.pixels(REACH_PIXELS);
    const subject = player && gapTo(player) <= rival ? player.id : shape;
    return subject === undefined ? undefined : { subject, at };
  };
  const light = ({ subject, at }: NonNullable<typeof lit>) => {
    const ask = tapped ? "Tap again to erase " : "";
    const player = players().find(({ id }) => id === subject);
    if (player) pen.disc(player, map.radiusOf(player) + pen.pixels(5), `${BAD}c0`);
    if (player) pen.tag(`${ask}${player.id}`, player, BAD, -30);
    if (!(subject instanceof Shape)) return;
    pen.highlight(subject, BAD);
    pen.tag(`${ask}${nameOf(subject.obstacle)}`, at, BAD, 24);
  };
  return {
    name: "Erase",
    icon: "erase",
    hint: IS_TOUCH_SCREEN
      ? "Tap a wall or a player twice to erase it."
      : "Click a wall, a player or anything else that lights up, to erase it.",
    isAllowed: client.may("removeObstacle"),
    options: [eraser.undoButton],
    choose() {
      tapped = undefined;
    },
    click(point, { byFinger, isRepeat }) {
      const place = map.camera.toWorld(point);
      // Players move on between a frame and the click, so what that frame lit counts.
      const isStill = !byFinger && lit && distance(lit.at, place) < pen.pixels(1);
      const found = isStill ? lit : pick(place);
      const isMeant = byFinger ? found?.subject === tapped?.subject : !isRepeat;
      tapped = byFinger && !isMeant ? found : undefined;
      if (!found || !isMeant) return;
      if (found.subject instanceof Shape) eraser.eraseObstacle(found.subject.obstacle);
      else eraser.eraseTarget(found.subject);
    },
    update(pointer) {
      const subject = tapped?.subject;
      if (subject instanceof Shape && map.level.named(subject.obstacle.id) !== subject) {
        tapped = undefined;
      }
      lit = tapped ?? (pointer && pick(pointer));
      if (lit) light(lit);
    },
  };
}

/** Any obstacle can be opened, and shuts again as it was. */
export function door({ client, map, notices }: Workbench): Tool {
  return {
    name: "Door",
    icon: "door",
    hint: `${CLICK} a door, or any wall, to open or shut it.`,
    isAllowed: client.may("setObstacle"),
    click(point, { isRepeat }) {
      const obstacle = pickObstacle(map, map.camera.toWorld(point))?.obstacle;
      if (!obstacle || isRepeat) return;
      const { id, blocksSight = true } = obstacle;
      const shut = !isSolid(obstacle);
      const tags = obstacle.tags.filter((tag) => !isOpenedMark(tag));
      if (!shut) tags.push(blocksSight ? OPENED.opaque : OPENED.clear);
      const hides = shut && !obstacle.tags.includes(OPENED.clear);
      const patch = { id, tags, blocksMovement: shut, blocksSight: hides };
      void notices.attempt(() => client.setObstacle(patch));
    },
    update(pointer) {
      for (const { obstacle, extent } of map.level.doors.filter((one) =>
        map.cutaway.showsShape(one),
      )) {
        map.pen.tag(isSolid(obstacle) ? "shut" : "open", extent.center, ACCENT);
      }
      const shape = pointer && pickObstacle(map, pointer);
      if (!shape) return;
      const deed = isSolid(shape.obstacle) ? "Open" : "Shut";
      // A lit obstacle would hide that it has just been opened, so an open one is only named.
      if (isSolid(shape.obstacle)) map.pen.highlight(shape, ACCENT);
      map.pen.tag(`${deed} ${nameOf(shape.obstacle)}`, pointer, ACCENT, 24);
    },
  };
}

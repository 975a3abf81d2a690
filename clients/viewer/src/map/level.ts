import type { Client, v1 } from "hordewire";
import { Floors } from "./floors.js";
import { along, Extent, type Point, Shape } from "./geometry.js";
import { holds } from "./heights.js";

/** The room's floors, and its obstacles as shapes, for drawing, picking and walking among. */
export class Level {
  /** A flat room has none. */
  floors: Floors | undefined;
  shapes: Shape[] = [];
  /** Those whose id is the name of a place. */
  labels: Shape[] = [];
  doors: Shape[] = [];
  /** Those that have lost some of their health. */
  damaged: Shape[] = [];
  links: v1.Link[] = [];
  /** Rises with each change. */
  revision = 0;
  private readonly known = new WeakMap<v1.Obstacle, Shape>();

  constructor(private readonly client: Client) {
    const update = () => {
      const { surface } = client;
      if (surface !== this.floors?.surface) this.floors = surface && new Floors(surface);
      this.links = [...client.links.values()];
      this.shapes = Array.from(client.obstacles.values(), (obstacle) => {
        if (!this.known.has(obstacle)) this.known.set(obstacle, new Shape(obstacle));
        return this.known.get(obstacle) as Shape;
      });
      this.labels = this.shapes.filter((shape) => shape.obstacle.tags.includes("label"));
      this.doors = this.shapes.filter((shape) => isDoor(shape.obstacle));
      this.damaged = this.shapes.filter(
        ({ obstacle: { health = 0, maxHealth = 0 } }) => health > 0 && health < maxHealth,
      );
      ++this.revision;
    };
    client.onScene(({ obstacles, removedObstacles, links, removedLinks }) => {
      const changed = [obstacles, removedObstacles, links, removedLinks].some(
        (list) => list.length,
      );
      // A new connection's first update says nothing of what has gone.
      const differs =
        client.obstacles.size !== this.shapes.length ||
        client.links.size !== this.links.length ||
        client.surface !== this.floors?.surface;
      if (changed || differs) update();
    });
    update();
  }

  named(id: string): Shape | undefined {
    const obstacle = this.client.obstacles.get(id);
    return obstacle && this.known.get(obstacle);
  }

  within(area: Extent): Shape[] {
    return this.shapes.filter((shape) => shape.extent.touches(area));
  }

  /** The shape whose surface is nearest to `point`, of those that it is in or within `reach` of. */
  pick(point: Point, reach: number, accepts: (shape: Shape) => boolean): Shape | undefined {
    return this.within(new Extent().add(point, reach))
      .filter(accepts)
      .map((shape) => ({ shape, gap: shape.clearance(point).gap }))
      .filter(({ gap }) => gap <= reach)
      .sort((a, b) => Math.abs(a.gap) - Math.abs(b.gap))[0]?.shape;
  }

  /** Returns what blocks a disc on the floor that `center` is on, if anything does. */
  solidAt(center: Point, radius = 0): Shape | undefined {
    return this.pick(center, radius, (shape) => blocks(shape, center));
  }

  /** Pushes a disc out of whatever blocks it, so that one that walks into a wall slides along. */
  keepClear(center: Point, radius: number): Point {
    let place = center;
    for (const shape of this.within(new Extent().add(center, radius))) {
      if (!blocks(shape, center)) continue;
      const { gap, outwards } = shape.clearance(place);
      if (gap < radius) place = { ...along(place, outwards, radius - gap), z: center.z };
    }
    return place;
  }

  /** A spot near `point` with room for a disc, or else `point`. `settle` moves or refuses each. */
  freeGround(point: Point, radius: number, settle: (spot: Point) => Point | undefined): Point {
    for (let turn = 0; turn < 400; ++turn) {
      const spot = settle(along(point, 2.4 * turn, 1.5 * Math.sqrt(turn)));
      if (spot && !this.solidAt(spot, radius)) return spot;
    }
    return point;
  }
}

export const isSolid = (obstacle: v1.Obstacle) => obstacle.blocksMovement !== false;
const blocks = (shape: Shape, { z }: Point) => isSolid(shape.obstacle) && holds(shape.floors, z);
export const isDoor = (obstacle: v1.Obstacle) => obstacle.tags.includes("door");

/** Tags that an obstacle has while the Door tool holds it open, which say how it shuts. */
export const OPENED = { opaque: "opened", clear: "opened_clear" };
export const isOpenedMark = (tag: string) => tag === OPENED.opaque || tag === OPENED.clear;
/** Whether the tools act on it, as they do not on scenery such as a road. */
export const isChangeable = (obstacle: v1.Obstacle) =>
  isSolid(obstacle) ||
  obstacle.zone !== undefined ||
  isDoor(obstacle) ||
  obstacle.tags.some(isOpenedMark);

/** One that its scene did not name has only a number, so it is called by its first tag as well. */
export const nameOf = ({ id, tags }: v1.Obstacle) =>
  /^#\d+$/.test(id) ? `${tags[0] ?? "obstacle"} ${id}` : id;

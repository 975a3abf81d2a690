import type { Floors } from "./floors.js";
import { along, type Point, type Shape } from "./geometry.js";
import { ALL_HEIGHTS, HEADROOM_METERS, type HeightRange, holds } from "./heights.js";
import type { Level } from "./level.js";

/** A floor covers a body if it is this far above its feet. */
export const COVER_METERS = 0.8 * HEADROOM_METERS;

/**
 * The range of heights that is looked at, and so what is shown and which floor a click means. In a
 * flat room everything is shown, nothing is covered, and a click has no height.
 */
export class Cutaway {
  range = ALL_HEIGHTS;
  /** Rises whenever the floors must be drawn again. */
  revision = 0;

  constructor(private readonly level: Level) {}

  get floors(): Floors | undefined {
    return this.level.floors;
  }

  show(range: HeightRange): void {
    this.range = range;
    ++this.revision;
  }

  /** Gives a point the height of the floor that is shown on top there, or else of one near by. */
  locate(point: Point): Point {
    const { x, y } = point;
    const { floors, range } = this;
    if (!floors) return { x, y };
    for (let turn = 0; turn < 400; ++turn) {
      const z = floors.topAt(along(point, 2.4 * turn, 0.4 * Math.sqrt(turn)), range);
      if (z !== undefined) return { x, y, z };
    }
    if (range === ALL_HEIGHTS) return { x, y };
    return { x, y, z: Math.min(range.max, floors.heights.max) };
  }

  /** One that is in the air is also shown with the floor below it, so that a jump is no blink. */
  shows(body: Point): boolean {
    return holds(this.range, body.z) || holds(this.range, this.floors?.under(body));
  }

  isCovered(body: Point): boolean {
    return (this.floors?.topAt(body, this.range) ?? -Infinity) > (body.z ?? 0) + COVER_METERS;
  }

  /** Only what is on top can be picked. */
  isOnTop(body: Point): boolean {
    return this.shows(body) && !this.isCovered(body);
  }

  /** The same for an agent, which is shown by its own height alone. */
  isAgentOnTop(agent: Point): boolean {
    return holds(this.range, agent.z) && !this.isCovered(agent);
  }

  showsShape(shape: Shape): boolean {
    const min = Math.max(shape.floors.min, this.range.min);
    const max = Math.min(shape.floors.max, this.range.max);
    if (min >= max) return false;
    if (max - min > HEADROOM_METERS || this.range === ALL_HEIGHTS) return true;
    // One that only just reaches into the range is left out if all its floors lie beyond it.
    const points = [shape.extent.center, ...shape.lines[0]];
    const standsIn = (range: HeightRange) =>
      points.some((point) => this.floors?.topAt(point, range) !== undefined);
    return standsIn({ min, max }) || !standsIn(shape.floors);
  }

  isShapeOnTop(shape: Shape, at: Point): boolean {
    const top = this.floors?.topAt(at, this.range) ?? -Infinity;
    return this.showsShape(shape) && top <= shape.floors.max;
  }
}

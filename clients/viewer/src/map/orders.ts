import type { Picture, v1 } from "hordewire";
import { count, words } from "../base/dom.js";
import { STATES } from "../base/palette.js";
import type { Point } from "./geometry.js";
import type { Pen } from "./pen.js";

const MAX_LABELLED = 12;

/** Returns the name of an order's goal, and where that is if it is in the picture. */
export function goalOf(
  order: v1.Order,
  { targets }: Pick<Picture, "targets">,
): { name: string; place?: Point } {
  if (order.follow !== undefined)
    return { name: "follow", place: targets.find(({ id }) => id === order.follow) };
  const key = order.flee ? "flee" : order.investigate ? "investigate" : "moveTo";
  return { name: words(key), place: order[key] };
}

/** Joins each group to its goal. */
export function drawOrders(pen: Pen, picture: Picture, groups: readonly v1.OrderedGroup[]): void {
  for (const { order, center, agents } of groups) {
    const { name, place } = goalOf(order ?? { fight: false }, picture);
    if (!place || !center) continue;
    const { color } = name === "flee" ? STATES.fleeing : STATES.moving;
    pen.line([center, place], `${color}a0`, { dashed: true });
    pen.ring(place, pen.pixels(7), color, { width: 2 });
    if (groups.length <= MAX_LABELLED) pen.tag(`${name} · ${count(agents)}`, place, color, 20);
  }
}

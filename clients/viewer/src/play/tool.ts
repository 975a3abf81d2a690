import type { Client } from "hordewire";
import type { IconName } from "../base/dom.js";
import type { Notices } from "../base/notices.js";
import type { Point } from "../map/geometry.js";
import type { PointerHandler } from "../map/gestures.js";
import type { MapView } from "../map/map_view.js";
import type { Eraser } from "./eraser.js";
import type { Hero } from "./hero.js";

/** What a click or a drag on the map does. */
export interface Tool extends PointerHandler {
  name: string;
  icon: IconName;
  hint: string;
  /** One that the token cannot use is not offered. */
  isAllowed: boolean;
  options?: HTMLElement[];
  choose?(): void;
  /** Called for each frame while it is chosen, with the place under the pointer. */
  update?(pointer: Point | undefined): void;
}

export interface Workbench {
  client: Client;
  map: MapView;
  hero: Hero;
  eraser: Eraser;
  inspector: { select(agent: number | undefined): void };
  notices: Notices;
}

/** How near to a thing the pointer must be to pick it. */
export const REACH_PIXELS = 14;
export const IS_TOUCH_SCREEN = matchMedia("(pointer: coarse)").matches;
export const CLICK = IS_TOUCH_SCREEN ? "Tap" : "Click";

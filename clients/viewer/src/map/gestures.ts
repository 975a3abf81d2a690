import type { Camera } from "./camera.js";
import { distance, type Point } from "./geometry.js";

/** What the first finger or the left button does. Points are in the map's CSS pixels. */
export interface PointerHandler {
  /** If it has this, a drag is its own and does not pan. It ends with one call of `release`. */
  hold?(point: Point): void;
  release?(completed: boolean): void;
  click?(point: Point): void;
}

const CLICK_SLOP_PIXELS = 5;

/** Pans and zooms by mouse and touch, and passes the rest on. */
export class Gestures {
  /** Where the mouse or the newest finger is, while it is over the map. */
  pointer: Point | undefined;
  private readonly down = new Map<number, Point>();
  private holder: PointerHandler | undefined;
  private clickAt: Point | undefined;

  constructor(
    private readonly surface: HTMLElement,
    private readonly camera: Camera,
    private readonly handler: () => PointerHandler,
  ) {
    surface.onpointerdown = (event) => this.press(event);
    surface.onpointermove = (event) => this.move(event);
    surface.onpointerup = (event) => this.lift(event, true);
    surface.onpointercancel = (event) => this.lift(event, false);
    surface.onpointerleave = () => {
      this.pointer = undefined;
    };
    surface.oncontextmenu = (event) => event.preventDefault();
    surface.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  private press(event: PointerEvent): void {
    const point = pointOf(event);
    this.surface.setPointerCapture(event.pointerId);
    this.down.set(event.pointerId, point);
    this.pointer = point;
    this.letGo(false);
    const isPrimary = this.down.size === 1 && event.button === 0;
    this.clickAt = isPrimary ? point : undefined;
    if (isPrimary && this.handler().hold) this.holder = this.handler();
    this.holder?.hold?.(point);
  }

  private move(event: PointerEvent): void {
    const point = pointOf(event);
    const before = this.down.get(event.pointerId);
    this.pointer = point;
    if (!before || (this.clickAt && distance(this.clickAt, point) < CLICK_SLOP_PIXELS)) return;
    this.clickAt = undefined;
    this.down.set(event.pointerId, point);
    if (this.holder) {
      this.holder.hold?.(point);
      return;
    }
    const other = [...this.down.values()].find((finger) => finger !== point);
    const share = 1 / this.down.size;
    this.camera.pan((point.x - before.x) * share, (point.y - before.y) * share);
    if (!other) return;
    const middle = { x: (point.x + other.x) / 2, y: (point.y + other.y) / 2 };
    this.camera.zoom((distance(point, other) || 1) / (distance(before, other) || 1), middle);
  }

  private lift(event: PointerEvent, completed: boolean): void {
    if (!this.down.delete(event.pointerId)) return;
    this.letGo(completed);
    if (completed && this.clickAt) this.handler().click?.(this.clickAt);
    this.clickAt = undefined;
  }

  private letGo(completed: boolean): void {
    this.holder?.release?.(completed);
    this.holder = undefined;
  }

  private wheel(event: WheelEvent): void {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A trackpad's pinch comes as small turns of the wheel with ctrl held.
    this.camera.zoom(Math.exp(-pixels / (event.ctrlKey ? 100 : 500)), pointOf(event));
  }
}

const pointOf = (event: MouseEvent): Point => ({ x: event.offsetX, y: event.offsetY });

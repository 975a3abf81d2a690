import type { Camera } from "./camera.js";
import { distance, type Point } from "./geometry.js";

export interface Click {
  byFinger: boolean;
  /** It follows another at the same place, as the second half of a double-click does. */
  isRepeat: boolean;
}

/** What the first finger or the left button does. Points are in the map's CSS pixels. */
export interface PointerHandler {
  /** If it has this, a drag is its own and does not pan. It ends with one call of `release`. */
  hold?(point: Point): void;
  release?(completed: boolean): void;
  /** A hold changes nothing until it is completed, so it may begin the moment a finger lands. */
  drafts?: boolean;
  click?(point: Point, click: Click): void;
}

const SLOP_PIXELS = { mouse: 5, finger: 10 };
const REPEAT = { ms: 500, pixels: 12 };
/** Two fingers never land together, so the first waits this long for a second before it acts. */
const SECOND_FINGER_MS = 250;

/** Pans and zooms by mouse and touch, and passes the rest on. */
export class Gestures {
  /** Where the mouse or a lone finger is, while it is over the map. */
  pointer: Point | undefined;
  private readonly down = new Map<number, Point>();
  private holder: PointerHandler | undefined;
  /** Set while `holder` has not yet been told of its hold. */
  private delay: ReturnType<typeof setTimeout> | undefined;
  private clickAt: Point | undefined;
  private lastClick: { at: Point; ms: number } | undefined;

  constructor(
    private readonly surface: HTMLElement,
    private readonly camera: Camera,
    private readonly handler: () => PointerHandler,
  ) {
    surface.onpointerdown = (event) => this.press(event);
    surface.onpointermove = (event) => this.move(event);
    surface.onpointerup = (event) => this.lift(event, true);
    surface.onpointercancel = (event) => this.lift(event, false);
    surface.onpointerleave = (event) => {
      this.pointer = undefined;
      if (!isFinger(event)) this.lastClick = undefined;
    };
    surface.oncontextmenu = (event) => event.preventDefault();
    surface.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  private press(event: PointerEvent): void {
    const point = pointOf(event);
    // A finger's drag would leave the focus, and so the keys, in a field.
    (document.activeElement as HTMLElement | null)?.blur();
    this.surface.setPointerCapture(event.pointerId);
    this.down.set(event.pointerId, point);
    this.pointer = this.down.size > 1 ? undefined : point;
    this.letGo(false);
    const isPrimary = this.down.size === 1 && event.button === 0;
    this.clickAt = isPrimary ? point : undefined;
    if (!isPrimary || !this.handler().hold) return;
    this.holder = this.handler();
    if (!isFinger(event) || this.holder.drafts) this.holder.hold?.(point);
    else this.delay = setTimeout(() => this.beginHold(), SECOND_FINGER_MS);
  }

  private beginHold(): void {
    clearTimeout(this.delay);
    this.delay = undefined;
    if (this.pointer) this.holder?.hold?.(this.pointer);
  }

  private move(event: PointerEvent): void {
    const point = pointOf(event);
    const before = this.down.get(event.pointerId);
    const slop = SLOP_PIXELS[isFinger(event) ? "finger" : "mouse"];
    this.pointer = this.down.size > 1 ? undefined : point;
    if (!before || (this.clickAt && distance(this.clickAt, point) < slop)) return;
    this.clickAt = undefined;
    this.down.set(event.pointerId, point);
    if (this.holder) {
      if (this.delay === undefined) this.holder.hold?.(point);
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
    if (completed && this.delay !== undefined) this.beginHold();
    this.letGo(completed);
    if (completed && this.clickAt) this.click(this.clickAt, event);
    this.clickAt = undefined;
  }

  private click(at: Point, event: PointerEvent): void {
    const last = this.lastClick;
    const isRepeat =
      !!last && event.timeStamp - last.ms < REPEAT.ms && distance(last.at, at) < REPEAT.pixels;
    this.lastClick = { at, ms: event.timeStamp };
    this.handler().click?.(at, { byFinger: isFinger(event), isRepeat });
  }

  private letGo(completed: boolean): void {
    if (this.delay === undefined) this.holder?.release?.(completed);
    clearTimeout(this.delay);
    this.holder = this.delay = undefined;
  }

  private wheel(event: WheelEvent): void {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A trackpad's pinch comes as small turns of the wheel with ctrl held.
    this.camera.zoom(Math.exp(-pixels / (event.ctrlKey ? 100 : 500)), pointOf(event));
  }
}

const pointOf = (event: MouseEvent): Point => ({ x: event.offsetX, y: event.offsetY });
const isFinger = (event: PointerEvent) => event.pointerType === "touch";

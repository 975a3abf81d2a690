import type { Point } from "../map/geometry.js";

// By the key's place, so that the square under the left hand works on any layout.
const WAYS: Record<string, Point | undefined> = {
  KeyW: { x: 0, y: -1 },
  KeyA: { x: -1, y: 0 },
  KeyS: { x: 0, y: 1 },
  KeyD: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowLeft: { x: -1, y: 0 },
  ArrowDown: { x: 0, y: 1 },
  ArrowRight: { x: 1, y: 0 },
};

const TAKES_ALL_KEYS = "select, textarea, input:not([type=range], [type=checkbox])";

function isForField({ code }: KeyboardEvent, focused: Element): boolean {
  return (
    focused.matches(TAKES_ALL_KEYS) || (code.startsWith("Arrow") && focused.matches("[type=range]"))
  );
}

const isOpen = (menu: Element) => CSS.supports("selector(:open)") && menu.matches(":open");

/** Such as "f", or "mod+z" with Ctrl or Cmd held. */
function nameOf({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  return (ctrlKey || metaKey ? `mod+${shiftKey ? "shift+" : ""}` : "") + key.toLowerCase();
}

/**
 * Keys that steer, and shortcuts. Each key goes to one place: to a field or a menu while that has
 * the focus, and otherwise to the map. Escape gives the keys back to the map.
 */
export class Keyboard {
  private readonly held = new Set<string>();
  /** Whether the newest input came from the keys, and not from a mouse or a finger. */
  private isInUse = false;
  /** What the pointer last pressed, until a key is pressed. */
  private pointedAt: EventTarget | null = null;

  /** `shortcuts` are by the character that is typed. */
  constructor(
    private readonly shortcuts: Map<string, () => void>,
    private readonly onSteer: () => void,
    signal: AbortSignal,
  ) {
    const point = ({ target }: Event) => {
      this.isInUse = false;
      this.pointedAt = target;
    };
    addEventListener("keydown", (event) => this.press(event), { signal });
    addEventListener("keyup", (event) => this.held.delete(event.code), { signal });
    addEventListener("blur", () => this.held.clear(), { signal });
    addEventListener("pointerdown", point, { signal, capture: true });
    addEventListener("change", ({ target }) => this.leaveMenu(target), { signal });
  }

  /** The way that the held keys point on the screen. */
  get way(): Point {
    const ways = [...this.held].map((code) => WAYS[code] as Point);
    const sum = (axis: "x" | "y") => Math.sign(ways.reduce((total, way) => total + way[axis], 0));
    return { x: sum("x"), y: sum("y") };
  }

  private press(event: KeyboardEvent): void {
    // A menu that was opened and shut with nothing changed has kept the focus, and is done with too.
    const isLeftOver = event.target === this.pointedAt && event.code.startsWith("Arrow");
    if (isLeftOver && !isOpen(event.target as Element)) this.leaveMenu(event.target);
    this.pointedAt = null;
    const focused = (document.activeElement ?? document.body) as HTMLElement;
    this.isInUse = isForField(event, focused) || event.key === "Tab";
    if (event.key === "Escape" && focused.matches(`${TAKES_ALL_KEYS}, [type=range]`)) {
      focused.blur();
      return;
    }
    if (this.isInUse || event.altKey) return;
    const steers = WAYS[event.code] && !event.ctrlKey && !event.metaKey;
    const action = steers ? this.onSteer : this.shortcuts.get(nameOf(event));
    if (!action) return;
    event.preventDefault();
    if (steers) this.held.add(event.code);
    action();
  }

  /** Whoever picks from a menu by pointing is done with it, and expects the keys to be the map's. */
  private leaveMenu(target: EventTarget | null): void {
    if (!this.isInUse && target instanceof HTMLElement) target.closest("select")?.blur();
  }
}

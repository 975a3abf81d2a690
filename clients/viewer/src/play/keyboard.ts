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

function isForField({ target, code }: KeyboardEvent): boolean {
  const isTypedIn = "textarea, input:not([type=range], [type=checkbox])";
  return (target as Element).matches(
    code.startsWith("Arrow") ? "input, select, textarea" : isTypedIn,
  );
}

/** Keys that steer, and shortcuts. It leaves alone those that a form's field has a use for. */
export class Keyboard {
  private readonly held = new Set<string>();

  /** `shortcuts` are by the character that is typed. */
  constructor(shortcuts: Map<string, () => void>, onSteer: () => void, signal: AbortSignal) {
    const press = (event: KeyboardEvent) => {
      if (isForField(event) || event.ctrlKey || event.metaKey || event.altKey) return;
      const action = WAYS[event.code] ? onSteer : shortcuts.get(event.key.toLowerCase());
      if (!action) return;
      event.preventDefault();
      if (WAYS[event.code]) this.held.add(event.code);
      action();
    };
    addEventListener("keydown", press, { signal });
    addEventListener("keyup", (event) => this.held.delete(event.code), { signal });
    addEventListener("blur", () => this.held.clear(), { signal });
  }

  /** The way that the held keys point on the screen. */
  get way(): Point {
    const ways = [...this.held].map((code) => WAYS[code] as Point);
    const sum = (axis: "x" | "y") => Math.sign(ways.reduce((total, way) => total + way[axis], 0));
    return { x: sum("x"), y: sum("y") };
  }
}

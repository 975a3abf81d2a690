import { h, icon, press } from "../base/dom.js";
import type { Tool } from "../play/tool.js";

/** A hint covers some of the map, so it goes after so long, or once its tool has been tried. */
const HINT_MS = 8000;

/** The tools, and over the map a hint about the chosen one with its options. */
export class Dock {
  tool: Tool;
  readonly tray: HTMLElement;
  readonly hint = h("div", "hint plate");
  private readonly advice = h("span");
  private readonly buttons: HTMLElement[];
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly tools: Tool[],
    private readonly surface: HTMLElement,
  ) {
    this.tool = tools[0];
    this.buttons = tools.map((tool, i) => {
      const properties = { title: `${tool.name} (${i + 1})`, onclick: () => this.choose(tool) };
      return h("button", properties, icon(tool.icon), tool.name);
    });
    this.tray = h("nav", { className: "tools", ariaLabel: "Tools" });
    this.tray.hidden = tools.length < 2;
    if (!this.tray.hidden) this.tray.append(...this.buttons);
    this.hint.classList.toggle("raised", tools.length > 1);
    surface.addEventListener("pointerup", () => this.dropAdvice());
    this.choose(this.tool);
  }

  choose(tool: Tool): void {
    const index = this.tools.indexOf(tool);
    this.tool = tool;
    this.surface.style.cursor = index === 0 ? "" : "crosshair";
    press(this.buttons, this.buttons[index]);
    this.advice.textContent = tool.hint;
    this.hint.replaceChildren(this.advice, ...(tool.options ?? []));
    this.hint.hidden = this.advice.hidden = false;
    clearTimeout(this.timer);
    // Options must not move from under a pointer that is on its way to them.
    if (!tool.options) this.timer = setTimeout(() => this.dropAdvice(), HINT_MS);
    tool.choose?.();
  }

  dropAdvice(): void {
    this.advice.hidden = true;
    this.hint.hidden = !this.tool.options;
  }
}

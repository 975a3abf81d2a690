import { fill, h, icon, press } from "../dom.js";
import type { Tool } from "../play/tools.js";

/** The row of tools, with a hint about the chosen one. */
export class Dock {
  tool: Tool;
  readonly element: HTMLElement;
  private readonly hint = h("div", "hint plate");
  private readonly buttons: HTMLElement[];

  constructor(
    readonly tools: Tool[],
    private readonly surface: HTMLElement,
  ) {
    this.tool = tools[0];
    this.buttons = tools.map((tool, i) => {
      const properties = { title: `${tool.name} (${i + 1})`, onclick: () => this.choose(tool) };
      return h("button", properties, icon(tool.icon), tool.name);
    });
    const row = h("nav", { className: "tools plate", ariaLabel: "Tools" }, ...this.buttons);
    this.element = h("div", "dock", this.hint, tools.length > 1 && row);
    // A hint has done its work once the tool has been tried.
    surface.addEventListener("pointerup", () => {
      this.hint.hidden = !this.tool.options;
    });
    this.choose(this.tool);
  }

  choose(tool: Tool): void {
    const index = this.tools.indexOf(tool);
    this.tool = tool;
    this.surface.style.cursor = index === 0 ? "" : "crosshair";
    press(this.buttons, this.buttons[index]);
    fill(this.hint, tool.hint, ...(tool.options ?? []));
    this.hint.hidden = false;
    tool.choose?.();
  }
}

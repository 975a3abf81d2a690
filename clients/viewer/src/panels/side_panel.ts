import { h, press } from "../base/dom.js";

/** As in the style sheets. */
const PHONE = "(max-width: 760px), (max-height: 480px)";

/** Pages under tabs: beside the map, or on a phone a sheet that is shut until it is asked for. */
export class SidePanel {
  readonly element: HTMLElement;
  private readonly tabs: Map<string, HTMLElement>;
  private shown: string | undefined;

  /** `onCrowd` is called when a page opens on a phone, and so takes room from the map. */
  constructor(
    private readonly pages: Record<string, HTMLElement>,
    private readonly onCrowd: () => void,
  ) {
    const names = Object.keys(pages);
    const phone = matchMedia(PHONE);
    const toggle = (name: string) =>
      this.show(phone.matches && name === this.shown ? undefined : name);
    this.tabs = new Map(
      names.map((name) => [name, h("button", { onclick: () => toggle(name) }, name)]),
    );
    const tabs = h("nav", { className: "tabs", ariaLabel: "Panels" }, ...this.tabs.values());
    this.element = h("aside", "side", tabs, ...Object.values(pages));
    phone.onchange = () => this.show(phone.matches ? undefined : (this.shown ?? names[0]));
    this.show(phone.matches ? undefined : names[0]);
  }

  show(name: string | undefined): void {
    this.shown = name;
    if (name !== undefined && matchMedia(PHONE).matches) this.onCrowd();
    press([...this.tabs.values()], name === undefined ? undefined : this.tabs.get(name));
    for (const [key, page] of Object.entries(this.pages)) page.hidden = key !== name;
  }
}

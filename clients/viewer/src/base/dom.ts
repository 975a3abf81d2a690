// The page is built only through these, so that a name from a room can never become markup.

export type Child = Node | string | false | undefined;
type Properties<Element> = Partial<Omit<Element, "innerHTML" | "outerHTML" | "style">>;

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Properties<HTMLElementTagNameMap[Tag]> | string = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

/** Leaves the node alone if it is right, so that a selection in it survives. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Replaces a menu's choices if they differ, and keeps the chosen one if it is still there. */
export function setChoices(menu: HTMLSelectElement, choices: readonly string[]): void {
  const { options, value } = menu;
  if (options.length === choices.length && choices.every((c, i) => options[i].value === c)) return;
  fill(menu, ...choices.map((choice) => h("option", { value: choice }, choice)));
  if (choices.includes(value)) menu.value = value;
}

export function swatch(color: string): HTMLElement {
  const element = h("span", "swatch");
  element.style.color = color;
  return element;
}

/** Marks one of a row of buttons as the chosen one. */
export function press(buttons: readonly HTMLElement[], chosen: HTMLElement | undefined): void {
  for (const button of buttons) button.ariaPressed = `${button === chosen}`;
}

/** `max_speed` and `maxSpeed` both become "max speed". */
export function words(name: string): string {
  return name.replace(/_|(?=[A-Z])/g, " ").toLowerCase();
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export const count = new Intl.NumberFormat("en").format;

const ICONS = {
  inspect: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5 20 20",
  play: "M12 4a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM6 12.5h12M12 12.5v3L8.5 21M12 15.5l3.5 5.5",
  shoot: "M12 5a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM12 2v6M12 16v6M2 12h6M16 12h6",
  wave: "M4 6l4 6-4 6M10 6l4 6-4 6M16 6l4 6-4 6",
  wall: "M3 6h18v12H3zM3 12h18M9 6v6M15 12v6",
  erase: "M9 19l-5-5L14 4l7 7-8 8zM8.5 9.5l7 7M9 19h12",
  door: "M6 20V4h12v16M3 20h18M14.5 12v1",
  order: "M6 21V4M6 5h12l-3 4 3 4H6",
  pause: "M9 6v12M15 6v12",
  resume: "M8 5v14l11-7z",
  step: "M6 6v12l9-6zM18 6v12",
  zoomIn: "M12 6v12M6 12h12",
  zoomOut: "M6 12h12",
  stop: "M7 7h10v10H7z",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  floors: "M12 4l9 5-9 5-9-5zM3 14l9 5 9-5",
  reset: "M5 5v5h5M5.5 10A7 7 0 1 1 5.5 15",
};

export type IconName = keyof typeof ICONS;

export function icon(name: IconName): SVGElement {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.ariaHidden = "true";
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

export function iconButton(name: IconName, label: string, onclick: () => void): HTMLButtonElement {
  return h("button", { className: "icon", title: label, ariaLabel: label, onclick }, icon(name));
}

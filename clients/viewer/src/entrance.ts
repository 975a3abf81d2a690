// Getting into a room, and what is shown when that fails.

import { Client, type HordewireError } from "hordewire";
import { fill, h, sentence } from "./dom.js";
import { goTo, type Link, readLink } from "./link.js";

const RETRY_MS = 2000;
const server = new URL(".", location.href).href;

export function connect({ room, token }: Link): Client {
  const events = { kinds: ["strike_landed"] };
  const patience = { connectTimeoutMs: 15_000, reconnectTimeoutMs: Infinity };
  return new Client({ server, room, token, events, ...patience });
}

/** Undefined if the token may not list them. */
export async function listRooms({ token }: Link): Promise<string[] | undefined> {
  const lobby = new Client({ server, room: "*", token });
  const result = await lobby.listRooms().catch(() => undefined);
  lobby.close();
  return result?.rooms.map((room) => room.name);
}

export const isAboutRoom = ({ code }: HordewireError) =>
  code === "not_found" || code === "invalid_argument";

export function showCard(title: string, ...content: (Node | string | false)[]): void {
  const logo = h("img", { src: "icon.svg", alt: "" });
  const card = h("div", { className: "card", role: "alert" }, logo, h("h1", {}, title), ...content);
  fill(document.body, card);
}

function askFor(key: keyof Link, label: string): HTMLElement {
  const input = h("input", { ariaLabel: label, placeholder: label, required: true });
  const onsubmit = (event: Event) => {
    event.preventDefault();
    goTo({ [key]: input.value.trim() });
  };
  return h("form", { onsubmit }, input, h("button", {}, "Join"));
}

/** Says why the viewer is not in a room, and offers the way in. */
export async function showRefusal(error: HordewireError): Promise<void> {
  const link = readLink();
  const reason = h(
    "p",
    {},
    `${sentence(error.message.replace(/^token: (?=is|has)/, "the token ").replace(/^room: (?=no )/, "there is "))}.`,
  );
  const retry = h("button", { onclick: () => location.reload() }, "Try again");
  if (error.code === "unauthenticated") {
    const advice = h(
      "p",
      {},
      "Ask whoever runs it for a link, or sign a token with ",
      h("code", {}, "hordewire token"),
      ".",
    );
    const title = link.token ? "This token was not accepted" : "This server needs a token";
    showCard(title, link.token !== undefined && reason, advice, askFor("token", "Token"));
  } else if (error.code === "permission_denied") {
    showCard("You may not be in this room", reason, askFor("token", "Another token"), retry);
  } else if (isAboutRoom(error)) {
    await offerRooms(link, reason);
  } else {
    showCard("The server cannot be reached", reason, retry);
  }
}

async function offerRooms(link: Link, reason: HTMLElement): Promise<void> {
  const rooms = await listRooms(link);
  if (rooms?.length === 0) {
    const how = h("code", {}, "PUT /v1/rooms/NAME");
    showCard(
      "There are no rooms",
      h("p", {}, "Make one with ", how, ", and it will be listed here."),
    );
    setTimeout(() => offerRooms(link, h("p")), RETRY_MS);
    return;
  }
  const buttons = rooms?.map((room) => h("button", { onclick: () => goTo({ room }) }, room));
  showCard(
    "Choose a room",
    reason,
    buttons ? h("div", "chips", ...buttons) : askFor("room", "Room"),
  );
}

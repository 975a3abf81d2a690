// Getting into a room, and what is shown when that fails.

import { Client, type HordewireError } from "hordewire";
import { type Child, fill, h, sentence } from "../base/dom.js";
import { claimsOf, goTo, type Link, readPasted } from "../base/link.js";

const RETRY_MS = 2000;
const server = new URL(".", location.href).href;

export function connect({ room, token }: Link): Client {
  const events = { kinds: ["strike_landed", "fired", "projectile_ended"] };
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

async function isOpen({ room, token }: Link): Promise<boolean> {
  const probe = new Client({ server, room, token, watch: false });
  const session = await probe.ready().catch(() => undefined);
  probe.close();
  return Boolean(session?.room);
}

export const isAboutRoom = ({ code }: HordewireError) =>
  code === "not_found" || code === "invalid_argument";

function showCard(title: string, ...content: Child[]): void {
  const logo = h("img", { src: "icon.svg", alt: "" });
  const card = h("div", { className: "card", role: "alert" }, logo, h("h1", {}, title), ...content);
  fill(document.body, card);
}

function askFor(key: keyof Link, label: string): HTMLElement {
  const input = h("input", {
    ariaLabel: label,
    placeholder: label,
    required: true,
    autocapitalize: "off",
    spellcheck: false,
  });
  const onsubmit = (event: Event) => {
    event.preventDefault();
    goTo(readPasted(key, input.value.trim()));
  };
  return h("form", { onsubmit }, input, h("button", {}, "Join"));
}

const askForAnother = () => askFor("token", "Another token or link");

/** The one room that the link's token is good for, if it is not good for all. */
function homeOf(link: Link): string | undefined {
  const { room } = claimsOf(link);
  return room === "*" ? undefined : room;
}

/** Says why the viewer is not in the room that `link` names, and offers a way on. */
export async function showRefusal(error: HordewireError, link: Link): Promise<void> {
  const words = error.message
    .replace(/^token: (?=is|has)/, "the token ")
    .replace(/^room: (?=no )/, "there is ")
    .replace(/^room: none given.*/, "the link names no room")
    .replace(/^(room|token): /, "");
  const reason = h("p", {}, sentence(words).replace(/[^?]$/, "$&."));
  const retry = h("button", { onclick: () => location.reload() }, "Try again");
  const home = homeOf(link);
  if (error.code === "unauthenticated") {
    const command = h("code", {}, "hordewire token");
    const advice = h(
      "p",
      {},
      "Ask whoever runs it for a link, or sign a token with ",
      command,
      ".",
    );
    const title = link.token ? "This token was not accepted" : "This server needs a token";
    showCard(title, link.token !== undefined && reason, advice, askFor("token", "Token or link"));
  } else if (error.code === "permission_denied" && home && link.room && home !== link.room) {
    const go = h("button", { className: "primary", onclick: () => goTo({ room: home }) });
    fill(go, `Go to ${home}`);
    showCard("Your token is for another room", go, askForAnother());
  } else if (error.code === "permission_denied") {
    showCard("You may not be in this room", reason, askForAnother(), retry);
  } else if (isAboutRoom(error)) {
    await offerRooms({ ...link, room: link.room ?? home }, reason);
  } else {
    showCard("The server cannot be reached", reason, retry);
  }
}

/** Offers what the token can reach, keeps that current, and goes in if the link's room opens. */
async function offerRooms(link: Link, reason: HTMLElement): Promise<void> {
  const waiting =
    link.room !== undefined && h("p", {}, `This page will join ${link.room} when it opens.`);
  let rooms = await listRooms(link);
  const mayList = rooms !== undefined;
  if (!mayList && homeOf(link)) showCard("This room is not open", reason, waiting, askForAnother());
  else if (!mayList) showCard("Choose a room", reason, waiting, askFor("room", "Room or link"));
  for (let listed = ""; ; rooms = mayList ? await listRooms(link) : undefined) {
    if (rooms && JSON.stringify(rooms) !== listed) showRooms(rooms, reason, waiting);
    listed = rooms ? JSON.stringify(rooms) : listed;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    if (link.room && (await isOpen(link))) return goTo({ room: link.room });
  }
}

function showRooms(rooms: string[], reason: HTMLElement, waiting: Child): void {
  const buttons = rooms.map((room) => h("button", { onclick: () => goTo({ room }) }, room));
  const how = h("code", {}, "PUT /v1/rooms/NAME");
  const advice = h("p", {}, "Make one with ", how, ", and it will be listed here.");
  if (rooms.length === 0) showCard("There are no rooms", advice, waiting);
  else showCard("Choose a room", reason, h("div", "chips", ...buttons), waiting);
}

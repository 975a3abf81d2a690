import "../styles/index.css";
import type { HordewireError } from "hordewire";
import { type Link, readLink } from "../base/link.js";
import { connect, isAboutRoom, listRooms, showRefusal } from "./entrance.js";
import { Viewer } from "./viewer.js";

async function visit(link: Link): Promise<void> {
  const client = connect(link);
  try {
    await client.ready();
  } catch (caught) {
    const error = caught as HordewireError;
    const room = !link.room && isAboutRoom(error) && (await listRooms(link))?.[0];
    return room ? visit({ ...link, room }) : showRefusal(error, link);
  }
  const viewer = new Viewer(client);
  client.onState((state) => {
    if (state !== "ended") return;
    viewer.stop();
    void showRefusal(client.error as HordewireError, { ...link, room: client.session?.room });
  });
}

addEventListener("hashchange", () => location.reload());
void visit(readLink());

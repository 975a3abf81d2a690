// Node sends a body in chunks when it is given in pieces, as many backends' libraries do.

import assert from "node:assert/strict";
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { LiveServer } from "./server.js";

test("a backend that writes its bodies in pieces plays a match", () =>
  LiveServer.during({ scene: "" }, async (server) => {
    async function api<Reply>(method: string, path: string, body?: object): Promise<Reply> {
      const call = request(`http://${server.address}/v1/rooms/match${path}`, { method });
      for (const piece of JSON.stringify(body)?.match(/.{1,7}/g) ?? []) call.write(piece);
      const [response] = (await once(call.end(), "response")) as [IncomingMessage];
      assert.equal(call.chunkedEncoding, body !== undefined);
      assert.equal(response.statusCode, 200);
      return (await json(response)) as Reply;
    }
    await api("PUT", "", { paused: true, profiles: { default: { strike: { enabled: true } } } });
    await api("POST", "/set_target", { id: "p", position: [0, 0] });
    await api("POST", "/spawn", { positions: [[6, 0]] });
    await api("POST", "/step", { ticks: 150 });
    const { events } = await api<{ events: object[] }>("GET", "/events?kinds=strike_landed");
    assert.ok(events.length > 0);
    const shot = { origin: [0, 0], direction: [1, 0], radius: 2 };
    const { hits } = await api<{ hits: { id: number }[] }>("POST", "/raycast", shot);
    const agents = { ids: hits.map((hit) => hit.id) };
    assert.equal((await api<{ count: number }>("POST", "/despawn", { agents })).count, 1);
    await api("DELETE", "");
  }));

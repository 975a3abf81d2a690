import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import type { Agent } from "hordewire";
import { LiveServer, waitFor } from "./server.js";

const scene = `
level = { file = ${JSON.stringify(resolve("scenes/keep.obj"))}, bake = {} }
links = [{ id = "rope", from = [16, -1, 4], to = [16, 2, 0] }]
targets = [{ id = "p", position = [0, -6, 4] }]`;

const isNear = (a: number, b: number) => Math.abs(a - b) < 0.1;

for (const encoding of ["compact", "plain"] as const) {
  test(`heights arrive in the ${encoding} stream, and are interpolated up a stair`, () =>
    LiveServer.during({ scene }, async (server) => {
      const client = server.join({ encoding });
      const appeared: Agent[] = [];
      client.onAppear((agent) => appeared.push(agent));
      const positions = [[-19, 11], [8, -6, 4], { x: 8, y: -6, z: 0 }] as const;
      const { ids } = await client.spawn({ positions });
      await waitFor("the agents", () => appeared.length === 3);
      const heights = ids.map((id) => appeared.find((agent) => agent.id === id)?.z ?? NaN);
      assert.deepEqual(heights.map(Math.round), [0, 4, 0]);
      assert.ok(isNear(client.targets[0].z, 4) && isNear(client.interpolate().targets[0].z, 4));

      const drawn = new Set<number>();
      await waitFor("the top of the stair", () => {
        const { agents } = client.interpolate();
        const z = agents.z[agents.indexOf(ids[0])];
        drawn.add(z);
        return isNear(z, 4);
      });
      assert.ok([...drawn].some((z) => z > 0.5 && z < 3.5 && !Number.isInteger(64 * z)));

      const { tick } = await client.pause();
      await new Promise((done) => client.onSnapshot((seen) => seen.tick >= tick && done(seen)));
      for (const { id, position } of (await client.listAgents()).agents) {
        const z = client.agents.z[client.agents.indexOf(id)];
        assert.ok(Math.abs(z - (position?.z ?? NaN)) <= 1 / 64, `agent ${id} is at ${z}`);
      }
    }));
}

test("the surface and the links are mirrored, and forgotten in a room that has none", () =>
  LiveServer.during({ scene }, async (server) => {
    const client = server.join();
    const surface = await waitFor("the surface", () => client.surface);
    const saved = (await client.getScene()).scene?.surface;
    assert.ok(surface.triangles.length > 0);
    assert.deepEqual([surface.vertices, surface.triangles], [saved?.vertices, saved?.triangles]);
    assert.deepEqual(client.links.get("rope")?.from, { x: 16, y: -1, z: 4 });

    await client.setLink({ id: "ladder", from: [14, 2], to: [14, -1, 4], kind: "climb" });
    await client.removeLink({ id: "rope" });
    await waitFor("the change", () => `${[...client.links.keys()]}` === "ladder");
    assert.equal(client.surface, surface);

    await server.stop("SIGKILL");
    writeFileSync(join(server.dir, "test.toml"), "spawns = [{ positions = [[0, 0]] }]");
    await server.start();
    await waitFor("the flat room", () => client.agents.count === 1);
    assert.deepEqual([client.surface, client.links.size, client.agents.z[0]], [undefined, 0, 0]);
  }));

// What a room keeps of its targets and profiles for viewers, through a crash too.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import type { Client } from "../../clients/typescript/src/client/node.js";
import { LiveServer, waitFor } from "./server.js";

async function withStorage(scene: string, work: (server: LiveServer) => Promise<void>) {
  const dir = mkdtempSync(join(tmpdir(), "hordewire-state-"));
  try {
    await LiveServer.during({ scene, flags: ["--state-dir", dir] }, work);
  } finally {
    rmSync(dir, { recursive: true });
  }
}

const idsOf = async (client: Client) => (await client.listTargets()).targets.map(({ id }) => id);

// The first is recovered from the journal, and the second from a checkpoint.
for (const signal of ["SIGKILL", "SIGTERM"] as const) {
  test(`a target goes on the very tick that its idle_timeout ends, across a ${signal}`, () =>
    withStorage("paused = true\nspawns = [{ positions = [[9, 0]] }]", async (server) => {
      const backend = server.join({ watch: false });
      for (const id of ["cleared", "idle", "moved", "set"]) {
        await backend.setTarget({ id, idleTimeout: 1 });
      }
      await backend.step({ ticks: 20 });
      await backend.setTarget({ id: "cleared", clear: ["idle_timeout"] });
      await backend.moveTarget({ id: "moved", position: { x: 5 }, maxSpeed: 0 });
      await backend.setTarget({ id: "set" });
      await backend.step({ ticks: 9 });
      const { stateHash } = await backend.status();
      await server.stop(signal);
      await server.start();

      assert.equal((await backend.status()).stateHash, stateHash);
      const { targets } = await backend.listTargets();
      assert.deepEqual(
        targets.map(({ idleTimeout, position }) => [idleTimeout, position?.x]),
        [undefined, 1, 1, 1].map((timeout) => [timeout, 0]),
      );
      await backend.step();
      assert.deepEqual(await idsOf(backend), ["cleared", "moved", "set"]);
      await backend.step({ ticks: 20 });
      assert.deepEqual(await idsOf(backend), ["cleared"]);
    }));

  test(`a profile is streamed with its original and its warnings, across a ${signal}`, () =>
    withStorage("profiles.default.surround.standoff = 3", async (server) => {
      const first = server.join();
      const infoOf = (client: Client) => waitFor("the profile", () => client.profiles.get(0));
      const made = await infoOf(first);
      assert.deepEqual([made.original, made.warnings], [undefined, []]);
      for (const profile of [{ surround: { standoff: 2 } }, { strike: { enabled: true } }]) {
        await first.setProfile({ name: "default", profile });
      }
      await server.stop(signal);
      await server.start();

      const { original, warnings } = await infoOf(server.join());
      assert.deepEqual(original, made.profile);
      assert.deepEqual(
        warnings.map(({ parameter }) => parameter),
        ["strike.reach"],
      );
    }));
}

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { LiveServer } from "./server.js";

const typedUse = `
import { Client, type v1 } from "hordewire";
const client = new Client();
const { ids, tick }: { ids: number[]; tick: number } = await client.spawn({ count: 1 });
const state: v1.AgentState = (await client.explain({ id: ids[0] + tick })).state;
// @ts-expect-error: a field that the schema does not have
await client.despawn({ agents: { states: [state] }, cause: 1 });
`;

test("packed and installed in an empty folder, it has its types and its examples play", () =>
  LiveServer.during({ scene: "" }, async (server) => {
    const game = join(server.dir, "game");
    const run = async (program: string, ...flags: string[]) =>
      (await promisify(execFile)(program, flags, { cwd: game, timeout: 200_000 })).stdout;
    mkdirSync(game);
    await run("npm", "pack", resolve("clients/typescript"));
    // Its dependencies are packed too, so that no registry is asked.
    const { dependencies } = JSON.parse(readFileSync("clients/typescript/package.json", "utf8"));
    const folders = Object.keys(dependencies).map((name) => resolve("node_modules", name));
    await run("npm", "pack", "--ignore-scripts", ...folders);
    const tarballs = readdirSync(game).map((name) => `./${name}`);
    await run(
      "npm",
      "install",
      "--prefix",
      ".",
      "--offline",
      "--no-audit",
      "--no-fund",
      ...tarballs,
    );

    writeFileSync(join(game, "use.mts"), typedUse);
    const tsc = resolve("node_modules/.bin/tsc");
    await run(tsc, "--noEmit", "--strict", "--module", "nodenext", "use.mts");
    copyFileSync(join(game, "node_modules/hordewire/examples/match.mjs"), join(game, "match.mjs"));
    assert.match(await run("node", "match.mjs", server.address), /^won, with 35 kills/m);

    copyFileSync(
      join(game, "node_modules/hordewire/examples/tower_defence.mts"),
      join(game, "towers.mts"),
    );
    const types = ["--types", "node", "--typeRoots", resolve("node_modules/@types")];
    await run(tsc, "--strict", "--module", "nodenext", ...types, "towers.mts");
    assert.match(
      await run("node", "towers.mjs", server.address, "--fast"),
      /^wave 3: .*\nwon, with \d+ lives, [1-9]\d+ gold and [1-9]\d+ kills/m,
    );
  }));

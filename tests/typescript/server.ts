// The real server, as a child process. Paths are from the project's root, where run-ts.sh runs.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, type ClientOptions } from "../../clients/typescript/src/client/node.js";

const program = join(process.env.HORDEWIRE_BIN ?? "build/bin", "hordewire");

/** Resolves with the first truthy value of `probe`, and throws if a minute brings none. */
export async function waitFor<Value>(
  what: string,
  probe: () => Value | Promise<Value>,
): Promise<NonNullable<Exclude<Value, false>>> {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(20)) {
    const value = await probe();
    if (value) return value as NonNullable<Exclude<Value, false>>;
  }
  throw new Error(`gave up waiting for ${what}`);
}

export class LiveServer {
  address = "127.0.0.1:0";
  /** The lines of its standard output. */
  readonly output: string[] = [];
  readonly dir = mkdtempSync(join(tmpdir(), "hordewire-"));
  private readonly keyFile = join(this.dir, "key");
  private readonly clients: Client[] = [];
  private flags: string[] = [];
  private process: ChildProcess | undefined;

  /** Serves `scene`, which is TOML, as the room "test", or else the demo, while `work` runs. */
  static async during<Value>(
    { scene, keyed, flags = [] }: { scene?: string; keyed?: boolean; flags?: string[] },
    work: (server: LiveServer) => Promise<Value>,
  ): Promise<Value> {
    const server = new LiveServer();
    const sceneFile = join(server.dir, "test.toml");
    writeFileSync(sceneFile, scene ?? "");
    writeFileSync(server.keyFile, "a key that only these tests have ever used");
    server.flags = [
      ...(scene === undefined ? ["demo"] : ["serve", sceneFile]),
      ...(keyed ? ["--key-file", server.keyFile] : []),
      ...flags,
    ];
    try {
      await server.start();
      return await work(server);
    } finally {
      for (const client of server.clients) client.close();
      await server.stop("SIGKILL");
      rmSync(server.dir, { recursive: true });
    }
  }

  /** On the port that it had before, if any. */
  async start(): Promise<void> {
    const flags = [...this.flags, "--listen", this.address, "--log-level", "error"];
    const child = spawn(program, flags, { stdio: ["ignore", "pipe", "inherit"] });
    this.process = child;
    const lines = createInterface(child.stdout).on("line", (text) => this.output.push(text));
    const [line] = await Promise.race([once(lines, "line"), once(child, "exit")]);
    if (typeof line !== "string") throw new Error("the server did not start");
    this.address = line.replace("listening on ", "");
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    if (this.process?.kill(signal)) await once(this.process, "exit");
    this.process = undefined;
  }

  /** For signals that do not end it, such as SIGSTOP. */
  signal(name: NodeJS.Signals): void {
    this.process?.kill(name);
  }

  /** A client that is closed with the server. */
  join(options: ClientOptions = {}): Client {
    const client = new Client({ server: this.address, connectTimeoutMs: 60_000, ...options });
    this.clients.push(client);
    return client;
  }

  /** As a backend, and without returning to the event loop. */
  call(command: string, fields: object): void {
    const flags = ["--server", this.address, "--token", this.token("backend")];
    execFileSync(`${program}-cli`, ["call", command, JSON.stringify(fields), ...flags]);
  }

  token(role: string, ...flags: string[]): string {
    return this.tokenFor("test", role, ...flags);
  }

  tokenFor(room: string, role: string, ...flags: string[]): string {
    const claims = ["--key-file", this.keyFile, "--role", role, "--room", room, ...flags];
    return execFileSync(program, ["token", ...claims], { encoding: "utf8" }).trim();
  }
}

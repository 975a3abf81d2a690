// The entry point under Node, which before version 22 has no WebSocket of its own.

import { WebSocket } from "ws";
import { Client as PortableClient } from "./client.js";
import type { ClientOptions } from "./types.js";

export * from "./index.js";

export class Client extends PortableClient {
  constructor(options: ClientOptions = {}) {
    super({ ...options, openSocket: options.openSocket ?? ((url) => new WebSocket(url)) });
  }
}

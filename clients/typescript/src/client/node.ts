// The entry point under Node, which before version 22 has no WebSocket of its own.

import { WebSocket } from "ws";
import type { ClientOptions } from "../base/types.js";
import { Client as PortableClient } from "./client.js";

export * from "./index.js";

export class Client extends PortableClient {
  constructor(options: ClientOptions = {}) {
    super({ ...options, openSocket: options.openSocket ?? ((url) => new WebSocket(url)) });
  }
}

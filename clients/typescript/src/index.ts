export { Client } from "./client.js";
export { HordewireError } from "./error.js";
export type { CommandName } from "./generated/commands.js";
export { agentStates, profileGroups } from "./generated/facts.js";
export type * as v1 from "./generated/public.js";
export type { Unsubscribe } from "./listeners.js";
export type * from "./types.js";

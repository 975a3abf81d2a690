export { HordewireError } from "../base/error.js";
export type { Unsubscribe } from "../base/listeners.js";
export type * from "../base/types.js";
export type { CommandName } from "../generated/commands.js";
export { agentStates, profileGroups } from "../generated/facts.js";
export type * as v1 from "../generated/public.js";
export type * from "../schema/types.js";
export { Client } from "./client.js";

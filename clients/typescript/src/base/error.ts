import type * as v1 from "../generated/messages.js";

/** A refused command, or the reason for a lost connection. */
export class HordewireError extends Error {
  override readonly name = "HordewireError";
  readonly code: v1.ErrorCode;
  /** Where the fault is, by the server's names: `commands[0].set_target.id`. It may be empty. */
  readonly field: string;

  constructor(code: v1.ErrorCode, message: string, field = "") {
    super(field ? `${field}: ${message}` : message);
    this.code = code;
    this.field = field;
  }
}

export function fromServer(error: v1.Error): HordewireError {
  return new HordewireError(error.code, error.message, error.field);
}

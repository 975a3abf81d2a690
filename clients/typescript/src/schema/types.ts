// The types that generated code is written in terms of.

export interface RequestOptions {
  /** For a request that must happen once even if this process restarts. Left out, one is made. */
  requestId?: string;
}

interface Named {
  /** As in this library's messages, such as `maxSpeed`. */
  readonly key: string;
  /** As in scene files and in `clear`, such as `max_speed`. */
  readonly name: string;
  readonly help: string;
}

export type Parameter = Named &
  Readonly<
    | { type: "number"; initial: number; min: number; max: number; unit: string; integer: boolean }
    | { type: "flag"; initial: boolean }
    | { type: "choice"; initial: string; choices: readonly string[] }
    | { type: "name"; initial: string }
    | { type: "tags"; initial: readonly string[] }
  >;

export interface ParameterGroup extends Named {
  readonly parameters: readonly Parameter[];
}

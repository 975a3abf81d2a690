import type { Client, v1 } from "hordewire";
import type { Notices } from "../base/notices.js";
import type { Value } from "./controls.js";

/** By the keys of a group and of a parameter. */
export type Values = Record<string, Record<string, Value>>;

function patched(values: Values, patch: Values = {}): Values {
  const groups = Object.keys(patch).map((key) => [key, { ...values[key], ...patch[key] }]);
  return { ...values, ...Object.fromEntries(groups) };
}

/** Changes to profiles that are on their way to the room. A drag makes many, so they are merged. */
export class ProfileEdits {
  private readonly unsent = new Map<string, Values>();
  private readonly unanswered = new Map<string, Values>();
  private sending: Promise<boolean> | undefined;

  constructor(
    private readonly client: Client,
    private readonly notices: Notices,
    private readonly onChange: () => void,
  ) {}

  add(name: string, patch: Values): void {
    this.unsent.set(name, patched(this.unsent.get(name) ?? {}, patch));
    this.sending ??= this.send();
    this.onChange();
  }

  /** A profile as it will be once all has been sent. */
  valuesOf({ name, profile }: v1.ProfileInfo): Values {
    return patched(patched(profile as Values, this.unanswered.get(name)), this.unsent.get(name));
  }

  /** Resolves when nothing is on its way, with whether the room took all that was. */
  async settle(): Promise<boolean> {
    return (await this.sending) ?? true;
  }

  private async send(): Promise<boolean> {
    let tookAll = true;
    for (const [name, profile] of this.unsent) {
      this.unsent.delete(name);
      this.unanswered.set(name, profile);
      const result = await this.notices.attempt(() => this.client.setProfile({ name, profile }));
      tookAll &&= result !== undefined;
      this.unanswered.delete(name);
      this.onChange();
    }
    this.sending = undefined;
    return tookAll;
  }
}

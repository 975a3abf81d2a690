import type { Client, v1 } from "hordewire";
import { h } from "../base/dom.js";
import type { Notices } from "../base/notices.js";
import { nameOf } from "../map/level.js";

const MAX_UNDOS = 100;
/** In a larger crowd, finding who was told to chase a player would hold the room up. */
const MAX_SEARCHED_AGENTS = 20_000;

/** Removes obstacles and players, and keeps the commands that bring each back as it was. */
export class Eraser {
  readonly undoButton = h("button", { disabled: true, onclick: () => this.undo() }, "Undo");
  private readonly erased: { name: string; commands: v1.CommandInit[] }[] = [];
  private epoch: number | undefined;

  constructor(
    private readonly client: Client,
    private readonly notices: Notices,
  ) {
    this.epoch = client.session?.epoch;
    // A room that has started again may have its walls back, or have other ones.
    client.onState(() => {
      if (client.session?.epoch !== this.epoch) this.erased.length = 0;
      this.epoch = client.session?.epoch;
      this.refresh();
    });
  }

  eraseObstacle(obstacle: v1.Obstacle): void {
    void this.notices.attempt(async () => {
      await this.client.removeObstacle({ id: obstacle.id });
      this.remember(nameOf(obstacle), [{ setObstacle: obstacle }]);
    });
  }

  eraseTarget(id: string): void {
    void this.notices.attempt(async () => {
      const commands = await this.describeTarget(id);
      await this.client.removeTarget({ id });
      this.remember(id, commands);
    });
  }

  async undo(): Promise<void> {
    const last = this.erased.pop();
    if (!last) return;
    const done = await this.notices.attempt(() => this.client.batch(last.commands));
    if (done) this.notices.say(`Put ${last.name} back.`);
    else this.erased.push(last);
    this.refresh();
  }

  private remember(name: string, commands: v1.CommandInit[]): void {
    if (this.erased.push({ name, commands }) > MAX_UNDOS) this.erased.shift();
    this.notices.say(`Erased ${name}.`);
    this.refresh();
  }

  private refresh(): void {
    const last = this.erased.at(-1);
    this.undoButton.disabled = !last;
    this.undoButton.title = last ? `Put ${last.name} back` : "";
  }

  /**
   * Only a scene has a target's path, and which agents were told to chase it. A scene gives those
   * agents by their places, so they are listed in the same tick to learn their ids.
   */
  private async describeTarget(id: string): Promise<v1.CommandInit[]> {
    const agents = this.client.agents.count <= MAX_SEARCHED_AGENTS;
    const listing = { agents: { target: id }, limit: MAX_SEARCHED_AGENTS };
    const { results } = await this.client.batch([
      { getScene: { agents } },
      { listAgents: listing },
    ]);
    const { targets = [], spawns = [] } = results[0].getScene?.scene ?? {};
    const keyOf = (place?: v1.Vec2) => `${place?.x} ${place?.y} ${place?.z}`;
    const told = spawns.filter(({ target }) => target === id);
    const places = new Set(told.flatMap(({ positions }) => positions.map(keyOf)));
    const chasers = results[1].listAgents?.agents ?? [];
    const ids = chasers.filter(({ position }) => places.has(keyOf(position))).map((one) => one.id);
    const { path, ...target } = targets.find((one) => one.id === id) ?? { id, path: undefined };
    const walk = path?.points.length ? path : undefined;
    const commands: v1.CommandInit[] = [{ setTarget: { ...target, path: walk } }];
    return ids.length > 0
      ? [...commands, { updateAgents: { agents: { ids }, target: id } }]
      : commands;
  }
}

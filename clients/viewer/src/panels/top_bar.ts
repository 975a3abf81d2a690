import type { Client } from "hordewire";
import { count, h, iconButton, setChoices, setText } from "../base/dom.js";
import { goTo } from "../base/link.js";
import type { Notices } from "../base/notices.js";
import type { Pulse } from "../base/pulse.js";

/** The room's name or a choice of rooms, how it is running, and pause and step. */
export class TopBar {
  readonly element: HTMLElement;
  private readonly rooms = h("select", {
    ariaLabel: "Room",
    disabled: true,
    onchange: () => goTo({ room: this.rooms.value }),
  });
  private readonly light = h("span", "light");
  private readonly agents = h("span", "figure tally");
  private readonly clock = h("span", "figure wide");
  private readonly pauseButton = iconButton("pause", "Pause", () => this.togglePause());
  private readonly resumeButton = iconButton("resume", "Resume", () => this.togglePause());
  private tick = 0;
  private paused = false;
  private mayListRooms: boolean;

  constructor(
    private readonly client: Client,
    private readonly notices: Notices,
    private readonly pulse: Pulse,
  ) {
    const { room = "", role = "" } = client.session ?? {};
    const step = iconButton("step", "Step one tick", () => this.step());
    this.mayListRooms = client.may("listRooms");
    setChoices(this.rooms, [room]);
    this.element = h(
      "header",
      "top",
      h("h1", {}, h("img", { src: "icon.svg", alt: "" }), h("span", "wide", "hordewire")),
      this.rooms,
      this.light,
      this.agents,
      this.clock,
      h("span", { className: "role wide", title: "What your token allows" }, role),
      client.may("pause") && h("span", "clockwork", this.pauseButton, this.resumeButton, step),
    );
    // A spectator may not ask, but can see that the tick stands while snapshots go on.
    client.onSnapshot(({ tick }) => {
      if (!client.may("status")) this.paused = tick === this.tick;
      this.tick = tick;
    });
  }

  refresh(): void {
    const agents = this.client.agents.count;
    const status = this.pulse.status === "live" && this.paused ? "paused" : this.pulse.status;
    this.light.dataset.status = status;
    setText(this.light, status);
    setText(this.agents, agents === 1 ? "1 agent" : `${count(agents)} agents`);
    setText(this.clock, `tick ${count(this.tick)}`);
    this.pauseButton.hidden = this.paused;
    this.resumeButton.hidden = !this.paused;
  }

  setPaused(paused: boolean): void {
    this.paused = paused;
    this.refresh();
  }

  async listRooms(): Promise<void> {
    if (!this.mayListRooms || document.activeElement === this.rooms) return;
    try {
      setChoices(
        this.rooms,
        (await this.client.listRooms()).rooms.map((room) => room.name),
      );
      this.rooms.disabled = false;
    } catch {
      // A backend's token may be for one room only.
      this.mayListRooms = false;
    }
  }

  togglePause(): void {
    const pause = !this.paused;
    void this.notices.attempt(async () => {
      await (pause ? this.client.pause() : this.client.resume());
      this.setPaused(pause);
    });
  }

  step(): void {
    void this.notices.attempt(async () => {
      await Promise.all([this.paused || this.client.pause(), this.client.step()]);
      this.setPaused(true);
    });
  }
}

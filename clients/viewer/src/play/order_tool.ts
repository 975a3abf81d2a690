import type { v1 } from "hordewire";
import { count, h } from "../base/dom.js";
import { GOOD } from "../base/palette.js";
import { distance, Extent, type Point } from "../map/geometry.js";
import { holds } from "../map/heights.js";
import { placeInRow } from "../map/map_view.js";
import { CLICK, REACH_PIXELS, type Tool, type Workbench } from "./tool.js";

const MAX_MARKED = 2000;
const FLEE_SECONDS = 5;

const ORDERS: Record<string, (place: Point) => v1.OrderInit> = {
  move: (moveTo) => ({ moveTo }),
  "attack-move": (moveTo) => ({ moveTo, fight: true }),
  investigate: (investigate) => ({ investigate, fight: true }),
  flee: (flee) => ({ flee, seconds: FLEE_SECONDS }),
  dismiss: () => ({}),
};

/** A drag selects the agents in a box, and a click gives them an order. */
export function order({ client, map, notices }: Workbench): Tool {
  const { pen } = map;
  const choices = Object.keys(ORDERS).map((name) => h("option", { value: name }, name));
  const kind = h("select", { ariaLabel: "Order to give" }, ...choices);
  let drag: { from: Point; to: Point } | undefined;
  let ids = new Uint32Array(0);
  let epoch = client.session?.epoch;

  const select = (box: Extent) => {
    const { agents } = client.interpolate();
    const isInside = (agent: Point) =>
      box.touches(new Extent().add(agent)) && map.cutaway.isAgentOnTop(agent);
    ids = agents.id.subarray(0, agents.count).filter((_, i) => isInside(placeInRow(agents, i)));
    epoch = client.session?.epoch;
  };
  const send = (place: Point) => {
    if (ids.length === 0) return notices.say("Drag a box round some agents first.");
    void notices.attempt(() =>
      client.updateAgents({ agents: { ids }, order: ORDERS[kind.value](place) }),
    );
  };
  const markSelected = (pointer: Point | undefined) => {
    const { agents } = client.interpolate();
    for (const id of ids.subarray(0, MAX_MARKED)) {
      const row = agents.indexOf(id);
      if (row >= 0 && holds(map.cutaway.range, agents.z[row]))
        pen.ring({ x: agents.x[row], y: agents.y[row] }, 0.4 + pen.pixels(2), GOOD, { width: 1 });
    }
    if (pointer && ids.length > 0) pen.tag(`${count(ids.length)} selected`, pointer, GOOD, -28);
  };
  return {
    name: "Order",
    icon: "order",
    hint: `Drag to select. ${CLICK} to order`,
    isAllowed: client.may("updateAgents"),
    options: [kind],
    drafts: true,
    hold(point) {
      const to = map.placeAt(point);
      drag = { from: drag?.from ?? to, to };
    },
    release(completed) {
      const ended = drag;
      drag = undefined;
      if (!completed || !ended) return;
      if (distance(ended.from, ended.to) < pen.pixels(REACH_PIXELS)) send(ended.to);
      else select(new Extent().add(ended.from).add(ended.to));
    },
    update(pointer) {
      // In a room that has been made anew, the same ids are other agents.
      if (epoch !== client.session?.epoch) ids = ids.subarray(0, 0);
      markSelected(pointer);
      if (!drag) return;
      const { from, to } = drag;
      pen.line([from, { x: to.x, y: from.y }, to, { x: from.x, y: to.y }, from], GOOD, {
        dashed: true,
      });
    },
  };
}

// The list of tools, and those of them that look at the room or play in it.

import { count, h, setChoices } from "../base/dom.js";
import { ACCENT, GOOD } from "../base/palette.js";
import { distance, type Point } from "../map/geometry.js";
import { placeInRow } from "../map/map_view.js";
import { door, erase, wall } from "./level_tools.js";
import { order } from "./order_tool.js";
import { CLICK, IS_TOUCH_SCREEN, REACH_PIXELS, type Tool, type Workbench } from "./tool.js";

const WAVE_SIZES = [20, 200, 2000, 20_000, 100_000];

export function makeTools(bench: Workbench): Tool[] {
  return [inspect, play, shoot, wave, wall, erase, door, order]
    .map((make) => make(bench))
    .filter((tool) => tool.isAllowed);
}

function inspect({ client, map, inspector }: Workbench): Tool {
  const mayExplain = client.may("explain");
  const pick = (place: Point): string | number | undefined => {
    const { agents, targets } = client.interpolate();
    const reach = map.pen.pixels(REACH_PIXELS);
    let nearest = { subject: undefined as string | number | undefined, gap: reach + 1 };
    for (const target of targets) {
      const gap = distance(target, place);
      if (gap < nearest.gap && map.cutaway.isOnTop(target)) nearest = { subject: target.id, gap };
    }
    for (let i = 0; mayExplain && i < agents.count; ++i) {
      const gap = Math.hypot(agents.x[i] - place.x, agents.y[i] - place.y);
      if (gap < nearest.gap && map.cutaway.isAgentOnTop(placeInRow(agents, i)))
        nearest = { subject: agents.id[i], gap };
    }
    return nearest.subject;
  };
  return {
    name: mayExplain ? "Inspect" : "Look",
    icon: "inspect",
    hint: mayExplain
      ? `${CLICK} an agent to see what it is thinking.${IS_TOUCH_SCREEN ? "" : " Drag to pan."}`
      : `Drag to pan. ${CLICK} a player to follow them.`,
    isAllowed: true,
    click(point) {
      const subject = pick(map.camera.toWorld(point));
      if (typeof subject === "string") map.camera.follow(subject);
      else inspector.select(subject);
    },
  };
}

function play({ map, hero }: Workbench): Tool {
  let held = false;
  return {
    name: "Play",
    icon: "play",
    hint: IS_TOUCH_SCREEN
      ? "Tap where to run. Two fingers move the view."
      : "Click where to run, or use WASD or the arrow keys.",
    isAllowed: hero.mayPlay,
    choose: () => void hero.enter(),
    hold(point) {
      if (!held && !hero.target) void hero.enter();
      held = true;
      hero.legs.setGoal(map.placeAt(point));
    },
    release(completed) {
      held = false;
      if (!completed) hero.legs.setGoal(undefined);
    },
    update(pointer) {
      const { pen } = map;
      const { route } = hero.legs;
      if (held && pointer) hero.legs.setGoal(pointer);
      if (!hero.target || route.length === 0) return;
      pen.line([hero.target, ...route], `${GOOD}70`, { dashed: true });
      pen.ring(route.at(-1) as Point, pen.pixels(6), GOOD);
    },
  };
}

function shoot({ client, map, hero }: Workbench): Tool {
  return {
    name: "Shoot",
    icon: "shoot",
    hint: `Hold to fire. ${IS_TOUCH_SCREEN ? "Two fingers move the view." : "The keys still move you."}`,
    isAllowed: client.may("despawn"),
    choose: () => void hero.enter(),
    hold(point) {
      const isFirst = !hero.aim;
      hero.aim = map.placeAt(point);
      if (isFirst && !hero.target) void hero.enter();
      else if (isFirst) hero.shoot(hero.aim, client.interpolate().tick);
    },
    release() {
      hero.aim = undefined;
    },
    update(pointer) {
      if (hero.aim && pointer) hero.aim = pointer;
    },
  };
}

function wave({ client, map, hero, notices }: Workbench): Tool {
  const sizes = WAVE_SIZES.map((size) => h("option", { value: `${size}` }, count(size)));
  const size = h("select", { ariaLabel: "Size of the wave" }, ...sizes);
  const profile = h("select", { ariaLabel: "Profile of the wave" });
  size.value = "200";
  const listProfiles = () =>
    setChoices(
      profile,
      [...client.profiles.values()].map((p) => p.name),
    );
  client.onScene(listProfiles);
  const radius = () => {
    const info = [...client.profiles.values()].find(({ name }) => name === profile.value);
    return 1.6 * (info?.profile?.body?.radius ?? 0.4) * Math.sqrt(Number(size.value));
  };
  return {
    name: "Wave",
    icon: "wave",
    hint: `${CLICK} to spawn`,
    isAllowed: client.may("spawn"),
    options: [size, profile],
    choose: listProfiles,
    async click(point) {
      const area = { circle: { center: map.placeAt(point), radius: radius() } };
      const fields = { count: Number(size.value), profile: profile.value, target: hero.target?.id };
      const result = await notices.attempt(() => client.spawn({ ...fields, area }));
      if (result?.shortfall) notices.say(`${count(result.shortfall)} found no free ground there.`);
    },
    update(pointer) {
      if (pointer) map.pen.ring(pointer, radius(), ACCENT, { dashed: true });
    },
  };
}

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { waitFor } from "../typescript/server.js";
import { PHONE } from "./browser.js";
import { Fingers, type Spot } from "./fingers.js";
import {
  button,
  field,
  groundOf,
  isNear,
  letTimePass,
  onStage,
  pixelsOf,
  placeOf,
  sceneOf,
  yard,
} from "./stage.js";

const post = `${yard}profiles.default.movement.max_speed = 0\nspawns = [{ positions = [[0, 12]] }]\n`;
const onPhone = (scene: string, work: Parameters<typeof onStage>[1]) =>
  onStage(scene, work, { device: PHONE });

test("a scroll that starts on a slider changes nothing, and a drag along it does", () =>
  onPhone(post, async (stage) => {
    const { page, backend } = stage;
    const fingers = await Fingers.on(page);
    const slider = field(page, "movement.acceleration slider");
    const grip = async (): Promise<Spot> => {
      await slider.evaluate((element) => element.scrollIntoView({ block: "center" }));
      const box = await slider.boundingBox();
      assert.ok(box);
      return [box.x + 0.7 * box.width, box.y + box.height / 2];
    };
    await button(page, "Tune").tap();
    let [x, y] = await grip();
    await fingers.drag([[x, y]], [[x + 40, y]]);
    const acceleration = async () =>
      (await sceneOf(backend)).profiles.default.movement?.acceleration ?? 0;
    await waitFor("the change", async () => (await acceleration()) > 40);
    await letTimePass(stage);

    const before = (await backend.getScene()).profileVersions;
    [x, y] = await grip();
    await fingers.drag([[x - 150, y]], [[x - 144, y - 90]]);
    await letTimePass(stage);
    assert.ok(((await slider.boundingBox())?.y ?? y) < y - 50);
    assert.deepEqual((await backend.getScene()).profileVersions, before);
  }));

test("two fingers move only the view, and one still runs and fires", () =>
  onPhone(post, async (stage) => {
    const { page, backend } = stage;
    const fingers = await Fingers.on(page);
    const showAll = () => button(page, "Show the whole room").tap();
    for (const tool of ["Play", "Shoot", "Wall"]) {
      await button(page, tool).tap();
      const start = await waitFor("the guest", () => placeOf(backend));
      await letTimePass(stage);
      await showAll();
      await letTimePass(stage);
      const view = await groundOf(page);
      const [x, y] = await pixelsOf(page, 0, 12);
      const from: Spot[] = [0, 60].map((dx) => [x + dx, y]);
      await fingers.drag(
        from,
        [-40, 110].map((dx) => [x + dx, y + 30]),
      );
      await letTimePass(stage);
      assert.notEqual(await groundOf(page), view);
      assert.ok(isNear(await placeOf(backend), start.x, start.y), tool);
      assert.equal((await backend.status()).agents, 1, tool);
    }
    assert.deepEqual((await sceneOf(backend)).obstacles, []);

    await button(page, "Play").tap();
    await showAll();
    await page.touchscreen.tap(...(await pixelsOf(page, 0, 6)));
    await waitFor("the run", async () => isNear(await placeOf(backend), 0, 6));
    await button(page, "Shoot").tap();
    await showAll();
    await page.touchscreen.tap(...(await pixelsOf(page, 0, 12)));
    await waitFor("the kill", async () => (await backend.status()).agents === 0);
  }));

test("a finger can stop playing", () =>
  onPhone(post, async ({ page, backend }) => {
    await button(page, "Play").tap();
    await waitFor("the guest", () => placeOf(backend));
    await button(page, "Stop playing").tap();
    assert.equal(await button(page, "Inspect").getAttribute("aria-pressed"), "true");
    await button(page, "Stop playing").waitFor({ state: "hidden" });
    await waitFor("the leaving", async () => !(await placeOf(backend)));
  }));

test("a finger's first tap lights an obstacle, and only its second erases it", () =>
  onPhone(`${post}obstacles = [{ id = "rock", circle.radius = 3 }]`, async (stage) => {
    const { page, backend } = stage;
    const count = async () => (await sceneOf(backend)).obstacles.length;
    await button(page, "Erase").tap();
    await page.touchscreen.tap(...(await pixelsOf(page, 0, 0)));
    await letTimePass(stage);
    assert.equal(await count(), 1);
    await page.touchscreen.tap(...(await pixelsOf(page, 0, 0)));
    await waitFor("the erasing", async () => (await count()) === 0);
    await button(page, "Undo").tap();
    await waitFor("the undoing", async () => (await count()) === 1);
  }));

/** How much of the screen is map with nothing over it, and the controls that cannot be tapped. */
function measure(page: Page): Promise<{ mapShare: number; unusable: string[] }> {
  return page.evaluate(() => {
    const map = document.querySelector(".surface") as Element;
    const over = [...document.querySelectorAll(".plate, .tools")];
    const isIn = (x: number, y: number) => (element: Element) => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      return x >= left && x < right && y >= top && y < bottom;
    };
    let free = 0;
    for (let x = 2; x < innerWidth; x += 4) {
      for (let y = 2; y < innerHeight; y += 4) {
        if (isIn(x, y)(map) && !over.some(isIn(x, y))) free += 16;
      }
    }
    const controls = document.querySelectorAll(
      ":is(header, nav, main, footer) :is(button, select)",
    );
    const unusable = [...controls].filter((control) => {
      const { x, y, width, height, right, bottom } = control.getBoundingClientRect();
      const isOnTop = control.contains(document.elementFromPoint(x + width / 2, y + height / 2));
      const spills = right > innerWidth || bottom > innerHeight;
      return width > 0 && (!isOnTop || spills || Math.min(width, height) < 24);
    });
    return {
      mapShare: free / (innerWidth * innerHeight),
      unusable: unusable.map((control) => control.ariaLabel ?? control.textContent ?? ""),
    };
  });
}

for (const [width, height] of [
  [320, 568],
  [568, 320],
  [844, 390],
]) {
  test(`at ${width} by ${height} the map has room, and every control can be tapped`, () =>
    onStage(
      post,
      async ({ page, backend }) => {
        const expectRoom = async (least: number) => {
          const { mapShare, unusable } = await measure(page);
          assert.deepEqual(unusable, []);
          assert.ok(mapShare > least, `the map has ${mapShare} of the screen`);
        };
        await button(page, "Wave").tap();
        await expectRoom(0.66);
        const map = await page.getByLabel("Map of the room").boundingBox();
        const tools = await field(page, "Tools").boundingBox();
        assert.ok(map && tools);
        const isBeside = tools.y >= map.y + map.height - 1 || tools.x + tools.width <= map.x + 1;
        assert.ok(isBeside, "the tools cover the map");
        await page.getByLabel("Map of the room").tap();
        await waitFor("the wave", async () => (await backend.status()).agents === 201);
        await button(page, "Tune").tap();
        await expectRoom(0.27);
        const spills = await page
          .locator(".page :is(button, select, input)")
          .evaluateAll(
            (all) => all.filter((e) => e.getBoundingClientRect().right > innerWidth).length,
          );
        assert.equal(spills, 0);
      },
      { device: { ...PHONE, viewport: { width, height } } },
    ));
}

// For tests that use the viewer as a person does, and ask the server what came of it.

import assert from "node:assert/strict";
import type { BrowserContextOptions, Page } from "playwright-core";
import type { Client, v1 } from "../../clients/typescript/src/client/node.js";
import { LiveServer, waitFor } from "../typescript/server.js";
import { type Visit, visit, withBrowser } from "./browser.js";

const SMALL_LAPTOP = { viewport: { width: 1000, height: 640 } };
export const yard = "bounds = { min = [-30, -20], max = [30, 20] }\n";

interface Stage extends Visit {
  server: LiveServer;
  backend: Client;
}

/** Opens the viewer on a scene, and fails if the page has any problem by the end. */
export function onStage(
  scene: string,
  work: (stage: Stage) => Promise<void>,
  {
    device = SMALL_LAPTOP,
    keyed = false,
  }: { device?: BrowserContextOptions; keyed?: boolean } = {},
): Promise<void> {
  return LiveServer.during({ scene, keyed }, (server) =>
    withBrowser(async (browser) => {
      const backend = server.join({ watch: false, token: keyed ? server.token("backend") : "" });
      const { page, problems } = await visit(browser, `http://${server.address}/`, device);
      if (!keyed) await page.getByText(/^[1-9]\d* agents?$/).waitFor();
      await work({ page, problems, server, backend });
      assert.deepEqual(problems, []);
    }),
  );
}

/** Where a place in the yard is on the page, while the map shows the whole of it. */
export async function pixelsOf(
  page: Page,
  x: number,
  y: number,
  ySign = -1,
): Promise<[number, number]> {
  const box = await page.getByLabel("Map of the room").boundingBox();
  assert.ok(box);
  const scale = Math.min(box.width / 62, box.height / 42);
  return [box.x + box.width / 2 + x * scale, box.y + box.height / 2 + ySign * y * scale];
}

export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
export const isNear = (a: v1.Vec2 | undefined, x: number, y: number) =>
  !!a && Math.hypot(a.x - x, a.y - y) < 0.5;
export const sceneOf = async (backend: Client) => (await backend.getScene()).scene as v1.Scene;

export async function clickAt(page: Page, x: number, y: number): Promise<void> {
  await page.mouse.click(...(await pixelsOf(page, x, y)));
}

/** The colour on the screen at a point, as a browser reads it back from a screenshot. */
export async function colorAt(page: Page, [x, y]: [number, number]): Promise<number[]> {
  const png = await page.screenshot({ clip: { x, y, width: 1, height: 1 } });
  return page.evaluate(
    async (bytes) => {
      const context = new OffscreenCanvas(1, 1).getContext("2d");
      context?.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
      return [...(context?.getImageData(0, 0, 1, 1).data ?? [])];
    },
    [...png],
  );
}

export const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });

/** Where the one target that is called `id`, or whose id starts so, stands. */
export async function placeOf(backend: Client, id = "guest"): Promise<v1.Vec2 | undefined> {
  return (await backend.listTargets()).targets.find((one) => one.id.startsWith(id))?.position;
}

/** Joins in as a guest, and then shows the whole yard again so that `pixelsOf` holds. */
export async function joinIn(page: Page): Promise<void> {
  await button(page, "Play").click();
  await page.getByRole("button", { name: /^guest/ }).waitFor();
  await button(page, "Show the whole room").click();
}

/** Resolves once the page has drawn again and the room has run on, for asking what did not happen. */
export async function letTimePass({
  page,
  backend,
}: Pick<Stage, "page" | "backend">): Promise<void> {
  await page.evaluate(async () => {
    for (let frame = 0; frame < 3; ++frame) await new Promise(requestAnimationFrame);
  });
  const { tick } = await backend.status();
  await waitFor("ten ticks", async () => (await backend.status()).tick >= tick + 10);
}

/** The ground and the obstacles as they are drawn, which changes when the view does. */
export function groundOf(page: Page): Promise<string> {
  return page.evaluate(() => (document.querySelector("canvas") as HTMLCanvasElement).toDataURL());
}

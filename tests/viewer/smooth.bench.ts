// How smoothly the viewer draws a running horde at close zoom, on a clear link and on a poor one.

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { Page } from "playwright-core";
import { LiveServer } from "../typescript/server.js";
import { visit, withBrowser } from "./browser.js";

const SECONDS = 30;
const SEGMENT_BYTES = 1400;
const SMALL = { viewport: { width: 900, height: 500 } };
const scene = `
bounds = { min = [-30, -20], max = [30, 20] }
spawns = [{ count = 300, area.circle.radius = 14 }]
[[targets]]
id = "p"
path = { points = [[12, 7], [-12, 7], [-12, -7], [12, -7]], speed = 4.5, loop = true }
`;

interface Weather {
  loss: number;
  roundTripMs: number;
}
interface Frame {
  ms: number;
  x: number[];
  y: number[];
}

/** Passes bytes on as TCP would: what is lost comes a round trip later, and holds up all behind it. */
function relay(from: Socket, to: Socket, { loss, roundTripMs }: Weather): void {
  let queue = Promise.resolve();
  let segments = 0;
  from.setNoDelay().on("data", (bytes: Buffer) => {
    const lostBefore = Math.floor(segments * loss);
    segments += Math.ceil(bytes.length / SEGMENT_BYTES);
    const trips = Math.floor(segments * loss) > lostBefore ? 1.5 : 0.5;
    const due = new Promise((resolve) => setTimeout(resolve, trips * roundTripMs));
    queue = queue.then(() => due).then(() => void to.write(bytes));
  });
  from.on("error", () => to.destroy()).on("close", () => to.destroy());
}

/** The positions that the page gives the graphics card, which are the first two of its columns. */
function film(page: Page): Promise<Frame[]> {
  return page.evaluate(async (ms) => {
    const frames: Frame[] = [];
    let columns: number[][] = [];
    const gl = WebGL2RenderingContext.prototype;
    gl.bufferData = new Proxy(gl.bufferData, {
      apply(upload, self, args) {
        const [x, y] = [columns[0], [...args[1].subarray(0, args[4])]];
        if (columns.push(y) === 2 && x) frames.push({ ms: performance.now(), x, y });
        return Reflect.apply(upload, self, args);
      },
    });
    for (const end = performance.now() + ms; performance.now() < end; columns = []) {
      await new Promise(requestAnimationFrame);
    }
    return frames;
  }, 1000 * SECONDS);
}

/** How hard each agent seems to accelerate, in m/s², between frames that are about 50 ms apart. */
function accelerationsIn(all: Frame[]): Float64Array {
  const frames: Frame[] = [];
  for (const frame of all) if (frame.ms > (frames.at(-1)?.ms ?? 0) + 42) frames.push(frame);
  return Float64Array.from(
    frames.slice(2).flatMap((c, at) => {
      const [a, b] = [frames[at], frames[at + 1]];
      const along = (axis: "x" | "y", i: number) =>
        (c[axis][i] - b[axis][i]) / (c.ms - b.ms) - (b[axis][i] - a[axis][i]) / (b.ms - a.ms);
      return a.x.map((_, i) => (2e6 * Math.hypot(along("x", i), along("y", i))) / (c.ms - a.ms));
    }),
  ).sort();
}

for (const weather of [
  { loss: 0, roundTripMs: 0 },
  { loss: 0.02, roundTripMs: 100 },
]) {
  await LiveServer.during({ scene }, async (server) => {
    const proxy = createServer((near) => {
      const far = connect(Number(server.address.split(":")[1]), "127.0.0.1");
      relay(near, far, weather);
      relay(far, near, weather);
    }).listen(0, "127.0.0.1");
    await once(proxy, "listening");
    const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/`;
    const frames = await withBrowser(async (browser) => {
      const { page } = await visit(browser, url, SMALL);
      await page.getByText("300 agents").waitFor();
      await page.getByLabel("Map of the room").hover();
      await page.mouse.wheel(0, -500);
      await page.waitForTimeout(4000);
      await page.screenshot({ path: "build/smooth.png" });
      return film(page);
    });
    proxy.close();
    const sorted = accelerationsIn(frames);
    const at = (share: number) => sorted[Math.floor(share * sorted.length)].toFixed(1);
    console.log(`viewer, ${100 * weather.loss}% loss and ${weather.roundTripMs} ms: \
${(frames.length / SECONDS).toFixed(0)} frames a second, drawn acceleration ${at(0.5)} m/s² at the median \
and ${at(0.99)} at the 99th percentile`);
  });
}

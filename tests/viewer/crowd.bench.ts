// What the viewer costs with 100,000 running agents in view.

import { LiveServer } from "../typescript/server.js";
import { LAPTOP, visit, withBrowser } from "./browser.js";

const SECONDS = 10;
const scene = `
targets = [{ id = "p", path = { points = [[200, 0], [-200, 0]], speed = 6, loop = true } }]
spawns = [{ count = 100000, area.circle.radius = 400 }]
`;

await LiveServer.during({ scene }, (server) =>
  withBrowser(async (browser) => {
    const { page } = await visit(browser, `http://${server.address}/`, LAPTOP);
    await page.getByText("100,000 agents").waitFor();
    const tools = await page.context().newCDPSession(page);
    await tools.send("Performance.enable");
    const frames = await page.evaluate(async (ms) => {
      let count = 0;
      for (const end = performance.now() + ms; performance.now() < end; ++count) {
        await new Promise(requestAnimationFrame);
      }
      return count;
    }, 1000 * SECONDS);
    const { metrics } = await tools.send("Performance.getMetrics");
    const script = metrics.find(({ name }) => name === "ScriptDuration")?.value ?? Number.NaN;
    const clickedAtMs = performance.now();
    await page.mouse.click(500, 400);
    await page.getByText("Steering").waitFor();
    console.log(`
viewer, 100,000 agents, drawn in software: ${(frames / SECONDS).toFixed(1)} frames a second, \
script ${Math.round((100 * script) / SECONDS)}% of the time, \
${Math.round(performance.now() - clickedAtMs)} ms from a click to its explanation`);
  }),
);

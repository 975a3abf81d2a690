// Photographs the viewer on the demo, for the README and the manual.

import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { LiveServer, waitFor } from "../tests/typescript/server.js";
import { LAPTOP, PHONE, visit, withBrowser } from "../tests/viewer/browser.js";

interface Shot {
  name: string;
  device: BrowserContextOptions;
  tick: number;
  /** So many of the ticks run with the page open, which fills its charts. With none it is paused. */
  liveTicks: number;
  arrange?(page: Page): Promise<void>;
}

async function photograph(server: LiveServer, browser: Browser, shot: Shot): Promise<void> {
  const backend = server.join({ watch: false });
  const paused = await backend.pause();
  await backend.step({ ticks: shot.tick - shot.liveTicks - paused.tick });
  const { page, problems } = await visit(browser, `http://${server.address}/`, shot.device);
  await page.getByText(/^[1-9][\d,]+ agents$/).waitFor();
  if (shot.liveTicks > 0) await backend.resume();
  await shot.arrange?.(page);
  await waitFor("the moment", async () => (await backend.status()).tick >= shot.tick);
  await page.screenshot({ path: `docs/images/${shot.name}.png` });
  await page.close();
  if (problems.length > 0) throw new Error(problems.join("\n"));
}

async function followAChasingGuard(page: Page): Promise<void> {
  await waitFor("a guard who sees somebody", async () => {
    await page.getByRole("button", { name: "Horde" }).click();
    await page.getByRole("button", { name: /^guard/ }).click();
    return (await page.locator("dd b").first().innerText()) === "approaching";
  });
  await page.keyboard.press("+");
  // The camera glides there.
  await page.waitForTimeout(3000);
}

const shots: Shot[] = [
  { name: "demo", device: { ...LAPTOP, deviceScaleFactor: 1.25 }, tick: 690, liveTicks: 450 },
  { name: "viewer_phone", device: { ...PHONE, deviceScaleFactor: 1.5 }, tick: 640, liveTicks: 60 },
  { name: "viewer_explain", device: LAPTOP, tick: 625, liveTicks: 0, arrange: followAChasingGuard },
];

await withBrowser(async (browser) => {
  for (const shot of shots)
    await LiveServer.during({}, (server) => photograph(server, browser, shot));
});

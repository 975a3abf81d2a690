// Photographs the viewer for the README and the manual. Arguments name the shots to take, or else
// it takes them all.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { LiveServer, waitFor } from "../tests/typescript/server.js";
import { LAPTOP, PHONE, visit, withBrowser } from "../tests/viewer/browser.js";

interface Shot {
  name: string;
  /** TOML. Left out, it is the demo. */
  scene?: string;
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

/** The keep, with a band of idlers in the yard under its bridge. */
const keep = `${readFileSync("scenes/keep.toml", "utf8").replace("keep.obj", resolve("scenes/keep.obj"))}
[[spawns]]
count = 40
profile = "idler"
area = { circle = { center = [4, -6, 0], radius = 5 } }

[profiles.idler]
movement.max_speed = 0
`;

async function openTheHeights(page: Page): Promise<void> {
  await page.getByText("All heights", { exact: true }).click();
}

const shots: Shot[] = [
  { name: "demo", device: { ...LAPTOP, deviceScaleFactor: 1.25 }, tick: 690, liveTicks: 450 },
  { name: "viewer_phone", device: { ...PHONE, deviceScaleFactor: 1.5 }, tick: 640, liveTicks: 60 },
  { name: "viewer_explain", device: LAPTOP, tick: 625, liveTicks: 0, arrange: followAChasingGuard },
  {
    name: "viewer_floors",
    scene: keep,
    device: LAPTOP,
    tick: 480,
    liveTicks: 0,
    arrange: openTheHeights,
  },
];

await withBrowser(async (browser) => {
  const names = process.argv.slice(2);
  for (const shot of shots.filter(({ name }) => names.length === 0 || names.includes(name)))
    await LiveServer.during({ scene: shot.scene }, (server) => photograph(server, browser, shot));
});

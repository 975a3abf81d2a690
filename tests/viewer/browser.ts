// The viewer in real Chromium.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";

export const LAPTOP = { viewport: { width: 1440, height: 900 } };
export const PHONE = { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true };

function findChromium(): string {
  const found = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((dir) => ["chromium", "chromium-browser"].map((name) => join(dir, name)))
    .find((path) => existsSync(path));
  if (!found) throw new Error("there is no chromium on PATH");
  return found;
}

/** A page, with all that went wrong on it: console errors, exceptions and outside requests. */
export interface Visit {
  page: Page;
  problems: string[];
}

export async function withBrowser<Value>(
  work: (browser: Browser) => Promise<Value>,
): Promise<Value> {
  const args = [
    // WebGL in software, and all else without a graphics card, which is much the faster then.
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-accelerated-2d-canvas",
    "--disable-gpu-compositing",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  const browser = await chromium.launch({ executablePath: findChromium(), args });
  try {
    return await work(browser);
  } finally {
    await browser.close();
  }
}

export async function visit(
  browser: Browser,
  url: string,
  device: BrowserContextOptions,
): Promise<Visit> {
  const page = await (await browser.newContext(device)).newPage();
  const problems: string[] = [];
  page.setDefaultTimeout(90_000);
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(`${error.stack}`));
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) problems.push(request.url());
  });
  await page.goto(url);
  return { page, problems };
}

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Browser } from "playwright-core";
import { waitFor } from "../typescript/server.js";
import { visit } from "./browser.js";
import { button, clickAt, letTimePass, onStage, placeOf, yard } from "./stage.js";

const scene = `${yard}spawns = [{ positions = [[25, 15]] }]`;

test("a frozen server shows as stale within 2 s, and clicks made meanwhile never land", () =>
  onStage(scene, async (stage) => {
    const { page, server, backend } = stage;
    const light = page.locator(".light");
    await button(page, "Wave").click();
    const staleAt = await light.evaluateHandle((element) => ({
      // The page keeps the time, so that a slow test runner is not counted against it.
      ms: new Promise<number>((resolve) => {
        const look = () => element.textContent === "stale" && resolve(Date.now());
        new MutationObserver(look).observe(element, { childList: true });
      }),
    }));
    server.signal("SIGSTOP");
    const frozenAtMs = Date.now();
    await page.waitForTimeout(500);
    await clickAt(page, 0, 5);
    await page.getByText("The server is not answering").waitFor();
    const tookMs = (await staleAt.evaluate(({ ms }) => ms)) - frozenAtMs;
    assert.ok(tookMs < 2000, `it took ${tookMs} ms`);
    await clickAt(page, 5, 5);

    server.signal("SIGCONT");
    await light.getByText("live").waitFor();
    await letTimePass(stage);
    assert.equal((await backend.status()).agents, 1);
    await clickAt(page, 0, 5);
    await waitFor("the wave", async () => (await backend.status()).agents === 201);
  }));

test("a room whose snapshots are rare is not taken for a frozen one", () =>
  onStage(
    `tick_hz = 10\nsnapshot_every = 25\n${scene}`,
    async ({ page, server, backend }) => {
      for (const role of ["spectator", "designer"]) {
        await page.goto(`http://${server.address}/#token=${server.token(role)}`);
        await page.getByTitle("What your token allows").getByText(role).waitFor();
        const { tick } = await backend.status();
        await waitFor("a whole gap", async () => {
          assert.notEqual(await page.locator(".light").textContent(), "stale");
          return (await backend.status()).tick > tick + 45;
        });
      }
    },
    { keyed: true },
  ));

test("the guest of a tab that is killed goes, while one who only stands still stays", () =>
  onStage(scene, async ({ page, backend }) => {
    const guests = async () => (await backend.listTargets()).targets.map(({ id }) => id);
    await button(page, "Play").click();
    await waitFor("the first guest", () => placeOf(backend));
    const staying = await guests();

    const browser = page.context().browser() as Browser;
    const other = await visit(browser, page.url(), { viewport: { width: 800, height: 500 } });
    await button(other.page, "Play").click();
    await waitFor("the second guest", async () => (await guests()).length === 2);
    await page.waitForTimeout(2000);
    const tools = await other.page.context().newCDPSession(other.page);
    tools.send("Page.crash").catch(() => {});
    await waitFor("its going", async () => (await guests()).length < 2);
    assert.deepEqual(await guests(), staying);
  }));

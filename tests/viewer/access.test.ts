import assert from "node:assert/strict";
import { test } from "node:test";
import { LiveServer, waitFor } from "../typescript/server.js";
import { button, clickAt, onStage, yard } from "./stage.js";

test("it says so when the server goes, and works again when it is back", () =>
  onStage(
    `${yard}spawns = [{ positions = [[0, 0]] }]`,
    async ({ page, problems, server, backend }) => {
      await backend.spawn({ positions: [{ x: 5 }] });
      await page.getByText("2 agents").waitFor();
      await server.stop();
      await page.getByText("Trying to get back in").waitFor();
      await server.start();
      await page.getByText("1 agent", { exact: true }).waitFor();
      await page.getByText("Trying to get back in").waitFor({ state: "hidden" });
      // Chromium itself logs each attempt that finds no server, and no page can stop that.
      const own = problems
        .splice(0)
        .filter((text) => !/^WebSocket connection to .* failed/.test(text));
      assert.deepEqual(own, []);
      await button(page, "Wave").click();
      await clickAt(page, 0, 5);
      await waitFor("the wave", async () => (await backend.status()).agents === 201);
    },
  ));

test("names that hold HTML show as text, and the picker goes between rooms", () =>
  onStage("spawns = [{ positions = [[0, 0]] }]", async ({ page, backend }) => {
    const markup = (what: string) => `<img src=x onerror=alert(1)><i>${what}&amp;#`;
    await backend.createRoom({
      room: markup("room"),
      profiles: { [markup("profile")]: {} },
      targets: [{ id: markup("target") }],
      obstacles: [{ id: markup("label"), circle: { radius: 1 }, tags: ["label"] }],
      spawns: [{ profile: markup("profile"), positions: [{ x: 9 }] }],
    });
    await page.getByLabel("Room", { exact: true }).selectOption({ label: markup("room") });
    await button(page, markup("target")).waitFor();
    await page.getByRole("button", { name: markup("profile") }).click();
    await page.getByRole("definition").getByText(markup("target")).waitFor();
    await button(page, "Tune its profile").click();
    await page.getByText(`[profiles."${markup("profile")}"]`).waitFor();
    assert.equal(await page.locator("i, img:not([src='icon.svg'])").count(), 0);
    assert.equal(await page.title(), `${markup("room")} · hordewire`);

    await backend.closeRoom({ room: markup("room") });
    await button(page, "test").click();
    await waitFor(
      "the other room",
      async () => (await page.title().catch(() => "")) === "test · hordewire",
    );
  }));

test("each role gets only its own controls, and a refusal is put in plain words", () =>
  onStage(
    'targets = [{ id = "p" }]',
    async ({ page, server, backend }) => {
      const controls = async (role: string, ...flags: string[]) => {
        await page.goto(`http://${server.address}/#token=${server.token(role, ...flags)}`);
        await page.getByTitle("What your token allows").getByText(role).waitFor();
        return (await page.locator("nav button, header button").allInnerTexts())
          .map((text) => text || "clock")
          .join();
      };
      await page.getByText("This server needs a token").waitFor();
      await page.getByLabel("Token").fill("junk");
      await button(page, "Join").click();
      await page.getByText("This token was not accepted").waitFor();
      assert.equal(await controls("spectator"), "Horde");
      assert.equal(await controls("designer"), "clock,clock,clock,Horde,Tune,Agent");
      assert.equal(await controls("player", "--target", "p"), "Look,Play,Horde");
      await button(page, "p").waitFor();
      await page.keyboard.down("ArrowRight");
      await waitFor(
        "the run",
        async () => ((await backend.listTargets()).targets[0].position?.x ?? 0) > 1,
      );
      await page.keyboard.up("ArrowRight");
      await controls("backend");
      await button(page, "Wave").click();
      await page.getByLabel("Map of the room").hover();
      for (let turn = 0; turn < 5; ++turn) await page.mouse.wheel(0, 2000);
      await page.getByLabel("Map of the room").click({ position: { x: 5, y: 5 } });
      await page.getByText("The server refused: spawn.area").waitFor();
    },
    { keyed: true },
  ));

test("the page's link is printed, and its files need no token and come with a strict policy", () =>
  LiveServer.during({ scene: "", keyed: true }, async ({ address, output }) => {
    const printed = await waitFor("the link", () => output[1]);
    assert.equal(printed, `see it at http://${address}/#token=TOKEN`);
    const types = {
      "": "text/html",
      "viewer.js": "text/javascript",
      "viewer.css": "text/css",
      "icon.svg": "image/svg",
    };
    for (const [name, type] of Object.entries(types)) {
      const response = await fetch(`http://${address}/${name}`);
      assert.ok(response.headers.get("content-type")?.startsWith(type) && (await response.text()));
      assert.match(
        response.headers.get("content-security-policy") ?? "",
        /^default-src 'none'(?!.*unsafe)/,
      );
    }
    assert.equal((await fetch(`http://${address}/viewer.js/more`)).status, 404);
    assert.equal((await fetch(`http://${address}/`, { method: "POST" })).status, 405);
  }));

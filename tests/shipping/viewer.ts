// Usage: viewer.ts URL
// Opens the viewer of a server that runs the demo, which must show a crowd and no error.

import assert from "node:assert/strict";
import { LAPTOP, visit, withBrowser } from "../viewer/browser.js";

await withBrowser(async (browser) => {
  const { page, problems } = await visit(browser, process.argv[2], LAPTOP);
  const count = page.getByText(/[1-9][\d,]{3,} agents/).first();
  console.log(`ok: the viewer shows ${await count.textContent()}`);
  assert.deepEqual(problems, []);
});

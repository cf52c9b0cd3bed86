// The dashboard in headless Chromium.

import assert from "node:assert/strict";
import { appendFileSync, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";

import { chromium } from "playwright-core";

import { startService } from "./service.js";

const MARKUP = "<img src=x onerror=alert(1)>";
const ODD_FILES = {
  [`${MARKUP}.test.js`]: `export function odd() { return "</script>${MARKUP}"; }\ntest("${MARKUP}", () => odd());\n`,
  [`${MARKUP}.py`]: "\0",
};

function browserPath() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return process.env.CHROMIUM ?? candidates.find(existsSync) ?? assert.fail("install Chromium, or set CHROMIUM to it");
}

test("the dashboard", async (t) => {
  const { url, girder, shop, env } = startService(t, ODD_FILES);
  const browser = await chromium.launch({ executablePath: browserPath(), env, args: ["--disable-quic"] });
  t.after(() => browser.close());
  const [page, faults] = [await browser.newPage(), []];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("dialog", () => faults.push("a script ran"));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  const shows = (text) => page.locator("main").getByText(text).first().waitFor({ state: "attached" });
  const search = async (workspace, query) => {
    await page.getByLabel("Workspace").selectOption(workspace);
    await page.waitForFunction((name) => globalThis.location.hash.includes(name), workspace);
    await page.getByText("Reading…").first().waitFor({ state: "detached" });
    await page.getByLabel("Search").fill(query);
    await page.getByLabel("Search").press("Enter");
    await shows(`Search for “${query}”`);
  };
  await page.goto(girder("dashboard").url);

  await t.test("shows each workspace's health", async () => {
    await Promise.all([shows(/^Certainty of \d+ calls$/), shows(/python \d/), shows("binary"), shows(`${MARKUP}.py`)]);
  });

  await t.test("leads from a search to a definition, and on to its caller", async () => {
    await search("shop", "total");
    await page.getByRole("link", { name: "Cart.total", exact: true }).click();
    await shows("def total(");
    await page.locator("svg a", { hasText: "shop/pay.py::charge" }).click();
    await shows("def charge(");
  });

  await t.test("reviews the working tree", async () => {
    appendFileSync(join(shop, "shop/pay.py"), "\n\ndef refund(): ...\n");
    await page.getByRole("link", { name: "Review" }).click();
    await page.getByRole("row", { name: /^added refund/ }).waitFor();
  });

  await t.test("counts the tools' calls, and not its own", async () => {
    girder("def", "charge");
    await page.getByRole("link", { name: "Usage" }).click();
    await page.getByRole("row", { name: /^find_definition 1 0/ }).waitFor();
    assert.equal(await page.getByRole("row").count(), 2);
  });

  await t.test("shows markup as text", async () => {
    await search("other", "odd");
    await page.getByRole("link", { name: "odd", exact: true }).click();
    await shows(`"</script>${MARKUP}"`);
    assert.match(await page.locator("svg").textContent(), /"<img src=x/);
    assert.equal(await page.locator("img").count(), 0);
  });

  await t.test("follows the colour scheme", async () => {
    const backgrounds = new Set();
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      backgrounds.add(await page.locator("body").evaluate((body) => globalThis.getComputedStyle(body).backgroundColor));
    }
    assert.equal(backgrounds.size, 2);
  });
  assert.deepEqual(faults, []);
});

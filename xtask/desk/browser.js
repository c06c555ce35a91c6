// Uses the report as a writer would, and leaves screenshots in target/desk/browser.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

const root = path.resolve("../..");
const folder = path.join(root, "target/desk/browser");
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
const page = await browser.newPage({ viewport: { width: 1100, height: 640 } });
page.on("pageerror", (error) => assert.fail(error));
page.on("dialog", () => assert.fail("a story's text was run"));
page.on("request", (request) => assert.match(request.url(), /^file:/));

/** @param {string} world */
async function open(world) {
  spawnSync(path.join(root, "target/debug/storyproof"), ["report", world, "-o", `${world}.html`], { cwd: folder });
  await page.goto(`file://${folder}/${world}.html`);
}

/** @param {string} name */
const shoot = (name) => page.screenshot({ path: path.join(folder, `${name}.png`) });
/** @param {string} selector */
const text = (selector) => page.locator(selector).first().innerText();

fs.cpSync(path.join(root, "worlds/tutorial"), path.join(folder, "ferry"), { recursive: true });
const story = fs.readFileSync(path.join(folder, "ferry/story.md"), "utf8");
const shooed = "2. Shoo it away\n    It flaps off, oar and all.\n    [Remove]\n3. Fly\n    - `gold > 0`\n    Up!";
fs.writeFileSync(path.join(folder, "ferry/story.md"), story.replace("2. Back away", shooed));
await open("ferry");
assert.equal(await text("#verdict"), "fail");
await shoot("findings");
await page.click(".error >> text=step through");
assert.match(await text(".fatal.current"), /^choose 2\s+It flaps off/);
assert.match(await text("table"), /reeds/);
await shoot("witness");
await page.click("text=Start");
assert.match(await text("table"), /jetty/);
await page.click("text=Graphs");
await page.fill("input", "heron.trades");
await page.click("text=also in >> a");
await page.waitForSelector(".found");
const width = async () => (await page.locator("svg").boundingBox())?.width ?? 0;
const before = await width();
await shoot("graph");
await page.click("text=Zoom in");
assert.ok((await width()) > before);
await page.click(".found");
assert.equal(await text(".source .current"), "### trades");
assert.deepEqual(await page.locator(".dead").allInnerTexts(), ["3. Fly", "    Up!"]);
await shoot("script");

const name = `</script><img src=x onerror=alert(1)>"']]>`;
fs.writeFileSync(path.join(folder, "hostile.md"), `# A${name}\n## b\nSay ${name} <!x\n[Ending]: c${name}\n`);
await open("hostile.md");
await page.click("text=step through");
await page.waitForSelector(".steps");
assert.ok((await text("main")).includes(`Say ${name}`));
await page.goto(`file://${folder}/hostile.md.html#graph/1`);
assert.ok((await page.locator(".node title").first().textContent())?.includes(name));
assert.equal(await page.locator("img").count(), 0);

await open("campaign");
await page.click(".error >> text=step through");
await page.waitForSelector(".fatal.current");
await page.click("text=Graphs");
await page.selectOption("select", { index: 1 });
await page.waitForSelector(".stage");
assert.ok((await page.locator(".node").count()) < 300);
await shoot("campaign");
await browser.close();
console.log("the report works");

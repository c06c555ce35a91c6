// Uses the report as a writer would, and leaves screenshots in target/desk/browser.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { chromium, expect as hurried } from "@playwright/test";

// A view is drawn some time after the click that asks for it, so every check of the page waits.
const expect = hurried.configure({ timeout: 30_000 });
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
/** @param {string} selector @param {string | RegExp} words */
const shows = (selector, words) => expect(page.locator(selector)).toContainText(words, { useInnerText: true });

fs.cpSync(path.join(root, "worlds/tutorial"), path.join(folder, "ferry"), { recursive: true });
const story = fs.readFileSync(path.join(folder, "ferry/story.md"), "utf8");
const shooed = "2. Shoo it away\n    It flaps off, oar and all.\n    [Remove]\n3. Fly\n    - `gold > 0`\n    Up!";
fs.writeFileSync(path.join(folder, "ferry/story.md"), story.replace("2. Back away", shooed));
await open("ferry");
await shows("#verdict", /^fail$/);
await shoot("findings");
await page.click(".error >> text=step through");
await shows(".fatal.current", /^choose 2\s+It flaps off/);
await shows("table", "reeds");
await shoot("witness");
await page.click("text=Start");
await shows("table", "jetty");
await page.click("text=Graphs");
await page.fill("input", "heron.trades");
await page.click("text=also in >> a");
await page.waitForSelector(".found");
const width = async () => (await page.locator("svg").boundingBox())?.width ?? 0;
const before = await width();
await shoot("graph");
await page.click("text=Zoom in");
await expect.poll(width).toBeGreaterThan(before);
await page.click(".found");
await shows(".source .current", /^### trades$/);
await expect.poll(() => page.locator(".dead").allInnerTexts()).toEqual(["3. Fly", "    Up!"]);
await shoot("script");

const name = `</script><img src=x onerror=alert(1)>"']]>`;
fs.writeFileSync(path.join(folder, "hostile.md"), `# A${name}\n## b\nSay ${name} <!x\n[Ending]: c${name}\n`);
await open("hostile.md");
await page.click("text=step through");
await shows(".steps", `Say ${name}`);
await page.goto(`file://${folder}/hostile.md.html#graph/1`);
await expect(page.locator(".node title").first()).toContainText(name);
await expect(page.locator("img")).toHaveCount(0);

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

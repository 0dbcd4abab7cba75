import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { TOKEN } from "../support/api_server.ts";
import { requirePrograms } from "../support/programs.ts";
import { waitUntil } from "../support/wait_until.ts";
import { openViewer, startViewerServer } from "./open_viewer.ts";

const chromium = requirePrograms("chromium");
const readClipboard = ({ page }) => page.evaluate(() => navigator.clipboard.readText());

test("earlier output can be scrolled to, searched and downloaded", chromium, async () => {
  await using server = await startViewerServer();
  const script = `printf '\\e[31mstep\\e[m %d <b>done</b>\\n' {1..500}; read; seq 901 960; cat`;
  await server.start("build", script, "step 500");
  await using tab = await openViewer(`${server.url}/#token=${TOKEN}`);
  const { page } = tab;
  const line = (number) =>
    page.locator("#scrollback div", { hasText: `step ${number} <b>done</b>` });
  await line(477).waitFor({ state: "attached" });
  assert.equal(await page.locator("#scrollback div").count(), 477);
  assert.equal(await page.locator("#scrollback b").count(), 0);
  assert.equal(await tab.isInViewport(line(477)), false);

  await page.locator(".xterm-screen").hover();
  await page.mouse.wheel(0, -200);
  await waitUntil(() => tab.isInViewport(line(470)));
  const color = await line(470).locator("span").evaluate((span) => getComputedStyle(span).color);
  assert.equal(color, "rgb(205, 0, 0)");

  await page.getByLabel("Search the output").fill("STEP 49");
  await tab.waitForText("#matches", "11 of 11");
  await page.getByRole("button", { name: "Later match" }).click();
  await tab.waitForText("#matches", "1 of 11");
  await waitUntil(() => tab.isInViewport(line(49)));
  const marked = await page.evaluate(() => String([...CSS.highlights.get("current")]));
  assert.equal(marked, "step 49");

  await server.post("/sessions/build/input", { submit: "" });
  await tab.waitForText("#scrollback", "937");
  assert.ok(await tab.isInViewport(line(49)), "new output leaves the reader's place alone");
  await page.getByRole("button", { name: "Back to the cursor" }).click();
  await waitUntil(() => tab.isInViewport(page.locator(".xterm-rows div", { hasText: "960" })));

  const saved = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download" }).click();
  const lines = readFileSync(await (await saved).path(), "utf8").trimEnd().split("\n");
  assert.deepEqual([lines[0], lines.at(-1), lines.length], ["step 1 <b>done</b>", "960", 561]);
});

test(
  "a selection is copied as it was written, and output does not change it",
  chromium,
  async () => {
    const path = `/home/${"subdir/".repeat(14)}file`;
    await using server = await startViewerServer();
    await server.start("a", `printf '\\e[?1000h${path}\\nnext\\n'; read; seq 100; cat`, "next");
    await using tab = await openViewer(`${server.url}/#token=${TOKEN}`);
    const { page } = tab;
    await tab.waitForText(".xterm-rows", "next");
    for (const typing of [false, true]) {
      await tab.typing.setChecked(typing);
      if (typing) await page.keyboard.down("Shift");
      const box = await page.locator(".xterm-screen").boundingBox();
      await page.mouse.move(box.x + 1, box.y + 5);
      await page.mouse.down();
      await page.mouse.move(box.x + 200, box.y + box.height * 2.5 / 24, { steps: 3 });
      await page.mouse.up();
      await page.keyboard.up("Shift");
      if (typing) {
        await server.post("/sessions/a/input", { submit: "" });
        await tab.waitForText("#status", "paused");
      }
      await page.evaluate(() => navigator.clipboard.writeText(""));
      await page.keyboard.press("Control+c");
      assert.equal(await readClipboard(tab), `${path}\nnext`);
    }
    await page.keyboard.type("alive");
    await tab.waitForText(".xterm-rows", /100\s*alive/);
  },
);

test(
  "a session larger than the window keeps its cursor in view, and scrolls",
  chromium,
  async () => {
    await using server = await startViewerServer();
    const script = `seq -f row%g. 65; printf last; read; printf '\\e[Hfirst'; cat`;
    await server.start("a", script, "last", { rows: 70, cols: 160 });
    const small = { viewport: { width: 800, height: 400 } };
    await using tab = await openViewer(`${server.url}/#token=${TOKEN}`, small);
    const row = (text) => tab.page.locator(".xterm-rows").getByText(text);
    await waitUntil(() => tab.isInViewport(row("last")));
    await tab.page.mouse.move(500, 250);
    await tab.page.mouse.wheel(0, -2000);
    await waitUntil(() => tab.isInViewport(row("row1.")));
    await tab.page.getByRole("button", { name: "Back to the cursor" }).click();
    await waitUntil(() => tab.isInViewport(row("last")));
    await server.post("/sessions/a/input", { submit: "" });
    await waitUntil(() => tab.isInViewport(row("first")));
  },
);

test("Tab passes through the terminal while watching", chromium, async () => {
  await using server = await startViewerServer();
  await server.start("a", "echo up; cat", "up");
  await using tab = await openViewer(`${server.url}/#token=${TOKEN}`);
  const focused = () => tab.page.evaluate(() => document.activeElement.id);
  await tab.page.getByRole("button", { name: "Download" }).focus();
  await tab.page.keyboard.press("Tab");
  assert.equal(await focused(), "screen");
  await tab.page.keyboard.press("Tab");
  assert.equal(await tab.page.locator("#screen:focus-within").count(), 0);
});

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { TOKEN } from "../support/api_server.ts";
import { requirePrograms } from "../support/programs.ts";
import { waitUntil } from "../support/wait_until.ts";
import { startTcpProxy } from "./tcp_proxy.ts";
import { DESKTOP, openViewer, PHONE, startViewerServer } from "./open_viewer.ts";

const chromium = requirePrograms("chromium");

/** Whether the current search match is inside the terminal area. */
const isMatchVisible = (page) =>
  page.evaluate(() => {
    const [range] = CSS.highlights.get("current");
    if (!range) return false;
    const match = range.getBoundingClientRect();
    const area = document.getElementById("screen").getBoundingClientRect();
    return match.width > 0 && match.top >= area.top && match.bottom <= area.bottom &&
      match.left >= area.left && match.right <= area.right;
  });

for (const [name, device] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
  test(`commands are listed, and a click shows one's output (${name})`, chromium, async () => {
    await using server = await startViewerServer();
    await server.post("/sessions/a", { shell: "bash", startupFiles: false });
    for (let index = 1; index <= 20; index++) {
      const command = `seq -f 'out${index}-%g' 30; (exit ${index % 6 ? 0 : index})`;
      await server.post("/sessions/a/exec", { command });
    }
    await using tab = await openViewer(`${server.url}/#token=${TOKEN}`, device);
    await tab.page.getByText("20 commands, 3 failed").click();
    const failed = tab.page.locator("#commands button.failed");
    assert.deepEqual(
      (await failed.allTextContents()).map((text) => /^✗ exit (\d+).*\d m?s$/.exec(text)?.[1]),
      ["6", "12", "18"],
    );
    for (const [position, index] of [[0, 6], [2, 18], [1, 12]]) {
      await failed.nth(position).click();
      await waitUntil(() => tab.isInViewport(tab.page.getByText(`out${index}-1`, { exact: true })));
    }
    await server.post("/sessions/a/exec", { command: "sleep 1000", timeout: 0 });
    await tab.waitForText("#commands li:last-child", /unfinished.*sleep 1000/);
  });

  test(`a search finds each match once, and shows it (${name})`, chromium, async () => {
    await using server = await startViewerServer();
    const script = `echo needle; seq 500; printf '%04000d needle %05000d\\n' 0 0; seq 100
      echo last needle; read; yes needle | head -3 | LESSHISTFILE=- less; cat`;
    await server.start("a", script, "last needle");
    await using tab = await openViewer(`${server.url}/#token=${TOKEN}`, device);
    const search = tab.page.getByLabel("Search the output");
    // The history may still be loading.
    await search.fill("NEEDLE");
    await tab.waitForText("#matches", /of 3$/);
    await tab.page.locator("#screen").evaluate((area) => area.scrollTo(0, 0));
    await search.fill("needle");
    for (const count of ["3 of 3", "2 of 3", "1 of 3"]) {
      await tab.waitForText("#matches", count);
      await waitUntil(() => isMatchVisible(tab.page));
      await search.press("Enter");
    }
    await server.post("/sessions/a/input", { keys: ["Enter"] });
    await tab.waitForText("#matches", /of 6$/);
    await server.post("/sessions/a/input", { keys: ["q"] });
    await tab.waitForText("#matches", /of 3$/);
  });

  test(`a link shows its target before it opens (${name})`, chromium, async () => {
    await using server = await startViewerServer();
    const printLinks = (name) =>
      `printf '%s\\n\\n\\n\\n' '${server.url}/${name}?a=(1).'
       printf '\\e]8;;%s\\a%s\\e]8;;\\a\\n' '${server.url}/osc-${name}' 'label ${name}'`;
    const script = `${printLinks("old")}; seq 30; ${printLinks("new")}
      printf '\\e]8;;javascript:alert(1)\\aunsafe\\e]8;;\\a\\n'; cat`;
    await server.start("a", script, "unsafe");
    await using tab = await openViewer(`${server.url}/#token=${TOKEN}`, device);
    const { page } = tab;
    async function clickText(text) {
      const element = page.locator("#screen").getByText(text).last();
      // xterm.js replaces its rows when it draws, so the element may be detached.
      const { x, y } = await waitUntil(() =>
        element.evaluate((element) => {
          element.scrollIntoView({ block: "center" });
          const { left, top, height } = element.getBoundingClientRect();
          return element.isConnected && { x: left + 12, y: top + height / 2 };
        })
      );
      await (device.hasTouch ? page.touchscreen.tap(x, y) : page.mouse.click(x, y));
    }
    await clickText("unsafe");
    await tab.waitForText("#link-dialog", "javascript:alert(1)");
    assert.equal(await page.locator("#link-open").isVisible(), false);
    await page.getByRole("button", { name: "Cancel" }).click();
    for (const name of ["new", "old"]) {
      const links = { [`/${name}?a`]: `/${name}?a=(1)`, [`label ${name}`]: `/osc-${name}` };
      for (const [text, path] of Object.entries(links)) {
        await clickText(text);
        assert.equal(await page.locator("#link-target").textContent(), server.url + path);
        const [popup] = await Promise.all([
          page.context().waitForEvent("page"),
          page.locator("#link-open").click(),
        ]);
        await popup.waitForURL(server.url + path);
        await popup.close();
      }
    }
  });
}

test("a reconnect keeps the scroll position, and adds the missed lines", chromium, async () => {
  await using server = await startViewerServer();
  await server.start("a", "seq -f 'line %g.' 3000; read; seq -f 'more %g.' 100; cat", "3000");
  using proxy = await startTcpProxy(server.url);
  await using tab = await openViewer(`${proxy.url}/#token=${TOKEN}`);
  const line = tab.page.getByText("line 1234.");
  await line.scrollIntoViewIfNeeded();
  await tab.page.locator("#follow").waitFor();
  proxy.rejectsConnections = true;
  proxy.disconnect();
  await tab.waitForText("#status", "reconnecting");
  await server.post("/sessions/a/input", { keys: ["Enter"] });
  proxy.rejectsConnections = false;
  await tab.waitForText("#scrollback", "more 70.");
  await waitUntil(async () => await tab.page.locator("#note").textContent() === "");
  assert.ok(await tab.isInViewport(line));
  assert.equal(await tab.page.locator("#scrollback").getByText("line 2990.").count(), 1);
});

test("Stop ends a session that ignores Ctrl+C, and its log can be saved", chromium, async () => {
  await using server = await startViewerServer();
  await server.start("a", `trap '' INT HUP TERM; seq 100; printf 'a\\tb\\n'; sleep 1000`, "b");
  await using tab = await openViewer(`${server.url}/#token=${TOKEN}`);
  await tab.waitForText("#scrollback", "70");
  tab.page.once("dialog", (dialog) => dialog.accept());
  await tab.page.getByRole("button", { name: "Stop" }).click();
  await tab.waitForText("#status", "SIGKILL");
  await server.delete("/sessions/a");
  await tab.waitForText("#note", "was stopped");
  const [download] = await Promise.all([
    tab.page.waitForEvent("download"),
    tab.page.getByRole("button", { name: "Download" }).click(),
  ]);
  const numbers = Array.from({ length: 100 }, (_, index) => `${index + 1}\n`).join("");
  assert.equal(await readFile(await download.path(), "utf8"), `${numbers}a\tb\n`);
});

test("Ctrl+A selects only the output, and a copy keeps its tabs", chromium, async () => {
  await using server = await startViewerServer();
  await server.start("a", `printf 'x\\ty\\n'; seq 30; printf 'a\\tb\\n'; cat`, "b");
  await using tab = await openViewer(`${server.url}/#token=${TOKEN}`);
  await tab.waitForText("#scrollback", "x");
  await tab.page.keyboard.press("Control+A");
  await tab.page.keyboard.press("Control+C");
  const numbers = Array.from({ length: 30 }, (_, index) => `${index + 1}\n`).join("");
  const copied = await tab.page.evaluate(() => navigator.clipboard.readText());
  assert.equal(copied.trimEnd(), `x\ty\n${numbers}a\tb`);
});

test("the page follows the colour scheme, and remembers the text size", chromium, async () => {
  await using server = await startViewerServer();
  await server.start("a", "echo up; cat", "up");
  await using tab = await openViewer(`${server.url}/#token=${TOKEN}`);
  const { page } = tab;
  const getStyle = (selector, name) =>
    page.locator(selector).evaluate((node, name) => getComputedStyle(node)[name], name);
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const red = Number(/\d+/.exec(await getStyle("body", "backgroundColor")));
    assert.equal(red > 128, colorScheme === "light");
  }
  const getFontSize = async () => parseFloat(await getStyle(".xterm-rows", "fontSize"));
  await tab.waitForText(".xterm-rows", "up");
  const automaticSize = await getFontSize();
  await page.getByLabel("Larger text").click();
  await waitUntil(async () => await getFontSize() > automaticSize);
  await page.reload();
  await waitUntil(async () => await getFontSize() > automaticSize);
  await page.getByLabel("Automatic text size").click();
  await waitUntil(async () => await getFontSize() === automaticSize);
  assert.equal((await server.info("a")).size.cols, 80);
});

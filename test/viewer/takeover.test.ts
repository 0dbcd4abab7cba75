import assert from "node:assert/strict";
import { test } from "node:test";
import { TOKEN } from "../support/api_server.ts";
import { requirePrograms } from "../support/programs.ts";
import { waitUntil } from "../support/wait_until.ts";
import { openViewer, PHONE, startViewerServer } from "./open_viewer.ts";

const chromium = requirePrograms("chromium");
const READ_PASSWORDS = `while read -rsp 'Password: ' x; do printf 'got %q.\\n' "$x"; done`;

test(
  "an agent's input waits while a person types, and the reply reports that",
  chromium,
  async () => {
    await using server = await startViewerServer();
    await server.post("/sessions/a", { shell: "bash", startupFiles: false });
    await using tab = await openViewer(`${server.url}/#token=${TOKEN}`);
    await tab.typing.check();
    await tab.page.keyboard.type("echo HUMAN ");
    await tab.waitForText(".xterm-rows", "echo HUMAN");
    const rejected = await server.post("/sessions/a/send", { keys: ["Ctrl+C"], timeout: 100 });
    assert.match(rejected.body.error.message, /person/);

    const pending = server.post("/sessions/a/exec", { command: "echo AGENT" });
    await tab.page.keyboard.type("too\n");
    const { body } = await pending;
    assert.deepEqual([body.output.trim(), body.personTyped], ["AGENT", true]);
    await tab.waitForText(".xterm-rows > div", /^HUMAN too\s*$/);
  },
);

test("Shift+Escape leaves the terminal, and the page says so", chromium, async () => {
  await using server = await startViewerServer();
  await server.start("a", READ_PASSWORDS, "Password");
  await using tab = await openViewer(`${server.url}/#token=${TOKEN}`);
  await tab.waitForText("#status", "live");
  await tab.typing.press("Space");
  await tab.waitForText("#hint", "Shift+Escape");
  await tab.page.keyboard.type("a\n");
  await tab.page.keyboard.press("Shift+Escape");
  await tab.page.keyboard.press("Space");
  assert.equal(await tab.typing.isChecked(), false);
  await tab.typing.press("Space");
  await tab.page.keyboard.type("b\n");
  await tab.waitForText(".xterm-rows", /got a\..*got b\./s);
});

test("Ctrl+V pastes, and the context menu opens on a text field", chromium, async () => {
  await using server = await startViewerServer();
  await server.start("a", READ_PASSWORDS, "Password");
  await using tab = await openViewer(`${server.url}/#token=${TOKEN}`);
  const { page } = tab;
  await page.evaluate(() => navigator.clipboard.writeText("hunter2"));
  await tab.typing.check();
  await page.keyboard.press("Control+V");
  await page.keyboard.press("Enter");
  await tab.waitForText(".xterm-rows", "got hunter2.");

  // A browser offers Paste only if the element under the pointer is editable.
  const { x, y } = await page.locator(".xterm-screen").boundingBox();
  await page.mouse.click(x + 200, y + 100, { button: "right" });
  const getTagName = ([x, y]) => document.elementFromPoint(x, y).tagName;
  assert.equal(await page.evaluate(getTagName, [x + 200, y + 100]), "TEXTAREA");
});

test("a phone pastes, with or without access to the clipboard", chromium, async () => {
  await using server = await startViewerServer();
  await server.start("a", READ_PASSWORDS, "Password");
  await using tab = await openViewer(`${server.url}/#token=${TOKEN}`, PHONE);
  const { page } = tab;
  const tapButton = (name) => page.getByRole("button", { name, exact: true }).tap();
  await tab.waitForText("#status", "live");
  await tab.typing.tap();
  await page.evaluate(() => navigator.clipboard.writeText("first\n"));
  await tapButton("Paste");
  await tab.waitForText(".xterm-rows", "got first.");

  await page.evaluate(async () => {
    await navigator.clipboard.writeText("second");
    navigator.clipboard.readText = () => Promise.reject(new DOMException("", "NotAllowedError"));
  });
  await tapButton("Paste");
  await page.getByLabel("Paste here").press("Control+V");
  await tapButton("Enter");
  await tab.waitForText(".xterm-rows", "got second.");
});

test("an IME sends its result once, and nothing while composing", chromium, async () => {
  await using server = await startViewerServer();
  await server.start("a", `echo up; while read -r x; do echo "got $x."; done`, "up");
  await using tab = await openViewer(`${server.url}/#token=${TOKEN}`, PHONE);
  await tab.typing.check();
  const devtools = await tab.page.context().newCDPSession(tab.page);
  for (const text of ["n", "に", "にほん"]) {
    const { length } = text;
    const composition = { text, selectionStart: length, selectionEnd: length };
    await devtools.send("Input.imeSetComposition", composition);
  }
  await devtools.send("Input.insertText", { text: "日本" });
  await server.post("/sessions/a/wait", { text: "日本" });
  await tab.page.keyboard.press("Enter");
  await tab.waitForText(".xterm-rows", /got 日本\./);
});

test("a swipe scrolls the output, and sends nothing", chromium, async () => {
  await using server = await startViewerServer();
  await server.start("a", `seq 500; ${READ_PASSWORDS}`, "Password");
  await using tab = await openViewer(`${server.url}/#token=${TOKEN}`, PHONE);
  await tab.waitForText("#scrollback", "400");
  await tab.typing.check();
  const area = tab.page.locator("#screen");
  const getScrollTop = () => area.evaluate((area) => area.scrollTop);
  const initialTop = await getScrollTop();
  const { x, y } = await tab.page.locator(".xterm-screen").boundingBox();
  const devtools = await tab.page.context().newCDPSession(tab.page);
  const sendTouch = (type, ...touchPoints) =>
    devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
  await sendTouch("touchStart", { x: x + 100, y: y + 10 });
  for (let step = 1; step <= 10; step++) {
    await sendTouch("touchMove", { x: x + 100, y: y + 10 + 15 * step });
  }
  await sendTouch("touchEnd");
  await waitUntil(async () => await getScrollTop() < initialTop);
  await tab.page.keyboard.type("x\n");
  await server.post("/sessions/a/wait", { text: "got" });
  assert.match((await server.get("/sessions/a/history")).body.lines.join("\n"), /got x\./);
});

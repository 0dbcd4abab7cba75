import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { TOKEN } from "../support/api_server.ts";
import { requirePrograms } from "../support/programs.ts";
import { waitUntil } from "../support/wait_until.ts";
import { startTcpProxy } from "./tcp_proxy.ts";
import { openViewer, PHONE, startViewerServer } from "./open_viewer.ts";

const chromium = requirePrograms("chromium");
const READ_LINES = `echo up; while read -rs x; do printf 'got %q.\\n' "$x"; done`;

test(
  "the wheel sends nothing, unless the program has enabled mouse tracking",
  chromium,
  async () => {
    await using server = await startViewerServer();
    const script = `echo up; read -rs x; printf '\\e[?1000;1006hgot %q.\\n' "$x"; ${READ_LINES}`;
    await server.start("a", script, "up");
    await using tab = await openViewer(`${server.url}/#token=${TOKEN}`);
    await tab.typing.check();
    for (const expected of [/got hunter2\./, /got \$'\\E\[<64;\d+;\d+Mhunter2'/]) {
      await tab.page.locator(".xterm-screen").hover();
      await tab.page.mouse.wheel(0, -120);
      await tab.page.keyboard.type("hunter2\n");
      await tab.waitForText(".xterm-rows", expected);
    }
  },
);

test("typing continues across a reconnect, and every key arrives once", chromium, async () => {
  await using server = await startViewerServer();
  await server.start("a", `echo up; read -r x; echo "got $x."; cat`, "up");
  using proxy = await startTcpProxy(server.url);
  await using tab = await openViewer(`${proxy.url}/#token=${TOKEN}`);
  await tab.typing.check();
  proxy.dropsResponses = true;
  await tab.page.keyboard.type("one ");
  await server.post("/sessions/a/wait", { text: "one" });
  proxy.rejectsConnections = true;
  proxy.disconnect();
  await tab.waitForText("#status", "reconnecting");
  await tab.page.keyboard.insertText("two ");
  proxy.rejectsConnections = false;
  await tab.page.keyboard.type("three\n");
  await tab.waitForText(".xterm-rows", "got one two three.");
  assert.equal(await tab.typing.isChecked(), true);
});

test("keys that cannot be sent soon are counted, and never sent later", chromium, async () => {
  await using server = await startViewerServer();
  await server.start("a", READ_LINES, "up");
  using proxy = await startTcpProxy(server.url);
  await using tab = await openViewer(`${proxy.url}/#token=${TOKEN}`);
  await tab.typing.check();
  proxy.rejectsConnections = true;
  proxy.disconnect();
  await tab.waitForText("#status", "reconnecting");
  await tab.page.keyboard.insertText("secret");
  await tab.waitForText("#warning", "typing is off. The last 6 characters were not sent.");
  proxy.rejectsConnections = false;
  await tab.typing.check();
  await tab.page.keyboard.type("next\n");
  await tab.waitForText(".xterm-rows", "got next.");
});

test("a paste of 5 MB arrives whole", chromium, async () => {
  const text = "0123456789 ab 🚀 é".repeat(250_000);
  await using server = await startViewerServer();
  const length = new TextEncoder().encode(text).length;
  await server.start("a", `stty raw -echo; echo up; head -c ${length} | sha1sum; cat`, "up");
  await using tab = await openViewer(`${server.url}/#token=${TOKEN}`);
  await tab.typing.check();
  await tab.paste(text);
  await tab.waitForText(".xterm-rows", createHash("sha1").update(text).digest("hex"));
});

test("a rejected or interrupted paste reports how much was not sent", chromium, async () => {
  await using server = await startViewerServer();
  const script =
    `trap 'echo interrupted' INT; stty -echo; echo up; read x; stty -icanon; echo dropsResponses
    sleep 1000; cat`;
  await server.start("a", script, "up");
  await using tab = await openViewer(`${server.url}/#token=${TOKEN}`);
  await tab.typing.check();
  await tab.paste("x".repeat(100_000));
  await tab.waitForText("#warning", /line.*100,000 characters were not sent/);
  await tab.page.keyboard.press("Enter");
  await tab.waitForText(".xterm-rows", "dropsResponses");
  await tab.paste("x".repeat(1e6));
  await tab.page.keyboard.press("Control+C");
  await tab.waitForText("#warning", /Ctrl\+C stopped the paste.*were not sent/);
  await tab.waitForText(".xterm-rows", "interrupted");
});

test("the session's size is restored when typing ends or the page closes", chromium, async () => {
  await using server = await startViewerServer();
  await server.start("a", READ_LINES, "up", { rows: 70, cols: 160 });
  await using tab = await openViewer(`${server.url}/#token=${TOKEN}`);
  const cols = async () => (await server.info("a")).size.cols;
  for (const handBack of [() => tab.typing.uncheck(), () => tab.page.close()]) {
    await tab.typing.check();
    await tab.page.getByRole("button", { name: "Fit to window" }).click();
    await waitUntil(async () => await cols() < 160);
    await handBack();
    await waitUntil(async () => await cols() === 160);
  }
  assert.deepEqual((await server.info("a")).size, { rows: 70, cols: 160 });
});

test("a phone displays the whole width, and buttons for missing keys", chromium, async () => {
  await using server = await startViewerServer();
  const script = `printf '\\e[?1h%79s\\e[31m|\\e[m\\n' up; trap 'echo INT' INT; ${READ_LINES}`;
  await server.start("a", script, "|");
  await using tab = await openViewer(server.url, PHONE);
  assert.ok(await tab.isInViewport(tab.page.locator("#note")));
  assert.ok(await tab.isInViewport(tab.page.getByLabel("Token")));
  await tab.page.getByLabel("Token").fill(TOKEN);
  await tab.page.getByRole("button", { name: "Open" }).tap();
  await waitUntil(() => tab.isInViewport(tab.page.getByText("|", { exact: true })));
  assert.equal((await server.info("a")).size.cols, 80);

  await tab.typing.check();
  for (const name of ["Up", "Tab", "Escape", "Left", "Enter", "Ctrl+C"]) {
    const button = tab.page.getByRole("button", { name, exact: true });
    assert.ok(await tab.isInViewport(button), name);
    await button.tap();
  }
  await tab.waitForText(".xterm-rows", String.raw`got $'\EOA\t\E\EOD'.`);
  await tab.waitForText(".xterm-rows", "INT");
});

test("keys are encoded in the program's keyboard protocol", chromium, async () => {
  await using server = await startViewerServer();
  const readUntilDot = `read -rsd . x; printf %q "$x"`;
  const script = `stty raw; printf '\\e[>1uup '; ${readUntilDot}
    printf '\\e[<u\\e[>4;2m\\r\\nnext '; ${readUntilDot}; cat`;
  await server.start("a", script, "up");
  await using tab = await openViewer(`${server.url}/#token=${TOKEN}`);
  await tab.waitForText(".xterm-rows", "up");
  await tab.typing.check();
  for (const key of ["Shift+Enter", "Control+Shift+A", "Escape", "Shift+B", "."]) {
    await tab.page.keyboard.press(key);
  }
  await tab.waitForText(".xterm-rows", /\\E\[13;2u\\E\[97;6u\\E\[27uB'.*next/s);
  for (const key of ["Control+1", "."]) await tab.page.keyboard.press(key);
  await tab.waitForText(".xterm-rows", /next \$'\\E\[27;5;49~'/);
});

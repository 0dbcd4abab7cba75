import assert from "node:assert/strict";
import { test } from "node:test";
import { spawn } from "../mod.ts";
import { launchBrowser } from "./support/browser.ts";
import { requirePrograms } from "./support/programs.ts";
import { getScriptCommand } from "./support/runtime.ts";
import { waitUntil } from "./support/wait_until.ts";

test(
  "the web terminal comes back after a reload and a cut",
  requirePrograms("chromium"),
  async () => {
    await using server = await spawn(getScriptCommand("examples/web_terminal/server.ts"), {
      size: { rows: 24, cols: 200 },
      env: { SHELL: "sh", PS1: "> ", ENV: undefined },
    });
    const { text: url } = await server.waitFor(/http:\S+-\w{12}\//);
    assert.equal((await fetch(new URL("/", url), { method: "HEAD" })).status, 404);
    await using browser = await launchBrowser();
    const page = await browser.newPage();
    await page.addInitScript(() => {
      globalThis.WebSocket = class extends WebSocket {
        constructor(url) {
          super(url);
          (globalThis.sockets ??= []).push(this);
        }
      };
    });
    const rows = async () =>
      (await page.locator(".xterm-rows > div").allTextContents()).map((row) => row.trim());
    const shows = (row) => waitUntil(async () => (await rows()).includes(row));
    const submit = async (line) => {
      await page.keyboard.insertText(line);
      await page.keyboard.press("Enter");
    };

    await page.goto(url);
    await shows(">");
    // One answer to the query is 7 bytes.
    await submit(
      "seq 40; stty -echo; printf '\\033[c\\033[31mred\\033[m\\n'; read x; stty echo; echo ${#x} bytes",
    );
    await shows("red");
    await page.keyboard.press("Enter");
    await shows("7 bytes");
    await shows(">");
    const before = await rows();

    await page.reload();
    await shows("7 bytes");
    assert.deepEqual(await rows(), before);
    assert.equal(await page.locator(".xterm-fg-1").textContent(), "red");
    await page.keyboard.press("Shift+PageUp");
    await shows("1");

    await page.evaluate(() => globalThis.sockets[0].close(4000));
    await page.waitForFunction(() => globalThis.sockets[1]?.readyState === WebSocket.OPEN);
    await submit("echo $((6 * 7))th");
    await shows("42th");
    await submit("exit");
    await shows("[closed]");
    assert.equal((await server.exited).exitCode, 0);
  },
);

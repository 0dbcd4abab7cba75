import assert from "node:assert/strict";
import { test } from "node:test";
import { localHost } from "../../mod.ts";
import { viewer } from "../../src/viewer/mod.ts";
import { READ_TOKEN, startApiServer, TOKEN } from "../support/api_server.ts";
import { launchBrowser } from "../support/browser.ts";
import { requirePrograms } from "../support/programs.ts";
import { waitUntil } from "../support/wait_until.ts";

test(
  "the viewer watches, types on request, and answers no query",
  requirePrograms("chromium"),
  async () => {
    await using server = await startApiServer({ host: localHost, viewer });
    const markup = "<img src=x onerror=alert(1)>";
    const script = `printf '\\033]0;${markup}\\007early\\n'; read a; echo "got $a"; exit 3`;
    await server.post("/sessions/job", { command: ["sh", "-c", script] });
    await server.post("/sessions/job/wait");
    const exposed = server.screen("exposed", "shown");

    await using browser = await launchBrowser();
    const page = await browser.newPage();
    const [pageErrors, urls, sent] = [[], [], []];
    page.on("pageerror", (error) => pageErrors.push(error.message));
    page.on("console", (message) => message.type() === "error" && pageErrors.push(message.text()));
    page.on("request", (request) => urls.push(request.url()));
    page.on("websocket", (socket) => {
      urls.push(socket.url().replace("ws", "http"));
      socket.on("framesent", ({ payload }) => sent.push(JSON.parse(payload)));
    });
    const waitForText = (selector, text) => page.locator(selector, { hasText: text }).waitFor();
    const typed = () =>
      sent.filter(({ type }) => type === "input").map(({ data }) => data).join("");
    const typing = page.getByLabel("Allow typing");

    await page.goto(`${server.url}/#token=${TOKEN}`);
    await waitForText(".xterm-rows", "early");
    assert.ok(!page.url().includes(TOKEN));
    assert.deepEqual(await page.locator("nav b").allTextContents(), ["job", "exposed"]);
    assert.equal(await page.locator("#title").textContent(), markup);
    assert.equal(await page.locator("img").count(), 0);

    await page.locator(".xterm").click();
    await page.keyboard.type("ignored");
    await typing.check();
    await page.getByRole("button", { name: "Fit to window" }).click();
    await waitUntil(async () => (await server.get("/sessions/job")).body.size.cols > 80);
    await page.keyboard.type("hi\n");
    await waitForText("#status", "exited with code 3");
    await waitForText(".xterm-rows", "got hi");

    await page.getByRole("link", { name: "exposed" }).first().click();
    await waitForText(".xterm-rows", "shown");
    exposed.feed("\x1b[c\x1b[6n asked");
    await waitForText(".xterm-rows", "shown asked");
    // The family and the heart take 7 cells by `wcwidth`, and 4 as clusters.
    const wide = "🚀👨‍👩‍👧❤️日";
    const rows = [wide, "x".repeat(11), `\x1b[?2027h${wide}`, "12345678"];
    exposed.feed(rows.map((row) => `\r\n${row}\x1b[31m|\x1b[0m`).join(""));
    await waitForText(".xterm-rows", "12345678");
    const bars = await page.getByText("|", { exact: true }).all();
    const [a, b, c, d] = await Promise.all(bars.map((bar) => bar.boundingBox()));
    assert.ok(Math.abs(a.x - b.x) < 2 && Math.abs(c.x - d.x) < 2, "columns line up");
    assert.equal(await typing.isDisabled(), true);
    assert.equal(typed(), "hi\r");
    assert.deepEqual(urls.filter((url) => !url.startsWith(server.url) || url.includes(TOKEN)), []);
    assert.deepEqual(pageErrors, []);

    await server.post("/sessions/other", { command: ["cat"] });
    await page.goto(`${server.url}/#token=wrong&session=other`);
    await waitForText("#note", "The token is wrong");
    await page.getByLabel("Token").fill(READ_TOKEN);
    await page.keyboard.press("Enter");
    await waitForText("#name", "other");
    await waitForText("#status", "read-only");
    assert.equal(await typing.isDisabled(), true);
  },
);

test(
  "a viewer over the limit shows an error, and connects later",
  requirePrograms("chromium"),
  async () => {
    await using server = await startApiServer({ viewer });
    server.screen("a", "shown");
    const readers = await server.watchers("a", 256);
    await using browser = await launchBrowser();
    const page = await browser.newPage();
    await page.goto(`${server.url}/#token=${TOKEN}`);
    await page.locator("#status", { hasText: /256 viewers.*Retrying/ }).waitFor();
    await Promise.all(readers.map((reader) => reader.cancel()));
    await page.locator(".xterm-rows", { hasText: "shown" }).waitFor();
  },
);

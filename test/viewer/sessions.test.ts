import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import { createSandbox } from "../cli/sandbox.ts";
import { TOKEN } from "../support/api_server.ts";
import { requirePrograms } from "../support/programs.ts";
import { waitUntil } from "../support/wait_until.ts";
import { openViewer, startViewerServer } from "./open_viewer.ts";

const chromium = requirePrograms("chromium");

test(
  "sessions that need a person sort first, and the overview has live thumbnails",
  chromium,
  async () => {
    await using server = await startViewerServer();
    for (const id of ["idle", "busy", "locked"]) {
      await server.post(`/sessions/${id}`, { shell: "bash", startupFiles: false });
    }
    await server.post("/sessions/busy/exec", { command: "sleep 1000", timeout: 0 });
    await server.post("/sessions/locked/exec", { command: "read -sp 'Password: '" });
    await using tab = await openViewer(`${server.url}/#token=${TOKEN}`);
    const { page } = tab;
    await tab.waitForText("nav a", /^locked.*needs a password.*Password:/);
    await tab.waitForText("nav a", /^busysleepbusy/);
    await tab.waitForText("nav a", /^idlebashidle/);
    assert.deepEqual(await page.locator("nav b").allTextContents(), ["locked", "idle", "busy"]);
    assert.equal(await page.title(), "(1) locked · livepty");

    await server.post("/sessions/locked/input", { submit: "x" });
    await waitUntil(async () => await page.title() === "locked · livepty");
    await page.reload();
    await tab.waitForText("#name", "locked");

    await page.getByRole("link", { name: "Overview" }).click();
    await tab.waitForText("#overview .thumbnail", "sleep 1000");
    await server.post("/sessions/idle/exec", { command: "expr 40 + 2; read -p 'Go on? '" });
    await tab.waitForText("#overview a:first-child", /^idle.*Go on\?.*42/s);
    assert.equal(await page.title(), "(1) livepty");
    await page.locator("#overview a").first().click();
    await tab.waitForText("#name", "idle");
    assert.equal(await page.locator(".xterm").count(), 1);
  },
);

test("only a request for an answer needs a person, and is notified", chromium, async () => {
  await using server = await startViewerServer();
  const startShell = async (id, command) => {
    const env = { PYTHON_HISTORY: "/dev/null", LESSHISTFILE: "-" };
    await server.post(`/sessions/${id}`, { shell: "bash", startupFiles: false, env });
    await server.post(`/sessions/${id}/exec`, { command });
  };
  await startShell("server", `node -e 'console.log("ready in 5 ms"); process.stdin.resume()'`);
  await startShell("pager", "seq 100 | less");
  await startShell("editor", "vim --clean -n");
  await startShell("repl", "python3");
  await using tab = await openViewer(`${server.url}/#token=${TOKEN}`);
  const { page } = tab;
  await page.context().grantPermissions(["notifications"]);
  await page.evaluate(() => {
    globalThis.notifications = [];
    globalThis.Notification = class extends Notification {
      constructor(title, options) {
        super(title, options);
        notifications.push(`${title}: ${options.body.trim()}`);
      }
    };
  });
  await page.getByLabel("Notify me").check();
  await startShell("password", "read -sp 'Password: '");
  await startShell("name", `python3 -c 'input("Name: ")'`);
  await waitUntil(async () => (await page.title()).startsWith("(2)"));
  assert.deepEqual((await page.locator("nav b").allTextContents()).slice(0, 2), [
    "password",
    "name",
  ]);
  assert.deepEqual(await page.evaluate(() => notifications), [
    "password needs a password: Password:",
    "name waits for input: Name:",
  ]);
});

test("a wrong token is tried once, and the printed address is accepted", chromium, async () => {
  await using server = await startViewerServer();
  await server.start("a", "cat");
  await server.start("b", "cat");
  await using tab = await openViewer(server.url);
  await tab.page.clock.install();
  const requests = [];
  tab.page.on("request", (request) => requests.push(request.url()));
  for (
    const [entered, selector, text] of [
      ["wrong", "#note", "The token is wrong"],
      [` ${server.url}/#token=${TOKEN}&session=b `, "#name", "b"],
    ]
  ) {
    await tab.page.clock.runFor(5000);
    await tab.page.getByLabel("Token").fill(entered);
    await tab.page.keyboard.press("Enter");
    await tab.waitForText(selector, text);
  }
  assert.equal(requests.filter((url) => url.endsWith("/events")).length, 2);
});

test("the page outlives its sessions, and reports an unresponsive daemon", chromium, async () => {
  await using box = createSandbox();
  const start = (text) =>
    box.livepty(["start", "sh", "--", "sh", "-c", `echo ${text} $PPID.; cat`]);
  await start("first");
  await using tab = await openViewer((await box.livepty(["view"])).stdout);
  await tab.waitForText(".xterm-rows", "first");
  await box.livepty(["stop", "sh"]);
  await tab.waitForText("#note", 'The session "sh" was stopped.');
  const daemon = Number(/second (\d+)/.exec((await start("second")).stdout)[1]);
  await tab.waitForText(".xterm-rows", "second");

  process.kill(daemon, "SIGSTOP");
  try {
    await tab.waitForText(".stale #note", "The server does not answer.");
    await tab.waitForText("#status", "reconnecting");
  } finally {
    process.kill(daemon, "SIGCONT");
  }
  await tab.waitForText("body:not(.stale) #status", "live");
  await box.livepty(["stop", "--all"]);
  await tab.waitForText("#note", /stopped/);
  await waitUntil(async () => await tab.page.locator("body:not(.stale) nav a").count() === 0);
  assert.notEqual(await tab.page.locator("#status").textContent(), "live");
});

test("after the daemon has restarted, the page says how to open it again", chromium, async () => {
  await using box = createSandbox();
  const start = () => box.livepty(["start", "sh", "--", "sh", "-c", "echo pid $PPID.; cat"]);
  const daemon = Number(/pid (\d+)/.exec((await start()).stdout)[1]);
  await using tab = await openViewer((await box.livepty(["view"])).stdout);
  await tab.waitForText(".xterm-rows", "pid");
  process.kill(daemon, "SIGTERM");
  await start();
  await tab.waitForText("#note", "run `livepty view` again");
});

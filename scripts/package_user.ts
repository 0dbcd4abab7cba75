// A user's program, which check_package.ts runs beside the installed package.
import { localHost, run, spawn } from "@livepty/livepty";
import * as cli from "@livepty/livepty/cli";
import { connect } from "@livepty/livepty/client";
import { createApi, listen } from "@livepty/livepty/http";
import * as nodePty from "@livepty/livepty/node-pty";
import { openPty } from "@livepty/livepty/pty";
import { run as runFromSubpath } from "@livepty/livepty/run";
import { formatScreen, transcript } from "@livepty/livepty/terminal";
import * as testing from "@livepty/livepty/testing";
import { createTools } from "@livepty/livepty/tools";
import { viewer } from "@livepty/livepty/viewer";

function assertMatch(text: string, pattern: RegExp): void {
  if (!pattern.test(text)) throw new Error(`Expected ${pattern}, got ${JSON.stringify(text)}`);
}

const { stdout } = await run(["stty", "size"], { size: { rows: 30, cols: 100 } });
assertMatch(transcript(stdout).join(), /^30 100$/);
assertMatch((await runFromSubpath(["echo", "hi"])).stdout, /^hi\r\n$/);

let raw = "";
const pty = await openPty(["tty"], {
  onData: (bytes) => void (raw += String.fromCharCode(...bytes)),
});
await pty.exited;
await pty.close();
assertMatch(raw, /^\/dev\//);

const child = nodePty.spawn("sh", ["-c", "exit 3"], { cols: 90 });
assertMatch(
  String(await new Promise((resolve) => child.onExit(({ exitCode }) => resolve(exitCode)))),
  /^3$/,
);

{
  await using session = await spawn([
    "sh",
    "-c",
    `printf "Name? "; read name; echo "Hi $name"; cat`,
  ]);
  assertMatch((await session.settle()).state, /^waiting$/);
  await session.submit("日本");
  await session.waitFor("Hi 日本");
  assertMatch(formatScreen(session.terminal, "text"), /^Name\? 日本\nHi 日本\n$/);
  const png = await formatScreen(session.terminal, "png");
  assertMatch(String.fromCharCode(...png.subarray(1, 4)), /^PNG$/);
}

{
  await using app = await testing.launch(["echo", "tested"]);
  await testing.expect(app.getByText("tested")).toBeVisible();
}

const token = crypto.randomUUID();
const api = createApi({ token, viewer, host: localHost });
const listener = await listen(api);
assertMatch(await (await fetch(listener.url)).text(), /<!doctype html>/i);
assertMatch((await connect({ url: listener.url, token }).run(["echo", "there"])).stdout, /^there/);
await api.close();
await listener.close();

{
  await using tools = createTools();
  assertMatch(Array.from(tools, ({ name }) => name).join(), /\bsend\b/);
}

assertMatch(Object.keys(cli).join(), /\w/);
console.log("ok");

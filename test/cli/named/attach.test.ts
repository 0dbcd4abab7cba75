import xterm from "@xterm/headless";
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";
import { getCurrentRelease, requirePrograms } from "../../support/programs.ts";
import { waitUntil } from "../../support/wait_until.ts";
import { createSandbox } from "../sandbox.ts";

const ECHO = String.raw`printf '\033[?2004;1000hup\n'
while read a && [ $a != quit ]; do echo "$a at $(stty size)"; done; exit 6`;

async function attachToEcho(box, flags = "") {
  await box.livepty(["start", "s", "--wait", "up", "--", "sh", "-c", ECHO]);
  const shell = await box.onTerminal(
    `echo mine; before=$(stty -g); livepty attach s ${flags}; code=$?
    [ "$before" = "$(stty -g)" ] && echo "restored $code"`,
    { size: { rows: 20, cols: 70 } },
  );
  await shell.waitFor("up");
  return shell;
}

async function assertRestored(shell, notice, code) {
  await shell.exited;
  const { modes, inAltScreen } = shell.terminal;
  const lines = (await shell.history()).lines.filter(Boolean);
  assert.deepEqual(lines.slice(0, 2), ["mine", "up"]);
  assert.deepEqual(lines.slice(-2), [`livepty: s: ${notice}.`, `restored ${code}`]);
  assert.deepEqual([inAltScreen, modes.bracketedPaste, modes.mouseTracking], [
    false,
    false,
    "none",
  ]);
}

test("attach passes keys, follows the window, and detaches", async () => {
  await using box = createSandbox();
  await using shell = await attachToEcho(box);
  await shell.type("one\n");
  await shell.waitFor("one at 20 70");
  shell.resize({ rows: 30, cols: 90 });
  await waitUntil(async () => (await box.livepty(["ls"])).stdout.includes("30x90"));
  await shell.write("two\r\x1d");
  await assertRestored(shell, "detached", 0);
  assert.match((await box.livepty(["wait", "s", "two at"])).stdout, /two at 30 90/);
});

test("attach exits with the program's code", async () => {
  await using box = createSandbox();
  await using shell = await attachToEcho(box);
  await shell.type("quit\n");
  await assertRestored(shell, "exited with code 6", 6);
});

test("--read-only neither types nor resizes, and --detach-key sets the key", async () => {
  await using box = createSandbox();
  await using shell = await attachToEcho(box, "--read-only --detach-key Ctrl+Q");
  await shell.type("quit\n");
  await box.livepty(["send", "s", "--submit", "other"]);
  await shell.waitFor("other at 24 80");
  await shell.press("Ctrl+Q");
  await assertRestored(shell, "detached", 0);
});

test("the session's earlier lines go to the terminal's own scrollback, each once", async () => {
  await using box = createSandbox();
  const script = String.raw`seq 1 100; read a; seq 101 200; read a
    printf '\033[?1049hfull'; read a; printf '\033[?1049l'; echo 201`;
  await box.livepty(["start", "s", "--wait", "100", "--", "sh", "-c", `stty -echo; ${script}`]);
  const written = [];
  const observer = { onStdoutBytes: (chunk) => void written.push(chunk) };
  await using shell = await box.onTerminal("echo mine; livepty attach s", { observer });
  for (const text of ["100", "200", "full"]) {
    await shell.waitFor((lines) => lines.includes(text));
    assert.equal(shell.terminal.inAltScreen, text === "full");
    await shell.write("\r");
  }
  await shell.exited;
  const numbers = Array.from({ length: 201 }, (_, index) => String(index + 1));
  const outer = new xterm.Terminal({ ...shell.terminal.size, allowProposedApi: true });
  await new Promise((resolve) => outer.write(Buffer.concat(written), resolve));
  const { active } = outer.buffer;
  const lines = Array.from(
    { length: active.length },
    (_, y) => active.getLine(y).translateToString(true),
  );
  assert.deepEqual(lines.filter(Boolean), ["mine", ...numbers, "livepty: s: exited with code 0."]);
});

test("attach passes the keyboard modes through, and resets them on both screens", async () => {
  await using box = createSandbox();
  const script = String
    .raw`stty raw -echo; printf '\033[>1u\033[?1049h\033[>5u\033[>4;2m\033[?1004hup'; cat -v`;
  await box.livepty(["start", "s", "--wait", "up", "--", "sh", "-c", script]);
  await using shell = await box.onTerminal("livepty attach s");
  await shell.waitFor("up");
  await shell.press("Ctrl+Shift+A");
  await shell.setFocus(false);
  await shell.waitFor("^[[97:65;6u^[[O");
  await shell.press("Ctrl+]");
  assert.equal((await shell.exited).exitCode, 0);
  const { kittyKeyboardFlags, modifyOtherKeys, focusReporting } = shell.terminal.modes;
  assert.deepEqual([kittyKeyboardFlags, modifyOtherKeys, focusReporting], [0, 0, false]);
  shell.terminal.feed("\x1b[?1049h");
  assert.equal(shell.terminal.modes.kittyKeyboardFlags, 0);
});

test(
  "Neovim receives a chord through attach",
  requirePrograms(getCurrentRelease("nvim")),
  async () => {
    await using box = createSandbox();
    const nvim = [
      getCurrentRelease("nvim"),
      "--clean",
      "-n",
      "+inoremap <C-1> mapped",
      "+startinsert",
    ];
    await box.livepty(["start", "s", "--wait", "INSERT", "--", ...nvim]);
    await using shell = await box.onTerminal("livepty attach s");
    await waitUntil(() => shell.terminal.modes.kittyKeyboardFlags > 0);
    await shell.press("Ctrl+1");
    await shell.waitFor("mapped");
    await shell.press("Ctrl+]");
    assert.equal((await shell.exited).exitCode, 0);
  },
);

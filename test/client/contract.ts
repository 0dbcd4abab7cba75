// What holds for a host and its sessions, be they local or remote. It uses only web APIs and
// node:assert, so that it also runs in workerd.
import assert from "node:assert/strict";

const sh = (script) => ["sh", "-c", script];
const SIZE = { rows: 5, cols: 30 };

/** Each case takes `{ run, spawn, openShell }` and the error classes. */
export const CONTRACT = {
  async "run gives the exact bytes and the exit status"({ run }) {
    const env = { A: "one", HOME: undefined };
    const result = await run(sh(`stty size; printf '%s\\377' "$A$HOME"; exit 3`), {
      size: SIZE,
      env,
    });
    assert.deepEqual([...result.stdoutBytes], [...new TextEncoder().encode("5 30\r\none"), 255]);
    assert.equal(result.stdout, "5 30\r\none\ufffd");
    assert.deepEqual([result.success, result.exitCode, result.signal], [false, 3, null]);
  },

  async "run takes input, limits and a signal"({ run }) {
    assert.match(
      (await run(["wc", "-c"], { stdin: Uint8Array.of(0, 4, 255) })).stdout,
      /^ *3\r\n$/,
    );
    assert.match((await run(sh("read a; echo =$a"), { input: { bytes: "x\n" } })).stdout, /=x/);
    const tail = await run(["printf", "abcdef"], { output: { maxOutputBytes: 2, keep: "tail" } });
    assert.deepEqual([tail.stdout, tail.truncated], ["ef", true]);
    assert.equal((await run(["cat"], { timeout: 1 })).timedOut, true);
    assert.equal(
      (await run(sh("printf 'Sure? '; read a"), { onWaiting: "fail" })).question,
      "Sure?",
    );
    assert.equal((await run(["cat"], { signal: AbortSignal.timeout(50) })).cancelled, true);
  },

  async "a question is answered, and the screen outlives the program"({ spawn }) {
    await using session = await spawn(sh(`printf 'Name? '; read a; echo "Hi $a"`), { size: SIZE });
    assert.equal((await session.settle()).state, "waiting");
    assert.equal((await session.status()).state, "waiting");
    assert.deepEqual(await session.terminal.cursorPosition, { row: 0, col: 6 });
    await session.submit("Ada");
    assert.deepEqual(await session.exited, { exitCode: 0, signal: null });
    await session.close();
    assert.deepEqual(await session.terminal.snapshot(), ["Name? Ada", "Hi Ada"]);
    assert.deepEqual(await session.history({ maxLines: 1 }), { lines: ["Hi Ada"], dropped: false });
    assert.match(await session.serialize(), /Hi Ada/);
  },

  async "calls that are not awaited keep their order"({ spawn }) {
    await using session = await spawn(sh("read a; stty size; echo =$a"));
    const output = new Response(session.output()).text();
    session.resize(SIZE);
    for (const digit of "01234") session.type(digit);
    session.write(Uint8Array.of(0x35));
    session.paste("6");
    session.press("7", "Enter");
    assert.equal((await session.settle()).state, "exited");
    assert.equal(await output, "01234567\r\n5 30\r\n=01234567\r\n");
    assert.deepEqual(await session.terminal.size, SIZE);
  },

  async "waits match text, patterns, alternatives, tests and changes"({ spawn }) {
    await using session = await spawn(sh("echo port 80; read a; clear; echo ready; cat"));
    assert.deepEqual(await session.waitFor(["error", /PORT (\d+)(!)?/i]), {
      text: "port 80",
      groups: ["80", undefined],
      index: 1,
      line: "port 80",
      position: { row: 0, col: 0 },
    });
    const since = await session.terminal.revision;
    await session.press("Enter");
    await session.waitForChange({ since });
    await session.waitFor("port", { gone: true });
    assert.equal((await session.waitFor((lines) => lines[0] === "ready")).text, "ready");
  },

  async "each reader has its own cursor"({ spawn }) {
    await using session = await spawn(sh("stty -echo; seq 3; read a; echo four; cat"));
    await session.waitFor("3\n");
    const [all, later] = [session.reader(), session.reader({ from: "now" })];
    assert.equal(await later.hasUnread, false);
    await session.press("Enter");
    await later.waitFor("four", { peek: true });
    assert.deepEqual(await later.read(), { lines: ["four"], dropped: false });
    await all.waitFor("2");
    assert.deepEqual((await all.read()).lines, ["3", "four"]);
  },

  async "the screen is read with styles, searched, compared and clicked"({ spawn }) {
    const script = String.raw`printf '\033]0;Title\007\033[?1000;1006ha \033[1mOK\033[m\n'; cat`;
    await using session = await spawn(sh(script), { size: SIZE });
    const { terminal } = session;
    await session.waitFor("OK\n");
    const bold = { text: "OK", width: 2, bold: true };
    assert.deepEqual(await terminal.styledSnapshot(), [
      [{ text: "a ", width: 2 }, bold],
      [],
      [],
      [],
      [],
    ]);
    assert.deepEqual([await terminal.oscTitle, await terminal.inAltScreen], ["Title", false]);
    assert.deepEqual(await terminal.snapshotDiff(), { kind: "full", lines: ["a OK"] });
    const [{ position }] = await terminal.find(/\w+/, { style: { bold: true } });
    await session.click(position);
    await session.scroll("down", { position });
    await session.waitFor(/<65;3;1M/);
    const { changes } = await terminal.snapshotDiff();
    assert.match(changes[0].text, /^\^\[\[<0;3;1M/);
  },

  async "a secret is sent only to a password prompt"({ spawn }) {
    const script = "read a; stty -echo; printf 'Password: '; read b; echo ${#b}";
    await using session = await spawn(sh(script));
    await assert.rejects(session.submitSecret("hunter2"), {
      name: "SessionError",
      code: "refused",
    });
    await session.press("Enter");
    assert.deepEqual(await session.submitSecret("hunter2"), { evidence: "terminal" });
    await session.waitFor("Password: 7");
  },

  async "a shell runs commands, and goes on after a question"({ openShell }) {
    await using shell = await openShell({ shell: "bash", startupFiles: false, cwd: "/" });
    const { evidence: _, ...done } = await shell.exec("printf 'a\\tb\\n'; (exit 2)");
    assert.deepEqual(done, {
      state: "done",
      exitCode: 2,
      output: "a\tb",
      cwd: "/",
      truncated: false,
    });
    assert.equal((await shell.exec("read -s a; echo =$a")).state, "waiting");
    assert.deepEqual([await shell.running, await shell.finished, await shell.lastExitCode], [
      true,
      1,
      2,
    ]);
    await assert.rejects(shell.exec("true"), { name: "SessionError", code: "busy" });
    await shell.submit("x");
    assert.equal((await shell.result()).output, "=x");
    await shell.exec("bash --norc");
    assert.equal(await shell.running, true);
  },

  async "a program's shell is adopted, and its commands are recorded"({ spawn }) {
    await using session = await spawn(["sh"], { cwd: "/", env: { PS1: "$ ", ENV: "" } });
    const shell = await session.adopt();
    await shell.exec("false");
    const { output, omitted } = await shell.exec("seq 1000", { maxChars: 200 });
    assert.ok(output.length <= 200 && output.endsWith("\n1000"));
    assert.equal((await shell.getCommandOutput(omitted.index)).output.split("\n").length, 1000);
    assert.deepEqual(
      (await shell.getCommands()).map(({ command, cwd, exitCode }) => [command, cwd, exitCode]),
      [["false", "/", 1], ["seq 1000", "/", 0]],
    );
    await assert.rejects(async () => await shell.getCommandOutput(9), RangeError);
  },

  async "hover, drag, focus and click options arrive"({ spawn }) {
    await using session = await spawn(sh("printf '\\033[?1003;1004;1006hready\\n'; cat"), {
      theme: "light",
      keyDelay: 1,
    });
    await session.waitFor("ready");
    await session.hover({ row: 0, col: 0 }, { modifiers: ["Alt"] });
    await session.drag({ row: 0, col: 0 }, { row: 0, col: 1 });
    await session.click({ row: 0, col: 2 }, { clickCount: 2 });
    await session.setFocus(false);
    await session.waitFor(/<43;1;1M.*<0;2;1m.*<0;3;1m.*<0;3;1m.*\[O/s);
  },

  async "a signal or an abort ends a session"({ spawn }) {
    await using killed = await spawn(["cat"]);
    await killed.kill("SIGKILL");
    assert.deepEqual(await killed.exited, { exitCode: null, signal: "SIGKILL" });
    await killed.kill();
    const abort = new AbortController();
    await using aborted = await spawn(["cat"], { signal: abort.signal });
    abort.abort();
    assert.equal((await aborted.exited).exitCode, null);
  },

  async "errors have the same class, code and evidence"({ run, spawn, SessionError, SpawnError }) {
    const failure = (call) =>
      Promise.try(call).then(() => assert.fail(String(call)), (error) => error);
    const missing = await failure(() => run(["true"], { cwd: "/no/such/directory" }));
    assert.ok(missing instanceof SpawnError);
    assert.deepEqual([missing.code, missing.step], ["ENOENT", "cwd"]);

    await using session = await spawn(sh(String.raw`printf '\033[?1000hhello'; cat`), {
      timeout: 20,
    });
    await session.waitFor("hello", { timeout: Infinity });
    for (const what of ["never", () => false]) {
      const late = await failure(() => session.waitFor(what));
      assert.ok(late instanceof SessionError);
      assert.deepEqual([late.code, late.screen], ["timeout", ["hello"]]);
    }
    const reason = new Error("enough");
    const signal = AbortSignal.abort(reason);
    assert.equal(await failure(() => session.waitFor("never", { signal })), reason);

    const mistakes = [
      [TypeError, () => spawn([])],
      [TypeError, () => spawn(["cat"], { cols: 120 })],
      [TypeError, () => session.press("Ctrl+Nope")],
      [TypeError, () => session.settle({ timeOut: 1 })],
      [TypeError, () => session.write(5)],
      [RangeError, () => session.settle({ timeout: -1 })],
      [RangeError, () => session.resize({ rows: 5000, cols: 1 })],
      [RangeError, () => session.click({ row: 99, col: 0 })],
      [RangeError, () => session.write("x".repeat(5000))],
    ];
    for (const [Kind, call] of mistakes) {
      const error = await failure(call);
      assert.deepEqual([error.name, error.code], [Kind.name, "invalid"], String(call));
    }
    await session.close();
    assert.equal((await failure(() => session.type("a"))).code, "exited");
  },
};

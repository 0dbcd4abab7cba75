import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { setImmediate } from "node:timers";
import { lineText, PtyIo, run, spawn, transcript } from "../../mod.ts";
import { linuxOnly } from "../pty/processes.ts";
import { createTempDirectory } from "../support/temp_directory.ts";

const sh = (script, options?) => run(["sh", "-c", script], options);
const UNTIL_ZOMBIE = "until ps -o stat= -p $1 | grep -q Z; do sleep 0.01; done";

/** Options that cancel the run once the child has printed something. */
function cancelOnOutput() {
  const controller = new AbortController();
  return { signal: controller.signal, observer: { onStdoutBytes: () => controller.abort() } };
}

test("stdout and stderr are one stream, and a non-zero exit is a result", async () => {
  const { duration, stdoutBytes, ...result } = await sh("echo a; echo é >&2; echo c; exit 3");
  assert.deepEqual(result, {
    exitCode: 3,
    signal: null,
    success: false,
    stdout: "a\r\né\r\nc\r\n",
    stderr: "",
    truncated: false,
    timedOut: false,
    cancelled: false,
  });
  assert.deepEqual(transcript(stdoutBytes), ["a", "é", "c"]);
  assert.ok(duration > 0);
});

test("a PtyIo is the options, or part of them", async () => {
  const io = new PtyIo().withSize({ rows: 40, cols: 120 }).withInput({ bytes: "hi\n" });
  for (const options of [io, { ...io, timeout: 60_000 }]) {
    const { stdout } = await sh("read x; echo $x $(stty size)", options);
    assert.equal(stdout, "hi\r\nhi 40 120\r\n");
  }
});

test("a PtyIo is immutable and holds the defaults", () => {
  const observer = {};
  const io = new PtyIo(observer);
  const changed = io.withOutput({ keep: "tail" });
  const output = { captureStdout: true, captureStderr: false, maxOutputBytes: 2 ** 26 };
  assert.deepEqual({ ...io }, {
    input: "closed",
    output: { ...output, keep: "head" },
    observer,
    size: { rows: 24, cols: 80 },
  });
  assert.deepEqual({ ...changed }, { ...io, output: { ...output, keep: "tail" } });
  assert.ok(changed instanceof PtyIo);
  assert.throws(() => changed.size.rows = 1, TypeError);
});

test("a PtyIo rejects what it would ignore", () => {
  assert.throws(() => new PtyIo({ size: { rows: 9, cols: 9 } }), /Unknown option "size"/);
  assert.throws(() => new PtyIo({ onStdoutLines() {} }), /"onStdoutLine"/);
  assert.throws(() => new PtyIo().withOutput({ captureStdOut: false }), /"captureStdout"/);
  assert.throws(() => new PtyIo().withInput({ text: "a" }), /"text"/);
});

test("the capture limit keeps the head or the tail, and the observer sees all", async () => {
  const cases = [
    [{ maxOutputBytes: 4 }, "0123", true],
    [{ maxOutputBytes: 4, keep: "tail" }, "6789", true],
    [{ maxOutputBytes: 10 }, "0123456789", false],
    [{ maxOutputBytes: 0, keep: "tail" }, "", true],
    [{ captureStdout: false }, "", false],
    [{ captureStdout: false, captureStderr: true }, "0123456789", false],
  ];
  for (const [output, stdout, truncated] of cases) {
    const lines = [];
    const observer = { onStdoutLine: (line) => lines.push(line) };
    const result = await run(["printf", "0123456789"], { output, observer });
    assert.deepEqual([result.stdout, result.truncated, lines], [stdout, truncated, ["0123456789"]]);
  }
  const { stdout } = await run(["seq", "100000"], { output: { maxOutputBytes: 15, keep: "tail" } });
  assert.equal(stdout, "99999\r\n100000\r\n");
});

test("lines end at LF, CR or CRLF, and a very long one comes in pieces", async () => {
  const lines = [];
  const observer = { onStdoutLine: (line) => lines.push(line) };
  await run(["printf", "a\\nb\\r\\nc\\rd\\n\\nlast"], { observer });
  assert.deepEqual(lines.splice(0), ["a", "b", "c", "d", "", "last"]);
  await sh("head -c 1500000 /dev/zero", { observer });
  assert.deepEqual(lines.map((line) => line.length), [2 ** 20, 1_500_000 - 2 ** 20]);
});

test("an observer that throws or rejects ends the child and rejects the run", async () => {
  const error = new Error("full");
  let pid;
  const fail = (data) => {
    pid = parseInt(typeof data === "string" ? data : new TextDecoder().decode(data));
    throw error;
  };
  const rejects = (chunk) => Promise.resolve(chunk).then(fail);
  for (
    const observer of [{ onStdoutBytes: fail }, { onStdoutLine: fail }, { onStdoutBytes: rejects }]
  ) {
    await assert.rejects(sh("echo $$; exec sleep 1000", { observer }), error);
    assert.throws(() => process.kill(pid, 0), { code: "ESRCH" });
  }
});

test(
  "a timeout resolves with the output so far, and says if the child was waiting",
  linuxOnly,
  async () => {
    // A loaded machine may not get as far as the read in the first few milliseconds.
    let result;
    for (let timeout = 50; !result?.stderr.includes("waiting") && timeout < 20_000; timeout *= 4) {
      result = await sh("echo Name?; read x", { timeout });
    }
    assert.match(result.stderr, /killed after a timeout of \d+ ms\. It was waiting for input\./);
    const { timedOut, cancelled, success, signal, stdout } = result;
    assert.deepEqual([timedOut, cancelled, success, signal], [true, false, false, "SIGTERM"]);
    assert.equal(stdout, "Name?\r\n");
    assert.doesNotMatch((await run(["sleep", "1000"], { timeout: 50 })).stderr, /waiting/);
  },
);

test("a cancelled child gets SIGTERM, then SIGKILL after the grace period", async () => {
  const polite = await sh("trap 'echo bye; exit 0' TERM; echo up; read x", {
    ...cancelOnOutput(),
    gracePeriod: 60_000,
  });
  assert.deepEqual([polite.exitCode, polite.success, polite.cancelled], [0, false, true]);
  assert.equal(polite.stdout, "up\r\nbye\r\n");
  assert.match(polite.stderr, /cancelled/);
  const deaf = await sh("trap '' TERM; echo up; read x", { ...cancelOnOutput(), gracePeriod: 20 });
  assert.equal(deaf.signal, "SIGKILL");
});

test("killSignal is what a timeout or a cancellation sends first", async () => {
  const script = "trap 'echo interrupted; exit 0' INT; echo up; read x";
  const { stdout } = await sh(script, { ...cancelOnOutput(), killSignal: "SIGINT" });
  assert.equal(stdout, "up\r\ninterrupted\r\n");
});

test("a timeout of 0 is none", async () => {
  assert.ok((await sh("sleep 0.05", { timeout: 0 })).success);
});

test("a child that ended in time has not timed out, even if the host was blocked", async () => {
  let pid;
  const observer = {
    onStdoutLine(line) {
      pid = line;
      // Blocks the host until the child is a zombie and the timeout has passed.
      setImmediate(() =>
        execFileSync("sh", ["-c", `kill -USR1 ${pid}; ${UNTIL_ZOMBIE}; sleep 2`, "sh", pid])
      );
    },
  };
  const script = "trap 'exit 0' USR1; echo $$; while :; do sleep 0.01; done";
  const { success, timedOut } = await sh(script, { observer, timeout: 2000 });
  assert.deepEqual([success, timedOut], [true, false]);
});

test("the output of a filter that outlives the script is whole", async () => {
  using directory = createTempDirectory();
  const script = "exec > >(tee log) 2>&1; echo start; echo LAST; exit 1";
  for (let round = 0; round < 20; round++) {
    const { stdout, exitCode, heldOpen } = await run(["bash", "-c", script], {
      cwd: directory.path,
    });
    assert.deepEqual([stdout, exitCode, heldOpen], ["start\r\nLAST\r\n", 1, undefined]);
    assert.equal(readFileSync(`${directory.path}/log`, "utf8"), "start\nLAST\n");
  }
});

test("a background job does not delay the run, and the result says that it may write", async () => {
  const { stdout, heldOpen } = await sh("trap '' HUP; sleep 1000 & echo $!");
  process.kill(parseInt(stdout));
  assert.equal(heldOpen, true);
});

test("stdin is a pipe that is not echoed or translated, and has an EOF", async () => {
  const bytes = Uint8Array.from({ length: 300_000 }, (_, index) => index);
  const cases = [["null", 0], ["a\r\n\x03\x04é", 7], [bytes, 300_000]];
  for (const [stdin, count] of [...cases, [new Blob([bytes]).stream(), 300_000]]) {
    const { stdout } = await sh("test -t 1 && ! test -t 0 && wc -c", { stdin });
    assert.equal(stdout.trim(), `${count}`);
  }
});

test("onLine gets styled lines as they are finished, with redraws resolved", async () => {
  const controller = new AbortController();
  const lines = [];
  const onLine = (spans) => {
    if (lines.push(spans) === 2) controller.abort();
  };
  const script = String.raw`printf '10%%\r100%%\n\033[32mlistening\033[0m on 3000\nlast'; read x`;
  await sh(script, { observer: { onLine }, signal: controller.signal });
  assert.deepEqual(lines.map(lineText), ["100%", "listening on 3000", "last"]);
  assert.deepEqual([lines[1][0].text, lines[1][0].fg], ["listening", 2]);
});

test("a line that is drawn over comes to onLine again", async () => {
  const lines = [];
  const observer = { onLine: (spans) => lines.push(lineText(spans)) };
  const script = String.raw`printf 'a: 1\nb: 1\n'; read x; printf '\033[2Aa: 1\nb: 2\n'`;
  await sh(script, { observer, onWaiting: "eof" });
  assert.deepEqual(lines, ["a: 1", "b: 1", "b: 2"]);
});

test("an observer that never returns does not outlast a timeout", async () => {
  const observer = { onStdoutBytes: () => new Promise(() => {}) };
  assert.ok((await run(["yes"], { observer, timeout: 50, gracePeriod: 20 })).timedOut);
});

test("a run that is cancelled beforehand starts nothing", async () => {
  using directory = createTempDirectory();
  const result = await run(["touch", "ran"], { cwd: directory.path, signal: AbortSignal.abort() });
  assert.deepEqual([result.cancelled, existsSync(`${directory.path}/ran`)], [true, false]);
});

test("queries are answered only on request", async () => {
  const ask = (seconds) => [
    "bash",
    "-c",
    `stty -echo; printf 'ab\\033[6n'; read -rd R -t ${seconds} x; echo "<\${x:2}>"`,
  ];
  assert.match((await run(ask(60), { answerQueries: true })).stdout, /<1;3>/);
  assert.match((await run(ask(0.1))).stdout, /<>/);
});

test("the environment is the host's, without what describes the host's terminal", async (t) => {
  const host = { LIVEPTY_KEPT: "a", COLUMNS: "7", TMUX: "x", TERM_PROGRAM: "y" };
  const before = Object.keys(host).map((name) => [name, process.env[name]]);
  Object.assign(process.env, host);
  t.after(() => {
    for (const [name, value] of before) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  });
  const variables = async (options?) =>
    (await run(["/usr/bin/env"], options)).stdout.split("\r\n")
      .filter((line) => /^(LIVEPTY_KEPT|COLUMNS|TMUX|TERM|TERM_PROGRAM)=/.test(line)).sort();
  assert.deepEqual(await variables(), ["LIVEPTY_KEPT=a", "TERM=xterm-256color"]);
  const env = { TERM: "vt100", COLUMNS: "9", LIVEPTY_KEPT: undefined };
  assert.deepEqual(await variables({ env }), ["COLUMNS=9", "TERM=vt100"]);
  assert.equal((await run(["env"], { clearEnv: true })).stdout, "TERM=xterm-256color\r\n");
  await assert.rejects(run(["env"], { env: { PATH: "/nowhere" } }), { code: "ENOENT" });
});

test("invalid arguments are rejected by name", async () => {
  const cases = [
    ["ls -l", {}, /^TypeError: command must be an array/],
    [[], {}, /^TypeError: command/],
    [["echo", 1], {}, /^TypeError: command\[1\]/],
    [["echo", "a\0"], {}, /^TypeError: command\[1\].*NUL/],
    [["true"], { input: "inherit" }, /^TypeError.*reads its own terminal/],
    [["true"], { input: "text" }, /^TypeError: input/],
    [["true"], { size: { rows: 0, cols: 80 } }, /^RangeError: size.rows/],
    [["true"], { size: { rows: 24, cols: 1001 } }, /^RangeError: size.cols/],
    [["true"], { timeout: -1 }, /^RangeError: timeout/],
    [["true"], { timeout: "5s" }, /^TypeError: timeout/],
    [["true"], { env: { "A=B": "" } }, /^TypeError: A name in env/],
    [["true"], { output: { keep: "middle" } }, /^TypeError: output.keep/],
    [["true"], { launcher: "vfork" }, /^TypeError: launcher/],
    [["true"], { timeuot: 5 }, /^TypeError: Unknown option "timeuot".*"timeout"/],
    [["true"], { uid: 65534 }, /^TypeError: Unknown option "uid"/],
    [["true"], { output: { maxBytes: 5 } }, /^TypeError.*"maxBytes".*maxOutputBytes/],
    [["true"], { input: { bytes: "a", eof: true } }, /^TypeError.*"eof"/],
    [["true"], { observer: { onLines() {} } }, /^TypeError.*"onLine"/],
    [["true"], { onWaiting: "exit" }, /^TypeError: onWaiting/],
    [["true"], { killSignal: "SIGNOPE" }, /^TypeError.*SIGNOPE/],
    [["true"], { stdin: 5 }, /^TypeError: stdin/],
  ];
  for (const [command, options, error] of cases) await assert.rejects(run(command, options), error);
});

test("an asynchronous onLine is awaited, and its failure rejects the run", async () => {
  const seen = [];
  const onLine = async ([{ text }]) => seen.push(await new Promise((go) => setImmediate(go, text)));
  await run(["printf", "a\\nb"], { observer: { onLine } });
  assert.deepEqual(seen, ["a", "b"]);
  for (const command of [["printf", "last"], ["sh", "-c", "echo first; exec cat"]]) {
    const observer = { onLine: () => Promise.reject(new Error("no room")) };
    await assert.rejects(run(command, { observer }), /no room/);
  }
});

test("a stdin mode of child_process and a misplaced onLine are rejected", async () => {
  await assert.rejects(run(["cat"], { stdin: "inherit" }), /stdin has no mode "inherit"/);
  await assert.rejects(run(["true"], { onLine() {} }), /"observer"/);
  await assert.rejects(spawn(["true"], { observer: { onLine() {} } }), /Only a run/);
});

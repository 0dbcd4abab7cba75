// The behaviour that node-pty and livepty share. Usage: contract.cjs MODULE. It prints a line of
// JSON for each case. It is a process of its own because the real node-pty needs Node.
const assert = require("node:assert/strict");
const { Buffer } = require("node:buffer");
const { once } = require("node:events");
const { realpathSync, writeSync } = require("node:fs");
const { tmpdir } = require("node:os");
const process = require("node:process");
const { PassThrough } = require("node:stream");
const { setTimeout: sleep } = require("node:timers/promises");
const pty = require(process.argv[2]);

/** Records a terminal's output and exit. */
function record(terminal) {
  const recording = { terminal, chunks: [], text: "" };
  terminal.onData((chunk) => {
    recording.chunks.push(chunk);
    recording.text += chunk;
  });
  recording.exited = new Promise((resolve) => terminal.onExit(resolve));
  recording.waitFor = (pattern) => waitUntil(() => pattern.test(recording.text));
  return recording;
}

async function waitUntil(condition) {
  for (const deadline = Date.now() + 30_000; !condition(); await sleep(2)) {
    assert.ok(Date.now() < deadline, `Timed out: ${condition}`);
  }
}

const start = (script, options) => record(pty.spawn("/bin/sh", ["-c", script], options));

/** Returns a script's output. node-pty can lose output at an exit, so the script stays alive. */
async function getOutput(script, options) {
  const recording = start(`${script}; printf END; read x`, options);
  await recording.waitFor(/END$/);
  recording.terminal.kill();
  await recording.exited;
  return recording.text.slice(0, -3).trim();
}

const cases = {
  async "pid and ptsName are set at once, and the child leads its session"() {
    const { terminal, waitFor, exited } = start("echo $(ps -o sid=,pgid= -p $$) $$ $(tty); read x");
    const { pid, ptsName, fd } = terminal;
    assert.ok(pid > 0 && fd > 2);
    await waitFor(new RegExp(`^${pid} ${pid} ${pid} ${ptsName}\r\n`));
    terminal.write("\r");
    assert.deepEqual(await exited, { exitCode: 0, signal: 0 });
  },

  async "the defaults are sh, 80x24 and the host's directory"() {
    const { terminal, waitFor, exited } = record(pty.spawn());
    assert.deepEqual([terminal.cols, terminal.rows], [80, 24]);
    terminal.write("echo $0 $(stty size) $PWD\r");
    await waitFor(new RegExp(`sh 24 80 ${process.cwd()}\r`));
    terminal.write("exit 3\r");
    assert.deepEqual(await exited, { exitCode: 3, signal: 0 });
  },

  async "env replaces the environment, and its values are converted to strings"() {
    const cwd = realpathSync(tmpdir());
    const env = { PORT: 3000, DEBUG: true, EMPTY: "", NULL: null, TMUX: "kept" };
    assert.deepEqual((await getOutput("/usr/bin/env", { env, cwd })).split("\r\n").sort(), [
      "DEBUG=true",
      "EMPTY=",
      "NULL=null",
      "PORT=3000",
      `PWD=${cwd}`,
      "TERM=xterm",
      "TMUX=kept",
    ]);
  },

  async "name overrides TERM, and the host's terminal variables are removed"() {
    Object.assign(process.env, { TMUX: "x", COLUMNS: "9", KEPT: "kept", TERM: "vt100" });
    const script = "echo $TERM $TMUX $COLUMNS $KEPT";
    assert.equal(await getOutput(script), "vt100 kept");
    assert.equal(await getOutput(script, { name: "linux", env: process.env }), "linux kept");
  },

  async "falsy, fractional, large and unknown options are accepted"() {
    const options = { cols: 0, rows: null, cwd: "", name: "", env: null, useConpty: true, x: 1 };
    assert.equal(await getOutput("stty size", options), "24 80");
    assert.equal(await getOutput("stty size", { cols: 5000, rows: 30.7 }), "30 5000");
    assert.equal((await record(pty.spawn("true", null, null)).exited).exitCode, 0);
  },

  "invalid arguments throw"() {
    assert.throws(() => pty.spawn("true", "a b"), /args/);
    for (const name of ["cols", "rows", "uid", "gid"]) {
      assert.throws(() => pty.spawn("true", [], { [name]: "1" }), /must be a number/);
    }
    assert.throws(() => pty.spawn("true", [], { cwd: 1 }), /cwd must be a string/);
  },

  async "a missing program or directory prints the cause and exits with 1"() {
    for (const [file, cwd, call] of [["no-such-program", "/", "execvp"], ["sh", "/no", "chdir"]]) {
      const recording = record(pty.spawn(file, [], { cwd }));
      assert.deepEqual(await recording.exited, { exitCode: 1, signal: 0 });
      assert.match(recording.text, new RegExp(`^${call}.* failed.: No such file or directory`));
    }
  },

  async "kill takes a name or a number, and onExit reports a number"() {
    for (const [argument, signal] of [[undefined, 1], ["SIGTERM", 15], [9, 9]]) {
      const { terminal, waitFor, exited } = start("echo ready; exec cat");
      await waitFor(/ready/);
      terminal.kill("SIGNONE");
      terminal.kill(argument);
      assert.deepEqual(await exited, { exitCode: 0, signal });
      terminal.kill();
      terminal.write("ignored");
    }
  },

  async "a character that is split between writes is decoded whole"() {
    assert.equal(await getOutput("printf '\\346\\274'; sleep 0.05; printf '\\242'"), "漢");
  },

  async "encoding applies to input and output, and null emits Buffers"() {
    const script = "stty raw -echo; printf '\\351'; head -c 3 | od -An -tx1; read x";
    for (const encoding of ["latin1", null]) {
      const { terminal, chunks, waitFor, exited } = start(script, { encoding });
      await waitUntil(() => chunks.length > 0);
      assert.deepEqual(chunks[0], encoding ? "é" : Buffer.of(0xe9));
      terminal.write("é");
      terminal.write(Buffer.of(0xff, 0xfe));
      await waitFor(encoding ? /e9 +ff +fe/ : /c3 +a9 +ff/);
      terminal.kill();
      await exited;
    }
  },

  async "the terminal has node-pty's input flags"() {
    assert.match(await getOutput("stty -a"), / brkint[^]* ixany imaxbel iutf8/);
    assert.match(await getOutput("stty -a", { encoding: null }), /-iutf8/);
  },

  async "a large write arrives whole"() {
    const { terminal, waitFor, exited } = start(
      "stty raw -echo; echo ready; head -c 300000 | wc -c; read x",
    );
    await waitFor(/ready/);
    terminal.write("x".repeat(300_000));
    await waitFor(/300000/);
    terminal.kill();
    await exited;
  },

  async "resize changes the size, and rejects one that is not positive"() {
    const { terminal, waitFor, exited } = start("read x; stty size; read x");
    for (const cols of [0, -1, NaN, Infinity]) {
      assert.throws(() => terminal.resize(cols, 1), /positive cols and rows/);
    }
    terminal.resize(132, 50, { width: 1000, height: 800 });
    assert.deepEqual([terminal.cols, terminal.rows], [132, 50]);
    terminal.write("\r");
    await waitFor(/50 132/);
    terminal.clear();
    terminal.kill();
    await exited;
  },

  async "process follows the foreground job"() {
    const { terminal, exited } = record(pty.spawn("bash", ["--norc"], { env: { HISTFILE: "" } }));
    terminal.write("/bin/sleep 600\r");
    await waitUntil(() => terminal.process === "/bin/sleep");
    terminal.write("\x03");
    await waitUntil(() => terminal.process === "bash");
    // bash defers a SIGHUP that arrives just before its prompt until the next key.
    terminal.kill("SIGKILL");
    await exited;
    assert.equal(terminal.process, "bash");
  },

  async "pause and flow control suspend the output"() {
    const controls = [
      [{}, (terminal) => terminal.pause(), (terminal) => terminal.resume()],
      [{ handleFlowControl: true }, "\x13", "\x11"],
      [{ handleFlowControl: true, flowControlPause: "P", flowControlResume: "R" }, "P", "R"],
    ];
    for (const [options, pause, resume] of controls) {
      const recording = start('seq 100000; read x; echo "<$x>"; read x', options);
      const { terminal } = recording;
      const apply = (control) =>
        typeof control === "function" ? control(terminal) : terminal.write(control);
      apply(pause);
      await getOutput("true");
      assert.equal(recording.text, "");
      apply(resume);
      await recording.waitFor(/100000\r\n$/);
      assert.equal(recording.text.split("\r\n").length, 100_001);
      terminal.write("\r");
      await recording.waitFor(/<>/);
      terminal.kill();
      await recording.exited;
    }
  },

  async "kill ends a paused terminal"() {
    const { terminal, waitFor, exited } = start("exec yes");
    await waitFor(/y/);
    terminal.pause();
    await getOutput("true");
    terminal.kill();
    assert.equal((await exited).signal, 1);
  },

  async "a listener can be added after an await, and disposed"() {
    const terminal = await pty.spawn("sh", ["-c", "echo first; exec cat"]);
    for (let count = 0; count < 10; count++) await null;
    const { onData } = terminal;
    let callCount = 0;
    onData(() => callCount++).dispose();
    const { waitFor, exited } = record(terminal);
    await waitFor(/first/);
    terminal.kill();
    await exited;
    assert.equal(callCount, 0);
  },

  async "on, pipe and destroy work as on a stream"() {
    const terminal = pty.spawn("sh", ["-c", "echo ready; exec cat"]);
    const events = [];
    terminal.on("close", () => events.push("close"));
    const exited = new Promise((resolve) => terminal.on("exit", (...args) => resolve(args)));
    const [chunk] = await once(terminal.pipe(new PassThrough()), "data");
    assert.match(`${chunk}`, /^ready/);
    terminal.destroy();
    const [exitCode, signal] = await exited;
    assert.deepEqual([typeof exitCode, typeof signal, events], ["number", "number", ["close"]]);
  },

  async "an error of a listener is an uncaught exception, and the child continues"() {
    const { terminal, exited } = start("echo ready; read x; exit 5");
    const subscription = terminal.onData(() => {
      subscription.dispose();
      throw new Error("from the listener");
    });
    const [error] = await once(process, "uncaughtException");
    assert.equal(error.message, "from the listener");
    terminal.write("\r");
    assert.equal((await exited).exitCode, 5);
  },

  async "uid and gid select the user, or fail without privilege"() {
    const options = { uid: 65534, gid: 65533, cwd: "/" };
    if (process.getuid() === 0) {
      assert.equal(await getOutput("echo $(id -u) $(id -g)", options), "65534 65533");
    } else assert.equal((await start("true", options).exited).exitCode, 1);
  },

  async "open returns both ends of a terminal without a child"() {
    const terminal = pty.open({ cols: 30, rows: 10 });
    const { master, slave, pid, ptsName } = terminal;
    assert.equal(pid, -1);
    assert.equal(await getOutput(`stty size < ${ptsName}`), "10 30");
    slave.write("output");
    assert.deepEqual(await once(master, "data"), ["output"]);
    master.write("input\r");
    assert.deepEqual(await once(slave, "data"), ["input\n"]);
    slave.destroy();
    master.destroy();
  },

  async "fork and createTerminal are aliases of spawn"() {
    for (const name of ["fork", "createTerminal"]) {
      assert.equal((await record(pty[name]("false", [], {})).exited).exitCode, 1);
    }
  },
};

(async () => {
  for (const [name, runCase] of Object.entries(cases)) {
    const error = await (async () => await runCase())().then(() => null, (error) => error.stack);
    writeSync(1, `${JSON.stringify({ name, error })}\n`);
  }
})();

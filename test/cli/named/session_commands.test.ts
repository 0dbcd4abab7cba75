import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { run } from "../../../mod.ts";
import { isolateCommand, requireAgent } from "../../support/coding_agents.ts";
import { requirePrograms } from "../../support/programs.ts";
import { getScriptCommand } from "../../support/runtime.ts";
import { waitUntil } from "../../support/wait_until.ts";
import { createSandbox } from "../sandbox.ts";

test("a REPL is driven across separate commands", requirePrograms("python3"), async () => {
  await using box = createSandbox({ env: { PYTHON_BASIC_REPL: "1" } });
  const getStdout = async (...args) => (await box.livepty(args)).stdout;
  assert.equal(
    await getStdout("start", "py", "--size", "5x40", "--timeout", "30s", "--", "python3", "-q"),
    "state: waiting for input\nscreen:\n 1| >>>\ncursor: row 1, column 5\n",
  );
  await getStdout("send", "py", "--submit", "x = 6");
  assert.equal(
    await getStdout("send", "py", "--type", "x * 7", "--press", "Enter"),
    "state: waiting for input\nchanged:\n 2| >>> x * 7\n 3| 42\n 4| >>>\ncursor: row 4, column 5\n",
  );
  assert.equal(await getStdout("screen", "py", "-n", "2"), "42\n>>>\n");
  const step = JSON.parse(
    await getStdout("send", "py", "--json", "--submit", "print(*'abcd', sep='\\n')"),
  );
  assert.equal(step.state, "waiting");
  assert.equal(await getStdout("screen", "py"), "a\nb\nc\nd\n>>>\n");
  assert.match(await getStdout("history", "py"), /^>>> x = 6\n[^]*\nd\n>>> ?\n$/);
  await getStdout("resize", "py", "6x50");
  assert.match(
    await getStdout("send", "py", "--submit", "exit(3)"),
    /^state: exited with code 3\n/,
  );
  assert.equal(await getStdout("ls"), "py  exited with code 3  6x50  python3 -q\n");
});

test(
  "send shows what is highlighted, and an invalid key sends nothing",
  requirePrograms("whiptail"),
  async () => {
    await using box = createSandbox();
    const menu = ["whiptail", "--menu", "Pick", "12", "40", "2", "a", "Apple", "b", "Berry"];
    await box.livepty(["start", "menu", "--wait", "Berry", "--", ...menu]);
    const invalid = await box.livepty(["send", "menu", "--press", "Enter", "--press", "Dwon"]);
    assert.equal(invalid.code, 2);
    assert.match(invalid.stderr, /Down/);
    const { stdout } = await box.livepty(["send", "menu", "--press", "Down"]);
    assert.match(stdout, /^highlighted: row \d+: b Berry$/m);
  },
);

test("exec passes on output and exit code, and reports when it waits for input", async () => {
  await using box = createSandbox();
  await box.livepty(["start", "sh"]);
  const exec = (...args) => box.livepty(["exec", "sh", ...args]);
  assert.deepEqual(await exec("x=hi; echo $x; (exit 4)"), { code: 4, stdout: "hi\n", stderr: "" });
  const asked = await exec("read -s -p 'Password: ' p; echo \"$x ${#p}\"");
  assert.equal(asked.code, 123);
  assert.match(asked.stderr, /waiting for a password/);
  assert.equal((await exec("echo too soon")).code, 125);
  assert.match((await box.livepty(["send", "sh", "--submit", "abc"])).stdout, /hi 3/);
  const rest = await exec();
  assert.deepEqual([rest.code, rest.stdout], [0, ""]);
  assert.equal((await exec("--timeout", "50ms", "sleep 100")).code, 124);
});

test("exec names the signal that ended its shell", async () => {
  await using box = createSandbox();
  await box.livepty(["start", "sh"]);
  const { code, stderr } = await box.livepty(["exec", "sh", "kill -KILL $$"]);
  assert.deepEqual([code, stderr], [137, "livepty: The shell has ended: killed by SIGKILL.\n"]);
});

test("adopt makes exec work in a nested shell, and background output is printed separately", async () => {
  await using box = createSandbox();
  await box.livepty(["start", "sh", "--no-startup-files"]);
  const exec = (line) => box.livepty(["exec", "sh", line]);
  assert.equal((await exec("env -i INNER=1 bash --norc")).code, 123);
  assert.deepEqual(await box.livepty(["adopt", "sh"]), { code: 0, stdout: "", stderr: "" });
  assert.deepEqual(await exec("echo $INNER; (exit 5)"), { code: 5, stdout: "1\n", stderr: "" });
  await exec("( (until [ -e go ]; do sleep 0.02; done; echo $((6 * 7))late) & )");
  writeFileSync(`${box.path}/go`, "");
  await waitUntil(async () => (await box.livepty(["screen", "sh"])).stdout.includes("42late"));
  const { stdout, stderr } = await exec("echo now");
  assert.deepEqual([stdout, stderr.includes("42late")], ["now\n", true]);
});

test("--secret submits a line of stdin, and only where it would not be shown", async () => {
  await using box = createSandbox();
  const script =
    'read -p "Name: "; read -sp "Password: " a; read -sp "Again: " b; echo "${#a} ${#b}"';
  await box.livepty(["start", "a", "--wait", "Name", "--", "bash", "-c", script]);
  const rejected = await box.livepty(["send", "a", "--secret"], { input: "hunter2\n" });
  assert.equal(rejected.code, 1);
  const args = ["send", "a", "--submit", "ann", "--secret", "--secret"];
  await box.livepty(args, { input: "\ufeffhunter2\r\nabc" });
  assert.equal((await box.livepty(["screen", "a"])).stdout, "Name: ann\nPassword: Again: 7 3\n");
});

test("--secret on a terminal asks for it unseen", async () => {
  await using box = createSandbox();
  const script = 'read -sp "Password: " a; echo "length ${#a}"';
  await box.livepty(["start", "a", "--wait", "Password", "--", "bash", "-c", script]);
  await using shell = await box.onTerminal("livepty send a --secret");
  await shell.waitFor("Secret:");
  await shell.submit("hunter2");
  await shell.waitFor("length 7");
  assert.doesNotMatch(shell.terminal.snapshot().join(), /hunter2/);
});

test(
  "--submit, and --type with --press Enter, submit in Codex",
  requireAgent("codex"),
  async () => {
    const { exitCode, stdout } = await run(
      isolateCommand(getScriptCommand("test/cli/programs/drive_codex.ts")),
    );
    assert.equal(exitCode, 0, stdout);
  },
);

test("--click takes a text", async () => {
  await using box = createSandbox();
  const script = String.raw`stty raw -echo; printf '\033[?1000;1006hApple\r\n  B\r\n'; cat -v`;
  await box.livepty(["start", "a", "--wait", "B", "--", "sh", "-c", script]);
  assert.match((await box.livepty(["send", "a", "--click", "B"])).stdout, /\[<0;3;2M/);
  assert.match((await box.livepty(["send", "a", "--click", "Cherry"])).stderr, /Cherry/);
});

test("a reply loses no line, and its hint reads the omitted lines", async () => {
  await using box = createSandbox();
  await box.livepty(["start", "a", "--", "sh", "-c", "while read n; do seq -f n%g $n; done"]);
  const parseNumbers = ({ stdout }) =>
    [...stdout.matchAll(/\bn(\d+)$/gm)].map(([, n]) => Number(n));
  const createRange = (length) => Array.from({ length }, (_, index) => index + 1);
  assert.deepEqual(
    parseNumbers(await box.livepty(["send", "a", "--submit", "60"])),
    createRange(60),
  );
  assert.equal((await box.livepty(["read", "a"])).stdout, "");
  const truncated = await box.livepty(["send", "a", "--max-chars", "500", "--submit", "900"]);
  const [, hint] = /livepty (read a --from \d+)/.exec(truncated.stdout);
  const rest = await box.livepty(hint.split(" "));
  assert.ok(parseNumbers(truncated).length < 200);
  assert.equal(new Set([...parseNumbers(truncated), ...parseNumbers(rest)]).size, 900);
});

test("png is a format of screen, snap and render, and is never printed to a terminal", async () => {
  await using box = createSandbox();
  await using shell = await box.onTerminal(`livepty start a --wait hi -- echo hi >/dev/null
    livepty screen a --format png >1.png; livepty snap --format png echo hi >2.png
    echo hi | livepty render --format png - >3.png; livepty screen a --format png; echo "=$?"`);
  await shell.exited;
  assert.match(shell.terminal.snapshot().join("\n"), /^livepty: .*redirect.*\n=2$/);
  const [first, ...others] = [1, 2, 3].map((n) => readFileSync(`${box.path}/${n}.png`));
  assert.deepEqual(first, others[0]);
  for (const file of others) assert.equal(file.toString("latin1", 0, 4), "\x89PNG");
});

test("a session gets its caller's directory and environment, and records there", async () => {
  await using box = createSandbox();
  await box.livepty(["start", "first", "--", "cat"], { env: { FIRST: "1" } });
  const cwd = `${box.path}/other`;
  mkdirSync(cwd);
  const script = 'basename "$(pwd)"; echo "[$FIRST$SECOND$TMUX] $TERM"';
  await box.livepty(["start", "second", "--record", "a.cast", "--", "sh", "-c", script], {
    cwd,
    env: { SECOND: "2", TMUX: "outer", TERM: "dumb" },
  });
  await box.livepty(["wait", "second"]);
  const expected = "other\n[2] xterm-256color\n";
  assert.equal((await box.livepty(["screen", "second"])).stdout, expected);
  assert.equal((await box.livepty(["render", "other/a.cast"])).stdout, expected);
});

test("a session gets its caller's umask, and wait passes on its exit code", async () => {
  await using box = createSandbox();
  await using shell = await box.onTerminal(`umask 022; livepty start a -- cat >/dev/null; umask 077
    livepty start b -- sh -c 'umask; exit 3' >/dev/null; livepty wait b --full; echo "=$?"
    livepty start c >/dev/null; livepty exec c umask`);
  await shell.exited;
  const expected = ["state: exited with code 3", "screen:", " 1| 0077", "=3", "0077"];
  assert.deepEqual(shell.terminal.snapshot(), expected);
});

test("send omits the rows that only scrolled", async () => {
  await using box = createSandbox();
  await box.livepty(["start", "a", "--wait", "50", "--", "sh", "-c", "seq 50; cat"]);
  assert.match(
    (await box.livepty(["send", "a", "--submit", "hi"])).stdout,
    /\nscrolled up by 2, then changed:\n22\| hi\n23\| hi\ncursor/,
  );
});

test("view prints a URL with a token, which the port requires", async () => {
  await using box = createSandbox();
  await box.livepty(["start", "one", "--", "cat"]);
  const url = new URL((await box.livepty(["view", "one"])).stdout);
  const { token, session } = Object.fromEntries(new URLSearchParams(url.hash.slice(1)));
  assert.deepEqual([url.hostname, session], ["127.0.0.1", "one"]);
  assert.match(await (await fetch(url)).text(), /<html/);
  const get = async (path, init) => await (await fetch(url.origin + path, init)).json();
  assert.equal((await get("/sessions")).error.code, "unauthorized");
  assert.equal((await get("/viewer", { method: "PUT", body: "{}" })).error.code, "unauthorized");
  const headers = { authorization: `Bearer ${token}` };
  assert.equal((await get("/sessions", { headers })).sessions[0].id, "one");
});

test("start distinguishes a missing program from a missing directory, and --json has errors", async () => {
  await using box = createSandbox();
  const getError = async (...args) => {
    const { code, stdout } = await box.livepty(args);
    const { error } = JSON.parse(stdout);
    return [code, error.code, error.step];
  };
  assert.deepEqual(await getError("exec", "a", "--json", "ls"), [125, "not_found", undefined]);
  await box.livepty(["start", "other", "--", "true"]);
  const start = (...args) => getError("start", "a", "--json", ...args);
  assert.deepEqual(await start("no-such-program"), [127, "spawn_failed", "program"]);
  assert.deepEqual(await start("--cwd", "missing", "true"), [1, "spawn_failed", "cwd"]);
  assert.deepEqual(await start("--record", "missing/a", "true"), [1, "spawn_failed", undefined]);
});

test("mouse and focus actions reach the program with their buttons and modifiers", async () => {
  await using box = createSandbox();
  const script = String.raw`stty raw -echo; printf '\033[?1003;1004;1006hA B\r\n'; cat -v`;
  await box.livepty(["start", "a", "--size", "9x200", "--wait", "B", "--", "sh", "-c", script]);
  const actions = "--double-click B --button right --hover 5,6 --modifiers ctrl+Shift " +
    "--drag 1,1..1,2 --blur --focus";
  const { stdout, stderr } = await box.livepty(["send", "a", ...actions.split(" ")]);
  const expected = "<2;3;1M <2;3;1m <2;3;1M <2;3;1m <55;6;5M <0;1;1M <32;2;1M <0;2;1m O I";
  assert.equal(stderr, "");
  assert.ok(stdout.includes(expected.split(" ").map((event) => `^[[${event}`).join("")), stdout);
});

test("start --replace restarts the only session, with --login and --theme", async () => {
  await using box = createSandbox();
  await box.livepty(["start", "sh", "--", "cat"]);
  assert.equal((await box.livepty(["start", "sh"])).code, 1);
  await box.livepty(["start", "sh", "--replace", "--login", "--theme", "light"]);
  const { stdout } = await box.livepty(["exec", "sh", "shopt login_shell"]);
  assert.match(stdout, /^login_shell\s+on\n/);
  assert.match(
    (await box.livepty(["screen", "sh", "--format", "html"])).stdout,
    /background: ?#f/i,
  );
});

test("exec --max-chars prints the start and end, and how to read the rest", async () => {
  await using box = createSandbox();
  await box.livepty(["start", "sh", "--no-startup-files"]);
  const { stdout } = await box.livepty(["exec", "sh", "--max-chars", "200", "seq 1000"]);
  const [hintLine, hint] = /^\[.*livepty (read sh --from \d+)\]\n/m.exec(stdout);
  const omitted = (await box.livepty(hint.split(" "))).stdout;
  assert.ok(stdout.length < 400);
  const expected = Array.from({ length: 1000 }, (_, index) => `${index + 1}\n`).join("");
  assert.equal(stdout.replace(hintLine, omitted), expected);
});

test("--force submits a secret at any hidden prompt, and --key-delay paces keys", async () => {
  await using box = createSandbox();
  const script = `import os, tty
tty.setcbreak(0); print("Word for today: ", end="", flush=True); line = b""
while not line.endswith(b"\\n"): line += os.read(0, 1)
print(line.endswith(b"ab\\n"), flush=True); os.read(0, 1)`;
  await box.livepty([
    "start",
    "a",
    "--key-delay",
    "500ms",
    "--wait",
    "today",
    "--",
    "python3",
    "-c",
    script,
  ]);
  const input = "ab\n";
  assert.equal(
    (await box.livepty(["send", "a", "--secret", "--timeout", "100ms"], { input })).code,
    1,
  );
  const startTime = performance.now();
  const { stdout } = await box.livepty(["send", "a", "--secret", "--force"], {
    input,
  });
  assert.match(stdout, /today: True\n/);
  // A minimum duration, which no load can break: two delays lie between "a", "b" and Enter.
  assert.ok(performance.now() - startTime >= 1000);
});

test("commands lists a shell's commands, and prints one's output again", async () => {
  await using box = createSandbox();
  await box.livepty(["start", "sh", "--no-startup-files"]);
  await box.livepty(["exec", "sh", "echo one; false"]);
  await box.livepty(["send", "sh", "--submit", "echo two"]);
  const { stdout } = await box.livepty(["commands", "sh"]);
  const pattern = /^cwd: .*work\n(\d) {2}exit 1 .* echo one; false\n\d {2}exit 0 .* echo two\n$/;
  assert.match(stdout, pattern);
  assert.equal((await box.livepty(["commands", "sh", pattern.exec(stdout)[1]])).stdout, "one\n");
  assert.match((await box.livepty(["commands", "sh", "9"])).stderr, /^livepty: .*9/);
});

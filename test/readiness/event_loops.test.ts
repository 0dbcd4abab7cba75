// Programs that keep reading the terminal while they work.
import assert from "node:assert/strict";
import { test } from "node:test";
import { getCurrentRelease } from "../support/programs.ts";
import { getProjectPath } from "../support/runtime.ts";
import { spawnBash, spawnSettled } from "../support/sessions.ts";
import { startSlowServer } from "../support/slow_server.ts";
import { createTempDirectory } from "../support/temp_directory.ts";
import { assertBusy, onLinux, submitAndSettle, WAITING } from "./assertions.ts";

const NODE = getCurrentRelease("node");
const BUN = getProjectPath("node_modules/.bin/bun");
const withNode = onLinux(NODE);
const startNode = (script) => spawnSettled([NODE, "-e", script]);
const READLINE =
  `const rl = require("node:readline").createInterface(process.stdin, process.stdout);`;

const RUNTIMES = {
  Node: [NODE, "-e"],
  Deno: [getProjectPath("node_modules/.bin/deno"), "eval"],
};
for (const [name, command] of Object.entries(RUNTIMES)) {
  test(`a script on ${name} that has closed its readline is not waiting`, withNode, async () => {
    for (const first of ["", "working: "]) {
      const script = `import { createInterface } from "node:readline";
        const rl = createInterface(process.stdin, process.stdout);
        rl.question("ok? ", () => {
          rl.close();
          process.stdout.write("${first}");
          setTimeout(() => console.log("done"), 600);
        });`;
      await using session = await spawnSettled([...command, script]);
      await session.submit("yes");
      assert.deepEqual(await session.settle(), {
        state: "exited",
        evidence: "exit",
      });
      assert.deepEqual(session.terminal.snapshot(), ["ok? yes", `${first}done`]);
    }
  });
}

for (const [name, command] of Object.entries({ ...RUNTIMES, Bun: [BUN, "-e"] })) {
  test(`a filter on ${name} is busy until its delayed reply`, withNode, async () => {
    const script = `process.stdin.on("data", () => setTimeout(console.log, 1000, "rang"))`;
    await using session = await spawnSettled([...command, script]);
    for (const line of ["one", "two"]) {
      assert.deepEqual(await submitAndSettle(session, line), [line, "rang"]);
    }
  });
}

test("the reason names what a REPL without its prompt waits for", withNode, async () => {
  await using server = await startSlowServer();
  const reasons = {
    "await new Promise((done) => setTimeout(done, 600_000))": /^node \(pid \d+\) waits on a timer/,
    [`await fetch("${server.url}/600000/")`]: new RegExp(`reply from ${new URL(server.url).host}`),
  };
  for (const [line, reason] of Object.entries(reasons)) {
    await using session = await spawnSettled([NODE], {
      env: { NODE_REPL_HISTORY: "" },
    });
    await session.submit(line);
    await assertBusy(session, reason);
  }
});

test("a filter with no prompt is waiting, though it has a timer", withNode, async () => {
  await using bash = await spawnBash();
  const filter = `${NODE} -e 'setInterval(() => {}, 1000); process.stdin.pipe(process.stdout)'`;
  await submitAndSettle(bash, filter);
  assert.deepEqual(await submitAndSettle(bash, "one"), ["one", "one"]);
  assert.deepEqual(await submitAndSettle(bash, "two"), ["two", "two"]);
});

test("with no prompt, a new timer or a request is still work", withNode, async () => {
  await using server = await startSlowServer();
  await using session = await startNode(`process.stdin.on("data", async (line) => {
    if (line == "timer\\n") setTimeout(console.log, 700, "rang");
    else console.log(await (await fetch("${server.url}/700/fetched")).text());
  })`);
  assert.deepEqual(await submitAndSettle(session, "timer"), ["timer", "rang"]);
  assert.deepEqual(await submitAndSettle(session, "new"), ["new", "fetched"]);
  assert.deepEqual(await submitAndSettle(session, "kept alive"), ["kept alive", "fetched"]);
});

test("a program that starts slowly is busy until its first prompt", withNode, async () => {
  for (const first of ["", "\\x1b[?25lLoading...\\n"]) {
    await using session = await startNode(`${READLINE}
      process.stdout.write("${first}");
      setTimeout(() => rl.prompt(), 700);`);
    assert.deepEqual(session.terminal.snapshot(1), [">"]);
  }
});

test("a long poll and a timer do not keep a prompt busy", withNode, async () => {
  await using server = await startSlowServer();
  await using session = await startNode(`${READLINE}
    fetch("${server.url}/600000/");
    setInterval(() => {}, 1000);
    rl.on("line", () => rl.prompt()).prompt();`);
  await session.submit("one");
  const { state, evidence } = await session.settle();
  assert.deepEqual([state, evidence === "quiet"], ["waiting", false]);
});

test("a question on a line of its own is a prompt", withNode, async () => {
  await using session = await startNode(`${READLINE}
    setInterval(() => {}, 1000);
    rl.question("Name: ", () => console.log("Are you sure?"));`);
  assert.deepEqual(await submitAndSettle(session, "Ann"), ["Name: Ann", "Are you sure?"]);
});

test(
  "a reopened line editor overrides a child process",
  onLinux(getCurrentRelease("python3")),
  async () => {
    using home = createTempDirectory();
    await using python = await spawnSettled([getCurrentRelease("python3"), "-q"], {
      env: { HOME: home.path },
    });
    await python.submit("import subprocess; p = subprocess.Popen(['sleep', '500'])");
    assert.deepEqual(await python.settle(), {
      state: "waiting",
      evidence: "prompt",
    });
    await python.type("1");
    assert.equal((await python.settle()).state, "waiting");
  },
);

test(
  "a prompt for the rest of a statement is a prompt",
  onLinux(getCurrentRelease("python3")),
  async () => {
    using home = createTempDirectory();
    await using python = await spawnSettled([getCurrentRelease("python3"), "-q"], {
      env: { HOME: home.path },
    });
    assert.deepEqual(await submitAndSettle(python, "for i in [7]: print(i)", 1), ["..."]);
    assert.deepEqual(await submitAndSettle(python, ""), ["7", ">>>"]);
  },
);

test(
  "a progress bar that is left at a prompt is not work",
  onLinux(getCurrentRelease("python3"), "dash", "busybox"),
  async () => {
    using home = createTempDirectory();
    const bar = String.raw`"\033]9;4;1;50\007"`;
    const cases = [[["dash"], `printf ${bar}`], [["busybox", "sh"], `printf ${bar}`], [[
      getCurrentRelease("python3"),
      "-q",
    ], `print(${bar})`]];
    for (const [command, line] of cases) {
      await using session = await spawnSettled(command, {
        env: { HOME: home.path, PS1: "$ " },
      });
      await submitAndSettle(session, line);
    }
  },
);

test("Emacs is waiting while copies of it compile", onLinux("emacs"), async () => {
  using home = createTempDirectory();
  const compile = `(make-process :name "compiler" :noquery t :connection-type 'pty
    :command '("emacs" "--batch" "--eval" "(while t)"))`;
  const command = ["emacs", "-Q", "-nw", "--eval", compile];
  await using emacs = await spawnSettled(command, { env: { HOME: home.path } });
  await emacs.type("hello");
  assert.equal((await emacs.settle()).state, "waiting");
});

test("busybox's cat, which splices, is waiting", onLinux("busybox"), async () => {
  await using bash = await spawnBash();
  for (const reader of ["busybox cat", "(sleep 0.1; exec cat)"]) {
    await bash.submit(`busybox cat | ${reader}`);
    assert.deepEqual(await bash.settle(), WAITING);
    await bash.press("Ctrl+C");
  }
});

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { spawn } from "../../../mod.ts";
import { requirePrograms } from "../../support/programs.ts";
import {
  assertPrints,
  getOutcome,
  getShellPath,
  openShellIn,
  SHELLS,
  testShell,
  writeRc,
} from "../../support/shells.ts";
import { SSHD, startSshd } from "../../support/sshd.ts";
import { createTempDirectory } from "../../support/temp_directory.ts";

/** Startup files that save each line at once. */
const EAGER_HISTORY = {
  bash: "HISTFILE=~/history PROMPT_COMMAND='history -a'",
  zsh: "HISTFILE=~/history SAVEHIST=9 HISTSIZE=9; setopt share_history",
  fish: "",
};

/** Enters a shell with `line`, runs commands in it, and exits it. */
async function useNestedShell(session, line, home) {
  await session.exec("WHERE=outer");
  assert.equal((await session.exec(line)).state, "waiting");
  await session.adopt();
  await session.adopt();
  assert.deepEqual(await session.exec("cd /usr; echo \"secret$WHERE\"; sh -c 'exit 3'"), {
    state: "done",
    evidence: "status",
    exitCode: 3,
    output: "secret",
    cwd: "/usr",
    truncated: false,
  });
  await assertPrints(
    session,
    "printf %s 'a\tb' | tr '\\t' T; echo\necho 'c!\\n' | wc -w",
    "aTb\n1",
  );
  await assertPrints(session, `echo ${"é".repeat(5000)}`, "é".repeat(5000));
  await assertPrints(session, "sleep 0.3; echo late", "late");
  // As a program that is killed with a keyboard protocol on. No shell asks for these flags.
  await session.exec(String.raw`printf '\033[>31u'`);
  assert.notEqual(session.terminal.modes.kittyKeyboardFlags, 31);
  assert.ok((await session.exec("echo )")).exitCode > 0);

  const asked = await session.exec(`sh -c 'printf "Name? "; read x; echo hi $x'`);
  assert.deepEqual(getOutcome(asked), ["waiting", null, "Name?"]);
  await session.submit("you");
  assert.deepEqual(getOutcome(await session.result()), ["done", 0, "you\nhi you"]);
  await session.exec("sh -c 'echo u$0; exec sleep 500' p", { timeout: 0 });
  await session.waitFor(/^up$/);
  await session.press("Ctrl+C");
  assert.equal((await session.result()).exitCode, 130);
  await session.type("half a li");
  await assertPrints(session, "echo whole", "whole");

  const { state, exitCode, cwd } = await session.exec("exit 4");
  assert.deepEqual([state, exitCode, cwd], ["done", 4, home]);
  await assertPrints(session, "echo $WHERE", "outer");
}

function assertNoHistory(home) {
  const files = readdirSync(home, { recursive: true }).filter((name) => /history$/.test(name));
  const texts = files.map((name) => readFileSync(join(home, name), "utf8"));
  assert.equal(texts.join(""), "old\n");
}

for (const shell of SHELLS) {
  testShell("bash", `${shell} can be adopted, and saves no history`, "", async (session, home) => {
    const inner = join(home, "inner");
    writeRc(inner, shell, EAGER_HISTORY[shell.split(" ")[0]]);
    writeFileSync(join(inner, "history"), "old\n");
    await useNestedShell(session, `HOME=${inner} ${getShellPath(shell)}`, home);
    assertNoHistory(inner);
  }, getShellPath(shell));
}

const CONTAINER = "unshare --map-root-user --pid --mount --fork";
const canUnshare = spawnSync("sh", ["-c", `${CONTAINER} true`]).status === 0;
const ROUTES = {
  "dash": ["dash", requirePrograms("dash")],
  "busybox's shell": ["busybox sh", requirePrograms("busybox")],
  "a container's shell": [`${CONTAINER} busybox sh`, { skip: !canUnshare && "needs unshare" }],
  "a shell behind another terminal": [
    "SHELL=/bin/sh script -qe /dev/null",
    requirePrograms("script"),
  ],
  "another user's shell": ["su -s /bin/bash nobody", {
    skip: process.getuid() > 0 && "needs root",
  }],
};
for (const [name, [line, options]] of Object.entries(ROUTES)) {
  test(`${name} can be adopted`, options, async () => {
    using home = createTempDirectory();
    await using session = await openShellIn(home.path, "bash");
    await useNestedShell(session, line, home.path);
  });
}

for (const shell of [...SHELLS, "dash"]) {
  testShell(
    "bash",
    `${shell} can be adopted through ssh`,
    "",
    async (session, home) => {
      await using sshd = await startSshd();
      if (shell !== "dash") writeRc(sshd.home, shell, EAGER_HISTORY[shell.split(" ")[0]]);
      writeFileSync(join(sshd.home, "history"), "old\n");
      await useNestedShell(session, `${sshd.command.join(" ")} -t ${getShellPath(shell)}`, home);
      assertNoHistory(sshd.home);
    },
    SSHD,
    "ssh",
    getShellPath(shell),
  );
}

testShell("zsh", "adopted shells nest, and accept typed lines", "", async (session, home) => {
  for (const line of ["dash", "bash --norc"]) {
    await session.exec(line);
    await session.adopt();
    await session.submit("echo by hand; false");
    assert.deepEqual(getOutcome(await session.result()), ["done", 1, "by hand"]);
    await assertPrints(session, "echo $?; PS1='new$ '", "1");
  }
  await session.press("Ctrl+D");
  await session.settle();
  mkdirSync(join(home, "a%25;\nb"));
  assert.equal((await session.exec("cd a*")).cwd, join(home, "a%25;\nb"));
  await assertPrints(session, "echo $0", "dash");
}, "dash");

testShell("bash", "an adopted sh has background output too", "", async (session, home) => {
  await session.exec("dash");
  await session.adopt();
  await session.exec("sh -c 'until test -e go; do sleep 0.01; done; echo LA$0; sleep 500' TE &");
  writeFileSync(join(home, "go"), "");
  await session.waitFor("LATE");
  assert.equal((await session.exec("echo a\necho b")).background, "LATE");
  assert.equal((await session.exec(`: ${"x".repeat(5000)}`)).background, undefined);
}, "dash");

testShell(
  "bash",
  "no command reaches the outer shell when an adopted shell dies",
  "",
  async (session) => {
    await session.exec("bash --norc");
    await session.adopt();
    process.kill(Number((await session.exec("echo $$")).output), "SIGKILL");
    await session.waitFor("Killed");
    await assert.rejects(session.exec("echo lost"), { code: "ended", message: /not sent/ });
    await assertPrints(session, "echo $$", `${session.pid}`);
  },
);

testShell(
  "bash",
  "adopt sends nothing to a program that is not at a shell prompt",
  "",
  async (session) => {
    const cases = [
      ["sleep 500", "busy"],
      ["read -sp 'Password: ' x", "busy"],
      ["bash -c 'read -ep \"Go on? [y/N] \" x'", "busy"],
      ["echo 'a", "busy"],
      ["cat", "unsupported"],
      ["python3 -q", "unsupported"],
      ["sqlite3", "unsupported"],
      ["seq 100 | less", "unsupported"],
    ];
    for (const [line, code] of cases) {
      const options = { timeout: line.startsWith("sleep") ? 100 : undefined };
      await session.exec(line, options);
      const screen = session.terminal.snapshot();
      await assert.rejects(session.adopt(options), { code, screen }, line);
      await session.press(
        line.endsWith("less") ? "q" : /python|sqlite/.test(line) ? "Ctrl+D" : "Ctrl+C",
      );
      assert.equal((await session.result()).state, "done", line);
    }
  },
  "python3",
  "sqlite3",
  "less",
);

testShell("bash", "a program that only looks like a shell is detected", "", async (session) => {
  await session.exec(`sh -c 'while printf "$ "; read x; do echo what; done'`);
  await assert.rejects(session.adopt(), { code: "unsupported", message: /not bash, zsh/ });
  await session.press("Ctrl+D");
  assert.equal((await session.result()).state, "done");
  await assertPrints(session, "echo a", "a");
});

function spawnAt(home, command) {
  const env = { HOME: home, HISTFILE: "", XDG_CONFIG_HOME: undefined, XDG_DATA_HOME: undefined };
  return spawn(command, { cwd: home, env });
}

for (const name of [...SHELLS, "dash"]) {
  test(
    `a session that runs ${name} can be adopted`,
    requirePrograms(getShellPath(name)),
    async () => {
      using home = createTempDirectory();
      if (name !== "dash") writeRc(home.path, name, "");
      await using session = await spawnAt(home.path, [getShellPath(name)]);
      const shell = await session.adopt();
      assert.equal(await session.adopt(), shell);
      assert.equal(await shell.adopt(), shell);
      const { state, exitCode, output, cwd } = await shell.exec("cd /usr; echo a; sh -c 'exit 3'");
      assert.deepEqual([state, exitCode, output, cwd], ["done", 3, "a", "/usr"]);
      await session.submit("echo typed");
      assert.deepEqual(getOutcome(await shell.result()), ["done", 0, "typed"]);
      assert.deepEqual(shell.getCommands().map(({ index }) => index), [0, 1]);
      assert.deepEqual(getOutcome(await shell.exec("exit 4")).slice(0, 2), ["exited", 4]);
    },
  );
}

test("a session can be adopted after a rejected attempt", async () => {
  using home = createTempDirectory();
  await using session = await spawnAt(home.path, ["sh", "-c", "printf 'Continue? '; read x; sh"]);
  await assert.rejects(session.adopt(), { code: "busy" });
  await session.submit("y");
  await assertPrints(await session.adopt(), "echo a", "a");
});

test("no command reaches an outer shell without hooks", async () => {
  using home = createTempDirectory();
  await using session = await spawnAt(home.path, ["bash", "--norc"]);
  await session.submit("bash --norc");
  const shell = await session.adopt();
  process.kill(Number((await shell.exec("echo $$")).output), "SIGKILL");
  await session.waitFor("Killed");
  await assert.rejects(shell.exec("touch lost"), { code: "ended" });
  await assert.rejects(shell.exec("touch lost"), { code: "busy" });
  await shell.adopt();
  await assertPrints(shell, "ls; echo $$", `${session.pid}`);
});

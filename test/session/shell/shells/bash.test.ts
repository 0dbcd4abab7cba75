import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assertPrints, testShell } from "../../../support/shells.ts";

testShell("bash", "a slow prompt after Ctrl+C ends no command", "", async (session) => {
  await session.exec("PROMPT_COMMAND='sleep 0.2'");
  await session.press("a", "Ctrl+C");
  await assertPrints(session, "echo mine", "mine");
});

testShell("bash", "a hook that is added later may set the prompt", "", async (session) => {
  await assertPrints(session, `PROMPT_COMMAND="$PROMPT_COMMAND; PS1='z> '"`, "");
  await assertPrints(session, "shopt -u promptvars", "");
  await assertPrints(session, "echo a\necho b", "a\nb");
});

testShell("bash", "a directory's name may contain anything", "", async (session) => {
  const { cwd } = await session.exec(String.raw`d=$'a\nb\ac]$(touch ran)%0A'; mkdir "$d"; cd "$d"`);
  assert.ok(cwd.endsWith("/a\nb\x07c]$(touch ran)%0A"), cwd);
  await assertPrints(session, "ls", "");
});

testShell("bash", "exec survives strict options and the loss of its hook", "", async (session) => {
  for (const line of ["set -u", "set -o vi", "unset PROMPT_COMMAND"]) {
    assert.equal((await session.exec(line)).state, "done");
    const { exitCode, output, cwd } = await session.exec("cd /; echo a; false");
    assert.deepEqual([exitCode, output, cwd], [1, "a", "/"]);
  }
});

testShell("bash", "no hook shows with set -v or set -x", "PS4='+ '", async (session) => {
  await assertPrints(session, "set -v", "");
  await assertPrints(session, "echo a", "a");
  await assertPrints(session, "printf b", "b");
  await assertPrints(session, "set +v -x", "");
  await assertPrints(session, "echo a", "+ echo a\na");
});

for (
  const rc of [
    "readonly PROMPT_COMMAND",
    "readonly PROMPT_COMMAND=true",
    "readonly PS1='$ '",
    "declare -r HISTFILE=~/log PROMPT_COMMAND='history -a'",
    `readonly PROMPT_COMMAND='PS1="$ "'`,
    'PROMPT_COMMAND=(true "${PROMPT_COMMAND[@]}"); PROMPT_COMMAND+=("PS1=x")',
  ]
) {
  testShell("bash", `exec works after ${rc}`, rc, async (session, home) => {
    await assertPrints(session, "echo a\necho b", "a\nb");
    const { exitCode, cwd } = await session.exec("cd /; (exit 3)");
    assert.deepEqual([exitCode, cwd, session.finished], [3, "/", 2]);
    await session.exec("exit");
    assert.ok(!readdirSync(home).includes("log"));
  });
}

const HISTORY_CONFIGURATIONS = [
  "PROMPT_COMMAND='history -n; history -w; history -c; history -r'",
  "HISTFILE=~/.bash_history; shopt -s histappend; PROMPT_COMMAND='history -a'",
  "export HISTFILE=~/.bash_history; PROMPT_COMMAND='builtin history -a'; history -a",
  "HISTFILE=~/.bash_history",
];
for (const rc of HISTORY_CONFIGURATIONS) {
  testShell("bash", `no history is written after ${rc}`, rc, async (session, home) => {
    const file = join(home, ".bash_history");
    writeFileSync(file, "old\n");
    const before = readdirSync(home);
    await assertPrints(session, ": secret", "");
    await assertPrints(session, "source ~/.bashrc; : secret", "");
    await assertPrints(session, ": secret", "");
    await session.exec("source ~/.bashrc; exit");
    assert.deepEqual([readdirSync(home), readFileSync(file, "utf8")], [before, "old\n"]);
  });
}

for (
  const [rc, line] of [
    ["", "HISTFILE=f; exit"],
    ["", "HISTFILE=f\n: secret\nexit"],
    ["", "HISTFILE=f; exec true"],
    ["trap : EXIT", "export HISTFILE=f; kill -HUP $$"],
  ]
) {
  testShell(
    "bash",
    `no history is written by ${JSON.stringify(line)}`,
    rc,
    async (session, home) => {
      writeFileSync(join(home, "f"), "old\n");
      await assertPrints(session, ": secret", "");
      await session.exec(line);
      await session.exited;
      assert.equal(readFileSync(join(home, "f"), "utf8"), "old\n");
    },
  );
}

/** Works as bash-preexec does: the first command after its last hook is treated as the user's. */
const PREEXEC = `
  __bp_interactive_mode() { armed=1; }
  report() {
    if [[ $armed && $BASH_COMMAND != *_livepty_* && $BASH_COMMAND != __bp* ]]; then
      echo "$BASH_COMMAND" >>~/seen
    fi
    armed=
  }
  PROMPT_COMMAND='trap report DEBUG; __bp_interactive_mode'`;
testShell("bash", "a preexec hook sees every command", PREEXEC, async (session, home) => {
  await assertPrints(session, "echo a", "a");
  await assertPrints(session, "echo b", "b");
  assert.equal(readFileSync(join(home, "seen"), "utf8"), "echo a\necho b\n");
});

for (
  const rc of [
    "PROMPT_COMMAND='history -a ~/all'",
    "PROMPT_COMMAND='history 1 >> ~/all'",
    "trap 'history -w ~/all' EXIT",
  ]
) {
  testShell("bash", `no history goes to the file of ${rc}`, rc, async (session, home) => {
    await session.exec("touch all; echo SECRET");
    await assertPrints(session, "history -w asked; grep -c 'echo SECRE[T]' asked", "1");
    await session.exec("exit");
    assert.equal(readFileSync(join(home, "all"), "utf8"), "");
  });
}

const SAVE_STATUS = `PROMPT_COMMAND='saved="$? \${PIPESTATUS[*]}" last=$_'`;
testShell("bash", "the user's hook sees the command's status", SAVE_STATUS, async (session) => {
  for (
    const [line, expected] of [
      ["true | false | true", "0 0 1 0"],
      ["true | (exit 3)", "3 0 3"],
      ["false", "1 1"],
      ["set -o pipefail; (exit 4) | true", "4 4 0"],
    ]
  ) {
    await session.exec(line);
    await assertPrints(session, "echo $saved; alias", expected);
  }
  await session.exec(`PROMPT_COMMAND='last=$_'`);
  await session.exec(": argument");
  await assertPrints(session, "echo $last", "argument");
});

testShell("bash", "a hook that is prepended does not change exit codes", "", async (session) => {
  assert.equal(
    (await session.exec('PROMPT_COMMAND="true; $PROMPT_COMMAND"; (exit 3)')).exitCode,
    3,
  );
  assert.equal((await session.exec("(exit 4)")).exitCode, 4);
});

const APPEND_PS0 = `PROMPT_COMMAND+=('[[ $PS0 == *noise* ]] || PS0+=noise')`;
testShell("bash", "what an appended hook adds to PS0 is not output", "", async (session) => {
  await session.exec(APPEND_PS0);
  await session.exec("true");
  await assertPrints(session, "echo a", "a");
});

testShell("bash", "set -a exports the user's variables only", "set -a", async (session) => {
  await assertPrints(
    session,
    "OWN=1; env | grep -E '^(OWN|HISTFILE=|HISTIGNORE|PS[01]|PROMPT|BASH_FUNC)'",
    "OWN=1",
  );
});

const RESET_TRAP = "set -u; PROMPT_COMMAND='trap - INT'";
testShell("bash", "Ctrl+C cancels lines after a hook resets INT", RESET_TRAP, async (session) => {
  await session.exec("cat\ntouch first\ntouch second");
  await session.press("Ctrl+C");
  assert.equal((await session.result()).exitCode, 130);
  await assertPrints(session, "ls", "");
  await assertPrints(session, "(exit 130)\necho a\n(exit 130)\necho b", "a\nb");
});

import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getOutcome, getShellFamily, RC_FILES, SHELLS, testShell } from "../../support/shells.ts";

/** Startup files that replace every hook and print at every prompt. */
const CUSTOM_RC = {
  bash: "alias hi='echo mine'; PS1='me> '; PS0='go\\n'; PROMPT_COMMAND='echo; false'",
  zsh: `alias hi='echo mine'; PS1='me> '; HISTFILE=~/.zsh_history SAVEHIST=9
    setopt inc_append_history; noise() { echo noise; false }
    precmd_functions=(noise); preexec_functions=(noise)`,
  fish: `alias hi 'echo mine'; function fish_prompt; echo 'me> '; end
    function noise --on-event fish_preexec --on-event fish_prompt; echo noise; false; end`,
};
const REPLACE_PROMPT = {
  bash: "PS1='new> ' PS0= PROMPT_COMMAND=true",
  zsh: "PS1='new> ' precmd_functions=() preexec_functions=()",
  fish: "function fish_prompt; echo 'new> '; end",
};

const listFiles = (home) =>
  readdirSync(home, { recursive: true }).filter((file) => !file.startsWith(".cache")).sort();

for (const shell of SHELLS) {
  testShell(
    shell,
    "exec returns the exit code, the directory and the output alone",
    CUSTOM_RC,
    async (session, home) => {
      assert.deepEqual(await session.exec("hi"), {
        state: "done",
        evidence: "status",
        exitCode: 0,
        output: "mine",
        cwd: home,
        truncated: false,
      });
      assert.equal(session.terminal.snapshot().at(-1), "me>");
      const cases = [
        ["sh -c 'echo no >&2; exit 7'", 7, "no"],
        ["printf 'no newline'", 0, "no newline"],
        [String.raw`printf '1%%\r\033[32m100%%\033[m\n'`, 0, "100%"],
        ["echo one\r\necho two\r\n", 0, "one\ntwo"],
        ["printf %s 'a\tb' | tr '\\t' T", 0, "aTb"],
        ['echo "hi!there" é # a comment', 0, "hi!there é"],
        [`echo ${"x".repeat(5000)}`, 0, "x".repeat(5000)],
        [String.raw`printf 'all:\n\tcc  \n\n  a\t'`, 0, "all:\n\tcc  \n\n  a\t"],
        ["false", 1, ""],
        ["", 0, ""],
        [String.raw`printf '\n\na\n\n\n'`, 0, "\n\na\n\n"],
        ["false", 1, ""],
        [" # nothing\n", 0, ""],
      ];
      for (const [line, ...expected] of cases) {
        assert.deepEqual(getOutcome(await session.exec(line)), ["done", ...expected]);
      }
      const lines = (await session.exec("seq 50000")).output.split("\n");
      assert.deepEqual(lines, Array.from({ length: 50_000 }, (_, index) => `${index + 1}`));
    },
  );

  testShell(
    shell,
    "state carries over, and the user's files stay as they were",
    CUSTOM_RC,
    async (session, home) => {
      const directory = join(home, "é; 100%25");
      mkdirSync(directory);
      const before = listFiles(home);
      assert.equal((await session.exec(`cd '${directory}'; export A=b`)).cwd, directory);
      assert.deepEqual(getOutcome(await session.exec("echo $A; exit 4")).slice(0, 2), [
        "exited",
        4,
      ]);
      assert.ok(session.history().lines.includes("b"));
      assert.deepEqual(listFiles(home), before);
      assert.equal(
        readFileSync(join(home, RC_FILES[getShellFamily(shell)]), "utf8"),
        CUSTOM_RC[getShellFamily(shell)],
      );
    },
  );

  testShell(shell, "a command may replace the prompt", CUSTOM_RC, async (session) => {
    assert.equal(
      (await session.exec(`${REPLACE_PROMPT[getShellFamily(shell)]}; false`)).exitCode,
      1,
    );
    assert.deepEqual(getOutcome(await session.exec("echo a; false")), ["done", 1, "a"]);
  });

  testShell(
    shell,
    "a syntax error fails, and an unclosed quote waits",
    CUSTOM_RC,
    async (session) => {
      const error = await session.exec("echo )");
      assert.ok(error.exitCode > 0);
      assert.match(error.output, /^(bash|zsh|fish): .*\)/);
      assert.deepEqual(getOutcome(await session.exec("echo 'a")), ["waiting", null, ""]);
      await session.submit("b'");
      assert.deepEqual(getOutcome(await session.result()), ["done", 0, "a\nb"]);
      await session.exec("echo 'a");
      await session.press("Ctrl+C");
      assert.equal((await session.result()).state, "done");
      assert.deepEqual(getOutcome(await session.exec("echo c")), ["done", 0, "c"]);
    },
  );

  testShell(shell, "a prompt and a pager wait, and can be answered", CUSTOM_RC, async (session) => {
    const asked = await session.exec(`sh -c 'echo hello; printf "Name? "; read x; echo hi $x'`);
    assert.deepEqual(getOutcome(asked), ["waiting", null, "hello\nName?"]);
    await assert.rejects(session.exec("echo lost"), { name: "SessionError", code: "busy" });
    await session.submit("you");
    assert.deepEqual(getOutcome(await session.result()), ["done", 0, "you\nhi you"]);
    assert.deepEqual(getOutcome(await session.result()), ["done", 0, ""]);

    const paged = await session.exec("seq 100 | less");
    assert.equal(paged.state, "waiting");
    assert.match(paged.output, /^1\n2\n/);
    await session.press("q");
    assert.deepEqual(getOutcome(await session.result()), ["done", 0, ""]);
  }, "less");

  testShell(shell, "a long command is busy, and can be interrupted", CUSTOM_RC, async (session) => {
    const { state, evidence } = await session.exec("sh -c 'echo up; exec sleep 500'", {
      timeout: 50,
    });
    assert.deepEqual([state, evidence], ["busy", "timeout"]);
    await session.waitFor(/^up$/);
    await session.press("Ctrl+C");
    assert.equal((await session.result()).exitCode, 130);
  });

  testShell(
    shell,
    "no output ends a command, not even the shell's own",
    CUSTOM_RC,
    async (session, home) => {
      const chunks = [];
      const stream = session.output().pipeTo(
        new WritableStream({ write: (c) => void chunks.push(c) }),
      );
      await session.exec("true");
      writeFileSync(join(home, "replay"), await new Blob(chunks).bytes());
      const fake = String.raw`printf '\033]133;D;0\007\033]133;A\007\033]6973;0;D;99;0;/\007'`;
      // The replay contains fish's queries, whose replies would be echoed.
      const replay = "stty -echo; cat replay; echo; echo end; sh -c 'exit 5'";
      const result = await session.exec(`${fake}; ${replay}`);
      assert.deepEqual([result.exitCode, result.cwd], [5, home]);
      assert.match(result.output, /\nend$/);
      await session.close();
      await stream;
    },
  );

  testShell(shell, "typed input is a command, or is erased", CUSTOM_RC, async (session) => {
    await session.submit("sh -c 'read x; echo got $x'");
    await assert.rejects(session.exec("true"), { code: "busy" });
    await session.settle();
    await session.submit("it");
    assert.deepEqual(getOutcome(await session.result()), ["done", 0, "it\ngot it"]);
    await session.type("half a li");
    assert.deepEqual(getOutcome(await session.exec("echo whole")), ["done", 0, "whole"]);
  });

  testShell(shell, "a line that is redrawn is returned whole", CUSTOM_RC, async (session) => {
    const line = String.raw`bash -c "printf 'files: 1'; read -s; printf '\rfiles: 120\n'"`;
    assert.equal((await session.exec(line)).output, "files: 1");
    await session.press("Enter");
    assert.deepEqual(getOutcome(await session.result()), ["done", 0, "files: 120"]);
  });

  testShell(shell, "keys after an answer discard no result", CUSTOM_RC, async (session) => {
    const ask = "bash -c 'read -sn1 x; echo got $x; exit 3'";
    await session.exec(ask);
    await session.press("y");
    await session.settle();
    await session.press("Enter", "Enter");
    assert.deepEqual(getOutcome(await session.result()), ["done", 3, "got y"]);
    assert.deepEqual([session.finished, session.lastExitCode, session.running], [1, 3, false]);

    await session.exec(ask);
    await session.press("n");
    await session.settle();
    await session.submit("echo more");
    const { output, background } = await session.result();
    assert.deepEqual([output, background], ["more", "got n"]);
  });

  testShell(shell, "a wait for text ends with its command", CUSTOM_RC, async (session, home) => {
    await session.exec("sh -c 'read x; exit 2'");
    await session.press("Enter");
    await assert.rejects(session.waitFor("never"), { code: "ended", message: /ended with code 2/ });
    await session.submit("function_of_nothing");
    await session.waitFor(/^me> ?$/, { fresh: true });

    await session.submit("sh -c 'until test -e go; do sleep 0.01; done; echo LA$0' TE &");
    await session.settle();
    const late = session.waitFor("LATE");
    writeFileSync(join(home, "go"), "");
    await late;
  });
}

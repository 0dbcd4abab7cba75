import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { assertPrints, getOutcome, SHELLS, testShell } from "../../support/shells.ts";

const VI_MODE = { bash: "set -o vi", zsh: "bindkey -v", fish: "fish_vi_key_bindings" };

const FILES = [
  "all:\n\tcc -o x x.c  \n\n \n",
  `${"field\t".repeat(40)}\n${"a".repeat(79)}漢字\tno line break `,
  "\ufeffa,b\r\n\r\nmixed\nmixed\r\n".repeat(20),
  "\r\nfirst\r\n",
  "\n\npage\n\f\nnext\fpage\v\n",
  "./a\0./b\0",
  "\u200bzero width\n\u0301no base\n",
];

for (const shell of SHELLS) {
  testShell(shell, "cat returns a file exactly", "", async (session, home) => {
    for (const file of FILES) {
      writeFileSync(join(home, "file"), file);
      const text = file.replace(/\n$/, "");
      await assertPrints(session, "cat file", text);
      await assertPrints(session, String.raw`printf '1%%\r99%%\n'; cat file`, `99%\n${text}`);
    }
  });

  for (const [mode, rc] of [["emacs", ""], ["vi", VI_MODE]]) {
    testShell(shell, `no key left in ${mode} mode joins a command`, rc, async (session) => {
      for (const keys of [["Left", "Left"], ["Escape"], ["Ctrl+R"], ["Ctrl+C"]]) {
        await session.press("a", "b", "c", ...keys);
        await assertPrints(session, "echo whole", "whole");
      }
    });

    testShell(shell, `no unread reply joins a command in ${mode} mode`, rc, async (session) => {
      for (const query of ["[6n", "[c", "[>c", "[>q", "[18t", "]11;?\\007", "[c\\033]10;?\\007"]) {
        await session.exec(`printf '\\033${query}'`);
        await assertPrints(session, "echo whole", "whole");
      }
    });
  }

  testShell(shell, "exec may follow Ctrl+C at once", "", async (session) => {
    await session.exec("cat");
    await session.press("Ctrl+C");
    await assertPrints(session, "echo next", "next");
  });

  testShell(shell, "output that repeats a pager's screen is kept", "", async (session) => {
    await session.exec("seq 100 | less; seq 3");
    await session.press("Down");
    assert.match((await session.result()).output, /^2\n.*\n24\n:$/s);
    assert.equal((await session.result()).output, "");
    await session.press("q");
    assert.deepEqual(getOutcome(await session.result()), ["done", 0, "1\n2\n3"]);
  }, "less");

  testShell(shell, "the status of a pipeline lasts to the next command", "", async (session) => {
    await session.exec("false | sh -c 'exit 3'");
    await assertPrints(
      session,
      `echo ${shell === "bash" ? "${PIPESTATUS[*]}" : "$pipestatus"}`,
      "1 3",
    );
  });
}

for (const shell of ["bash", "zsh"]) {
  testShell(shell, "the shell's own output may be redirected", "", async (session) => {
    await assertPrints(session, "exec 3>&1 >log", "");
    await assertPrints(session, "echo hidden; echo shown >&3", "shown");
    await assertPrints(session, "exec >&3 2>/dev/null", "");
    await assertPrints(session, "cat log\necho two", "hidden\ntwo");
    if (shell === "zsh") return;
    await assertPrints(session, "exec > >(tee copy) 2>&1", "");
    await assertPrints(session, "echo copied", "copied");
  });
}

testShell("bash", "a control character is rejected, not replaced", "", async (session) => {
  await assert.rejects(session.exec("echo '\x1b[m'"), /^TypeError: commandLine.*control/);
  await assertPrints(session, "echo next", "next");
});

testShell("bash", "a line of megabytes stays one line", "", async (session) => {
  const line = "x ".repeat(1_100_000) + "end";
  const { output } = await session.exec(`yes x | head -n 1100000 | tr '\\n' ' '; echo end`);
  assert.ok(output === line, "exec");
  assert.ok(session.history().lines.includes(line), "history");
});

testShell("bash", "result follows an exec that was not awaited", "", async (session) => {
  const results = await Promise.all([session.exec("(exit 3)"), session.result()]);
  assert.deepEqual(results.map(({ exitCode }) => exitCode), [3, 3]);
});

testShell("bash", "a command ends beside a job that has no group of its own", "", async (shell) => {
  assert.equal((await shell.exec("set +m; sleep 600 &", { timeout: Infinity })).state, "done");
  await assertPrints(shell, "echo next", "next");
});

for (const shell of SHELLS) {
  testShell(shell, "Ctrl+C cancels the remaining lines", "", async (session) => {
    await session.exec("cat\ntouch deployed\ntouch announced");
    await session.press("Ctrl+C");
    assert.deepEqual(getOutcome(await session.result()), ["done", 130, "^C"]);
    await assertPrints(session, "ls", "");
    await assertPrints(session, "sh -c 'exit 130'\necho next", "next");
  });

  testShell(shell, "a killed full-screen program hides no output", "", async (session) => {
    const reader = session.reader({ from: "now" });
    const lines = Array.from({ length: 100 }, (_, index) => `${index + 1}`);
    const { output, truncated } = await session.exec(
      String.raw`sh -c 'printf "\033[?1049h\033[>1u"; kill -9 $$'; seq 100`,
    );
    const selectNumbers = (texts) => texts.filter((text) => /^\d+$/.test(text));
    assert.deepEqual([selectNumbers(output.split("\n")), truncated], [lines, false]);
    assert.equal(session.terminal.inAltScreen, false);
    assert.deepEqual(selectNumbers(reader.read().lines), lines);
    await assertPrints(session, "echo next", "next");
  });
}

testShell("bash", "output is whole whatever was on the screen", "", async (session) => {
  await session.exec(String.raw`seq 10; printf '\033[8A'`);
  await assertPrints(session, "echo 9; echo; echo x", "9\n\nx");
  const lines = Array.from({ length: 100 }, (_, index) => index + 1).join("\n");
  await assertPrints(session, "clear; seq 100", lines);
  await assertPrints(session, "clear; seq 100", lines);
});

testShell("bash", "skipOutput discards the output so far", "", async (session) => {
  await session.exec("read; echo skipped; read; echo kept");
  await session.press("Enter");
  await session.settle();
  session.skipOutput();
  await session.submit("answer");
  assert.deepEqual(getOutcome(await session.result()), ["done", 0, "answer\nkept"]);
  assert.equal(session.getCommandOutput(0).output, "\nskipped\nanswer\nkept");
});

/** Configurations in which the shell shows a new prompt without running a line that has `blocked`. */
const LINE_FILTERS = [
  [
    "bash",
    String.raw`
    filter() { [[ $READLINE_LINE != *blocked* ]] || READLINE_LINE=; }
    bind -x '"\C-x1": filter'; bind '"\C-m": "\C-x1\C-j"'`,
  ],
  ["zsh", "filter() { BUFFER=${BUFFER:#*blocked*}; zle .accept-line }; zle -N accept-line filter"],
  ["zsh", "preexec() { [[ $1 != *blocked* ]] || : ${missing?} }"],
];
for (const [index, [shell, rc]] of LINE_FILTERS.entries()) {
  testShell(shell, `a command that never starts is not done (${index})`, rc, async (session) => {
    await assert.rejects(session.exec("touch blocked"), {
      code: "unsupported",
      message: /without starting the command/,
    });
    await assertPrints(session, "ls", "");
    assert.deepEqual(session.getCommands().map(({ exitCode }) => exitCode), [null, 0]);
  });
}

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { assertPrints, getOutcome, testShell } from "../../../support/shells.ts";

const URL_MAGIC = `autoload -Uz bracketed-paste-magic url-quote-magic
  zle -N bracketed-paste bracketed-paste-magic; zle -N self-insert url-quote-magic`;
testShell(
  "zsh",
  "a paste widget does not rewrite the command",
  URL_MAGIC,
  (session) => assertPrints(session, "echo http://a/b;echo c", "http://a/b\nc"),
);

testShell(
  "zsh",
  "lines stay one command with pastes off",
  "unset zle_bracketed_paste",
  (session) => assertPrints(session, "echo a\necho b", "a\nb"),
);

const PRECMD = "unsetopt prompt_sp; precmd() { echo noise }";
testShell(
  "zsh",
  "what precmd prints is not output",
  PRECMD,
  (session) => assertPrints(session, "printf a", "a"),
);

testShell(
  "zsh",
  "a trace shows no hook",
  "set -x; PS4='+ '",
  (session) => assertPrints(session, "echo a", "+ echo a\na"),
);

testShell("zsh", "no hook shows with setopt verbose", "", async (session) => {
  await assertPrints(session, "setopt verbose", "");
  await assertPrints(session, "echo a", "a");
});

testShell("zsh", "an offer to correct a word is a question", "setopt correct", async (session) => {
  const question = "zsh: correct 'ehco' to 'echo' [nyae]?";
  assert.deepEqual(getOutcome(await session.exec("ehco a")), ["waiting", null, question]);
  await session.press("y");
  assert.deepEqual(getOutcome(await session.result()), ["done", 0, "y\na"]);
  await assertPrints(session, "echo b", "b");
});

const HISTORY = "HISTFILE=~/log SAVEHIST=9; setopt inc_append_history_time; precmd() { fc -W }";
testShell(
  "zsh",
  "no history is written after .zshrc is read again",
  HISTORY,
  async (session, home) => {
    await assertPrints(session, "source ~/.zshrc; : secret", "");
    await session.exec("source ~/.zshrc; exit");
    const saved = readdirSync(home).includes("log") ? readFileSync(`${home}/log`, "utf8") : "";
    assert.equal(saved, "");
  },
);

testShell("zsh", "printing PROMPT_EOL_MARK does not end the output", "", async (session) => {
  assert.match((await session.exec("print -r -- $PROMPT_EOL_MARK; echo after")).output, /after$/);
});

testShell("zsh", "a PROMPT_EOL_MARK that a command sets is not output", "", async (session) => {
  for (const mark of ["''", "x", "'%F{red}<eol>%f'", "'⏎ '"]) {
    for (const output of ["a", "x", "a".repeat(80), "a".repeat(100)]) {
      await assertPrints(session, `PROMPT_EOL_MARK=${mark}; printf '${output}'`, output);
    }
    await assertPrints(session, `PROMPT_EOL_MARK=${mark}; echo 'x '`, "x ");
  }
  await assertPrints(session, "unset PROMPT_EOL_MARK; printf a", "a");
  await assertPrints(session, "readonly PROMPT_EOL_MARK=x; printf a", "a");
  await assertPrints(session, "printf ${(t)PROMPT_EOL_MARK}", "scalar-readonly");
});

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { SHELLS, testShell } from "../../support/shells.ts";

/** Prompts of two lines that change, with a right prompt where there is one, and noisy hooks. */
const COMPLEX_PROMPTS = {
  bash: String.raw`PS1='\n\w \#\nme> ' PS0='go\n' PROMPT_COMMAND='echo noise'`,
  zsh: String.raw`PS1=$'\n%~ %!\nme> ' RPROMPT=right; precmd() { echo noise }; unsetopt notify`,
  fish: String.raw`function fish_prompt; printf '\n%s %s\nme> ' $PWD $status_generation; end
    function fish_right_prompt; echo right; end; function fish_job_summary; end`,
};
const createWaitingJob = (script) => `sh -c 'until test -e go; do sleep 0.01; done; ${script}' &`;
const removeJobNotices = (text = "") => text.replace(/^\[\d+\].*\n?/gm, "").trimEnd();

for (const shell of SHELLS) {
  testShell(
    shell,
    "what a job prints between commands is background",
    COMPLEX_PROMPTS,
    async (session, home) => {
      assert.equal((await session.exec("true")).background, undefined);
      await session.exec(
        createWaitingJob(String.raw`printf "a\tb\n%s\n" LA$((1))TE; exec sleep 500`),
      );
      writeFileSync(join(home, "go"), "");
      await session.waitFor("LA1TE");
      const { output, background } = await session.exec("echo next");
      assert.deepEqual([output, background], ["next", "a\tb\nLA1TE"]);

      for (
        const line of ["cd /", "echo )", "echo a\necho b", `echo ${"x".repeat(200)}`, "", "true"]
      ) {
        assert.equal((await session.exec(line)).background, undefined, line);
      }
      session.resize({ rows: 30, cols: 70 });
      await session.settle();
      await session.type("ech");
      assert.equal((await session.exec("true")).background, undefined);
    },
  );

  testShell(
    shell,
    "no line of a job that prints all the time is lost",
    COMPLEX_PROMPTS,
    async (session) => {
      const ticker = "for i in $(seq 100); do echo tick $i.; sleep 0.003; done";
      let all = "";
      for (let line = `sh -c '${ticker}' &`; !all.includes("tick 100."); line = "echo next") {
        const { output, background } = await session.exec(line);
        assert.match(removeJobNotices(background), /^(tick \d+\.\n?)*$/);
        all += `${background}\n${output}\n`;
      }
      const ticks = all.match(/(?<=tick )\d+/g).map(Number);
      assert.deepEqual(ticks, Array.from({ length: 100 }, (_, index) => index + 1));
    },
  );
}

testShell(
  "zsh",
  "a job's notice is background, and no prompt is",
  "PS1='me> '",
  async (session, home) => {
    await session.exec(createWaitingJob("true"));
    writeFileSync(join(home, "go"), "");
    await session.waitFor(/\+ done/);
    await session.settle();
    assert.match((await session.result()).background, /^\[1\] +\+ done +sh -c .*'$/);
  },
);

// Runs one scenario under shell options and plugins that the hooks must not depend on.
import assert from "node:assert/strict";
import { test } from "node:test";
import { getCurrentRelease, requirePrograms } from "../../../support/programs.ts";
import {
  assertPrints,
  getOutcome,
  getShellFamily,
  getShellPath,
  openShellIn,
  RC_FILES,
  writeRc,
} from "../../../support/shells.ts";
import { createTempDirectory } from "../../../support/temp_directory.ts";

const STARSHIP = getCurrentRelease("starship");

const FISH_CONFIGURATIONS = {
  "vi mode": "fish_vi_key_bindings",
  "erased bindings": "bind --erase --all; function printf; end",
  "functions named as builtins": `
    function math; echo wrong; end; function fish_prompt; echo '$ '; end; function fish_title; end`,
  "an Enter that adds a line": `
    function accept
      test (count (commandline)) -gt 1; and commandline -i \\n; or commandline -f execute
    end
    bind \\r accept`,
  "starship and direnv": `${STARSHIP} init fish | source; direnv hook fish | source`,
};

const CONFIGURATIONS = {
  "bash": {
    "strict options": "set -aeuCET -o pipefail; trap : DEBUG ERR; PROMPT_COMMAND=:",
    "glob and parser options": `set -f -o posix; IFS=:0123456789
      shopt -s extglob failglob nocasematch; shopt -u interactive_comments promptvars`,
    "vi mode and history expansion": "set -H -o vi; bind 'set enable-bracketed-paste off'",
    "a terminal's own markers": String.raw`PS0='\[\e]133;C\a\]' PS1='\[\e]133;A\a\]$ '`,
    "set -k": "set -k",
    "read-only variables": `declare -r {status,statuses,cwd,index,flags,name,reply,start,end}=x \\
      {first,last,hook,hooks,commands,original,fields,fallback,pattern,pipeline}=x`,
    "functions named as builtins": `for name in set local shopt bind export declare unset return :
      do eval "$name() { echo wrong; exit; }"; done`,
    "no line editor": "set +o emacs",
    "aliases of builtins": "alias local=false bind=false shopt=false export=false eval=false",
    "an Enter that adds a line": String.raw`
      accept() {
        if [[ $READLINE_LINE == *$'\n'* ]]; then bind '"\C-x2": "\C-v\C-j"'
        else bind '"\C-x2": accept-line'; fi
      }
      bind -x '"\C-x1": accept'; bind '"\C-m": "\C-x1\C-x2"'`,
    "starship and direnv": `eval "$(${STARSHIP} init bash)"; eval "$(direnv hook bash)"`,
  },
  "zsh": {
    "strict options": "setopt all_export err_exit no_unset no_clobber warn_create_global",
    "parser options": "setopt ksh_arrays sh_word_split rc_quotes extended_glob ignore_braces",
    "ksh emulation": "emulate ksh; setopt bang_hist no_interactive_comments",
    "reset keymaps": "bindkey -d; bindkey -e; unset zle_bracketed_paste",
    "vi command mode": "bindkey -v; zle-line-init() { zle -K vicmd }; zle -N zle-line-init",
    "an exported PROMPT_EOL_MARK": "export PROMPT_EOL_MARK=''",
    "a read-only PROMPT_EOL_MARK": "[[ ${(t)PROMPT_EOL_MARK} == *readonly* ]] ||\n" +
      "readonly PROMPT_EOL_MARK=x",
    "read-only variables": "readonly {fallback,original,start,end,keymap,key,mark}=x &>/dev/null",
    "functions named as builtins": `
      builtin zle -D zle-line-init zle-line-finish 2>/dev/null
      function emulate setopt sched unset zle bindkey zmodload { echo wrong; exit }`,
    "a precmd hook that replaces the preexec hooks": "precmd() { preexec_functions=() }",
    "aliases": "alias -g C='| wc -l' E=x main=y; alias local=false emulate=false eval=false",
    "an Enter that adds a line": String.raw`
      accept() { if [[ $BUFFER == *$'\n'* ]]; then LBUFFER+=$'\n'; else zle .accept-line; fi }
      zle -N accept-line accept`,
    "autosuggestions and syntax highlighting": `
      for name in zsh-autosuggestions zsh-syntax-highlighting; source /usr/share/$name/$name.zsh`,
    "starship and direnv": `eval "$(${STARSHIP} init zsh)"; eval "$(direnv hook zsh)"`,
  },
  "fish": FISH_CONFIGURATIONS,
  "fish 4": FISH_CONFIGURATIONS,
};

async function runScenario(session, shell) {
  await assertPrints(session, "/bin/echo -n a", "a");
  await assertPrints(session, "echo a\necho 'b'!x # comment", "a\nb!x");
  await assertPrints(
    session,
    "env | awk '/^(BASH_FUNC_)?_live[p]ty|]697[3]/'; echo after",
    "after",
  );

  // The startup file undoes whatever the hooks have changed.
  await session.exec(`source ~/${RC_FILES[getShellFamily(shell)]}`);
  assert.equal((await session.exec("sh -c 'read x; echo got $x'")).state, "waiting");
  await session.submit("it");
  assert.deepEqual(getOutcome(await session.result()), ["done", 0, "it\ngot it"]);
  await assertPrints(session, "echo c\necho d!x # comment", "c\nd!x");
  const { exitCode, cwd } = await session.exec("cd /usr; sh -c 'exit 3' && true");
  assert.deepEqual([exitCode, cwd], [3, "/usr"]);
}

for (const [shell, configurations] of Object.entries(CONFIGURATIONS)) {
  for (const [name, rc] of Object.entries(configurations)) {
    const options = requirePrograms(
      getShellPath(shell),
      ...name.includes("starship") ? [STARSHIP, "direnv"] : [],
    );
    test(`${shell} runs commands with ${name}`, options, async () => {
      using home = createTempDirectory();
      await using session = await openShellIn(home.path, shell, rc);
      await runScenario(session, shell);
    });

    test(`an adopted ${shell} runs commands with ${name}`, options, async () => {
      using home = createTempDirectory();
      await using session = await openShellIn(home.path, "bash", "", { startupFiles: false });
      writeRc(home.path, shell, rc);
      await session.exec(getShellPath(shell));
      await session.adopt();
      await runScenario(session, shell);
    });
  }
}

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  ACCEPT_KEY,
  defineMarkFunction,
  defineTrimHistoryFunction,
  ERASE_KEY,
  type StartableShell,
} from "./shell_kind.ts";

/** zsh 5.1 or later. */
export const zsh: StartableShell = {
  createHookScript,
  eraseKeys: `\0\x1b${ERASE_KEY}`,
  multilineAcceptKeys: `\x1b${ACCEPT_KEY}`,

  // An interactive zsh accepts a script only from a file, so ZDOTDIR points to a temporary .zshenv.
  prepareLaunch(path, prefix, { startupFiles, login }) {
    const directory = mkdtempSync(join(tmpdir(), "livepty-zsh-"));
    writeFileSync(join(directory, ".zshenv"), createZshenv(prefix, startupFiles));
    const launcher = `_LIVEPTY_ZDOTDIR=$ZDOTDIR ZDOTDIR=$2 exec "$1" ${login ? "-il" : "-i"}`;
    return {
      command: [path, "-fc", launcher, path, path, directory],
      cleanUp: () => rmSync(directory, { recursive: true, force: true }),
    };
  },
};

const READ_ZSHENV = "[[ -r ${ZDOTDIR:-~}/.zshenv ]] && source ${ZDOTDIR:-~}/.zshenv";

/** Schedules the hook script to run after the user's startup files and before the first prompt. */
function createZshenv(prefix: string, startupFiles: boolean): string {
  return `
if [[ -n $_LIVEPTY_ZDOTDIR ]]; then ZDOTDIR=$_LIVEPTY_ZDOTDIR; else unset ZDOTDIR; fi
unset _LIVEPTY_ZDOTDIR
_livepty_initialize() {
  builtin setopt no_local_options
  ${createHookScript(prefix)}
  _livepty_prompt
}
zmodload zsh/sched
sched +0 _livepty_initialize
${startupFiles ? READ_ZSHENV : "setopt no_rcs"}
`;
}

/** The definitions are quoted, so that zsh parses them without the user's aliases and options. */
function createHookScript(prefix: string): string {
  const quoted = `$'${defineFunctions(prefix).replace(/[\\']/g, "\\$&").replaceAll("\n", "\\n")}'`;
  const emulate = "'builtin' 'emulate' '-L' 'zsh' '+o' 'aliases'";
  return `() { ${emulate}; 'builtin' 'eval' ${quoted}; }; _livepty_install`;
}

function defineFunctions(prefix: string): string {
  return `
${defineMarkFunction(prefix)}
${defineTrimHistoryFunction(prefix)}
_livepty_start() {
  builtin emulate -L zsh
  # A fallback, which runs at the next prompt if the command replaces the hooks.
  builtin sched +0 _livepty_prompt
  _livepty_mark C
}
_livepty_prompt() {
  _livepty_report $?
  builtin setopt no_local_options
  _livepty_install
}
_livepty_report() {
  builtin emulate -L zsh
  # If it ran too, the fallback would overwrite $pipestatus.
  local fallback=\${zsh_scheduled_events[(I)*:_livepty_prompt]}
  (( fallback )) && builtin sched -$fallback
  # If the command has replaced PROMPT_EOL_MARK, zsh has printed it before any end marker.
  if [[ -o prompt_sp && -o prompt_cr && $PROMPT_EOL_MARK != *$'%{${prefix}%}'* ]]; then
    local mark=\${PROMPT_EOL_MARK-%#}
    _livepty_mark_text P "\${(%)mark}"
  fi
  _livepty_mark_text "D;$1;$!" $PWD $((_livepty_count++))
}
# Prints a marker with the fields $1, the escaped text $2 and the optional count $3.
_livepty_mark_text() {
  _livepty_mark "$1;\${\${\${\${2//\\%/%25}//$'\\n'/%0A}//$'\\a'/%07}//$'\\e'/%1B}" $3
}
# Runs before every prompt, because any command may replace a hook, an option or a binding.
_livepty_install() {
  _livepty_install_hooks
  _livepty_install_bindings
  builtin setopt no_local_options no_bang_hist interactive_comments prompt_sp prompt_cr zle
}
_livepty_install_hooks() {
  builtin emulate -L zsh
  precmd_functions=(_livepty_prompt \${precmd_functions:#_livepty_prompt})
  zshaddhistory_functions=(_livepty_skip_history \${zshaddhistory_functions:#_livepty_skip_history})
  [[ \${(t)HISTFILE} == *readonly* ]] || builtin unset HISTFILE
  # zsh prints PROMPT_EOL_MARK, and pads the line, before it runs any hook. The prompt escapes that
  # split the marker keep it invalid where a command prints the variable.
  local readonly_flag=\${\${(M)\${(t)PROMPT_EOL_MARK}:#*readonly*}:+-r}
  local original=\${PROMPT_EOL_MARK-%B%S%#%s%b} start=$'%{${prefix}%}%{' end=$';E\\a%}'
  [[ -o prompt_sp && -o prompt_cr ]] || original=
  typeset -g +rx PROMPT_EOL_MARK=$start$_livepty_count$end\${original/"$start"<->"$end"}
  typeset -g $readonly_flag PROMPT_EOL_MARK=$PROMPT_EOL_MARK
}
_livepty_install_bindings() {
  builtin emulate -L zsh
  local keymap
  builtin zle -N _livepty_erase
  builtin zle -N _livepty_accept
  builtin zle -N _livepty_discard_reply
  zle_bracketed_paste=($'\\e[?2004h' $'\\e[?2004l')
  # The built-in paste widget, because others (oh-my-zsh has one) rewrite what looks like a URL.
  for keymap in main emacs viins vicmd; do
    builtin bindkey -M $keymap '\\e${ERASE_KEY}' _livepty_erase '\\e${ACCEPT_KEY}' _livepty_accept \\
      '\\e[200~' .bracketed-paste \${=\${:-'\\e'{']','[?','[>','P>',P0,P1}' _livepty_discard_reply'}}
  done
}
# Keeps a line out of the history file, even if the line itself sets HISTFILE.
# It runs after the user's precmd hooks, which may have replaced the preexec hooks.
_livepty_skip_history() {
  builtin emulate -L zsh
  preexec_functions=(\${preexec_functions:#_livepty_start} _livepty_start)
  builtin return 2
}
# The user's hooks run before ours, and one may write to a HISTFILE that a command has just set.
(( $+functions[fc] )) || function fc { [[ $# == 1 && $1 == -*[AW]* ]] || builtin fc "$@" }
_livepty_erase() {
  BUFFER=
  builtin zle -K main
}
_livepty_accept() {
  POSTDISPLAY=
  builtin zle .accept-line
}
# An unread reply to a terminal query would act as keys, which in vi mode can open a minibuffer.
_livepty_discard_reply() {
  builtin emulate -L zsh
  local key end='[@-~]'
  [[ $KEYS == ?\\[* ]] || end=$'[\\a\\\\\\\\]'
  while builtin read -k -t 1 key && [[ $key != $~end ]]; do builtin :; done
}
_livepty_count=1
_livepty_trim_history "\${HISTFILE-}"
builtin zmodload zsh/sched
builtin sched +0 _livepty_prompt
`;
}

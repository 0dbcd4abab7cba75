import {
  defineMarkFunction,
  ERASE_KEY,
  type StartableShell,
  UNSUPPORTED_VERSION_EXIT_CODE,
} from "./shell_kind.ts";

/** Matches the versions before 4.4, which have no `PS0`. Valid in JavaScript and in bash. */
export const UNSUPPORTED_BASH_VERSION = /^([1-3]|4\.[0-3])\./;

/**
 * The start of `PROMPT_COMMAND`. It ends the command's output, then restores `$?`, `$_` and
 * `PIPESTATUS` for the user's hooks. The redirections hide it from `set -x`. bash-preexec
 * recognizes its first command as a hook only if that is alone on a line.
 */
const FIRST_HOOK = `{
_livepty_end "$_"
} 2>/dev/null
{ _livepty_restore "$_" && \\builtin : "$_"
} 2>/dev/null`;
/** The end of `PROMPT_COMMAND`. */
const LAST_HOOK = "{ _livepty_prompt; } 3>&2 2>/dev/null";

/** bash 4.4 or later. */
export const bash: StartableShell = {
  createHookScript,
  eraseKeys: `\x07\x1b${ERASE_KEY}`,
  // Ctrl+J accepts the buffer in readline, and also in ble.sh, which replaces readline.
  multilineAcceptKeys: "\n",
  // With `set -v`, bash echoes each hook as it parses it, before the hook can print a marker.
  echoedHook: /\n?\{\s_livepty_(end "\$_"\n\}|prompt; \} 3>&2) 2>\/dev\/null$/gm,

  // The script arrives through a pipe, so no file is written. bash 3.2 would read only part of it,
  // so the launcher checks the version. POSIX mode reads $ENV in place of all startup files, and is
  // the only way to skip /etc/bash.bashrc or to pass a script to a login shell.
  prepareLaunch(path, prefix, { startupFiles, login }) {
    const usesPosixMode = login || !startupFiles;
    const invocation = usesPosixMode
      ? `env ENV=<(printf %s "\${ENV+export ENV=\${ENV@Q}}$1") "$0" --posix`
      : '"$0" --rcfile <(printf %s "$1")';
    const launcher = `
      if [[ $BASH_VERSION =~ ${UNSUPPORTED_BASH_VERSION.source} ]]; then
        echo "livepty needs bash 4.4 or later, and this is $BASH_VERSION."
        exit ${UNSUPPORTED_VERSION_EXIT_CODE}
      fi
      exec ${invocation} ${login ? "-il" : "-i"}`;
    const script = `
      [[ $BASH_SOURCE == /dev/fd/* ]] && eval "exec \${BASH_SOURCE##*/}<&-"
      ${usesPosixMode ? LEAVE_POSIX_MODE : ""}
      # Set before the startup files, which may make PROMPT_COMMAND read-only.
      [[ $BASH_VERSION < 5.1 ]] || PROMPT_COMMAND[999]='${LAST_HOOK}'
      ${startupFiles ? (login ? READ_PROFILES : READ_BASHRC) : ""}
      ${createHookScript(prefix)}`;
    return { command: [path, "-c", launcher, path, script] };
  },
};

const LEAVE_POSIX_MODE = `
set +o posix
shopt -u inherit_errexit
[[ $ENV != "$BASH_SOURCE" ]] || unset ENV`;

const READ_BASHRC = "if [[ -r ~/.bashrc ]]; then . ~/.bashrc; fi";

const READ_PROFILES = `
if [[ -r /etc/profile ]]; then . /etc/profile; fi
if [[ -r ~/.bash_profile ]]; then . ~/.bash_profile
elif [[ -r ~/.bash_login ]]; then . ~/.bash_login
elif [[ -r ~/.profile ]]; then . ~/.profile; fi`;

function createHookScript(prefix: string): string {
  return `
_livepty_options=("$-" "$BASHOPTS")
\\builtin shopt -u expand_aliases; \\builtin shopt -s interactive_comments; \\builtin set +a
# The script is parsed without the user's aliases, and set -a must not export its functions.
# Its variables are arrays, which bash never exports. None is local, because set -k would take the
# assignment away from the local command. builtin bypasses a user's function of the same name.
builtin declare -a _livepty_{count,started,status,job,exit,flags,path,text,head,tail,item}
_livepty_count=1 _livepty_started=0 _livepty_status= _livepty_job= _livepty_if=([1]=)
builtin declare -A _livepty_cwd
builtin declare -ai _livepty_integer
${defineMarkFunction(prefix)}
# Assigns to one of the user's variables without exporting it. Fails if it is read-only.
_livepty_set() {
  builtin set +a -- "$1" "$2" "$-"
  builtin printf -v "$1" %s "$2" 2>/dev/null || builtin :
  [[ $3 != *a* ]] || builtin set -a
  [[ \${!1-} == "$2" ]]
}
${HISTORY_FUNCTIONS}
${STATUS_FUNCTIONS}
_livepty_prompt() {
  _livepty_exit=$? _livepty_flags=$- _livepty_path=\${PWD//%/%25}
  builtin set +u
  # Since 5.1, each element of PROMPT_COMMAND starts with the command's own status.
  [[ ! $BASH_VERSION < 5.1 ]] || _livepty_exit=\${_livepty_status:-$_livepty_exit}
  _livepty_status= _livepty_job=$! _livepty_path=\${_livepty_path//$'\\n'/%0A}
  _livepty_path=\${_livepty_path//$'\\a'/%07} _livepty_cwd=()
  _livepty_cwd[.$PWD]=$_livepty_path
  builtin unalias _livepty_restore || builtin :
  # PS0 and PS1 go to standard error, which is descriptor 3 here.
  if [[ -t 3 || -p /dev/fd/3 ]]; then builtin unset _livepty_redirected
  else _livepty_redirected=(''); fi
  # Before 5.1 this also runs between the commands of one input, so PS1 prints the marker instead,
  # unless PS1 is redirected, is read-only, or could be replaced by a later hook.
  if [[ ! $BASH_VERSION < 5.1 || -v _livepty_redirected || \${PS1@a} == *r* ||
    \${PROMPT_COMMAND-} != *'${LAST_HOOK}' ]]
  then
    _livepty_mark "D;$_livepty_exit;$_livepty_job;$_livepty_path" "$((_livepty_count++))"
  fi
  [[ $_livepty_flags != *u* ]] || builtin set -u
  _livepty_install || builtin :
  builtin declare -F __bp_interactive_mode >/dev/null || builtin return 0
  # bash-preexec runs its hooks after PS0, so they need markers of their own.
  _livepty_list=()
  for _livepty_item in "\${preexec_functions[@]}"; do
    [[ $_livepty_item == _livepty_* ]] || _livepty_list+=("$_livepty_item")
  done
  preexec_functions=(_livepty_pause "\${_livepty_list[@]}" _livepty_resume)
  # It has treated this function as the user's next command, so arm it again.
  __bp_interactive_mode
}
_livepty_pause() { _livepty_mark E; }
_livepty_resume() { _livepty_mark C; }
# After Ctrl+C, bash would run the remaining commands of a multi-line input. The status 130 does not
# prove an interrupt, so this asks the host. The signal discards the command that is about to run.
# Before 5.1 it would kill bash if a hook has just reset the INT trap, as direnv's does. There, PS0
# assigns this function's output to an integer, and the arithmetic error discards the command.
_livepty_skip_if_interrupted() {
  builtin read -rs -t 5 -d $'\\a' -p $'${prefix}'"$_livepty_count;I"$'\\a' \\
    _livepty_reply <>/dev/tty 2>&0
  [[ \${_livepty_reply-} == *y ]] || builtin return 0
  _livepty_mark E >&3
  [[ $BASH_VERSION < 5.1 ]] || builtin kill -INT "$$" "$BASHPID"
  builtin echo '^C'
  builtin exit 130
}
# Runs before every prompt, because any command may replace a hook, an option or a binding.
_livepty_install() {
  # bash expands PS0 before each command of a multi-line input. The user's part is not output.
  # Before 5.1 the count grows between those commands, so it cannot identify the first one.
  _livepty_text='_livepty_started==_livepty_count'
  [[ ! $BASH_VERSION < 5.1 ]] || _livepty_text=1
  _livepty_head='$({ _livepty_skip_if_interrupted; } 3>&2 2>/dev/null)' _livepty_integer=()
  [[ ! $BASH_VERSION < 5.1 ]] ||
    _livepty_head='\${_livepty_if[\${_livepty_integer[0]:='$_livepty_head'}]-}'
  _livepty_head='\${_livepty_if[$?==130&&'$_livepty_text']+'$_livepty_head'}'
  _livepty_head+='${prefix}$_livepty_count;E\\a'
  _livepty_tail='${prefix}$((_livepty_started=_livepty_count));C\\a' _livepty_text=\${PS0-}
  _livepty_tail+='\${_livepty_redirected+$(_livepty_mark C >/dev/tty)}'
  _livepty_text=\${_livepty_text//"$_livepty_head"}
  _livepty_set PS0 "$_livepty_head\${_livepty_text//"$_livepty_tail"}$_livepty_tail" ||
    builtin return
  _livepty_install_prompt_command
  # PS1 prints the marker while the last hook is missing.
  _livepty_text='\${_livepty_cwd[.$PWD]-\${PWD//%/%25}}'
  _livepty_text='$((_livepty_count++));D;$?;\${_livepty_job-};'$_livepty_text
  _livepty_head='\\[${prefix}\${PROMPT_COMMAND[999]-'$_livepty_text'}\\a\\]'
  [[ \${PS1-} == *"$_livepty_head"* ]] || _livepty_set PS1 "$_livepty_head\${PS1-}" || builtin :
  builtin export -n PS0 PS1 PROMPT_COMMAND
  builtin shopt -s promptvars interactive_comments
  builtin set +H
  builtin bind 'set enable-bracketed-paste on'
  builtin bind -m emacs '"\\e${ERASE_KEY}": kill-whole-line'
  builtin bind -m vi-insert '"\\e${ERASE_KEY}": kill-whole-line'
  builtin bind -m vi-command '"\\e${ERASE_KEY}": "i\\e${ERASE_KEY}"'
  _livepty_disable_history
  _livepty_mark_history_saved
}
_livepty_install_prompt_command() {
  _livepty_head='${FIRST_HOOK}' _livepty_tail='${LAST_HOOK}' _livepty_list=()
  _livepty_text=\${PROMPT_COMMAND-}
  [[ $_livepty_text == "$_livepty_head"* ]] ||
    _livepty_text=$_livepty_head$'\\n'\${_livepty_text//"$_livepty_head"/:}
  _livepty_set PROMPT_COMMAND "$_livepty_text" || builtin return 0
  if [[ $BASH_VERSION < 5.1 ]]; then
    [[ $PROMPT_COMMAND == *"$_livepty_tail" ]] ||
      PROMPT_COMMAND=\${PROMPT_COMMAND//"$_livepty_tail"/:}$'\\n'$_livepty_tail
    builtin return
  fi
  # A separate element survives a scalar assignment. It must stay the last one.
  for _livepty_item in "\${PROMPT_COMMAND[@]}"; do
    [[ $_livepty_item == "$_livepty_tail" ]] || _livepty_list+=("$_livepty_item")
  done
  PROMPT_COMMAND=("\${_livepty_list[@]}" [999]="$_livepty_tail")
}
_livepty_install ||
  { builtin echo 'livepty cannot track commands, because PS0 is read-only.'; builtin exit 1; }
[[ \${_livepty_options[0]} != *a* ]] || builtin set -a
[[ \${_livepty_options[1]} != *expand_aliases* ]] || builtin shopt -s expand_aliases
`;
}

/**
 * The functions of `FIRST_HOOK`. Only a pipeline in the text of `PROMPT_COMMAND` can set
 * `PIPESTATUS`, so after a pipeline an alias replaces `_livepty_restore` with an equivalent one.
 */
const STATUS_FUNCTIONS = `
_livepty_end() {
  _livepty_status=$? _livepty_list=("\${PIPESTATUS[@]}")
  _livepty_mark E
  [[ \${_livepty_list[1]-} && \${PROMPT_COMMAND-} != '${FIRST_HOOK}'$'\\n' ]] || builtin return 0
  [[ $_livepty_status == "\${_livepty_list[-1]}" || $_livepty_status != 0 && -o pipefail ]] ||
    builtin return 0
  builtin printf -v _livepty_text '|_livepty_return %s' "\${_livepty_list[@]}"
  # After a success, the rest of the line would run and reset PIPESTATUS.
  [[ $_livepty_status != 0 ]] || _livepty_text+=' #'
  builtin alias "_livepty_restore=\${_livepty_text#|}"
}
_livepty_restore() { builtin return "$_livepty_status"; }
_livepty_return() { builtin return "$1"; }`;

/**
 * An unset `HISTFILE` would default to ~/.history, so it is set to the empty string: at each prompt,
 * after each `source` and on exit. `history` is wrapped, because the user's hooks run before ours.
 */
const HISTORY_FUNCTIONS = `
_livepty_disable_history() { _livepty_set HISTFILE '' || builtin set +o history; }
# A line may set HISTFILE and exit before any hook runs. bash then saves the unsaved lines, so
# earlier lines are marked as saved, and a line that sets HISTFILE is ignored.
_livepty_mark_history_saved() {
  builtin history -a /dev/null || builtin :
  [[ \${HISTIGNORE-} == *'*HISTFILE=*'* ]] ||
    _livepty_set HISTIGNORE "\${HISTIGNORE:+$HISTIGNORE:}*HISTFILE=*" || builtin :
}
builtin declare -F history >/dev/null || function history {
  # A hook or a trap may name another file. BASH_COMMAND is this test, except in a trap.
  if [[ \${_livepty_status-} || $BASH_COMMAND != *BASH_COMMAND* ]]; then
    [[ \${1-} == -*[aw]* || $# -lt 2 && \${1-} != -* && -f /dev/stdout ]] && builtin return 0
  fi
  builtin local 'HISTFILE=/dev/null' 2>/dev/null || builtin :
  builtin history "$@"
}
[[ $(builtin trap -p RETURN) ]] ||
  builtin trap '{ _livepty_disable_history; } 2>/dev/null' RETURN
[[ $(builtin trap -p EXIT) ]] ||
  builtin trap '{ _livepty_disable_history; } 2>/dev/null' EXIT`;

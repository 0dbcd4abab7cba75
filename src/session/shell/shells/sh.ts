import { defineTrimHistoryFunction, KILL_LINE, type ShellKind } from "./shell_kind.ts";

/**
 * Any POSIX shell, such as dash or busybox's, once adopted. Its prompt is its only hook, and its
 * line editor, if it has one, would complete at a tab and truncate a long line. So a fixed line is typed,
 * which reads the command from the terminal.
 */
export const sh: ShellKind = {
  eraseKeys: KILL_LINE,
  // The prefix in the comment identifies this line in a history file.
  readCommand: (prefix) =>
    ` eval "$(_livepty_read 3>&2 2>/dev/null)"; { _livepty_install $?; } 2>/dev/null # ${prefix}`,

  createHookScript: (prefix) => `
${defineTrimHistoryFunction(prefix)}
# Runs in a subshell, with the shell's standard error as descriptor 3.
_livepty_mark() {
  [ -t 3 ] || exec 3>/dev/tty
  command printf '${prefix}%s;%s\\007' "$_livepty_count" "$1" >&3
}
_livepty_read() {
  _livepty_status=$?
  _livepty_trim_history "$_livepty_history"
  command printf '> ' >&3
  _livepty_mark 'R;'
  command printf '{ _livepty_install %s && :; } 2>/dev/null; ' $_livepty_status
  while IFS= command read -r _livepty_line; do command printf '%s\\n' "$_livepty_line"; done
  _livepty_mark C
}
_livepty_prompt() {
  # $2 is the escaped start of the directory, and $3 is the rest.
  set -- "$1" '' "$PWD"
  while [ "$3" != "\${3#*\\%}" ]; do set -- "$1" "$2\${3%%\\%*}%25" "\${3#*\\%}"; done
  _livepty_count=$((_livepty_count - 1))
  _livepty_mark "D;$1;\${!:-};$2$3"
}
_livepty_install() {
  # The first part counts the prompt, and the second prints its marker. Both expand to nothing.
  set -- "$1" '\${_livepty_none%$((_livepty_count+=1))}$({ _livepty_prompt $?; } 3>&2 2>/dev/null)'
  case \${PS1-} in *"$2"*) ;; *) PS1=$2\${PS1-};; esac
  return "$1"
}
_livepty_count=1 _livepty_none= _livepty_history=\${HISTFILE-} HISTFILE=
_livepty_trim_history "$_livepty_history"
# A shell inside this one would inherit a prompt that it cannot expand.
_livepty_original=\${PS1-}; unset PS1; PS1=$_livepty_original
_livepty_install 0
`,
};

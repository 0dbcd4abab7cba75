import { ACCEPT_KEY, ERASE_KEY, EXPAND_KEY, type StartableShell } from "./shell_kind.ts";

/** fish 3.3 or later. */
export const fish: StartableShell = {
  createHookScript,
  eraseKeys: `\x1b${ERASE_KEY}`,
  keysAfterPaste: `\x1b${EXPAND_KEY}`,
  multilineAcceptKeys: `\x1b${ACCEPT_KEY}`,

  prepareLaunch(path, prefix, { startupFiles, login }) {
    const script = createHookScript(prefix);
    const args = startupFiles ? [script] : [NO_CONFIG_SETUP + script, "--no-config"];
    return { command: [path, "--private", login ? "-il" : "-i", "-C", ...args] };
  },
};

/** `--no-config` also skips fish's own setup, which in fish 3 enables bracketed paste. */
const NO_CONFIG_SETUP = `
set -g fish_greeting
string match -q '3.*' $version; and __fish_config_interactive`;

function createHookScript(prefix: string): string {
  return `
set -g _livepty_count 1
set -g fish_private_mode 1
set -g fish_greeting
function _livepty_mark
  builtin printf '${prefix}%s;%s\\a' $_livepty_count $argv
end
function _livepty_report
  set -l count $_livepty_count
  set -g _livepty_count (builtin math $count + 1)
  builtin printf '${prefix}%s;D;%s;%s;%s\\a' $count $argv[1] "$last_pid" (string escape --style=url -- $PWD)
end
function _livepty_start --on-event fish_preexec
  set -g _livepty_generation $status_generation
  _livepty_mark C
end
function _livepty_end --on-event fish_postexec; _livepty_mark E; end
# Handlers run in the order of their definition, and the user's must follow the end marker.
for _livepty_name in (builtin functions --handlers-type generic | string replace -rf '^fish_postexec ' '')
  test $_livepty_name = _livepty_end; or builtin functions $_livepty_name | builtin source
end
set -e _livepty_name
function _livepty_prompt --on-event fish_prompt
  set -l code $status
  # set, and a job in the background, keep the status of the previous command.
  test "$_livepty_generation" = $status_generation; and set code 0
  set -e _livepty_generation
  # Before 3.5, the prompt of a read sends this event too.
  string match -qr '^3\\.[34]' $version; and test (status current-command) != fish
  or _livepty_report $code
  # A command may have erased the bindings.
  builtin bind \\e'${ERASE_KEY}' &>/dev/null; or _livepty_install_bindings
end
function _livepty_cancel --on-event fish_cancel
  _livepty_report $_livepty_failure 130
  set -e _livepty_failure
end
# fish keeps a line with a syntax error in its editor, where the other shells fail it.
function _livepty_error --on-event fish_posterror
  _livepty_mark S
  set -l fish (status fish-path)
  builtin printf %s $argv[1] | $fish --no-config --no-execute
  _livepty_mark E
  set -g _livepty_failure 2
  builtin commandline -f cancel-commandline
end
function _livepty_erase
  builtin commandline ''
  builtin contains -- "$fish_key_bindings" fish_vi_key_bindings fish_hybrid_key_bindings
  and set fish_bind_mode insert
end
# Typing would expand each abbreviation, and a paste expands none. fish itself checks each candidate
# word, from the last to the first, so that the offsets of the others stay valid.
function _livepty_expand
  set -l names (abbr --list | string escape --style=regex | string join '|')
  test -n "$names"; or return
  set -l line (builtin commandline | string collect)
  for match in (string match -ran -- "(?<![^\\s;|&(])(?:$names)(?=[\\s;|&)])" "$line")[-1..1]
    set -l end (builtin math (string replace ' ' + $match) - 1)
    builtin commandline -f beginning-of-buffer (string repeat -Nn $end forward-single-char\\n)
    builtin commandline -f expand-abbr end-of-buffer
  end
end
# A Ctrl+C that arrives during a hook loses its marker, and on an empty line fish 3 sends no event.
function _livepty_interrupt
  builtin commandline | string length -q; or _livepty_report 130
  builtin commandline -f cancel-commandline
end
function _livepty_install_bindings
  for mode in default insert visual replace
    builtin bind -M $mode \\e'${ERASE_KEY}' _livepty_erase
    builtin bind -M $mode \\e'${EXPAND_KEY}' _livepty_expand
    builtin bind -M $mode \\e'${ACCEPT_KEY}' execute
    string match -q '3.*' $version; and continue
    builtin bind -M $mode ctrl-alt-shift-f12 _livepty_erase
    builtin bind -M $mode ctrl-alt-shift-f11 _livepty_expand
    builtin bind -M $mode ctrl-alt-shift-f10 execute
  end
  builtin bind \\cc _livepty_interrupt
  builtin bind -M insert \\cc _livepty_interrupt
  builtin bind -M paste \\t 'builtin commandline -i \\t'
end
_livepty_install_bindings
# Keeps the tabs of a paste, which fish drops. The binding of Tab above does so for older versions.
function __fish_paste
  set -l field (builtin commandline --search-field &>/dev/null; and echo --search-field)
  builtin commandline $field -i -- (string split \\r -- $argv[1])
end
`;
}

// The interface that each supported shell implements, and the script fragments that they share.
// In this directory, `prefix` is the start of a shell's markers, escaped for `printf`.
import type { Command } from "../../../pty/types.ts";

/** The scripts and key sequences that differ between shells. */
export interface ShellKind {
  /** Returns the script that makes a running shell print markers and stop saving its history. */
  createHookScript(prefix: string): string;
  /** Keys that cancel a pending key sequence or search, then clear the line editor. */
  eraseKeys: string;
  /** Keys to send between a pasted command line and the key that accepts it. */
  keysAfterPaste?: string;
  /** Keys that accept multi-line input, for which an editor may bind Enter to insert a newline. */
  multilineAcceptKeys?: string;
  /** For a shell without bracketed paste: returns the line that reads a command and runs it. */
  readCommand?(prefix: string): string;
  /** Matches the source text of a hook in a command's output. */
  echoedHook?: RegExp;
}

/** A shell that `openShell` can start. */
export interface StartableShell extends ShellKind {
  /** Returns the command that starts the executable at `path` with its hooks installed. */
  prepareLaunch(path: string, prefix: string, options: StartupOptions): ShellLaunch;
}

/** Selects the startup files that a shell reads. `ShellOptions` documents the fields. */
export interface StartupOptions {
  startupFiles: boolean;
  login: boolean;
}

/** The command that starts a shell. */
export interface ShellLaunch {
  command: Command;
  /** Removes temporary files. Call it once the shell has started or has failed to. */
  cleanUp?(): void;
}

/** The exit code of a shell whose version does not support the hooks. */
export const UNSUPPORTED_VERSION_EXIT_CODE = 97;

// The hooks bind these keys, given without their ESC, in every keymap. They must be real keys,
// because fish 4 discards an unknown sequence.
/** Ctrl+Alt+Shift+F12, which clears the line editor. */
export const ERASE_KEY = "[24;8~";
/** Ctrl+Alt+Shift+F11, which expands fish's abbreviations. */
export const EXPAND_KEY = "[23;8~";
/** Ctrl+Alt+Shift+F10, which accepts the line editor's buffer. */
export const ACCEPT_KEY = "[21;8~";

/** Ctrl+U, which clears the line in canonical mode and in most line editors. */
export const KILL_LINE = "\x15";

/** Returns the definition of `_livepty_mark FIELDS [COUNT]`, for bash and zsh. */
export function defineMarkFunction(prefix: string): string {
  return `
_livepty_mark() {
  # A pipe, as to tee, keeps the marker in order with the output. A file would swallow it.
  if [[ -t 1 || -p /dev/stdout ]]; then builtin printf '${prefix}%s;%s\\a' "\${2-$_livepty_count}" "$1"
  else builtin printf '${prefix}%s;%s\\a' "\${2-$_livepty_count}" "$1" >/dev/tty; fi
}`;
}

/**
 * Returns the definition of `_livepty_trim_history FILE`, which removes the last line of a history
 * file if it contains `prefix`. zsh and busybox may save a line before they run it.
 */
export function defineTrimHistoryFunction(prefix: string): string {
  return `
_livepty_trim_history() {
  if [ -f "$1" ] && command tail -n 1 "$1" | command grep -qF '${prefix}'; then
    command dd if=/dev/null of="$1" bs=1 2>/dev/null \\
      seek=$(($(command wc -c <"$1") - $(command tail -n 1 "$1" | command wc -c)))
  fi
}`;
}

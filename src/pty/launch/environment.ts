import { host } from "../../../ffi/host.ts";
import { getHostEnvironment } from "../host_strings.ts";
import type { ProcessOptions } from "../types.ts";

/** Variables that describe the host's terminal, and are wrong for the child's. */
const HOST_TERMINAL_VARIABLE = new RegExp(
  "^(?:(?:COLUMNS|LINES|TERMCAP|COLORTERM|COLORFGBG|TMUX|TMUX_PANE|STY|WINDOW|WINDOWID|SSH_TTY|" +
    "GPG_TTY|INSIDE_EMACS|VIM_TERMINAL|TERMINAL_EMULATOR|TERM_SESSION_ID|VTE_VERSION|ZELLIJ)$|" +
    "TERM_PROGRAM|LC_TERMINAL|ITERM_|KITTY_|WEZTERM_|ALACRITTY_|GHOSTTY_|KONSOLE_|" +
    "GNOME_TERMINAL_|TERMINATOR_|TILIX_|ZELLIJ_|XTERM_|WT_)",
);

const LOCALE_VARIABLES = ["LC_ALL", "LC_CTYPE", "LANG"];
/** Selects UTF-8 and no language. Older versions of macOS have no `C.UTF-8`. */
const UTF8_LOCALE: [string, string] = host.system === "darwin"
  ? ["LC_CTYPE", "UTF-8"]
  : ["LANG", "C.UTF-8"];

/** Returns a child's environment: the host's, then the terminal's defaults, then `env`. */
export function getChildEnvironment(options: ProcessOptions): Map<string, string> {
  const { env = {}, clearEnv, cwd } = options;
  const variables = new Map<string, string>();
  if (!clearEnv) {
    const inherited = getHostEnvironment();
    for (const name of Object.keys(inherited)) {
      if (!HOST_TERMINAL_VARIABLE.test(name)) variables.set(name, inherited[name]);
    }
    if (cwd !== undefined && variables.delete("PWD") && cwd.startsWith("/")) {
      variables.set("PWD", cwd);
    }
    const isSet = (name: string) => Object.hasOwn(env, name) ? env[name] : variables.get(name);
    if (!LOCALE_VARIABLES.some(isSet)) variables.set(...UTF8_LOCALE);
  }
  variables.set("TERM", "xterm-256color");
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined) variables.delete(name);
    else variables.set(name, value);
  }
  return variables;
}

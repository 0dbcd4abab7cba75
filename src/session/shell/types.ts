import type { Session, SpawnOptions } from "../types.ts";
import type { CommandRunner } from "./command_types.ts";

export type * from "./command_types.ts";

/** Options of `openShell`. */
export interface ShellOptions extends SpawnOptions {
  /** The name or path of bash, zsh or fish. Default: `$SHELL` if it is one, else bash or zsh. */
  shell?: string;
  /** Whether the shell reads its startup files, such as `.bashrc`. Default: true. */
  startupFiles?: boolean;
  /**
   * Starts a login shell, which reads profile files such as `.zprofile`. Default: true on macOS,
   * as in its terminals, and false elsewhere.
   */
  login?: boolean;
}

/** A session whose shell reports the output and the exit code of each command. */
export interface Shell extends Session, CommandRunner {}

import type { BeforeInput } from "../base/before_input.ts";
import type { Command } from "../pty/types.ts";
import type { RunOptions, RunResult } from "../run/types.ts";
import type { Shell, ShellOptions } from "../session/shell/types.ts";
import type { Session, SpawnOptions } from "../session/types.ts";

/** A caller's permission level. */
export type Access = "read" | "write";

/**
 * The capability to run programs. `localHost` runs them on this machine. Wrap it to add options,
 * such as an `observer` for one session. To reject a request, throw an error whose `code` is
 * `invalid` or `forbidden`. A host sees only which programs start; `beforeInput` also sees input.
 */
export interface ProcessHost {
  /** Runs `command` to completion. */
  run(command: Command, options: RunOptions): Promise<RunResult>;
  /** Starts the program of the session named `id`. */
  spawn(command: Command, options: SpawnOptions, id: string): Promise<Session>;
  /** Starts the shell of the session named `id`. */
  openShell(options: ShellOptions, id: string): Promise<Shell>;
}

/** Options of a service of named sessions. */
export interface ServiceOptions {
  /** Runs the programs. Without it, nothing can be started. */
  host?: ProcessHost;
  /** Inspects every command and input of a client before it is sent, and can reject it. */
  beforeInput?: BeforeInput;
  /** The maximum number of concurrent sessions and runs. Default: 256. */
  maxSessions?: number;
  /** The number of finished sessions that stay readable. Default: 64. */
  maxFinished?: number;
  /** Called when the last session has been removed, or the only one has failed to start. */
  onEmpty?(): void;
  /** Called with the number of open `GET /events` streams, whenever it changes. */
  onWatchers?(count: number): void;
}

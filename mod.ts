/**
 * Runs a program on a real pseudoterminal, keeps its screen, and knows when it waits for input.
 *
 * @example
 * ```ts
 * import { spawn } from "@livepty/livepty";
 *
 * await using top = await spawn(["top"]);
 * await top.settle();
 * console.log(top.terminal.snapshot().join("\n"));
 * ```
 *
 * @module
 */
import { run } from "./src/run/run.ts";
import type { ProcessHost } from "./src/service/types.ts";
import { openShell } from "./src/session/shell/open_shell.ts";
import { spawn } from "./src/session/spawn.ts";

export { openShell, run, spawn };
export { SpawnError, type SpawnStep } from "./src/pty/launch/spawn_error.ts";
export { PtyIo } from "./src/run/pty_io.ts";
export { SessionError, type SessionErrorCode } from "./src/session/session_error.ts";
export * from "./src/formats/mod.ts";
export type * from "./src/pty/types.ts";
export type * from "./src/run/types.ts";
export type * from "./src/session/shell/types.ts";
export type * from "./src/session/types.ts";
export type { ProcessHost };

/** Runs programs on this machine. Hand it to `createApi` to serve them. */
export const localHost: ProcessHost = { run, spawn, openShell };

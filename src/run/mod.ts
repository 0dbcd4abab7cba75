/**
 * Only `run` and `PtyIo`. This loads faster than the root module, because it loads the
 * terminal emulator only for the options that need one.
 *
 * @module
 */
export { LiveptyError } from "../base/livepty_error.ts";
export { SpawnError, type SpawnStep } from "../pty/launch/spawn_error.ts";
export { PtyIo } from "./pty_io.ts";
export { run } from "./run.ts";
export type { PtySize } from "../base/size.ts";
export type { Color, Span, Style } from "../terminal/types.ts";
export type * from "../pty/types.ts";
export type * from "./types.ts";

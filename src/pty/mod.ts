/**
 * A pseudoterminal with raw bytes as input and output, for use with another emulator, such as
 * xterm.js in a browser. It loads no emulator and answers no terminal query.
 *
 * @example
 * ```ts
 * import { openPty } from "@livepty/livepty/pty";
 *
 * await using pty = await openPty(["stty", "size"], {
 *   size: { rows: 30, cols: 100 },
 *   onData: (bytes) => console.log(new TextDecoder().decode(bytes)), // 30 100
 * });
 * await pty.exited;
 * ```
 *
 * @module
 */
export { openPty, type OpenPtyOptions, type PtyModes, type RawPty } from "./open_pty.ts";
export { SpawnError, type SpawnStep } from "./launch/spawn_error.ts";
export { LiveptyError } from "../base/livepty_error.ts";
export type { PtySize } from "../base/size.ts";
export type * from "./types.ts";

/**
 * node-pty's Unix API, without a native addon, for `import` and `require`.
 *
 * @example
 * ```ts
 * import { spawn } from "@livepty/livepty/node-pty";
 *
 * const pty = spawn("stty", ["size"], { cols: 100, rows: 30 });
 * pty.onData((text) => console.log(text)); // 30 100
 * pty.onExit(({ exitCode }) => console.log(exitCode)); // 0
 * ```
 *
 * @module
 */
import { open, spawn } from "./spawn.ts";

export { open, spawn, spawn as createTerminal, spawn as fork };
export type * from "./types.ts";

/** The same functions, for `import pty from "node-pty"`. */
const pty: Record<"spawn" | "fork" | "createTerminal", typeof spawn> & { open: typeof open } = {
  spawn,
  fork: spawn,
  createTerminal: spawn,
  open,
};
export default pty;

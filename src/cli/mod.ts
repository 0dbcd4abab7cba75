/**
 * The `livepty` command.
 *
 * @module
 */
// An old Node must be able to parse this file and its static imports, to reach the version check.
import { isSessionCommand } from "./daemon/protocol.ts";
import { VERSION } from "../base/version.ts";

/** The first release of Node that has `node:ffi` without a flag. */
const MIN_NODE_VERSION = { major: 26, minor: 10 };

/**
 * Runs the command line. Exit afterwards: some commands leave a read of stdin pending.
 *
 * @param args The arguments after `livepty`.
 * @returns The exit code.
 *
 * @example
 * ```ts
 * import { main } from "@livepty/livepty/cli";
 *
 * console.log(await main(["snap", "--", "echo", "hello"])); // 0
 * ```
 */
export async function main(args: readonly string[]): Promise<number> {
  if (isUnsupportedNode()) {
    const { major, minor } = MIN_NODE_VERSION;
    console.error(
      `livepty: Node ${major}.${minor} or later is required, but this is Node ` +
        `${process.versions.node}. Upgrade Node, or install Bun or Deno.`,
    );
    return 1;
  }
  // Loading the argument parser would take longer than these commands do.
  if (args[0] === "--version") {
    console.log(VERSION);
    return 0;
  }
  // Not a command for users: `livepty start` runs it on demand.
  if (args[0] === "daemon" && args.length === 2) {
    const { reportError } = await import("./command_error.ts");
    return await (await import("./daemon/daemon.ts")).runDaemon(args[1]).catch(reportError);
  }
  if (isSessionCommand(args)) {
    const exitCode = await (await import("./daemon/client.ts")).runInDaemon(args);
    if (exitCode !== undefined) return exitCode;
  }
  return await (await import("./program.ts")).runProgram(args);
}

function isUnsupportedNode(): boolean {
  if (globalThis.Deno || process.versions.bun) return false;
  const [major, minor] = process.versions.node.split(".").map(Number);
  return (major - MIN_NODE_VERSION.major || minor - MIN_NODE_VERSION.minor) < 0;
}

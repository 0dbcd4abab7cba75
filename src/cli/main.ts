#!/usr/bin/env node
// The entry point. The first line makes it the `bin` of the npm package that JSR generates.
// Files that every command loads use the global `process`: importing it takes Bun a millisecond.
import { main } from "./mod.ts";

// The only warning that Node has for this program is that its FFI is experimental.
if (!globalThis.Deno) process.removeAllListeners("warning");

let args = process.argv.slice(2);
// The runtime decodes bytes that are not UTF-8 as U+FFFD.
if (args.some((argument) => argument.includes("\ufffd"))) {
  const { getHostArguments } = await import("../pty/host_strings.ts");
  const { reportError } = await import("./command_error.ts");
  try {
    args = getHostArguments();
  } catch (error) {
    process.exit(reportError(error));
  }
}
// A read of stdin may still be pending.
process.exit(await main(args));

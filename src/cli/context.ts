import { callDaemon } from "./daemon/client.ts";
import type { CallDaemon } from "./daemon/protocol.ts";
import { printNotice } from "./command_error.ts";
import { printResult } from "./io/print.ts";

/**
 * The I/O of a command. A command that uses nothing else can run in the daemon, which buffers its
 * output for the client to print.
 */
export interface CommandContext {
  /** Performs an operation on the daemon's sessions. */
  call: CallDaemon;
  /** Writes text, or a PNG, to stdout. */
  print(data: string | Uint8Array): Promise<void>;
  /** Writes text and a line break to stderr. */
  printError(text: string): void;
}

/** The context of a command that runs in the user's own process. */
export const LOCAL_CONTEXT: CommandContext = {
  call: (name, input) => callDaemon(name, input, { onNotice: printNotice }),
  print: printResult,
  printError: (text) => console.error(text),
};

// How `livepty run` prints its program's output.
import { fstatSync } from "node:fs";
import { isatty } from "node:tty";
import { ansiRow } from "../../formats/write/ansi_row.ts";
import type { RunObserver } from "../../run/types.ts";
import { ModeTracker } from "../io/mode_tracker.ts";
import { printAsync } from "../io/print.ts";
import { QueryFilter } from "./query_filter.ts";

/** A writer for a program's output. Its promises resolve when stdout has accepted the output. */
export interface RunOutput extends Pick<RunObserver, "onLine"> {
  write(chunk: Uint8Array): Promise<void>;
  end(): Promise<void>;
}

/**
 * Creates a writer of the raw bytes. If stdout is a terminal, its modes are restored at the end.
 *
 * @param keepsQueries Whether the user's terminal answers queries. Otherwise our emulator does,
 * and they are removed from output that may reach a terminal.
 */
export function createRawOutput(keepsQueries: boolean): RunOutput {
  const filter = keepsQueries || !mayReachTerminal() ? undefined : new QueryFilter();
  const modes = isatty(1) ? new ModeTracker() : undefined;
  return {
    write(chunk): Promise<void> {
      modes?.feed(chunk);
      return printAsync(filter?.feed(chunk) ?? chunk);
    },
    async end(): Promise<void> {
      if (filter) await printAsync(filter.end());
      if (modes) await printAsync(modes.getResetSequence());
    },
  };
}

/** Creates a writer of finished lines with their colours, each after `prefix`. */
export function createLineOutput(prefix = ""): RunOutput {
  // The user's terminal is in raw mode while the program has the keyboard.
  const lineBreak = isatty(1) ? "\r\n" : "\n";
  let pendingText = "";
  let nextPrefix = prefix;
  const flush = (): Promise<void> => {
    const printed = printAsync(pendingText);
    pendingText = "";
    return printed;
  };
  return {
    onLine(spans, continues): void {
      pendingText += nextPrefix + ansiRow(spans) + (continues ? "" : lineBreak);
      nextPrefix = continues ? "" : prefix;
    },
    write: flush,
    end: flush,
  };
}

function mayReachTerminal(): boolean {
  return isatty(1) || (!fstatSync(1).isFile() && (isatty(0) || isatty(2)));
}

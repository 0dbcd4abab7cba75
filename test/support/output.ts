import { readHistory } from "../../src/session/output/history.ts";
import { Output } from "../../src/session/output/output.ts";
import { runSync } from "../../src/session/output/read_lines.ts";
import { createScrollback } from "../../src/session/output/scrollback.ts";
import { serializeOutput } from "../../src/session/output/serialize.ts";
import { Reader } from "../../src/session/wait/reader.ts";
import { LiveTerminal } from "../../src/terminal/live_terminal.ts";
import { getEndCursor, getStartCursor } from "../../src/terminal/log/read_cursor.ts";

/** The output side of a session, without a process, so that a test chooses the chunks. */
export function createOutput({ size = undefined, historyBytes = 2 ** 22, skipUnseen = true } = {}) {
  const output = new Output(new LiveTerminal(size, { skipUnseen }), historyBytes);
  const { log, terminal } = output;
  return {
    output,
    terminal,
    feed(text, chunkLength = 4093) {
      const bytes = new TextEncoder().encode(text);
      for (let at = 0; at < bytes.length; at += chunkLength) {
        output.feed(bytes.subarray(at, at + chunkLength));
      }
      return this;
    },
    history: (options = {}) => runSync(readHistory(log, options)),
    reader: ({ from = "start" } = {}) =>
      new Reader({ output }, from === "now" ? getEndCursor(log) : getStartCursor(log)),
    scrollback: () => createScrollback(log),
    serialize: (options = {}) => runSync(serializeOutput(output, options)),
  };
}

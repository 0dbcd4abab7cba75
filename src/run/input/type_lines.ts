import { Buffer } from "node:buffer";
import { clock } from "../../base/clock.ts";
import { hasQuirk } from "../../base/quirks.ts";
import { createYielder } from "../../base/timers.ts";
import { getFinalReaders } from "../../readiness/job.ts";
import type { RunScreen } from "../run_screen.ts";
import { getPrompt, waitForRead } from "./wait_for_read.ts";

/** The number of lines that a filter receives singly, so that its output follows their echo. */
const FILTER_LINE_COUNT = 1000;
/** The number of consecutive slow lines with no prompt after which the input counts as bulk data. */
const SLOW_LINE_COUNT = 100;
/** A line is slow if the program is not known to read it and the wait for it exceeds this. */
const SLOW_LINE_MS = 40;
/** The wait before each line once a program has consumed one without being seen to read. */
const UNSEEN_READ_TIMEOUT_MS = 200;
/** The last lines of bulk data are still typed singly, because a question may follow the data. */
const TRAILING_LINE_COUNT = 2;
/** Ctrl+C, Ctrl+D, Ctrl+Z and Ctrl+\, after which another program may be reading. */
// deno-lint-ignore no-control-regex
const ENDS_READER = /[\x03\x04\x1a\x1c]/;
// deno-lint-ignore no-control-regex
const LINE_END = /\r\n?|[\n\x04]/;
const CTRL_S = "\x13";

type Source = AsyncIterable<Uint8Array> | Uint8Array[];

/**
 * Types `source`, each line when the program reads. A password that is typed sooner is echoed, and
 * then discarded by the prompt. Only a filter, or a program for which each line would cost a quiet
 * period, receives many lines at once.
 */
export async function typeLines(screen: RunScreen, source: Source): Promise<void> {
  const { pty, readiness } = screen;
  const yieldIfDue = createYielder();
  let lineCount = 0;
  let slowLineCount = 0;
  let isMidLine = false;
  let timeout: number | undefined;
  for await (const chunk of source) {
    for (let text = Buffer.from(chunk).toString("latin1"); text;) {
      await yieldIfDue();
      const isSignal = pty.getDiscipline()?.signalKeys.includes(text.charCodeAt(0));
      const start = clock.now();
      const settled = await waitForRead(screen, { isSupplied: true, isSignal, timeout });
      if (settled.state === "exited") return;
      const isUnseenRead = settled.state === "busy" && readiness.getActivity().state === "unknown";
      timeout = isUnseenRead ? UNSEEN_READ_TIMEOUT_MS : undefined;
      // The echo of part of a line would be mistaken for a prompt.
      if (!isMidLine) {
        const isSlow = clock.now() - start > SLOW_LINE_MS && !settled.asks &&
          (settled.evidence === "quiet" || !readiness.lastJob.some(isBlockingReader));
        slowLineCount = isSlow && getPrompt(screen).text === "" ? slowLineCount + 1 : 0;
      }
      const readers = getFinalReaders(readiness.lastJob);
      const isFilter = readers.length > 0 && readers.every(({ name }) => hasQuirk(name, "filter"));
      const isBulk = slowLineCount > SLOW_LINE_COUNT ||
        (++lineCount > FILTER_LINE_COUNT && isFilter);
      const isPaced = settled.state === "waiting" || isUnseenRead;
      const length = isPaced && (isBulk && getBulkLength(text) || getLineLength(text));
      const keys = text.slice(0, isSignal ? 1 : length || text.length);
      text = text.slice(keys.length);
      isMidLine = !/[\r\n]/.test(keys.at(-1)!);
      // Ctrl+S would stop the output, and no one can press Ctrl+Q.
      if (keys.includes(CTRL_S)) pty.device.disableFlowControl();
      await screen.type(Buffer.from(keys, "latin1"));
    }
  }
}

/** Removes a byte order mark, and converts each LF or CRLF to the CR of the Enter key. */
export async function* convertLineBreaks(source: Source): AsyncGenerator<Uint8Array> {
  let lastCharacter: string | undefined;
  for await (const chunk of source) {
    let text = Buffer.from(chunk).toString("latin1");
    if (lastCharacter === undefined) text = text.replace(/^\xef\xbb\xbf/, "");
    const isSplitCrlf = lastCharacter === "\r" && text[0] === "\n";
    lastCharacter = text.at(-1);
    yield Buffer.from(text.slice(isSplitCrlf ? 1 : 0).replace(/\r?\n/g, "\r"), "latin1");
  }
}

function isBlockingReader({ readMode }: { readMode?: string }): boolean {
  return readMode === "blocking";
}

/** The length of the first line including the key that ends it, or 0 if it has no end. */
function getLineLength(text: string): number {
  const match = LINE_END.exec(text);
  return match ? match.index + match[0].length : 0;
}

/** The length that can be typed at once: whole lines, and none that may end the reader. */
function getBulkLength(text: string): number {
  const readerEnd = text.search(ENDS_READER);
  let end = readerEnd < 0 ? text.length : readerEnd;
  for (let count = 0; count <= TRAILING_LINE_COUNT && end > 0; count++) {
    end = Math.max(text.lastIndexOf("\r", end - 1), text.lastIndexOf("\n", end - 1));
  }
  return end > 0 ? end + 1 : 0;
}

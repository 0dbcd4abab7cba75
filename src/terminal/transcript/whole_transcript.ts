import type { PtySize } from "../../base/size.ts";
import { checkOutput } from "../skip/skipper.ts";
import { spansText } from "./line_text.ts";
import { SizeGuesser } from "./guess_size/size_guesser.ts";
import { Transcript } from "./transcript.ts";

const SLICE_BYTES = 32 * 1024;

/**
 * Renders terminal output as lines of text, with redraws resolved and soft wraps joined.
 *
 * @param output Text or UTF-8.
 * @param size The size of the terminal. By default it is guessed from the redraws in `output`.
 * @returns Every line, including those that scrolled off.
 *
 * @example
 * ```ts
 * console.log(transcript("10%\r100%\n\x1b[32mdone\x1b[0m\n")); // ["100%", "done"]
 * ```
 *
 * @throws {TypeError | RangeError} If `output` is neither a string nor bytes, or `size` is invalid.
 */
export function transcript(output: string | Uint8Array, size?: PtySize): string[] {
  const lines: string[] = [];
  let lineStart = "";
  const log = new Transcript({
    size,
    styles: false,
    onLine(line, continues): void {
      const text = lineStart + spansText(line);
      lineStart = continues ? text : "";
      if (!continues) lines.push(text);
    },
  });
  const applyEvents = (events: Iterable<string | PtySize>): void => {
    for (const event of events) typeof event === "string" ? log.feed(event) : log.resize(event);
  };
  if (size) log.feed(output);
  else {
    checkOutput(output);
    const bytes = typeof output === "string" ? new TextEncoder().encode(output) : output;
    const [decoder, guesser] = [new TextDecoder("utf-8", { ignoreBOM: true }), new SizeGuesser()];
    for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
      applyEvents(
        guesser.read(decoder.decode(bytes.subarray(at, at + SLICE_BYTES), { stream: true })),
      );
    }
    applyEvents([...guesser.read(decoder.decode()), ...guesser.end()]);
  }
  log.end();
  return lines;
}

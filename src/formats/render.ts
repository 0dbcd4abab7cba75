import { checkChoice, checkOptions } from "../base/checks.ts";
import { getViewportSize, type PtySize } from "../base/size.ts";
import { LiveTerminal } from "../terminal/live_terminal.ts";
import { Transcript, type TranscriptOptions } from "../terminal/transcript/transcript.ts";
import type { Span } from "../terminal/types.ts";
import { formatScreen } from "./format_screen.ts";
import { type Format, FORMATS, type TextFormat } from "./formats.ts";
import { svgToPng } from "./png/svg_to_png.ts";
import type { RecordedEvent } from "./read/events.ts";
import { decodeInput, readRecording, type Recording, yieldPeriodically } from "./read/recording.ts";
import { createLineWriter, type LineWriter } from "./write/line_writer.ts";

/** The length, in UTF-16 code units, at which buffered text is yielded. */
const PART_LENGTH = 128 * 1024;

/** Options of {@linkcode render}. */
export interface RenderOptions<F extends Format = Format> {
  /** The terminal's size, if the input has none. Default: inferred from the redraws. */
  size?: PtySize;
  /** The output format. Default: `text`. */
  format?: F;
  /** Write the last screen instead of the transcript. */
  screen?: boolean;
}

/** A part of a document: bytes for `png`, and text for any other format. */
export type RenderedPart<F extends Format> = F extends "png" ? Uint8Array<ArrayBuffer> : string;

/**
 * Renders a raw log, a `script` typescript or an asciicast as a terminal would have displayed it.
 * The document is streamed, so memory use does not grow with the input.
 *
 * @example
 * ```ts
 * import { render } from "@livepty/livepty/terminal";
 *
 * const log = new Blob(["10%\r100%\n\x1b[32mdone\x1b[0m\n"]);
 * for await (const part of render(log.stream())) console.log(part); // "100%\ndone\n"
 * ```
 *
 * @param input The bytes of the file.
 * @param options The format, the size, and whether to render only the last screen.
 * @returns The parts of the document, in order.
 * @throws {TypeError | RangeError} Synchronously, if an option is invalid.
 * @throws {RenderError} While iterating, if the input is malformed or too large.
 */
export function render<F extends Format = "text">(
  input: AsyncIterable<Uint8Array> | ReadableStream<Uint8Array>,
  options: RenderOptions<F> = {},
): AsyncIterable<RenderedPart<F>> {
  checkOptions(options, ["size", "format", "screen"]);
  checkChoice("format", options.format, [...FORMATS]);
  const format: Format = options.format ?? "text";
  const parts = renderText(input as AsyncIterable<Uint8Array>, {
    size: options.size === undefined ? undefined : getViewportSize(options.size),
    format: format === "png" ? "svg" : format,
    screen: options.screen,
  });
  return (format === "png" ? renderPng(parts) : parts) as AsyncIterable<RenderedPart<F>>;
}

async function* renderText(
  input: AsyncIterable<Uint8Array>,
  { size, format = "text", screen }: RenderOptions<TextFormat>,
): AsyncGenerator<string> {
  const texts = decodeInput(input);
  try {
    const recording = await readRecording(texts, size);
    if (screen) return yield formatScreen(await replayScreen(recording, size), format);
    const options = { size, styles: format !== "text" };
    yield* yieldPeriodically(renderTranscript(recording.events, createLineWriter(format), options));
  } finally {
    await texts.return(undefined);
  }
}

/** Yields the transcript of a recording as the parts of `writer`'s document. */
async function* renderTranscript(
  events: AsyncIterable<RecordedEvent>,
  writer: LineWriter,
  options: Omit<TranscriptOptions, "onLine">,
): AsyncGenerator<string> {
  // Blank lines are counted, not stored: an unbounded number may precede the next text.
  const finished: { blanksBefore: number; line: Span[]; continues: boolean }[] = [];
  let blankCount = 0;
  let isOpen = false;
  let part = "";
  const transcript = new Transcript({
    ...options,
    onLine(line, continues): void {
      if (line.length === 0 && !isOpen) return void blankCount++;
      isOpen = continues;
      finished.push({ blanksBefore: blankCount, line, continues });
      blankCount = 0;
    },
  });

  function* flushFullParts(): Generator<string> {
    for (const { blanksBefore, line, continues } of finished.splice(0)) {
      for (let index = 0; index <= blanksBefore; index++) {
        part += index < blanksBefore ? writer.line([]) : writer.line(line, continues);
        if (part.length < PART_LENGTH) continue;
        yield part;
        part = "";
      }
    }
  }

  for await (const event of events) {
    if (typeof event === "string") transcript.feed(event);
    else transcript.resize(event);
    yield* flushFullParts();
    if (event !== "" || part === "") continue;
    yield part;
    part = "";
  }
  transcript.end();
  yield* flushFullParts();
  part += writer.end();
  if (part) yield part;
}

async function* renderPng(svg: AsyncIterable<string>): AsyncGenerator<Uint8Array> {
  yield await svgToPng((await Array.fromAsync(svg)).join(""));
}

async function replayScreen(
  { events, hasExactLineEnds }: Recording,
  size?: PtySize,
): Promise<LiveTerminal> {
  const terminal = new LiveTerminal(size);
  for await (const event of events) {
    if (typeof event !== "string") terminal.resize(event);
    else if (hasExactLineEnds) terminal.feed(event);
    else feedLog(terminal, event);
  }
  return terminal;
}

// deno-lint-ignore no-control-regex
const SCREEN_SWITCH = /(?=\x1b\[\?(?:1049|1047|47))/;

/** In a log a bare LF starts a line, but a full-screen program means it as "one row down". */
function feedLog(terminal: LiveTerminal, text: string): void {
  for (const part of text.split(SCREEN_SWITCH)) {
    const firstBreak = part.includes("\n") ? part.indexOf("\n") : part.length;
    terminal.feed(part.slice(0, firstBreak));
    const rest = part.slice(firstBreak);
    terminal.feed(terminal.inAltScreen ? rest : rest.replace(/(?<!\r)\n/g, "\r\n"));
  }
}

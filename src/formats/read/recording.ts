// deno-lint-ignore-file no-control-regex
import { createArgumentError } from "../../base/checks.ts";
import { DEFAULT_SIZE, type PtySize } from "../../base/size.ts";
import { createYielder } from "../../base/timers.ts";
import { splitSlices } from "../../terminal/slices.ts";
import { SizeGuesser } from "../../terminal/transcript/guess_size/size_guesser.ts";
import { RenderError } from "../render_error.ts";
import {
  AsciicastReader,
  countLineFeeds,
  LeadingObjectScanner,
  MAX_HEADER_LENGTH,
} from "./asciicast_reader.ts";
import type { RecordedEvent, RecordingReader } from "./events.ts";
import { TypescriptReader } from "./typescript_reader.ts";

/** A file whose format has been detected. */
export interface Recording {
  /** The line endings are stored escaped, so no editor or transfer can have converted them. */
  hasExactLineEnds: boolean;
  events: AsyncIterable<RecordedEvent>;
}

/** The number of characters that format detection reads. */
const HEAD_LENGTH = 4096;

const RAW_READER: RecordingReader = { read: (text) => [text], end: () => [] };

const CHUNK_BYTES = 64 * 1024;

/** The signatures of files that are not UTF-8 text, as they appear when decoded as UTF-8. */
const UNSUPPORTED_SIGNATURES: [start: RegExp, hint: string][] = [
  [/^\ufffd\ufffd(?:[^\0]\0|\0[^\0])/, "UTF-16: save it as UTF-8"],
  [/^\x1f\ufffd\x08/, "compressed: pass it through zcat"],
  [/^\(\ufffd\/\ufffd/, "compressed: pass it through zstdcat"],
  [/^\ufffd7zXZ\0/, "compressed: pass it through xzcat"],
  [/^BZh[1-9]1AY&SY/, "compressed: pass it through bzcat"],
  [/^PK\x03\x04/, "a zip archive: pass it through unzip -p"],
];

/** Decodes `input` into strings of a bounded size, without the byte order mark. */
export async function* decodeInput(input: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  for await (const chunk of input) {
    if (!(chunk instanceof Uint8Array)) {
      throw createArgumentError(
        `Cannot render a stream of ${typeof chunk}s: pass one of Uint8Array chunks, ` +
          "such as new Blob([data]).stream()",
      );
    }
    for (let offset = 0; offset < chunk.length; offset += CHUNK_BYTES) {
      yield decoder.decode(chunk.subarray(offset, offset + CHUNK_BYTES), { stream: true });
    }
  }
  yield decoder.decode();
}

/** Throws if a file that starts with `head` is not UTF-8 text. */
function checkIsText(head: string): void {
  for (const [start, hint] of UNSUPPORTED_SIGNATURES) {
    if (start.test(head)) throw new RenderError(`The input is ${hint}`);
  }
}

/**
 * Detects whether the input is an asciicast, a `script` typescript or a raw log, and parses it. If
 * neither `statedSize` nor the file gives a size, the events include inferred sizes.
 */
export async function readRecording(
  texts: AsyncIterator<string>,
  statedSize: PtySize | undefined,
): Promise<Recording> {
  const { reader, start } = await detectFormat(texts);
  let guesser = statedSize ? undefined : new SizeGuesser();
  let size = statedSize ?? DEFAULT_SIZE;

  function* insertSizes(events: RecordedEvent[]): Generator<RecordedEvent> {
    for (const event of events) {
      if (typeof event === "string") yield* sliceOutput(guesser?.read(event) ?? [event]);
      else {
        yield* sliceOutput([...guesser?.end() ?? [], event]);
        guesser = undefined;
      }
    }
  }
  function* sliceOutput(events: Iterable<RecordedEvent>): Generator<RecordedEvent> {
    for (const event of events) {
      if (typeof event !== "string") yield size = event;
      else yield* splitSlices(event, size);
    }
  }
  async function* readEvents(): AsyncGenerator<RecordedEvent> {
    let text: string | undefined = start;
    for (; text !== undefined; text = (await texts.next()).value) {
      yield* insertSizes(reader.read(text));
      yield "";
    }
    yield* insertSizes(reader.end());
    yield* sliceOutput(guesser?.end() ?? []);
  }
  return {
    hasExactLineEnds: reader instanceof AsciicastReader,
    events: yieldPeriodically(readEvents()),
  };
}

/** Reads until the format is known. `start` is the first text to pass to the reader. */
async function detectFormat(
  texts: AsyncIterator<string>,
): Promise<{ reader: RecordingReader; start: string }> {
  let head = "";
  const readMore = async (): Promise<string | undefined> => {
    const { value } = await texts.next();
    head += value ?? "";
    return value;
  };
  while (head.length < HEAD_LENGTH && await readMore() !== undefined);
  checkIsText(head);
  if (TypescriptReader.recognizes(head)) return { reader: new TypescriptReader(), start: head };

  const object = new LeadingObjectScanner(head);
  if (object.start < 0) return { reader: RAW_READER, start: head };
  while (!object.ended && object.end - object.start <= MAX_HEADER_LENGTH) {
    const text = await readMore();
    if (text === undefined) break;
    object.scan(text);
  }
  const line = countLineFeeds(head.slice(0, object.start)) + 1;
  const reader = AsciicastReader.fromHeader(head.slice(object.start, object.end), line);
  return reader ? { reader, start: head.slice(object.end) } : { reader: RAW_READER, start: head };
}

/**
 * Forwards `items`, and yields to the event loop periodically. Processing in-memory input never
 * waits for I/O, and would otherwise starve a server's other clients.
 */
export async function* yieldPeriodically<T>(items: AsyncIterable<T>): AsyncGenerator<T> {
  const yieldIfDue = createYielder();
  for await (const item of items) {
    yield item;
    await yieldIfDue();
  }
}

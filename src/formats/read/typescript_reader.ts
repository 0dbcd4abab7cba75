import { RenderError } from "../render_error.ts";
import { parseRecordedSize, type RecordedEvent } from "./events.ts";

// The command that a header quotes may span lines.
const HEADER =
  /^\s*Script started on (?:[^\n[]*\[COMMAND="[^]{0,4096}?(?:on terminal>|LINES="-?\d+")\])?.*\r*\n?/;
// `script` puts a line break before its last line. With `-a`, the next session follows.
const FOOTER =
  /\r?\nScript done on [^\n]{0,200}(?:\n\s{0,200})?(?:$|(?<=\n)(?=Script started on ))/;
const LOOKAHEAD_LENGTH = 8192;

/** Parses the output of `script`: raw output between a header line and a footer line. */
export class TypescriptReader {
  #buffer = "";
  #atHeader = true;

  static recognizes(head: string): boolean {
    return HEADER.test(head);
  }

  read(text: string): RecordedEvent[] {
    this.#buffer += text;
    return this.#buffer.length > 2 * LOOKAHEAD_LENGTH ? this.#flush(LOOKAHEAD_LENGTH) : [];
  }

  end(): RecordedEvent[] {
    return this.#flush(0);
  }

  /** Leaves `keep` characters in the buffer, since they may start a header or a footer. */
  #flush(keep: number): RecordedEvent[] {
    const events: RecordedEvent[] = [];
    let text = this.#buffer;
    while (text.length > keep) {
      if (this.#atHeader) {
        const header = HEADER.exec(text)?.[0] ?? "";
        if (header.endsWith("\r") && text.length > header.length) {
          throw new RenderError("The typescript's lines end in CR: save it with LF or CRLF");
        }
        const [, cols, rows] = /COLUMNS="(\d+)" LINES="(\d+)"\]\s*$/.exec(header) ?? [];
        const size = parseRecordedSize({ rows: Number(rows), cols: Number(cols) });
        if (size) events.push(size);
        text = text.slice(header.length);
        this.#atHeader = false;
        continue;
      }
      const footer = FOOTER.exec(text);
      if (footer && footer.index < text.length - keep) {
        const output = text.slice(0, footer.index);
        text = text.slice(footer.index + footer[0].length);
        events.push(text && !output.endsWith("\n") ? `${output}\r\n` : output);
        this.#atHeader = true;
        continue;
      }
      const end = text.length - keep;
      events.push(text.slice(0, end));
      text = text.slice(end);
      break;
    }
    this.#buffer = text;
    return events;
  }
}

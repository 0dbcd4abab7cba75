// The log stores a line as terminal output that moves no cursor: text and style sequences, then
// CRLF. Plain output already has this form, so it is stored as it arrived. Rows are encoded to it.
// deno-lint-ignore-file no-control-regex
import { hasJoinedClusters } from "../screen/clusters.ts";
import { formatLinkChange, formatSgrCodes } from "../screen/sgr.ts";
import type { Span } from "../types.ts";
import { INDENT, type RowContent } from "../xterm/as_written.ts";
import { applyLink, applySgr, copyPen, csi, type Pen, readParams } from "../xterm/emulator.ts";
import { getPenStyle, isSamePen } from "../xterm/row.ts";
import { spansText, textWidth } from "../transcript/line_text.ts";

/** The terminator of a stored line. */
export const LINE_END = "\r\n";
/** The stored form of a line that repeats the previous frame. SO occurs in no other line. */
export const REPEATED_LINE = "\x0e";

/** A decoded line. Its `length` is 0 if it is empty. */
export type Line = string | Span[];

/** A way to decode stored lines. */
export interface LineFormat<T extends Line> {
  /** Whether lines that are still on the screen must be encoded with their styles. */
  hasStyles: boolean;
  /** Decodes terminated lines. `pen` is the style at the start of `data`. */
  decode(data: string, pen: Pen): T[];
  /** The line's text in the `TEXT` format. */
  getText(line: T): string;
}

/** Every sequence that a stored line can contain. */
const SEQUENCE = /\x1b(?:\[\??[\d;:]*[a-zA-Z]|\(B|\][^\x07\x1b]*(?:\x07|\x1b\\))/g;
/** Controls that signal something, and so are not part of any text. */
const SIGNAL = /[\x07\x18\x1a\x80-\x9f]/g;
/** Those, and the characters of the text that a terminal does not display. */
const INVISIBLE = /[\0-\x08\v\f\x10-\x1a\x1c-\x1f\x7f-\x9f\ufeff]/g;
/** Matches in text that is not simply visible lines, each ended by CRLF. */
const NOT_CRLF_TEXT = new RegExp(`${INVISIBLE.source}|${INDENT}|\\r(?!\\n)|(?<!\\r)\\n`);
/** Characters that can form a grapheme cluster with a different width in mode 2027. */
const CLUSTER_PART = /[\u200d\ufe0f\u{1f1e6}-\u{1f1ff}\u{1f3fb}-\u{1f3ff}]/u;
const LEADING_MARKS = /^[\p{Mn}\p{Me}\u200b-\u200f]+/u;

/** Text with its tabs and trailing spaces. */
export const TEXT: LineFormat<string> = {
  hasStyles: false,
  decode: (data) => splitLines(data.replace(SEQUENCE, ""), " "),
  getText: (line) => line,
};

/** Text with its control characters, such as NUL, the CR of a CRLF, and `INDENT`. */
export const EXACT_TEXT: LineFormat<string> = {
  hasStyles: false,
  decode(data) {
    const text = data.replace(SEQUENCE, "").replace(SIGNAL, "");
    return text.slice(0, -LINE_END.length).split(LINE_END);
  },
  getText: (line) => removeInvisible(line, " "),
};

/** `TEXT` as styled spans. */
export const SPANS: LineFormat<Span[]> = {
  hasStyles: true,
  decode: (data, pen) => decodeSpans(data, pen, " "),
  getText: spansText,
};

/** `SPANS` where a line feed without a carriage return indents nothing, as in a saved log. */
export const UNINDENTED_SPANS: LineFormat<Span[]> = {
  ...SPANS,
  decode: (data, pen) => decodeSpans(data, pen, ""),
};

/** `TEXT` as at most one span. */
export const UNSTYLED_SPANS: LineFormat<Span[]> = {
  hasStyles: false,
  decode: (data) => decodeUnstyled(data.replace(SEQUENCE, ""), " "),
  getText: spansText,
};

/** Output that draws `spans` from the default style, and restores that style. */
export function encodeSpans(spans: readonly Span[]): string {
  let data = "";
  let link: string | undefined;
  for (const span of spans) {
    const { text, width } = span;
    data += formatLinkChange(link, link = span.link);
    const isJoined = CLUSTER_PART.test(text) && hasJoinedClusters(text, width) &&
      textWidth(text, 0, true) === width;
    data += addStyle(span, isJoined ? `\x1b[?2027h${text}\x1b[?2027l` : text);
  }
  return data + formatLinkChange(link, undefined);
}

/** The stored form of a row. Its fill is an erase (ECH), which the text formats omit. */
export function encodeRow({ spans, fill }: RowContent): string {
  let data = encodeSpans(spans);
  for (const span of fill) data += addStyle(span, `\x1b[${span.width}X`);
  return data;
}

function addStyle(span: Span, data: string): string {
  const codes = formatSgrCodes(span);
  return codes && data ? `\x1b[0${codes}m${data}\x1b[0m` : data;
}

function removeInvisible(text: string, indent: string): string {
  return text.replace(INVISIBLE, "").replaceAll("\r", "").replaceAll(INDENT, indent);
}

/** The visible text of each terminated line. `indent` replaces each `INDENT`. */
function splitLines(data: string, indent: string): string[] {
  // Splitting at CRLF is much faster than removing each CR first.
  const lines = data.search(NOT_CRLF_TEXT) < 0
    ? data.split(LINE_END)
    : removeInvisible(data, indent).split("\n");
  lines.pop();
  return lines;
}

function decodeUnstyled(data: string, indent: string): Span[][] {
  const isAscii = !/[^\n\r -~]/.test(data);
  return splitLines(data, indent).map((text) =>
    text ? [{ text, width: isAscii ? text.length : textWidth(text) }] : []
  );
}

/** Receives the parameters of one sequence, for `readParams`. */
const parameterBytes = new Uint8Array(512);

function decodeSpans(data: string, startPen: Pen, indent: string): Span[][] {
  if (!startPen.fg && !startPen.bg && !data.includes("\x1b")) return decodeUnstyled(data, indent);
  // An OSC may end in BEL, which is removed from the text.
  if (data.includes("\x1b]")) data = data.replace(/(\x1b\][^\x07\x1b]*)\x07/g, "$1\x1b\\");
  const pen = copyPen(startPen);
  let lastPen = startPen;
  let joinsClusters = false;
  let spans: Span[] = [];
  let column = 0;

  function addText(text: string): void {
    const last = spans.at(-1);
    if (last && text.charCodeAt(0) >= 0x300) {
      // A combining mark takes the style of its base character.
      const marks = LEADING_MARKS.exec(text)?.[0] ?? "";
      last.text += marks;
      text = text.slice(marks.length);
    }
    if (!text) return;
    const width = textWidth(text, column, joinsClusters);
    column += width;
    if (last && isSamePen(pen, lastPen)) {
      last.text += text;
      last.width += width;
    } else {
      spans.push(
        pen.fg || pen.bg ? Object.assign({ text, width }, getPenStyle(pen)) : { text, width },
      );
      lastPen = copyPen(pen);
    }
  }

  function applySequence(line: string, start: number, end: number): void {
    // The only stored OSC is a link, and it ends in ST.
    if (line[start + 1] === "]") return applyLink(pen, line.slice(start + 4, end - 2));
    if (line[start + 1] !== "[") return;
    const final = line[end - 1];
    if (line[start + 2] === "?") return void (joinsClusters = final === "h");
    if (final === "K") return;
    for (let at = start + 2; at < end; at++) parameterBytes[at - start - 2] = line.charCodeAt(at);
    readParams(parameterBytes, 0);
    if (final === "m") applySgr(pen, csi);
    else addText(" ".repeat(csi.params[0]));
  }

  return splitLines(data, indent).map((line) => {
    spans = [];
    column = 0;
    let position = 0;
    for (let start; (start = line.indexOf("\x1b", position)) >= 0;) {
      if (start > position) addText(line.slice(position, start));
      SEQUENCE.lastIndex = start;
      position = SEQUENCE.test(line) ? SEQUENCE.lastIndex : line.length;
      applySequence(line, start, position);
    }
    addText(position > 0 ? line.slice(position) : line);
    return spans;
  });
}

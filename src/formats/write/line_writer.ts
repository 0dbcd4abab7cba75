import { spansText } from "../../terminal/transcript/line_text.ts";
import { getDefaultColors } from "../../terminal/screen/palette.ts";
import type { Span, TerminalColors } from "../../terminal/types.ts";
import { ansiRow } from "./ansi_row.ts";
import type { TextFormat } from "../formats.ts";
import { formatHtmlStart, HTML_END, htmlRow } from "./html_row.ts";
import { SvgWriter } from "./svg_writer.ts";

/** Writes one document, line by line. Each call returns the next part of it. */
export interface LineWriter {
  /** With `continues`, the spans are a piece of a long line. */
  line(spans: Span[], continues?: boolean): string;
  end(): string;
}

/** Returns a writer for one document in `format`. */
export function createLineWriter(
  format: TextFormat,
  colors: TerminalColors = getDefaultColors(),
): LineWriter {
  switch (format) {
    case "text":
      return createDelimitedWriter((spans, continues) =>
        spansText(spans) + getLineEnding(continues)
      );
    case "ansi":
      return createDelimitedWriter((spans, continues) => ansiRow(spans) + getLineEnding(continues));
    case "html":
      return createDelimitedWriter(
        (spans, continues) => htmlRow(spans, colors) + getLineEnding(continues),
        {
          start: formatHtmlStart(colors),
          end: HTML_END,
        },
      );
    case "json":
      return createDelimitedWriter(formatJsonItem, {
        start: "[",
        between: ",",
        end: "\n]\n",
      });
    case "svg":
      return new SvgWriter();
  }
}

function getLineEnding(continues: boolean): string {
  return continues ? "" : "\n";
}

function formatJsonItem(spans: Span[], continues: boolean): string {
  const text = spansText(spans);
  return `\n${JSON.stringify({ text, spans, continues: continues || undefined })}`;
}

function createDelimitedWriter(
  row: (spans: Span[], continues: boolean) => string,
  { start = "", between = "", end = "" } = {},
): LineWriter {
  let empty = true;
  return {
    line(spans: Span[], continues = false): string {
      const before = empty ? start : between;
      empty = false;
      return before + row(spans, continues);
    },
    end: (): string => (empty ? start : "") + end,
  };
}

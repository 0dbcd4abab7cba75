import { getDefaultColors } from "../../terminal/screen/palette.ts";
import type { Span, TerminalColors } from "../../terminal/types.ts";
import {
  escapeText,
  FONTS,
  getBackground,
  getFontCss,
  getForeground,
  splitSpan,
} from "./markup.ts";

/** The schemes that can run no script and open no local file or application, other than mail. */
const SAFE_PROTOCOLS = ["http:", "https:", "mailto:"];

/** Returns the start of a page, up to the first row. */
export function formatHtmlStart({ foreground, background }: TerminalColors): string {
  // A parser drops the line break after `<pre>`, which would otherwise be a blank first row.
  return `<!doctype html>
<meta charset="utf-8">
<title>Terminal</title>
<pre style="margin:0;padding:8px;width:max-content;min-width:80ch;font:15px/1.15 ${FONTS};\
font-variant-ligatures:none;color:${foreground};background:${background}">
`;
}

export const HTML_END = "</pre>\n";

/** Formats one row as HTML. Styles are inline, so that the `<pre>` can be pasted into any page. */
export function htmlRow(
  spans: readonly Span[],
  colors: TerminalColors = getDefaultColors(),
): string {
  let row = "";
  let link: string | undefined;
  let anchor = "";
  for (const span of spans) {
    if (span.link !== link) {
      row += anchor && "</a>";
      row += anchor = formatAnchorTag(link = span.link);
    }
    const color = getForeground(span, colors);
    const background = getBackground(span, colors);
    const css = (color ? `color:${color};` : "") + (background ? `background:${background};` : "") +
      getFontCss(span);
    row += css ? `<span style="${css}">${formatContent(span)}</span>` : formatContent(span);
  }
  return row + (anchor && "</a>");
}

/** Parses `link`. Returns `undefined` unless it is an absolute URL with a safe scheme. */
export function parseSafeUrl(link: string): URL | undefined {
  const url = URL.parse(link);
  return url && SAFE_PROTOCOLS.includes(url.protocol) ? url : undefined;
}

/** Returns the opening tag of a link, or `""` if `link` is not safe. */
function formatAnchorTag(link: string | undefined): string {
  const url = link && parseSafeUrl(link);
  if (!url) return "";
  const href = escapeText(url.href).replaceAll('"', "&quot;");
  return `<a href="${href}" target="_blank" rel="noopener noreferrer" style="color:inherit">`;
}

// An inline block for each letter would undo the order and the joining of these scripts.
const RIGHT_TO_LEFT = /^[\p{Script=Arabic}\p{Script=Hebrew}]/u;

function formatContent(span: Span): string {
  let html = "";
  for (const { text, width, monospaced } of splitSpan(span)) {
    const box = `display:inline-block;width:${width}ch;text-decoration:inherit`;
    const flows = monospaced || RIGHT_TO_LEFT.test(text);
    html += flows ? escapeText(text) : `<span style="${box}">${escapeText(text)}</span>`;
  }
  return html;
}

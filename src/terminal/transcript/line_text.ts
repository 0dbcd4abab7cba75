import { getAddedWidth, getNextJoinState } from "../screen/char_width.ts";
import type { Span } from "../types.ts";

const TAB_WIDTH = 8;

/** Returns the text of `line`, with its tabs and trailing spaces. */
export function spansText(line: readonly Span[]): string {
  let text = "";
  for (const span of line) text += span.text;
  return text;
}

/** Returns the text of `line`, without trailing spaces. */
export function lineText(line: readonly Span[]): string {
  return withoutTrailingSpaces(spansText(line));
}

/** Unlike `trimEnd`, keeps no-break and ideographic spaces, as a snapshot does. */
export function withoutTrailingSpaces(text: string): string {
  let end = text.length;
  while (end > 0 && text.charCodeAt(end - 1) === 0x20) end--;
  return text.slice(0, end);
}

/** The width of `text` in cells if it starts in column `from`. `joinsClusters` is mode 2027. */
export function textWidth(text: string, from = 0, joinsClusters = false): number {
  if (!/[^ -~]/.test(text)) return text.length;
  let col = from;
  for (let at = 0, state = 0; at < text.length; at++) {
    const code = text.codePointAt(at)!;
    if (code > 0xffff) at++;
    const before = state;
    state = getNextJoinState(code, before, joinsClusters);
    col += code === 0x09 ? TAB_WIDTH - col % TAB_WIDTH : getAddedWidth(state, before);
  }
  return col - from;
}

/** `text` as a screen displays it: with spaces for its tabs, and without trailing spaces. */
export function getDisplayedText(text: string): string {
  return withoutTrailingSpaces(expandTextTabs(text));
}

/** `text`, which starts in the first column, with spaces for its tabs. */
export function expandTextTabs(text: string): string {
  return text.includes("\t") ? expandTabs([{ text, width: 0 }])[0].text : text;
}

/** `line` with spaces for its tabs. */
export function expandTabs(line: readonly Span[]): Span[] {
  let col = 0;
  return line.map((span) => {
    let at = col;
    col += span.width;
    const text = span.text.replace(/([^\t]*)(\t|$)/g, (_, field, tab) => {
      if (!tab) return field;
      at += textWidth(field);
      const spaces = textWidth(tab, at);
      at += spaces;
      return field + " ".repeat(spaces);
    });
    return { ...span, text };
  });
}

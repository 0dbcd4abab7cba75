// Maps between the text of a line and the nodes that display it.
import type { ScreenRowElement } from "../live_screen.ts";

/** The elements that display one line: several if it wraps on the screen. */
export type PageLine = ScreenRowElement[];

/** The text of `line`, as it is displayed. */
export function getLineText(line: PageLine): string {
  return line.length === 1 ? line[0].text : line.map(({ text }) => text).join("");
}

/**
 * The range of `line` from text index `from` up to `to`. If that text is not drawn, because its row
 * is out of view, the range is collapsed at the start of the row.
 */
export function createRange(line: PageLine, from: number, to: number): Range {
  const range = new Range();
  range.setStart(...findPoint(line, from, false));
  if (range.startContainer instanceof Text) range.setEnd(...findPoint(line, to, true));
  return range;
}

/** The index in the text of `line` at a DOM position, or `undefined` if that is outside the line. */
export function getTextIndex(line: PageLine, node: Node, offset: number): number | undefined {
  let index = 0;
  for (const { element, text } of line) {
    if (element.contains(node)) {
      const prefix = new Range();
      prefix.setStart(element, 0);
      prefix.setEnd(node, offset);
      return index + Math.min(prefix.toString().length, text.length);
    }
    index += text.length;
  }
}

function findPoint(line: PageLine, index: number, isEnd: boolean): [Node, number] {
  const isBefore = (length: number): boolean => isEnd ? index <= length : index < length;
  for (const [row, { element, text }] of line.entries()) {
    if (!isBefore(text.length) && row < line.length - 1) {
      index -= text.length;
      continue;
    }
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode() as Text | null); index -= node.length) {
      if (isBefore(node.length)) return [node, index];
    }
    return [element, 0];
  }
  return [line[0].element, 0];
}

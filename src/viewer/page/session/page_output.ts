import { htmlRow } from "../../../formats/write/html_row.ts";
import type { ScreenLink, ScreenMessage, Scrolled } from "../../../http/attach/protocol.ts";
import { getDefaultColors } from "../../../terminal/screen/palette.ts";
import { getDisplayedText, spansText } from "../../../terminal/transcript/line_text.ts";
import type { Span } from "../../../terminal/types.ts";
import { createElement, getElement } from "../dom.ts";
import type { LiveScreen } from "../live_screen.ts";
import { getLineText, type PageLine } from "./lines.ts";

/** The number of lines in a block. The browser lays out only the blocks that are in view. */
const BLOCK_LINE_COUNT = 200;
/** Beyond either limit, the oldest blocks are removed from the page. */
const MAX_LINE_COUNT = 50_000;
const MAX_HTML_LENGTH = 16e6;

interface Block {
  element: HTMLElement;
  lines: PageLine[];
  /** The number of each line in the session's output. */
  lineNumbers: number[];
  htmlLength: number;
}

/** A session's output on the page: the scrollback, the lines that are not final, and the screen. */
export class PageOutput {
  /** The number of the first line after the scrollback. */
  position = 0;
  /** The OSC 8 links on the screen. */
  links: ScreenLink[] = [];
  readonly #root = getElement("scrollback");
  readonly #pendingRoot = getElement("pending");
  readonly #screen: LiveScreen;
  readonly #blocks: Block[] = [];
  #htmlLength = 0;
  #colors = getDefaultColors();
  #hiddenLines: PageLine[] = [];
  /** Whether the screen's first row continues the last hidden line. */
  #continuesHiddenLine = false;
  /** The written text of the screen's lines with tabs, by their displayed text. */
  #tabbedLines = new Map<string, string>();

  constructor(screen: LiveScreen) {
    this.#screen = screen;
    this.#root.replaceChildren();
    this.#root.classList.remove("truncated");
    this.#pendingRoot.replaceChildren();
  }

  /** Whether output before or between the page's lines is missing. */
  get isTruncated(): boolean {
    return this.#root.matches(".truncated, :has(p)");
  }

  /** Applies all of `message` but its `data`. */
  update(message: ScreenMessage): void {
    const { colors, links, tabbedLines, hiddenLines, scrolled, wrapped, altScreen } = message;
    if (colors) {
      this.#colors = colors;
      getElement("screen").style.setProperty("--foreground", colors.foreground);
      getElement("screen").style.setProperty("--background", colors.background);
    }
    this.links = links ?? this.links;
    if (tabbedLines) {
      this.#tabbedLines = new Map(tabbedLines.map((text) => [getDisplayedText(text), text]));
    }
    if (scrolled) this.#append(scrolled);
    if (hiddenLines) {
      this.#pendingRoot.replaceChildren();
      this.#hiddenLines = this.#insertLines(this.#pendingRoot, hiddenLines).lines;
    }
    this.#continuesHiddenLine = !altScreen && wrapped.includes(0) && this.#hiddenLines.length > 0;
  }

  /** Every line on the page, oldest first. */
  getLines(): PageLine[] {
    return [...this.#blocks.flatMap(({ lines }) => lines), ...this.#getPendingLines()];
  }

  /** The line with this number in the session's output, unless it has been removed. */
  findLine(number: number): PageLine | undefined {
    if (number >= this.position) return this.#getPendingLines()[number - this.position];
    if (!(number >= this.#blocks[0]?.lineNumbers[0])) return undefined;
    const block = this.#blocks.find(({ lineNumbers }) => lineNumbers.at(-1)! >= number);
    return block?.lines[block.lineNumbers.findIndex((other) => other >= number)];
  }

  /** The line that contains `node`, if one does. */
  findLineOfNode(node: Node): PageLine | undefined {
    const lines = this.#blocks.find(({ element }) => element.contains(node))?.lines ??
      this.#getPendingLines();
    return lines.find((line) => line.some(({ element }) => element.contains(node)));
  }

  /** The text of `line` as it was written. The screen displays spaces for its tabs. */
  getWrittenText(line: PageLine): string {
    const text = getLineText(line);
    const isOnScreen = !this.#root.contains(line[0].element);
    return isOnScreen && this.#tabbedLines.get(getDisplayedText(text)) || text;
  }

  #getPendingLines(): PageLine[] {
    const [firstLine, ...otherLines] = this.#screen.getLines();
    if (!this.#continuesHiddenLine) return [...this.#hiddenLines, firstLine, ...otherLines];
    const joined = [...this.#hiddenLines.at(-1)!, ...firstLine];
    return [...this.#hiddenLines.slice(0, -1), joined, ...otherLines];
  }

  #append({ lines, dropped, position }: Scrolled): void {
    const blocks = this.#blocks;
    if (dropped) {
      this.#getOpenBlock().element
        .append(createElement("p", "", "Output is omitted here: the session no longer has it."));
    }
    for (let index = 0; index < lines.length;) {
      const block = this.#getOpenBlock();
      const batch = lines.slice(index, index + BLOCK_LINE_COUNT - block.lines.length);
      const inserted = this.#insertLines(block.element, batch);
      block.lines.push(...inserted.lines);
      block.lineNumbers.push(...batch.map(() => position - lines.length + index++));
      block.element.style.setProperty("--lines", String(block.lines.length));
      block.htmlLength += inserted.htmlLength;
      this.#htmlLength += inserted.htmlLength;
    }
    this.position = position;
    while (
      blocks.length * BLOCK_LINE_COUNT > MAX_LINE_COUNT || this.#htmlLength > MAX_HTML_LENGTH
    ) {
      const { element, htmlLength } = blocks.shift()!;
      this.#htmlLength -= htmlLength;
      element.remove();
      this.#root.classList.add("truncated");
    }
  }

  #getOpenBlock(): Block {
    const last = this.#blocks.at(-1);
    if (last && last.lines.length < BLOCK_LINE_COUNT) return last;
    const element = this.#root.appendChild(createElement("section", ""));
    const block = { element, lines: [], lineNumbers: [], htmlLength: 0 };
    this.#blocks.push(block);
    return block;
  }

  #insertLines(parent: HTMLElement, lines: Span[][]): { lines: PageLine[]; htmlLength: number } {
    // `htmlRow` escapes the text, and links only to safe schemes.
    const html = lines.map((line) => `<div>${htmlRow(line, this.#colors)}</div>`).join("");
    const firstIndex = parent.childElementCount;
    parent.insertAdjacentHTML("beforeend", html);
    const toPageLine = (line: Span[], index: number): PageLine => [
      { element: parent.children[firstIndex + index], text: spansText(line) },
    ];
    return { lines: lines.map(toPageLine), htmlLength: html.length };
  }
}

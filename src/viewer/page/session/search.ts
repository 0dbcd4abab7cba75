import { getElement, setText } from "../dom.ts";
import { createRange, getLineText, type PageLine } from "./lines.ts";

/** The number of matches on each side of the current one that are highlighted. */
const HIGHLIGHT_COUNT = 300;
/** The interval between two searches while output arrives. */
const REFRESH_INTERVAL_MS = 250;

interface SearchMatch {
  line: PageLine;
  from: number;
  to: number;
}

/** The search box, which finds text in all output on the page, in any letter case. */
export class Search {
  readonly #input = getElement<HTMLInputElement>("search");
  readonly #getLines: () => PageLine[];
  readonly #reveal: (range: Range) => void;
  #matches: SearchMatch[] = [];
  #currentIndex = -1;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(getLines: () => PageLine[], reveal: (range: Range) => void, signal: AbortSignal) {
    this.#getLines = getLines;
    this.#reveal = reveal;
    this.#input.addEventListener("input", () => {
      this.#findMatches();
      this.#selectMatch(this.#matches.length - 1);
    }, { signal });
    this.#input.addEventListener("keydown", ({ key, shiftKey }) => {
      if (key === "Enter") this.#moveBy(shiftKey ? 1 : -1);
    }, { signal });
    getElement("earlier").addEventListener("click", () => this.#moveBy(-1), { signal });
    getElement("later").addEventListener("click", () => this.#moveBy(1), { signal });
    signal.addEventListener("abort", () => {
      clearTimeout(this.#timer);
      this.#input.value = "";
      this.#findMatches();
      this.#highlightMatches();
    });
  }

  /** Call this when the lines have changed, or have been drawn. */
  refresh(): void {
    if (!this.#input.value) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      const hadMatch = this.#matches.length > 0;
      this.#findMatches();
      if (hadMatch) this.#highlightMatches();
      else this.#selectMatch(this.#currentIndex);
    }, REFRESH_INTERVAL_MS);
  }

  #findMatches(): void {
    const text = this.#input.value;
    const pattern = new RegExp(text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"), "giu");
    this.#matches = (text ? this.#getLines() : []).flatMap((line) =>
      Array.from(getLineText(line).matchAll(pattern), (match) => ({
        line,
        from: match.index,
        to: match.index + match[0].length,
      }))
    );
    if (this.#currentIndex < 0 || this.#currentIndex >= this.#matches.length) {
      this.#currentIndex = this.#matches.length - 1;
    }
  }

  #moveBy(step: number): void {
    this.#findMatches();
    const { length } = this.#matches;
    if (length > 0) this.#selectMatch((this.#currentIndex + step + length) % length);
  }

  #selectMatch(index: number): void {
    this.#currentIndex = index;
    const range = this.#highlightMatches();
    if (range) this.#reveal(range);
  }

  /** Returns the range of the current match. */
  #highlightMatches(): Range | undefined {
    const index = this.#currentIndex;
    const firstIndex = Math.max(0, index - HIGHLIGHT_COUNT);
    const ranges = this.#matches.slice(firstIndex, index + HIGHLIGHT_COUNT)
      .map(({ line, from, to }) => createRange(line, from, to));
    const current = ranges.splice(index - firstIndex, 1);
    CSS.highlights.set("match", new Highlight(...ranges));
    CSS.highlights.set("current", new Highlight(...current));
    const { length } = this.#matches;
    const count = length > 0 ? `${index + 1} of ${length}` : "no match";
    setText(getElement("matches"), this.#input.value && count);
    return current[0];
  }
}

import type { Changes } from "../log/read_cursor.ts";
import type { Span } from "../types.ts";

/** At most this many blank lines at the end of the output are omitted. */
export const MAX_TRAILING_BLANK_LINES = 1000;

/** Passes lines to an `onLine` callback. Blank lines are deferred until text follows them. */
export class LineEmitter {
  readonly #onLine: (line: Span[], continues: boolean) => void;
  #blankCount = 0;
  #isInLine = false;

  constructor(onLine: (line: Span[], continues: boolean) => void) {
    this.#onLine = onLine;
  }

  emit({ lines, pieces }: Pick<Changes<Span[]>, "lines" | "pieces">): void {
    for (let index = 0; index < lines.length; index++) {
      const isBlank = lines[index].length === 0 && !this.#isInLine;
      this.#isInLine = pieces.length > 0 && pieces.includes(index);
      for (; !isBlank && this.#blankCount > 0; this.#blankCount--) this.#onLine([], false);
      if (isBlank && this.#blankCount < MAX_TRAILING_BLANK_LINES) this.#blankCount++;
      else this.#onLine(lines[index], this.#isInLine);
    }
  }

  /** What the callback would receive if `lines` were emitted now. */
  preview(lines: Span[][]): Span[][] {
    if (lines.length === 0) return lines;
    return [...Array.from({ length: this.#blankCount }, (): Span[] => []), ...lines];
  }

  /** Ends the line of which only pieces have been emitted, if there is one. */
  end(): void {
    if (this.#isInLine) this.#onLine([], false);
  }
}

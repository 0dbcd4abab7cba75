import { findTextEnd, findWrapColumn, getStyleKey, isWrapped, readText } from "../xterm/row.ts";
import type { Emulator } from "../xterm/emulator.ts";
import type { ScreenRow } from "../types.ts";

/** Reads the active screen, and rebuilds only the rows that may have changed. */
export class ScreenReader {
  readonly #emulator: Emulator;
  #texts: string[] = [];
  /** Each row's text and styles at the last `revision`. */
  #revisionTexts: string[] = [];
  #revisionStyles: string[] = [];
  #revisionState: unknown[] = [];
  #isRowDirty: boolean[] = [];
  #revision = 0;

  constructor(emulator: Emulator) {
    this.#emulator = emulator;
  }

  /** Returns the text of each row, without trailing spaces. The array is reused. */
  getTexts(): readonly string[] {
    const { rows } = this.#emulator.size;
    if (this.#texts.length !== rows) this.#texts = new Array(rows).fill("");
    this.#emulator.takeDirtyRows((y) => {
      const line = this.#emulator.getRow(y);
      this.#texts[y] = readText(line, 0, findTextEnd(line));
      this.#isRowDirty[y] = true;
    });
    return this.#texts;
  }

  getRows(): ScreenRow[] {
    const lines = this.#emulator.getRows();
    let wrapped = isWrapped(lines[0]);
    return this.getTexts().map((text, y) => {
      const row = { text, wrapped };
      const end = findWrapColumn(lines[y], lines[y + 1]);
      wrapped = end > 0;
      if (wrapped) row.text += " ".repeat(end - findTextEnd(lines[y]));
      return row;
    });
  }

  /** Returns a number that increases if a row or `otherState` has changed since the last call. */
  getRevision(otherState: unknown[]): number {
    const texts = this.getTexts();
    let changed = otherState.some((value, index) => value !== this.#revisionState[index]);
    this.#revisionState = otherState;
    for (let y = 0; y < texts.length; y++) {
      if (!this.#isRowDirty[y]) continue;
      const styles = getStyleKey(this.#emulator.getRow(y));
      changed ||= texts[y] !== this.#revisionTexts[y] || styles !== this.#revisionStyles[y];
      this.#revisionTexts[y] = texts[y];
      this.#revisionStyles[y] = styles;
      this.#isRowDirty[y] = false;
    }
    return changed ? ++this.#revision : this.#revision;
  }
}

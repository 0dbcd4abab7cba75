import { cloneRow } from "./as_written.ts";
import { captureCursor, setCursor } from "./sequences/cursor.ts";
import type { Line } from "./internals.ts";
import type { EmulatorState, RowSink, SavedCursor } from "./state.ts";

/** Allows a rollback of text and C0 controls. It buffers the rows that scroll off meanwhile. */
export class Checkpoint {
  readonly scrolledRows: Line[] = [];
  readonly #state: EmulatorState;
  readonly #rowSink: RowSink | undefined;
  readonly #lines: Line[];
  readonly #cursor: SavedCursor;
  readonly #scrolls: number;

  constructor(state: EmulatorState) {
    const { screen: { lines }, rowSink } = this.#state = state;
    this.#lines = Array.from({ length: lines.length }, (_, y) => cloneRow(lines.get(y)));
    this.#cursor = captureCursor(state);
    this.#scrolls = state.scrolls;
    this.#rowSink = rowSink;
    // Text and C0 controls cause none of the sink's other events.
    const onRowLeave = (row: Line): void => void this.scrolledRows.push(cloneRow(row));
    state.rowSink &&= { onRowLeave } as Partial<RowSink> as RowSink;
  }

  /** Keeps the output since the checkpoint. */
  commit(): void {
    const { lines, scrollTop } = this.#state.screen;
    this.#state.rowSink = this.#rowSink;
    const screen = this.#state.inAltScreen ? "alt" : "main";
    this.scrolledRows.forEach((row, index) => {
      this.#rowSink!.onRowLeave(row, this.scrolledRows[index + 1] ?? lines.get(scrollTop), screen);
    });
  }

  /** Restores the screen of the checkpoint. */
  rollBack(): void {
    const state = this.#state;
    state.rowSink = this.#rowSink;
    state.scrolls = this.#scrolls;
    state.parser.precedingJoinState = 0;
    this.#lines.forEach((line, y) => state.screen.lines.set(y, line));
    setCursor(state, this.#cursor);
    state.markAllDirty();
  }
}

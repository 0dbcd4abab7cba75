// A program cannot move the cursor above the screen. To redraw a frame that is taller than the
// screen, it clears the screen and the scrollback, and prints the whole frame again, as Ink does.

/** Output after a clear that exceeds either limit is a log, and not a frame. */
const MAX_FRAME_LINES = 1000;
const MAX_FRAME_LINE_LENGTH = 8192;

/**
 * Finds the lines of a tall frame that repeat the previous frame. Only lines at the same index are
 * compared, because an equal line elsewhere may be new output.
 */
export class FrameFilter {
  /** The number in the log of the first line of the last frame that was logged in full. */
  originLine = 0;
  #previousLines: string[] = [];
  /** The lines of the current frame, or `undefined` if the next frame is not to be compared. */
  #currentLines: string[] | undefined;
  #lineCount = 0;
  #rowCount = 0;

  /** Whether the next line may be a repeat. */
  get isComparing(): boolean {
    return this.#lineCount < this.#previousLines.length;
  }

  /** Whether `add` must see the next line. */
  get isActive(): boolean {
    return this.#currentLines !== undefined || this.isComparing;
  }

  /** Starts a frame at line `lineNumber` of the log, on a screen of `screenRows` rows. */
  startFrame(lineNumber: number, screenRows: number): void {
    this.#previousLines = this.#rowCount >= screenRows && this.#currentLines || [];
    if (this.#previousLines.length === 0) this.originLine = lineNumber;
    this.#currentLines = [];
    this.#lineCount = this.#rowCount = 0;
  }

  /** Makes the next frame count as new output, whatever it repeats. */
  reset(): void {
    this.#currentLines = undefined;
  }

  /** Counts a row of the current frame. */
  addRow(): void {
    this.#rowCount++;
  }

  /** Adds an encoded line to the current frame. Returns whether it is a repeat. */
  add(line: string): boolean {
    const isRepeat = line === this.#previousLines[this.#lineCount];
    this.#currentLines?.push(line);
    if (++this.#lineCount > MAX_FRAME_LINES || line.length > MAX_FRAME_LINE_LENGTH) this.reset();
    return isRepeat;
  }

  /** For each of `lines`, whether it would be a repeat if they were added. */
  findRepeats(lines: string[]): boolean[] {
    return lines.map((line, index) => line === this.#previousLines[this.#lineCount + index]);
  }
}

import { DEFAULT_SIZE, MAX_VIEWPORT, type PtySize } from "../../../base/size.ts";
import type { Move } from "./cursor_moves.ts";

/** The weight of each signal. A redraw also adds its similarity to the replaced line, up to 1. */
const SCORE = {
  /** A shell or an editor forced a wrap at exactly this width. */
  forcedWrap: 3,
  /** The program moved up by exactly the number of rows that the cursor's line wrapped onto. */
  countedWrap: 1.5,
  /** A redraw of 8 rows or more ended where the last frame did. A short one may do so by chance. */
  sameBottom: 1,
  /** A redraw ended above the last frame's end. */
  endedAbove: -2,
  /** A redraw started in the middle of a line, or a move was clamped at an edge. */
  misplaced: -1,
  /** A frame that fills the screen needs one more row. Wraps make it seem taller than it was. */
  extraRow: -0.01,
  /** A full-screen program drew from the top row down, and that scrolled the screen. */
  overflow: -0.1,
  /**
   * A full-screen program's text wrapped, on a terminal whose height shows it is not the default.
   */
  strayWrap: -0.1,
};
/** A row or column of at least this value means "the last one", and does not indicate the size. */
const MAX_EXPLICIT_POSITION = 500;
/** Marks a row that continues the one above. */
const WRAPPED = null;

/** A backward cursor move, pending until the next text is printed. */
interface BackwardMove {
  fromY: number;
  /** The move follows text that has just wrapped. */
  mayForceWrap: boolean;
  erased: boolean;
}

/**
 * Simulates the cursor through a log at one width, and scores how well that width explains it. At
 * the true width each redraw starts on a similar line, and ends where the last frame ended.
 */
export class SizeFit {
  /** Comparable between widths, for one log. Higher is better. */
  score = 0;
  /** The rows that the moves need. */
  rows: number;
  /** The furthest column that text reaches. */
  longestLine = 0;
  readonly #cols: number;
  /** The first text of each row, counted from the log's start. */
  readonly #starts: (string | typeof WRAPPED)[] = [];
  #x = 0;
  #y = 0;
  #bottom = 0;
  #saved = [0, 0];
  #lastText = "";
  #backwardMove: BackwardMove | undefined;
  /** The move up that started the current frame. */
  #rewind: { fromY: number; rows: number } | undefined;
  /** The unclamped target of the last move. It counts only if text is printed there. */
  #target = { row: 0, col: 0 };
  /** The row at which the last frame started from the top of the screen. */
  #home = Infinity;
  /** The line feeds in that frame. */
  #homeLineFeeds = -1;
  /** The cursor went to the top of the screen, and nothing has been printed since. */
  #isGoingHome = false;
  /** The program has set a scroll region, as editors do. */
  #isFullScreen = false;
  /** The screen's first row at the last absolute move, if that went there. */
  #screenTop = Infinity;

  constructor(moves: Move[], { rows, cols }: PtySize) {
    this.rows = rows;
    this.#cols = cols;
    for (let index = 0; index < moves.length; index++) {
      this.#applyMove(moves, index);
      this.#bottom = Math.max(this.#bottom, this.#y);
    }
    this.#endLine();
    this.#endFrame();
  }

  #applyMove(moves: Move[], index: number): void {
    const move = moves[index];
    const x = this.#x;
    const y = this.#y;
    switch (move.kind) {
      case "text":
        return this.#print(move.text, move.width);
      case "newline":
        this.#endLine();
        this.#x = 0;
        this.#y++;
        return;
      case "tab":
        this.#x = Math.max(x, Math.min(x + 8 - x % 8, this.#cols - 1));
        return;
      case "erase":
        if (this.#backwardMove) this.#backwardMove.erased = true;
        return;
      case "up":
        return this.#goUp(this.#isMoveToTop(move.count, moves, index) ? -1 : y - move.count);
      case "down":
        this.#y = Math.min(y + move.count, this.#top + this.rows - 1);
        return;
      case "left":
        if (x === this.#cols || move.count > x && this.#starts[y] === WRAPPED) {
          this.score += SCORE.misplaced;
        }
        return this.#goToColumn(x - move.count);
      case "right":
        return this.#goToColumn(x + move.count);
      case "toColumn":
        return this.#goToColumn(move.count);
      case "toRow":
        if (this.#starts[y] === WRAPPED) this.#scoreWrap(this.#top + move.count);
        if (this.#isFullScreen && this.#top > this.#screenTop) this.score += SCORE.overflow;
        this.#screenTop = move.count === 0 ? this.#top : Infinity;
        // An absolute move is right at any width.
        this.#backwardMove = this.#rewind = undefined;
        [this.#x, this.#y] = [0, this.#top + Math.min(move.count, this.rows - 1)];
        this.#isGoingHome = move.count === 0;
        this.#target.row = move.count < MAX_EXPLICIT_POSITION ? move.count : 0;
        if (move.count === 0) this.#goHome(countLineFeedsAfter(moves, index));
        return;
      case "needsRows":
        this.#isFullScreen = true;
        if (move.count < MAX_EXPLICIT_POSITION) this.rows = Math.max(this.rows, move.count);
        return;
      case "save":
        this.#saved = [x, y];
        return;
      case "restore":
        [this.#x, this.#y] = this.#saved;
    }
  }

  get #top(): number {
    return Math.max(this.#bottom - this.rows + 1, 0);
  }

  #print(text: string, width: number): void {
    if (this.#isGoingHome) {
      this.#startFrame(
        getSimilarity(this.#starts[this.#home + this.#y - this.#top] ?? "", text) > 0,
      );
    }
    if (this.#backwardMove) this.#scoreRedraw(this.#backwardMove, text);
    if (this.#target.col >= this.#cols) this.score += SCORE.misplaced;
    this.rows = Math.max(this.rows, this.#target.row + 1);
    if (this.#x === 0 && !this.#backwardMove?.mayForceWrap) this.#starts[this.#y] = text;
    this.longestLine = Math.max(this.longestLine, Math.min(this.#x += width, this.#cols));
    for (; this.#x > this.#cols; this.#x -= this.#cols) this.#starts[++this.#y] = WRAPPED;
    this.#lastText = text;
    this.#backwardMove = undefined;
    this.#target.row = this.#target.col = 0;
  }

  /** `top` skips unchanged rows with line feeds, so a frame may have no text to compare. */
  #goHome(lineFeeds: number): void {
    if (lineFeeds > 0 && lineFeeds === this.#homeLineFeeds) this.#startFrame(true);
    this.#homeLineFeeds = lineFeeds;
  }

  /**
   * A frame from the top of the screen that resembles the previous one proves that the whole frame
   * fitted.
   */
  #startFrame(resemblesPrevious: boolean): void {
    const height = this.#bottom - this.#home + 1;
    if (resemblesPrevious && height > this.rows && height < MAX_EXPLICIT_POSITION) {
      this.score += SCORE.extraRow * (height - this.rows);
      this.#y += this.#home - this.#top;
      this.rows = height;
    }
    this.#home = this.#top;
    this.#isGoingHome = false;
  }

  /** Scores a wrapped row that the program leaves by an absolute move to row `toY`. */
  #scoreWrap(toY: number): void {
    // vim prints the last character of a row twice, and then goes to the next row's start.
    const isDoubled = this.#lastText.at(-1) === this.#lastText.at(-2);
    if (this.#x === 1 && this.#y === toY && isDoubled) this.score += SCORE.forcedWrap;
    else if (this.#isFullScreen && this.rows !== DEFAULT_SIZE.rows) this.score += SCORE.strayWrap;
  }

  #goToColumn(col: number): void {
    if (col < this.#x) this.#goBack();
    this.#target.col = col < MAX_EXPLICIT_POSITION ? col : 0;
    this.#x = Math.max(
      0,
      Math.min(col < MAX_EXPLICIT_POSITION ? col : DEFAULT_SIZE.cols - 1, this.#cols - 1),
    );
  }

  /** Programs also move up by a large number to reach the top. A redraw lands on a similar line. */
  #isMoveToTop(count: number, moves: Move[], index: number): boolean {
    if (count < 99 || count === this.#y) return false;
    const next = moves.slice(index, index + 8).find((move) => move.kind === "text");
    return count >= MAX_VIEWPORT - 1 ||
      !getSimilarity(this.#starts[this.#y - count] ?? "", next?.text ?? "");
  }

  #goUp(y: number): void {
    this.#goBack();
    if (y < 0) this.score += SCORE.misplaced;
    else this.rows = Math.max(this.rows, this.#bottom - y + 1);
    this.#y = y < 0 ? this.#top : y;
  }

  #goBack(): void {
    if (this.#backwardMove) return;
    // A line editor prints one character past the edge. zsh and fish print a row's worth of spaces.
    const spaces = this.#lastText.length - this.#lastText.trimEnd().length;
    const mayForceWrap = this.#starts[this.#y] === WRAPPED &&
      (this.#x === 1 && spaces < 3 || spaces === this.#cols - 1);
    this.#backwardMove = { fromY: this.#y, mayForceWrap, erased: false };
  }

  /** Scores the position at which `text` starts a redraw. */
  #scoreRedraw({ fromY, mayForceWrap, erased }: BackwardMove, text: string): void {
    const [starts, y, last] = [this.#starts, this.#y, this.#lastText.at(-1)!];
    if (y < fromY) {
      this.#endFrame(fromY);
      this.#rewind = { fromY, rows: fromY - y };
    }
    const old = starts[y];
    if (mayForceWrap && y === fromY && (last === " " || !erased && text.startsWith(last))) {
      this.score += SCORE.forcedWrap;
    } else if (this.#x === 0 && old === WRAPPED) this.score += SCORE.misplaced;
    else if (this.#x === 0) {
      let end = y;
      while (end < fromY && starts[end + 1] === WRAPPED) end++;
      this.score += getSimilarity(old ?? "", text) +
        (end > y && end === fromY ? SCORE.countedWrap : 0);
    }
  }

  #endLine(): void {
    if (this.#backwardMove?.erased || this.#backwardMove?.mayForceWrap) {
      this.#scoreRedraw(this.#backwardMove, "");
    }
    this.#backwardMove = undefined;
    this.#target.row = this.#target.col = 0;
  }

  #endFrame(y = this.#y): void {
    const rewind = this.#rewind;
    if (rewind && y < rewind.fromY) this.score += SCORE.endedAbove;
    if (y !== rewind?.fromY || rewind.rows < 3) return;
    this.score += SCORE.sameBottom * Math.min(rewind.rows / 8, 1);
  }
}

/** Counts the line feeds from `index` up to the next absolute move. */
function countLineFeedsAfter(moves: Move[], index: number): number {
  let count = 0;
  while (++index < moves.length && moves[index].kind !== "toRow") {
    if (moves[index].kind === "newline") count++;
  }
  return count;
}

/**
 * Returns the fraction of equal characters at the start of two lines, or 0 if it is at most half.
 */
function getSimilarity(a: string, b: string): number {
  const length = Math.min(a.length, b.length, 60);
  let [same, compared] = [0, 0];
  for (let index = 0; index < length; index++) {
    if (a[index] === " " && b[index] === " ") continue;
    compared++;
    if (a[index] === b[index]) same++;
  }
  return same * 2 > compared ? same / compared : 0;
}

import { DEFAULT_SIZE, MAX_VIEWPORT, type PtySize } from "../../../base/size.ts";
import { mayDependOnSize, parseCursorMoves } from "./cursor_moves.ts";
import { fitsDefaultSize } from "./default_fit.ts";
import { SizeFit } from "./size_fit.ts";

/** The lookahead, in characters. A redrawn block must fit, or its first frame is stale. */
const BLOCK_LENGTH = 256 * 1024;
/** The maximum length of a sequence that a chunk boundary may split. */
const MAX_MOVE_LENGTH = 32;
/** The lookbehind: a block's first redraw may start this many characters earlier. */
const LOOKBEHIND_LENGTH = 8 * 1024;
/** Tried for a log whose program counted the rows of wrapped lines. */
const COMMON_WIDTHS = [100, 120, 132, 160, 200];
/**
 * How much better a narrower width must fit. A frame that a block boundary splits can skew the
 * score.
 */
const NARROWING_MARGIN = 3;

/** Its pieces are not joined, since one wide character would slow the handling of them all. */
interface Block {
  pieces: string[];
  length: number;
  /** The block may render differently at another size. */
  hasMoves: boolean;
}

/**
 * Forwards a log whose terminal size is unknown, and emits an inferred size before the text that
 * needs it. The size stays 24×80 unless the log's redraws indicate another.
 */
export class SizeGuesser {
  #size: PtySize = DEFAULT_SIZE;
  #earlier: Block | undefined;
  #latest = createBlock();
  #tail = "";

  /** Consumes a chunk of the log, and yields the events that are a whole block behind it. */
  *read(text: string): Generator<string | PtySize> {
    while (text) {
      const block = this.#latest;
      const piece = text.slice(0, BLOCK_LENGTH - block.length);
      text = text.slice(piece.length);
      block.pieces.push(piece);
      block.length += piece.length;
      block.hasMoves ||= mayDependOnSize(this.#tail + piece.slice(0, MAX_MOVE_LENGTH)) ||
        mayDependOnSize(piece);
      this.#tail = (this.#tail + piece.slice(-MAX_MOVE_LENGTH)).slice(-MAX_MOVE_LENGTH);
      if (block.length < BLOCK_LENGTH) return;
      yield* this.#flushEarlier();
      [this.#earlier, this.#latest] = [block, createBlock()];
    }
  }

  /** Yields the remaining events. */
  *end(): Generator<string | PtySize> {
    yield* this.#flushEarlier();
    yield* this.#latest.pieces;
  }

  *#flushEarlier(): Generator<string | PtySize> {
    const { pieces, hasMoves } = this.#earlier ?? createBlock();
    const latest = this.#latest;
    // A shell's log may have shown a narrower terminal, to which a plain block need not fit.
    if (latest.hasMoves && this.#size.cols >= DEFAULT_SIZE.cols) {
      latest.hasMoves = !fitsDefaultSize(
        pieces.join("").slice(-LOOKBEHIND_LENGTH) + latest.pieces.join(""),
      );
    }
    // The first block waits for the second.
    if (!this.#earlier && latest.length === BLOCK_LENGTH) return;
    if (hasMoves || latest.hasMoves) {
      yield this.#size = guessSize(pieces.join("") + latest.pieces.join(""), this.#size);
    }
    yield* pieces;
  }
}

function createBlock(): Block {
  return { pieces: [], length: 0, hasMoves: false };
}

function guessSize(text: string, current: PtySize): PtySize {
  const { moves, hintedWidths } = parseCursorMoves(text);
  const unwrapped = new SizeFit(moves, { rows: current.rows, cols: MAX_VIEWPORT });
  const fit = (cols: number): SizeFit =>
    cols > unwrapped.longestLine ? unwrapped : new SizeFit(moves, { rows: current.rows, cols });
  const wideEnough = Math.min(unwrapped.longestLine + 1, MAX_VIEWPORT);

  // Of widths that fit equally well, the first wins.
  let best = { cols: current.cols, fit: fit(current.cols) };
  for (const cols of new Set([DEFAULT_SIZE.cols, ...hintedWidths, wideEnough, ...COMMON_WIDTHS])) {
    if (cols === current.cols || cols > wideEnough) continue;
    const other = fit(cols);
    const margin = cols < current.cols ? NARROWING_MARGIN : 0;
    if (other.score > best.fit.score + margin) best = { cols, fit: other };
  }
  return { rows: Math.min(best.fit.rows, MAX_VIEWPORT), cols: best.cols };
}

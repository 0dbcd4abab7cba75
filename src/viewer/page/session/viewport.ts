import { MAX_VIEWPORT, MIN_VIEWPORT, type PtySize } from "../../../base/size.ts";
import { getElement } from "../dom.ts";
import { FONT_SIZE_PX, type LiveScreen } from "../live_screen.ts";

/** In a window wider than a phone's, text shrinks no further than this, and then scrolls sideways. */
const MIN_FITTED_FONT_SIZE_PX = 9;
const PHONE_FONT_SIZE_PX = 12;
const [MIN_FONT_SIZE_PX, MAX_FONT_SIZE_PX] = [6, 40];
const PHONE = matchMedia("(max-width: 700px)");
/** The rounding error of a scroll position. */
const SCROLL_MARGIN_PX = 2;

/** The scrolling area: scales the screen to its width, and keeps the cursor's row in view. */
export class Viewport {
  readonly #area = getElement("screen");
  readonly #live = getElement("live");
  readonly #screen: LiveScreen;
  /** False while the user has scrolled away from the cursor. */
  #isFollowing = true;
  #ownScrollTop = 0;

  constructor(screen: LiveScreen, signal: AbortSignal) {
    this.#screen = screen;
    this.#area.addEventListener("scroll", () => this.#onScroll(), { signal });
    getElement("follow").addEventListener("click", () => this.follow(), { signal });
    for (const [id, step] of [["smaller", -1], ["larger", 1], ["auto-size", 0]] as const) {
      getElement(id).addEventListener("click", () => this.#changeFontSize(step), { signal });
    }
    const observer = new ResizeObserver(() => this.update());
    for (
      const target of [this.#area, this.#live, getElement("scrollback"), getElement("pending")]
    ) observer.observe(target);
    signal.addEventListener("abort", () => observer.disconnect());
    this.follow();
  }

  /** The size of a session that would fill the area at the preferred font size. */
  getFittingSize(): PtySize {
    const { width, height } = this.#screen.cell;
    const scale = (getStoredFontSize() ?? (PHONE.matches ? PHONE_FONT_SIZE_PX : FONT_SIZE_PX)) /
      this.#screen.fontSize;
    const countCells = (length: number, cell: number): number =>
      Math.max(MIN_VIEWPORT, Math.min(MAX_VIEWPORT, Math.floor(length / (cell * scale))));
    return {
      rows: countCells(this.#area.clientHeight, height),
      cols: countCells(this.#area.clientWidth, width),
    };
  }

  /** Call this after the screen or the scrollback has changed. */
  update(): void {
    this.#scale();
    if (!this.#isFollowing) return;
    const area = this.#area;
    const { top, bottom, left } = this.#getCursorRect();
    area.scrollTop = Math.min(
      top,
      Math.max(area.scrollTop, this.#live.offsetTop, bottom - area.clientHeight),
    );
    this.#ownScrollTop = area.scrollTop;
    if (
      this.#screen.hasFocus && (left < area.scrollLeft || left > area.scrollLeft + area.clientWidth)
    ) {
      area.scrollLeft = left - area.clientWidth / 2;
    }
  }

  /** Scrolls to the live screen, and keeps its cursor in view. */
  follow(): void {
    this.#setFollowing(true);
    this.update();
  }

  /** Scrolls `range` to the fraction `offset` of the area's height. */
  reveal(range: Range, offset = 0.5): void {
    const area = this.#area;
    // The blocks that come into view replace their estimated height, so one scroll may miss.
    const scroll = (remainingFrames: number): void => {
      const target = range.collapsed ? range.startContainer as Element : range;
      const { top, left, right } = target.getBoundingClientRect();
      const bounds = area.getBoundingClientRect();
      area.scrollTop += top - bounds.top - area.clientHeight * offset;
      if (left < bounds.left || right > bounds.right) {
        area.scrollLeft += left - bounds.left - area.clientWidth / 2;
      }
      this.#onScroll();
      if (remainingFrames > 0) requestAnimationFrame(() => scroll(remainingFrames - 1));
    };
    scroll(2);
  }

  /** Changes the font size by `step` pixels. With 0, the screen fits the width again. */
  #changeFontSize(step: number): void {
    const size = Math.round(this.#screen.fontSize) + step;
    if (step === 0) localStorage.removeItem("fontSize");
    else {localStorage.setItem(
        "fontSize",
        String(Math.min(Math.max(size, MIN_FONT_SIZE_PX), MAX_FONT_SIZE_PX)),
      );}
    this.update();
  }

  #onScroll(): void {
    const { scrollTop, clientHeight } = this.#area;
    if (this.#isFollowing && scrollTop === this.#ownScrollTop) return;
    const { top, bottom } = this.#getCursorRect();
    const minScrollTop = Math.max(this.#live.offsetTop, bottom - clientHeight);
    this.#setFollowing(
      scrollTop >= minScrollTop - SCROLL_MARGIN_PX && scrollTop <= top + SCROLL_MARGIN_PX,
    );
    this.#ownScrollTop = scrollTop;
  }

  #setFollowing(following: boolean): void {
    this.#isFollowing = following;
    getElement("follow").hidden = following;
  }

  #scale(): void {
    const screen = this.#screen;
    const fitting = screen.fontSize * this.#area.clientWidth /
      (screen.size.cols * screen.cell.width);
    const fittedSize = Math.min(
      FONT_SIZE_PX,
      Math.max(PHONE.matches ? 1 : MIN_FITTED_FONT_SIZE_PX, fitting),
    );
    // Glyphs do not scale exactly, so growing by a little could make the text overflow and shrink.
    const shouldGrow = fittedSize > screen.fontSize * 1.03 || fittedSize === FONT_SIZE_PX;
    const storedSize = getStoredFontSize();
    if (storedSize) screen.fontSize = storedSize;
    else if (fittedSize < screen.fontSize || shouldGrow) {
      screen.fontSize = Math.floor(fittedSize * 20) / 20;
    }
    const { style } = this.#area;
    style.setProperty("--font-size", `${screen.fontSize}px`);
    style.setProperty("--row-height", `${screen.cell.height}px`);
    style.setProperty("--cols", String(screen.size.cols));
  }

  /** The cursor's position in the scrolled content. */
  #getCursorRect(): { top: number; bottom: number; left: number } {
    const { cursor, cell } = this.#screen;
    const top = this.#live.offsetTop + cursor.row * cell.height;
    return { top, bottom: top + cell.height, left: cursor.col * cell.width };
  }
}

/** The font size in pixels that the user has selected, or `undefined` for the automatic one. */
function getStoredFontSize(): number | undefined {
  return Number(localStorage.getItem("fontSize")) || undefined;
}

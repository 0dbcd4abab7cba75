import { DEFAULT_SIZE } from "../../base/size.ts";
import { ansiRow } from "../../formats/write/ansi_row.ts";
import { ERASE_SCREEN, type ScreenMessage, type Scrolled } from "../../http/attach/protocol.ts";
import { ModeTracker } from "../io/mode_tracker.ts";
import { getWindowSize } from "../io/user_terminal.ts";

const ENABLE_AUTOWRAP = "\x1b[?7h";
const OMISSION_NOTICE =
  "\x1b[2m[Output is omitted here: the session retains only the latest.]\x1b[0m";

/**
 * Produces the output that shows a session in the user's terminal. It uses the main screen as the
 * program does, so that the session's earlier lines are in the terminal's own scrollback.
 */
export class AttachedDisplay {
  readonly #modes = new ModeTracker();
  #inAltScreen = false;

  /** Scrolls the user's own screen content into the scrollback. */
  open(): string {
    return scrollCursorToTop();
  }

  /** Renders one message. */
  render({ data, altScreen, scrolled }: ScreenMessage): Uint8Array {
    const scrollback = scrolled ? this.#switchScreen(false) + renderScrollback(scrolled) : "";
    const output = new TextEncoder().encode(scrollback + this.#switchScreen(altScreen) + data);
    this.#modes.feed(output);
    return output;
  }

  /** Restores the terminal's modes, and moves the cursor to the start of an empty row. */
  close(): string {
    return `${this.#modes.getResetSequence()}\r\n\x1b[J`;
  }

  #switchScreen(altScreen: boolean): string {
    if (altScreen === this.#inAltScreen) return "";
    this.#inAltScreen = altScreen;
    // Each screen has its own keyboard flags. A message sets those of the screen that it is for.
    return `${this.#modes.getKeyboardReset()}\x1b[?1049${altScreen ? "h" : "l"}`;
  }
}

function renderScrollback({ lines, dropped }: Scrolled): string {
  const rows = [...dropped ? [OMISSION_NOTICE] : [], ...lines.map(ansiRow)];
  return ERASE_SCREEN + ENABLE_AUTOWRAP + rows.map((row) => `${row}\r\n`).join("") +
    scrollCursorToTop();
}

/** Scrolls until the cursor's row, wherever it is, is the window's first. */
function scrollCursorToTop(): string {
  return "\n".repeat((getWindowSize() ?? DEFAULT_SIZE).rows - 1) + "\x1b[H";
}

import { getViewportSize, type PtySize } from "../base/size.ts";
import { LiveTerminal } from "../terminal/live_terminal.ts";

/** A session's screen. Resizing it resizes the session, so the two never differ in size. */
export class SessionTerminal extends LiveTerminal {
  resizeSession: (size: PtySize) => void = () => {};

  override resize(size: PtySize): void {
    this.resizeSession(getViewportSize(size));
  }

  /** Resizes only the screen. */
  resizeScreen(size: PtySize): void {
    super.resize(size);
  }
}

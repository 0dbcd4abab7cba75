// The terminal that this command runs in.
import { isatty } from "node:tty";
import { getViewportSize, MAX_VIEWPORT, type PtySize } from "../../base/size.ts";
import { makeRaw } from "../../pty/io/host_terminal.ts";

/** Returns the window's size, or `undefined` unless stdout is a terminal that has one. */
export function getWindowSize(): PtySize | undefined {
  if (!isatty(1)) return;
  const [cols, rows] = process.stdout.getWindowSize().map((count) => Math.min(count, MAX_VIEWPORT));
  return rows && cols ? getViewportSize({ rows, cols }) : undefined;
}

/** Calls `listener` with each new size of the window, until the result is disposed. */
export function onWindowResize(listener: (size: PtySize) => void): Disposable {
  const onResize = (): void => {
    const size = getWindowSize();
    if (size) listener(size);
  };
  process.stdout.on("resize", onResize);
  return { [Symbol.dispose]: () => void process.stdout.off("resize", onResize) };
}

/** Puts stdin in raw mode and calls `listener` with its bytes, until disposal or exit. */
export function captureKeyboard(listener: (keys: Uint8Array) => void): Disposable {
  const restore = makeRaw(0);
  process.on("exit", restore);
  // A hangup causes a read error, and is handled as a signal.
  process.stdin.on("data", listener).on("error", () => {});
  return {
    [Symbol.dispose](): void {
      process.stdin.off("data", listener).pause();
      process.off("exit", restore);
      restore();
    },
  };
}

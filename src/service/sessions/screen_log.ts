import type { LiveTerminal } from "../../terminal/live_terminal.ts";
import { diffLines } from "../../terminal/screen/diff_lines.ts";
import type { PtySize, ScreenUpdate } from "../../terminal/types.ts";
import { LIMITS } from "../limits.ts";

/** The text of a screen at one revision. */
export interface ScreenSnapshot {
  revision: number;
  lines: string[];
  size: PtySize;
  altScreen: boolean;
}

/** Who receives a snapshot: the caller of an operation, or the subscriber of an event stream. */
export type ScreenConsumer = "request" | "stream";

// All sessions share one counter, which starts at the current time. A revision from an earlier
// session or server with the same name is then unknown, instead of producing a wrong diff.
let lastRevision = 0;

/** The recent snapshots of one terminal, so that each client can choose its own diff baseline. */
export class ScreenLog {
  readonly #terminal: LiveTerminal;
  /** Separate, because a stream would evict the baselines of all requests within a second. */
  readonly #baselines = { request: new BaselineCache(), stream: new BaselineCache() };
  #latest?: ScreenSnapshot;
  #terminalRevision = -1;

  constructor(terminal: LiveTerminal) {
    this.#terminal = terminal;
  }

  /** Returns the current screen: the same object as long as the screen does not change. */
  capture(consumer: ScreenConsumer = "request"): ScreenSnapshot {
    const terminal = this.#terminal;
    const terminalRevision = terminal.revision;
    if (!this.#latest || terminalRevision !== this.#terminalRevision) {
      lastRevision = (lastRevision || Date.now()) + 1;
      const { size, inAltScreen: altScreen } = terminal;
      this.#latest = { revision: lastRevision, lines: terminal.snapshot(), size, altScreen };
      this.#terminalRevision = terminalRevision;
    }
    this.#baselines[consumer].add(this.#latest);
    return this.#latest;
  }

  /** Returns the snapshot with this revision, or `undefined` if it is not retained. */
  find(revision = -1): ScreenSnapshot | undefined {
    return this.#baselines.request.screens.get(revision) ??
      this.#baselines.stream.screens.get(revision);
  }
}

/** The newest snapshots that fit the limits, by revision. */
class BaselineCache {
  readonly screens = new Map<number, ScreenSnapshot>();
  #charCount = 0;

  add(screen: ScreenSnapshot): void {
    if (this.screens.has(screen.revision)) return;
    this.screens.set(screen.revision, screen);
    this.#charCount += countChars(screen);
    for (const oldest of this.screens.values()) {
      const isWithinLimits = this.screens.size <= LIMITS.baselineCount &&
        this.#charCount <= LIMITS.baselineChars;
      if (isWithinLimits || oldest === screen) break;
      this.screens.delete(oldest.revision);
      this.#charCount -= countChars(oldest);
    }
  }
}

/** Compares two screens. Without `before`, or after a resize, it returns the full screen. */
export function diffScreens(
  before: ScreenSnapshot | undefined,
  after: ScreenSnapshot,
  threshold?: number,
): ScreenUpdate {
  return diffLines(hasSameSize(before, after) ? before?.lines : undefined, after.lines, threshold);
}

/** Whether two screens can be compared row by row. */
export function hasSameSize(before: ScreenSnapshot | undefined, after: ScreenSnapshot): boolean {
  return before?.size.rows === after.size.rows && before.size.cols === after.size.cols;
}

function countChars({ lines }: ScreenSnapshot): number {
  return lines.reduce((sum, line) => sum + line.length, 0);
}

import { clock } from "../base/clock.ts";
import { UNINDENTED_SPANS } from "../terminal/log/line_format.ts";
import type { LineLog } from "../terminal/log/line_log.ts";
import {
  type ChangeQuery,
  type Changes,
  getChanges,
  getStartCursor,
  type ReadCursor,
} from "../terminal/log/read_cursor.ts";
import { LineEmitter } from "../terminal/transcript/line_emitter.ts";
import type { Span } from "../terminal/types.ts";

/** Lines that are only redrawn are emitted at most once in this interval. */
const REDRAW_INTERVAL_MS = 1000;
/**
 * A read of the screen decodes the whole line on its first row, so one read per chunk would take
 * quadratic time. Once this many rows of that line have scrolled off, a timer reads instead.
 */
const LONG_LINE_ROWS = 50;
const LONG_LINE_INTERVAL_MS = 100;

/** Options of a {@linkcode LineObserver}. */
export interface LineObserverOptions {
  /** It must not throw, since a timer may call it. */
  onLine(spans: Span[], continues: boolean): void;
  /** Whether the lines of an alternate screen are emitted when it closes, as a pager's should be. */
  includesAltScreen: boolean;
}

/** Passes the lines of a log to a run's `onLine`, once the cursor has left them. */
export class LineObserver {
  readonly #log: LineLog;
  readonly #emitter: LineEmitter;
  readonly #options: LineObserverOptions;
  /** Lines that were read during emulation, when no callback may run. */
  readonly #queue: Changes<Span[]>[] = [];
  #cursor: ReadCursor;
  #lastEmitTime = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(log: LineLog, options: LineObserverOptions) {
    this.#log = log;
    this.#options = options;
    this.#emitter = new LineEmitter(options.onLine);
    this.#cursor = getStartCursor(log);
    log.beforeEviction.add(() => {
      this.#enqueue(this.#read("buffer", options.includesAltScreen || log.alt?.isOverCapacity));
    });
    if (!options.includesAltScreen) return;
    log.beforeAltScreenEnd.add(() => this.#enqueue(this.#read("content")));
  }

  /** Emits the finished lines. Call it after each chunk of output. */
  update(): void {
    this.#log.flush();
    if (this.#log.headRows.length < LONG_LINE_ROWS) return this.#emitFinishedLines();
    this.#scheduleEmit(LONG_LINE_INTERVAL_MS);
    this.#emitQueue();
  }

  /** Emits the remaining lines, the unfinished one and an open alternate screen included. */
  end(): void {
    clock.clearTimeout(this.#timer);
    this.#log.end();
    this.#enqueue(this.#read("content", true));
    this.#emitQueue();
    this.#emitter.end();
  }

  #emitFinishedLines(): void {
    const changes = this.#read("finished");
    const { lines, replacedCount, onScreenCount } = changes;
    const delayMs = this.#lastEmitTime + REDRAW_INTERVAL_MS - clock.now();
    const isRedraw = lines.length > 0 && lines.length === Math.min(replacedCount, onScreenCount);
    if (isRedraw && delayMs > 0) this.#scheduleEmit(delayMs);
    else this.#enqueue(changes);
    this.#emitQueue();
  }

  #scheduleEmit(delayMs: number): void {
    this.#timer ??= clock.setTimeout(() => {
      this.#timer = undefined;
      this.#log.flush();
      this.#emitFinishedLines();
    }, delayMs);
  }

  #read(
    until: ChangeQuery<Span[]>["until"],
    includesAltScreen = this.#options.includesAltScreen,
  ): Changes<Span[]> {
    // The rows of an alternate screen are final only when they scroll off, or when it closes.
    if (until === "finished" && includesAltScreen && this.#log.alt) until = "buffer";
    const screens = includesAltScreen ? "all" : "main";
    return getChanges(this.#log, this.#cursor, { format: UNINDENTED_SPANS, until, screens });
  }

  #enqueue(changes: Changes<Span[]>): void {
    this.#cursor = changes.next;
    if (changes.lines.length > 0) this.#queue.push(changes);
  }

  #emitQueue(): void {
    for (const changes of this.#queue.splice(0)) {
      this.#lastEmitTime = clock.now();
      this.#emitter.emit(changes);
    }
  }
}

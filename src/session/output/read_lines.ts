// Reads of a long range of the log, which can yield to the event loop between batches.
import { checkInteger, checkOptions } from "../../base/checks.ts";
import { createYielder } from "../../base/timers.ts";
import { appendAll } from "../../terminal/log/line_buffer.ts";
import type { Line } from "../../terminal/log/line_format.ts";
import type { LineLog } from "../../terminal/log/line_log.ts";
import {
  type ChangeQuery,
  type Changes,
  countBufferedBytes,
  getChanges,
  type ReadCursor,
} from "../../terminal/log/read_cursor.ts";
import type { HistoryOptions } from "./types.ts";

/** Decoding this much takes a few milliseconds. */
export const BATCH_BYTES = 64 * 1024;

/** A computation that yields between steps of a few milliseconds. */
export type Task<Result> = Generator<void, Result, void>;

/** Runs `task` without yielding to the event loop. */
export function runSync<Result>(task: Task<Result>): Result {
  for (;;) {
    const { done, value } = task.next();
    if (done) return value;
  }
}

/** Runs `task`, and yields to the event loop between its steps. */
export async function runAsync<Result>(task: Task<Result>, signal?: AbortSignal): Promise<Result> {
  for (const yieldIfDue = createYielder();; await yieldIfDue()) {
    signal?.throwIfAborted();
    const { done, value } = task.next();
    if (done) return value;
  }
}

/** Validates `options`, which may have `otherNames` too, and returns `maxLines`. */
export function parseMaxLines(options: HistoryOptions, otherNames: string[] = []): number {
  checkOptions(options, ["maxLines", ...otherNames]);
  const { maxLines = 0 } = options;
  checkInteger("maxLines", maxLines, 0);
  return maxLines;
}

/** `getChanges` in batches. The last step reads the screen, so the result is current. */
export function* readChanges<T extends Line>(
  log: LineLog,
  cursor: ReadCursor,
  query: ChangeQuery<T>,
): Task<Changes<T>> {
  let total: Changes<T> | undefined;
  log.flush();
  // Output may arrive as fast as it is read, so the number of batches is limited.
  for (let budget = 2 * countBufferedBytes(log, cursor);; budget -= BATCH_BYTES) {
    const isLast = budget <= 0 || countBufferedBytes(log, cursor) <= BATCH_BYTES;
    const batchQuery = isLast
      ? query
      : { ...query, until: "buffer" as const, maxBytes: BATCH_BYTES };
    const batch = getChanges(log, cursor, batchQuery);
    // After an eviction, the earlier lines are discarded too, so that the result has no gap.
    if (!total || batch.dropped) total = batch;
    else {
      for (const index of batch.pieces) total.pieces.push(total.lines.length + index);
      appendAll(total.lines, batch.lines);
    }
    cursor = batch.next;
    if (isLast) return { ...total, onScreenCount: batch.onScreenCount, next: cursor };
    yield;
  }
}

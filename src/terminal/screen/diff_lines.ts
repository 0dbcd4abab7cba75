import { checkInteger } from "../../base/checks.ts";
import type { ScreenUpdate } from "../types.ts";

/**
 * Compares two snapshots by position. Rows count from 1, and a removed line is a change to `""`.
 *
 * @param before The earlier snapshot, or `undefined` if there is none.
 * @param after The current snapshot.
 * @param threshold The most changed rows in a `diff`. Default: 10.
 * @returns `full` if `before` is `undefined` or more than `threshold` rows have changed.
 * @throws {RangeError} If `threshold` is not a non-negative integer or `Infinity`.
 */
export function diffLines(
  before: readonly string[] | undefined,
  after: readonly string[],
  threshold = 10,
): ScreenUpdate {
  checkCount("threshold", threshold);
  if (!before) return { kind: "full", lines: [...after] };
  const changes = [];
  for (let index = 0; index < Math.max(before.length, after.length); index++) {
    const text = after[index] ?? "";
    if (text !== (before[index] ?? "")) changes.push({ row: index + 1, text });
  }
  if (changes.length > threshold) return { kind: "full", lines: [...after] };
  return changes.length > 0 ? { kind: "diff", changes } : { kind: "unchanged" };
}

/** Throws unless `value` is a non-negative integer or `Infinity`. */
export function checkCount(name: string, value: number): void {
  if (value !== Infinity) checkInteger(name, value, 0);
}

import process from "node:process";

/** One comparison, with both sides measured in the same run. */
export interface Row {
  /** The operation that was measured. */
  work: string;
  /** The peer or baseline. Absent if the row is an absolute figure. */
  against?: string;
  /** A rate (`MB/s`) is better when higher, and any other unit when lower. */
  unit: string;
  ours: number;
  theirs?: number;
}

/**
 * The default export of a file in `bench/suites/`. Each function sets up its own processes, so the
 * failure of one does not affect the next.
 */
export type Suite = (() => AsyncIterable<Row>)[];

const SCALE = Number(process.env.BENCH_SCALE ?? 1);
/** After this duration, a comparison ends as soon as it has `MIN_ROUND_COUNT` samples per side. */
const COMPARISON_BUDGET_MS = 4000;
const MIN_ROUND_COUNT = 3;

/** Multiplies an iteration count or input size by `--scale`. The result is at least 1. */
export function scaleCount(count: number): number {
  return Math.max(1, Math.round(count * SCALE));
}

/** The value below which the fraction `q` of the samples lie. */
export function quantile(samples: number[], q: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * q))];
}

/** Returns the duration of `work` in ms. */
export async function measureMs(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * Samples the contenders alternately, so that drift affects all of them equally.
 *
 * @param roundCount The maximum number of samples per contender, after one warm-up round.
 * @param contenders Functions that each return one sample.
 * @returns The median sample of each contender.
 */
export async function measureSideBySide<Name extends string>(
  roundCount: number,
  contenders: Record<Name, () => number | Promise<number>>,
): Promise<Record<Name, number>> {
  const names = Object.keys(contenders) as Name[];
  for (const name of names) await contenders[name]();
  const samples = names.map((): number[] => []);
  const deadline = performance.now() + COMPARISON_BUDGET_MS;
  for (let round = 0; round < scaleCount(roundCount); round++) {
    if (round >= MIN_ROUND_COUNT && performance.now() > deadline) break;
    for (const [index, name] of names.entries()) {
      samples[index].push(await contenders[name]());
    }
  }
  return Object.fromEntries(
    names.map((name, index) => [name, quantile(samples[index], 0.5)]),
  ) as Record<Name, number>;
}

/** Creates a row from the median durations of two operations. */
export async function compareDurations(
  work: string,
  runOurs: () => unknown,
  against: string,
  runTheirs: () => unknown,
  roundCount: number,
): Promise<Row> {
  const medians = await measureSideBySide(roundCount, {
    ours: () => measureMs(runOurs),
    theirs: () => measureMs(runTheirs),
  });
  return { work, against, unit: "ms", ...medians };
}

/** Creates one row per entry of `peers`, which maps a peer's name to its figure. */
export function createRows(
  work: string,
  unit: string,
  ours: number,
  peers: Record<string, number>,
): Row[] {
  return Object.entries(peers).map(([against, theirs]) => ({ work, against, unit, ours, theirs }));
}

import type { Sample } from "../sample.ts";

/** Work of this duration ends an idle period, because its result may not be drawn yet. */
const MIN_BUSY_DURATION_MS = 20;
/** A timeout must exceed an earlier one by this much to count as a different timer. */
const TIMEOUT_TOLERANCE_MS = 5;

/** The period for which a job has been blocked with its screen unchanged. */
export interface IdlePeriod {
  idleSince: number;
  /** The time at which the screen last changed, even if the job has worked since. */
  changeTime: number;
  /** The time at which the job first blocked after the input. */
  firstBlockTime: number;
  /** Whether the thread has had a pending timer longer than a tick in this period. */
  hadLongTimer(tid?: number): boolean;
  /** The time by which a timer has expired at least once in this period. */
  getExpiryTime(timer: { kind: string; tid?: number; timeoutMs?: number }): number;
}

/** Measures for how long a job has been blocked with its screen unchanged. */
export class IdleTracker {
  #start: { time: number; revision: number; cpuTimeMs: number } | undefined;
  #firstBlockTime: number | undefined;
  #change: { time: number; revision: number } | undefined;
  #busySince: number | undefined;
  /** The longest timeout of each thread in this idle period, and when it expires after its start. */
  readonly #timers = new Map<string, { timeoutMs: number; expiryOffsetMs: number }>();

  /** Starts again after input or a resize. */
  reset(): void {
    this.#start = this.#change = this.#firstBlockTime = undefined;
  }

  /** Records whether the job is working at a sample. A brief run, as for a tick, is ignored. */
  recordWork(isWorking: boolean, { time, job }: Sample): void {
    // On a loaded machine a tick can stay runnable for long, so CPU time is the better measure.
    const isMeasured = job.some(({ state, cpuTimeMs, isNew, parentPid }) =>
      state === "running" && cpuTimeMs > 0 && !(isNew && parentPid)
    );
    this.#busySince = isWorking && !isMeasured ? this.#busySince ?? time : undefined;
    if (time - (this.#busySince ?? time) >= MIN_BUSY_DURATION_MS) this.#start = undefined;
  }

  /**
   * Extends or restarts the idle period with a sample at which the job has a reader.
   *
   * @param assumedStart A time since which the job is assumed to have been idle.
   */
  measure({ time, job, screen }: Sample, assumedStart = time): IdlePeriod {
    const cpuTimeMs = job.reduce((sum, process) => sum + process.cpuTimeMs, 0);
    let start = this.#start;
    const maxCpuTimeMs = Math.max(MIN_BUSY_DURATION_MS, (time - (start?.time ?? time)) / 4);
    if (start?.revision !== screen!.revision || cpuTimeMs - start.cpuTimeMs >= maxCpuTimeMs) {
      start = this.#start = { time, revision: screen!.revision, cpuTimeMs };
      this.#timers.clear();
    }
    if (this.#change?.revision !== start.revision) this.#change = start;
    const elapsedMs = time - start.time;
    const idleSince = Math.min(start.time, assumedStart);
    this.#firstBlockTime ??= time;
    return {
      idleSince,
      changeTime: Math.min(this.#change.time, assumedStart),
      firstBlockTime: Math.min(this.#firstBlockTime, assumedStart),
      hadLongTimer: (tid) => this.#timers.has(`timer ${tid}`),
      getExpiryTime: ({ kind, tid, timeoutMs = 0 }) => {
        const key = `${kind} ${tid}`;
        let timer = this.#timers.get(key);
        // A timeout that is no longer than an earlier one is that timer, counting down or rearmed.
        if (!timer || timeoutMs > timer.timeoutMs + TIMEOUT_TOLERANCE_MS) {
          this.#timers.set(key, timer = { timeoutMs, expiryOffsetMs: elapsedMs + timeoutMs });
        }
        return idleSince + timer.expiryOffsetMs;
      },
    };
  }
}

import { clock } from "../base/clock.ts";
import { getShellName } from "../base/shell_name.ts";
import { platform } from "../pty/platform.ts";
import type { Pty } from "../pty/pty.ts";
import type { LiveTerminal } from "../terminal/live_terminal.ts";
import { Decider, type Decision } from "./decider/decider.ts";
import { type Activity, type Job, summarizeJob } from "./job.ts";
import type { Sample } from "./sample.ts";
import { Sampler } from "./sampler.ts";
import { StatusReports } from "./status_reports.ts";
import type { Settled, SettleOptions, WaitOptions } from "./types.ts";
import { Waiter } from "./waiter.ts";

const EXITED: Settled = { state: "exited", evidence: "exit" };
/** The time for which `getStatus` resamples a program that may only be handling a tick. */
const STATUS_RETRY_MS = 10;

/** Determines whether the program on a terminal waits for input, from the best evidence available. */
export class Readiness {
  /** The time after the last `checkWaiting` at which its result changes if nothing else does. */
  nextCheckMs = Infinity;
  /** The last decision. */
  lastDecision: Decision | undefined;
  /** Is notified of each chunk of output, and of the exit. */
  readonly waiter: Waiter = new Waiter();
  /** Public so that `bench/readiness` can record its inputs. */
  readonly decider: Decider = new Decider();
  readonly #pty: Pty;
  readonly #sampler: Sampler;
  readonly #reports = new StatusReports(() => this.trackForeground());
  /** When `acceptsInput` first saw that a polling program had read the last input. */
  #lastRead: { time: number; cpuTimeMs: number } | undefined;

  /** @param terminal The screen. Without it, only the activity of the job is known. */
  constructor(pty: Pty, terminal?: LiveTerminal) {
    this.#pty = pty;
    this.#sampler = new Sampler(pty, terminal);
    terminal?.onStatus((report) => this.#reports.add(report));
    pty.exited.then(() => this.waiter.notify());
  }

  /** Call this before `bytes` are sent, and without an argument when the terminal is resized. */
  recordInput(bytes?: Uint8Array): void {
    if (bytes?.length && this.#pty.running) {
      this.decider.recordInput(this.#sampler.recordInput(bytes));
      this.#reports.recordInput();
      this.#lastRead = undefined;
    } else {
      this.#sampler.invalidate();
      this.decider.recordInput();
    }
  }

  /** Call this after each chunk of output is on the screen. */
  recordOutput(chunk: Uint8Array): void {
    this.#sampler.recordOutput(chunk);
    this.#reports.commit();
    this.waiter.notify();
  }

  /** Waits until the program waits for input or has exited. Resolves `busy` on timeout. */
  async settle({ quiet, ...options }: SettleOptions = {}): Promise<Settled> {
    const check = () => this.#pty.running ? this.checkWaiting(quiet) : EXITED;
    return await this.waiter.poll(check, { ...options, getNextCheckMs: () => this.nextCheckMs }) ??
      this.getBusyResult();
  }

  /** Returns the current state. The time since the last input or output counts as idle time. */
  async getStatus(): Promise<Settled> {
    let settled = EXITED;
    await this.waiter.poll(() => {
      if (!this.#pty.running) return settled = EXITED;
      const sample = this.getSample(this.#pty.isDrained(), true);
      settled = this.#decide(sample, undefined, this.#sampler.lastIoTime).settled;
      const mayBeTick = !sample.isDrained || sample.job.some(({ state }) => state === "running");
      return settled.state === "busy" && mayBeTick ? undefined : settled;
    }, { timeout: STATUS_RETRY_MS });
    return settled;
  }

  /**
   * Takes one sample.
   *
   * @param quiet The `quiet` option of `settle`.
   * @returns The result if the program waits for input, or `undefined` if it is busy.
   */
  checkWaiting(quiet?: number): Settled | undefined {
    this.nextCheckMs = Infinity;
    if (!this.#pty.isDrained()) return undefined;
    const { settled, remainingMs } = this.#decide(this.getSample(true), quiet);
    this.nextCheckMs = remainingMs;
    return settled.state === "waiting" ? settled : undefined;
  }

  /** Returns the result of a wait that has timed out. */
  getBusyResult(): Settled {
    const { settled } = this.#decide(this.getSample(this.#pty.isDrained(), true));
    const { reason = "the program has not been idle for long enough" } = settled;
    return { state: "busy", evidence: "timeout", reason };
  }

  /** Takes one sample without deciding. See `Sampler.getSample` for the parameters. */
  getSample(wasDrained: boolean, allowCache = false): Sample {
    const sample = this.#sampler.getSample(wasDrained, allowCache);
    sample.report = this.#reports.getReport();
    return sample;
  }

  /** The processes that the last input may have triggered, at the last inspection. */
  get lastJob(): Job {
    return this.decider.jobFilter.filterJob(this.#sampler.lastJob);
  }

  /** Whether the job is blocked reading the terminal, even if input or output is pending. */
  isReading(): boolean {
    return this.#getJobActivity().state === "reading";
  }

  /** Returns what the job is doing. Unless it is `running`, all its output has been delivered. */
  getActivity(): Activity {
    if (!this.#pty.isDrained()) return { state: "running" };
    const activity = this.#getJobActivity();
    return activity.state === "running" || this.#pty.isDrained() ? activity : { state: "running" };
  }

  /**
   * Whether the next key can be sent: the job has processed all earlier input and is not running.
   *
   * @param requireReader If true, a job that is blocked on something else does not count.
   */
  acceptsInput({ requireReader = false } = {}): boolean {
    const startTime = clock.now();
    const wasDrained = this.#pty.isDrained();
    const activity = this.#getJobActivity();
    if (activity.state === "running") return false;
    // The job may have set a mode just before it blocked.
    const isDrained = this.#pty.isDrained() && wasDrained;
    if (activity.state === "occupied") return !requireReader && !this.pollsForKeys;
    if (!isDrained || !this.pollsForKeys) return isDrained;
    // The reading thread may overwrite a key that the polling thread has not yet collected.
    const cpuTimeMs = this.lastJob.reduce((sum, process) => sum + process.cpuTimeMs, 0);
    const read = this.#lastRead ??= { time: clock.now(), cpuTimeMs };
    const isSleeping = this.lastJob.some(({ timers }) => timers.some(({ isSleep }) => isSleep));
    const hasPolled = !isSleeping || cpuTimeMs !== read.cpuTimeMs;
    return hasPolled && startTime - read.time > 2 * this.#sampler.poller!.intervalMs;
  }

  /** Whether the reader's main thread polls for keys between sleeps. */
  get pollsForKeys(): boolean {
    return this.#sampler.lastJob.some(({ pid }) => pid === this.#sampler.poller?.pid);
  }

  /** Waits until `acceptsInput` is true or the program has exited. Resolves false on timeout. */
  async waitUntilAcceptsInput(
    options: WaitOptions & { requireReader?: boolean },
  ): Promise<boolean> {
    const check = () => !this.#pty.running || this.acceptsInput(options) || undefined;
    return await this.waiter.poll(check, options) ?? false;
  }

  /** Returns a function that tests whether the current foreground program is still there. */
  trackForeground(): () => boolean {
    const pty = this.#pty;
    if (!pty.running) return () => false;
    const group = pty.device.getForegroundGroup();
    const job = this.#sampler.getJob();
    // Not a shell that only started the program.
    const { pid } =
      job.find(({ name, nestedTerminal }) => !nestedTerminal && !getShellName(name)) ?? job[0] ??
        pty;
    return () => pty.running && pty.device.getForegroundGroup() === group && platform.isAlive(pid);
  }

  #getJobActivity(): Activity {
    if (!this.#pty.running) return { state: "occupied" };
    // The cache misses a polling thread that has been woken but has not yet been scheduled.
    const job = this.pollsForKeys ? this.#sampler.getJob() : this.#sampler.getRecentJob();
    return summarizeJob(this.decider.jobFilter.filterJob(job));
  }

  #decide(sample: Sample, quiet?: number, idleSince?: number): Decision {
    const decision = this.lastDecision = this.decider.decide(sample, quiet, idleSince);
    if (sample.report && !decision.sample.report) this.#reports.clear();
    return decision;
  }
}

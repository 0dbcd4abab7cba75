import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { libc } from "../../ffi/libc.ts";
import { clock } from "../base/clock.ts";
import type { LongLinePolicy } from "./io/input_queue.ts";
import type { LineDiscipline } from "./io/line_discipline.ts";
import { StdinWriter } from "./io/stdin.ts";
import type { TerminalDevice } from "./io/terminal_device.ts";
import { type IoOwner, TerminalIo } from "./io/terminal_io.ts";
import type { Launched, LaunchOptions } from "./launch/launch.ts";
import { platform } from "./platform.ts";
import { waitForFilters } from "./process/filters.ts";
import { ProcessSession } from "./process/process_session.ts";
import { getSignalNumber } from "./process/signals.ts";
import type { ExitStatus, ForegroundProgram, WindowSize } from "./types.ts";

const DEFAULT_GRACE_PERIOD_MS = 2000;
/** Replies queued for a child that sends queries without reading. Later replies are dropped. */
const MAX_PENDING_REPLIES = 10_000;
const GROUP_POLL_INTERVAL_MS = 5;
const CTRL_C = 3;

/** The callbacks and policies of a {@link Pty}'s owner. */
export interface PtyHooks extends Omit<IoOwner, "onError"> {
  /** Whether `end` still terminates the processes that outlive the child. */
  ownsOrphans?: boolean;
  /** If true, the host's exit only closes the terminal, and kills no process. */
  outlivesHost?: boolean;
  /** Whether `exited` waits for the promises of `onStdoutLine` and `onResize`. */
  awaitsObserver?: boolean;
}

/** A child on a pseudoterminal: its input, output, signals and exit. */
export class Pty {
  /** Resolves when the child and its filters have exited and their last output is delivered. */
  readonly exited: Promise<ExitStatus>;
  /** The first error of the observer or of `stdin`. It terminates the child. */
  failure: { error: unknown } | undefined;
  /** Valid only while `running` is true. */
  readonly device: TerminalDevice;
  readonly io: TerminalIo;
  readonly #session: ProcessSession;
  readonly #stdin: StdinWriter | undefined;
  readonly #gracePeriodMs: number;
  #hasChildExited = false;
  #pendingReplyCount = 0;
  /** The last signal to the child's process group, and the end of its grace period. */
  #groupSignal: { signal: number; deadline: number } | undefined;
  /** Set by `end`. Resolves when no process remains, which is before `#ending`. */
  #terminating: Promise<void> | undefined;
  #ending: Promise<void> | undefined;

  /** Takes ownership of the child that `launch` has just started. */
  constructor(launched: Launched, options: LaunchOptions, hooks: PtyHooks) {
    const { device, stdinPipe } = launched;
    const onError = (error: unknown) => {
      this.failure ??= { error };
      this.end("SIGTERM");
    };
    this.device = device;
    this.#gracePeriodMs = options.gracePeriod ?? DEFAULT_GRACE_PERIOD_MS;
    this.io = new TerminalIo(device, options, { ...hooks, onError });
    if (stdinPipe !== undefined) this.#stdin = new StdinWriter(stdinPipe, options.stdin!, onError);
    const { promise, resolve } = Promise.withResolvers<ExitStatus>();
    this.exited = promise;
    this.#session = new ProcessSession(launched, {
      io: this.io,
      outlivesHost: hooks.outlivesHost,
      onExit: (status) => resolve(this.#finish(status, hooks)),
      hangUp: () => void this.hangUp(),
    });
  }

  /** The child's pid, which is also its process group id. */
  get pid(): number {
    return this.#session.child.pid;
  }

  /** False once the child's exit is detected or its terminal is closed. */
  get running(): boolean {
    return !this.#hasChildExited && this.io.isOpen;
  }

  /** Whether processes have outlived the child that `end` would terminate. */
  get hasOrphans(): boolean {
    return !this.running && !this.#session.isReleased;
  }

  /** Whether emulation has delayed `end` for so long that the remaining output should be skipped. */
  get shouldSkipEmulation(): boolean {
    return this.io.output.shouldSkipEmulation;
  }

  /** The result of `end`, or `undefined` if it has not been called. */
  get ending(): Promise<void> | undefined {
    return this.#ending;
  }

  /** Resolves true when the kernel has accepted `bytes`, or false if the child exited first. */
  write(bytes: Uint8Array, longLines: LongLinePolicy): Promise<boolean> {
    if (bytes.includes(CTRL_C) && this.getDiscipline()?.signalKeys.includes(CTRL_C)) {
      this.#recordGroupSignal(constants.signals.SIGINT);
    }
    return this.io.write(bytes, longLines);
  }

  /** See `InputQueue.announceKeys`. */
  announceKeys(keys: string[], sent: Promise<unknown>): void {
    this.io.input.announceKeys(keys, sent);
  }

  /** Writes the reply to one of the child's terminal queries. */
  reply(bytes: Uint8Array): void {
    if (this.#pendingReplyCount >= MAX_PENDING_REPLIES) return;
    const written = this.io.input.push(bytes, "split");
    if (!this.io.input.hasPending) return;
    this.#pendingReplyCount++;
    written.then(() => this.#pendingReplyCount--);
  }

  /** Sets the terminal's size. */
  resize(size: WindowSize): void {
    this.io.resize(size);
  }

  /** Sends the named signal to the child only. */
  kill(signal: string): void {
    this.#session.child.kill(getSignalNumber(signal));
  }

  /** Sends the named signal to the child's process group. */
  signalGroup(name: string): void {
    const signal = getSignalNumber(name);
    if (!this.#session.child.isAlive) return;
    libc.kill(-this.pid, signal);
    if (/HUP|INT|QUIT|TERM/.test(name)) this.#recordGroupSignal(signal);
  }

  /** Returns the foreground program, or `undefined` unless `running` is true. */
  getForegroundProgram(): ForegroundProgram | undefined {
    return this.running ? this.device.getForegroundProgram() : undefined;
  }

  /** Returns the current line discipline, or `undefined` unless `running` is true. */
  getDiscipline(): LineDiscipline | undefined {
    return this.running ? this.device.getDiscipline() : undefined;
  }

  /** Delivers pending output. Returns whether there was none, and all input has been read. */
  isDrained(): boolean {
    const { input, output } = this.io;
    if (!this.running || output.isPaused) return false;
    // Input is checked first, because its delivery produces the echo.
    const hasUnreadInput = input.hasPending || this.device.hasUnreadInput();
    return !output.read() && !hasUnreadInput;
  }

  /** Delivers pending output and detects an exit now, without waiting for the event loop. */
  pollEvents(): void {
    this.io.output.readAvailable();
    this.#session.child.checkExit();
  }

  /**
   * Terminates every process on the terminal: with `signal`, and with SIGKILL after the grace period.
   * Resolves when they have exited and the last output is delivered.
   */
  end(signal: string): Promise<void> {
    return this.#ending ??= this.#end(signal);
  }

  /** Closes the terminal without sending a signal. Resolves when its last output is delivered. */
  hangUp(): Promise<void> {
    if (!this.io.isOpen) return this.io.close();
    this.#stdin?.close();
    const closed = this.io.close();
    // In this order, the kernel also sends SIGCONT to a stopped foreground job.
    this.#session.endLeader();
    return closed;
  }

  async #end(signal: string): Promise<void> {
    const timer = this.#gracePeriodMs === Infinity
      ? undefined
      : clock.setTimeout(() => this.io.output.disableBackpressure(), this.#gracePeriodMs);
    this.#terminating = this.#session.terminate(getSignalNumber(signal), this.#gracePeriodMs);
    await this.#terminating;
    await this.exited;
    clock.clearTimeout(timer);
    this.#session.release();
  }

  async #finish(status: ExitStatus, hooks: PtyHooks): Promise<ExitStatus> {
    const session = this.#session;
    this.#hasChildExited = true;
    this.io.input.close();
    const isCancelled = () => !!this.#ending || !this.io.isOpen;
    const isHeldOpen = () => !isCancelled() && this.device.isHeldOpen();
    const mayHaveOrphans = session.mayHaveOrphans();
    if (mayHaveOrphans) await this.#waitForSignalledGroup(isCancelled);
    // Otherwise the session is empty, so the leader can exit while the terminal is being closed.
    else session.endLeader();
    if (mayHaveOrphans || isHeldOpen()) await waitForFilters(session, this.io, isCancelled);
    const heldOpen = isHeldOpen();
    // Closing the terminal sends SIGHUP, which would cut short the other processes' grace period.
    if (this.#terminating) await this.#terminating;
    await this.hangUp();
    if (hooks.awaitsObserver) await this.io.output.waitForObserver();
    const keepsOrphans = hooks.ownsOrphans && !this.#ending &&
      (await session.listProcesses()).members.length > 0;
    if (!keepsOrphans && !this.#ending) session.release();
    return heldOpen ? { ...status, heldOpen } : status;
  }

  #recordGroupSignal(signal: number): void {
    this.#groupSignal = { signal, deadline: clock.now() + this.#gracePeriodMs };
  }

  /** After Ctrl+C, a wrapper such as npm can exit while its server is still handling the signal. */
  async #waitForSignalledGroup(isCancelled: () => boolean): Promise<void> {
    const { signal = 0, deadline = 0 } = this.#groupSignal ?? {};
    const isHandlingSignal = (pid: number) =>
      libc.getpgid(pid) === this.pid && platform.acceptsSignal(pid, signal);
    while (clock.now() < deadline && !isCancelled()) {
      if (!(await this.#session.listProcesses()).members.some(isHandlingSignal)) return;
      await sleep(GROUP_POLL_INTERVAL_MS);
    }
  }
}

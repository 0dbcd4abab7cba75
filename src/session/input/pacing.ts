import { clock } from "../../base/clock.ts";
import { hasQuirk } from "../../base/quirks.ts";
import type { LongLinePolicy } from "../../pty/io/input_queue.ts";
import type { Pty } from "../../pty/pty.ts";
import { isHidden, type Job } from "../../readiness/job.ts";
import type { Readiness } from "../../readiness/readiness.ts";
import type { Output } from "../output/output.ts";

/** The longest wait for a program to start, to process a line, and to process a key. */
const MAX_WAIT_MS = { start: 2000, line: 1000, key: 100 };
/** A program may treat a key within this time of the last as part of a paste or a sequence. */
const BURST_MS = 150;
const BURST_CHECK_MS = 4;
/** A program that has written this much output has certainly started. */
const STARTUP_OUTPUT_BYTES = 64 * 1024;
const ENTER = 0x0d;
const ESCAPE = 0x1b;
const SPACE = 0x20;

/** The input that was sent last. */
interface LastInput {
  time: number;
  lastByte: number;
  isText: boolean;
  wasRaw: boolean;
  /** The number of bytes of output before it. */
  outputByteCount: number;
}

/** Delays input until the program has processed the previous input. */
export class Pacing {
  /** The `keyDelay` option: the minimum time between keys. */
  readonly keyDelayMs: number;
  readonly #pty: Pty;
  readonly #readiness: Readiness;
  readonly #output: Output;
  readonly #startTime = clock.now();
  #last: LastInput | undefined;
  /** The process group that last reported its state. */
  #reportingGroup: number | undefined;

  constructor(pty: Pty, readiness: Readiness, output: Output, keyDelayMs = 0) {
    this.keyDelayMs = keyDelayMs;
    this.#pty = pty;
    this.#readiness = readiness;
    this.#output = output;
    output.terminal.onStatus((report) => {
      if (report.source !== "status" || report.id || !pty.running) return;
      this.#reportingGroup = report.state === "clear" ? undefined : pty.device.getForegroundGroup();
    });
  }

  /**
   * Whether the program may treat fast typing as a paste, and an Enter soon after as a line break.
   * That cannot be observed. Coding agents do it, and they are the programs that report a state.
   */
  get detectsPastes(): boolean {
    if (this.#readiness.lastJob.some(({ name }) => hasQuirk(name, "detectsPastes"))) return true;
    return this.#reportingGroup !== undefined && this.#output.terminal.modes.bracketedPaste &&
      this.#pty.running && this.#pty.device.getForegroundGroup() === this.#reportingGroup;
  }

  /**
   * Writes `bytes`. Resolves true once the kernel has accepted them, or false if the child exits.
   *
   * @param legacyBytes The same input without a keyboard protocol, in which Enter is one byte.
   */
  async send(bytes: Uint8Array, longLines: LongLinePolicy, legacyBytes = bytes): Promise<boolean> {
    // Read first, because the program may leave raw mode as soon as it has the input.
    const wasRaw = !this.#pty.getDiscipline()?.canonical;
    const isAccepted = await this.#pty.write(bytes, longLines);
    const lastByte = legacyBytes.at(-1) ?? 0;
    const isText = lastByte >= SPACE && legacyBytes[0] !== ESCAPE;
    const outputByteCount = this.#output.byteCount;
    this.#last = { time: clock.now(), lastByte, isText, wasRaw, outputByteCount };
    return isAccepted;
  }

  /**
   * Waits until the program has started, or has processed the last input.
   *
   * @param nextText The text that is about to be sent.
   * @returns False if the program is not keeping up.
   */
  async waitBeforeInput(nextText = ""): Promise<boolean> {
    if (!this.#last) {
      return this.#output.byteCount >= STARTUP_OUTPUT_BYTES ||
        await this.#waitUntilProcessed(this.#startTime + MAX_WAIT_MS.start);
    }
    const { time, lastByte, wasRaw } = this.#last;
    const { canonical, signalKeys = [] } = this.#pty.getDiscipline() ?? {};
    // A signal key overtakes earlier input, and makes the kernel discard it.
    const hasSignal = signalKeys.includes(lastByte) || signalKeys.includes(nextText.charCodeAt(0));
    // Between two questions a wizard is in canonical mode, and loses keys that are queued there.
    if (canonical && !wasRaw && !hasSignal) return true;
    // A program that polls for keys keeps only the last one, so it gets more time.
    const isSlow = !hasSignal && (lastByte === ENTER || this.#readiness.pollsForKeys);
    const deadline = time + (isSlow ? MAX_WAIT_MS.line : MAX_WAIT_MS.key);
    // A key that follows an Escape too closely is read as Alt and that key.
    return await this.#waitUntilProcessed(
      deadline,
      lastByte === ESCAPE ? hasShortTimer : undefined,
    );
  }

  /** Waits before the Enter of a line. Ink treats an Enter that arrives with the text as a paste. */
  async waitBeforeEnter(): Promise<void> {
    // In canonical mode the kernel delivers the line in one read anyway.
    if (this.#pty.getDiscipline()?.canonical) return;
    const { time, outputByteCount } = this.#last!;
    const isPending = (job: Job) =>
      hasShortTimer(job) || (mayRelay(job) && this.#output.byteCount === outputByteCount);
    await this.#waitUntilProcessed(time + MAX_WAIT_MS.line, isPending);
  }

  /** Before Enter or Tab, lets a program that detects pastes see that the typing has stopped. */
  async waitForEndOfBurst(): Promise<void> {
    if (!this.#last?.isText || !this.detectsPastes) return;
    const deadline = this.#last.time + MAX_WAIT_MS.line;
    if (clock.now() > deadline) return;
    await this.#waitUntilProcessed(deadline);
    const activity = this.#readiness.getActivity();
    if (!(activity.state === "reading" && activity.shell)) await this.#sleep(BURST_MS);
  }

  /** Waits until `keyDelayMs` has passed since the last input. */
  async waitForKeyDelay(): Promise<void> {
    await this.#sleep((this.#last?.time ?? -Infinity) + this.keyDelayMs - clock.now());
  }

  /** Waits until the program accepts input, and then up to `BURST_MS` while `isPending` is true. */
  async #waitUntilProcessed(deadline: number, isPending?: (job: Job) => boolean): Promise<boolean> {
    const readiness = this.#readiness;
    const timeout = deadline - clock.now();
    if (timeout <= 0) return true;
    if (!await readiness.waitUntilAcceptsInput({ timeout })) return false;
    if (isPending?.(readiness.lastJob)) {
      const check = () => (readiness.acceptsInput() && !isPending(readiness.lastJob)) || undefined;
      await readiness.waiter.poll(check, {
        timeout: BURST_MS,
        getNextCheckMs: () => BURST_CHECK_MS,
      });
    }
    return true;
  }

  /** Ends early if the child exits. */
  async #sleep(timeout: number): Promise<void> {
    if (timeout <= 0) return;
    await this.#readiness.waiter.poll(() => !this.#pty.running || undefined, { timeout });
  }
}

function hasShortTimer(job: Job): boolean {
  return job.some(({ readMode }) => readMode) &&
    job.some(({ nestedTerminal, timers }) =>
      !nestedTerminal && timers.some(({ timeoutMs }) => timeoutMs <= BURST_MS)
    );
}

/** Whether the reader may forward its input to something that cannot be inspected. */
function mayRelay(job: Job): boolean {
  return job.some((process) => isHidden(process) || process.channels.length > 0) &&
    job.some((process) => isHidden(process) || process.readMode);
}

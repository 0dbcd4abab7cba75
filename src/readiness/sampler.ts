import { Buffer } from "node:buffer";
import process from "node:process";
import { clock } from "../base/clock.ts";
import { hasQuirk } from "../base/quirks.ts";
import { getShellName } from "../base/shell_name.ts";
import type { Pty } from "../pty/pty.ts";
import type { LiveTerminal } from "../terminal/live_terminal.ts";
import { type CursorLine, getCursorLine } from "../terminal/prompt/cursor_line.ts";
import { LibprocInspector } from "./darwin/libproc_inspector.ts";
import { isHidden, type Job, type JobInspector, mayRead } from "./job.ts";
import { ProcInspector } from "./linux/proc_inspector.ts";
import { endsLine, type OutputSummary, type Sample, type SentInput } from "./sample.ts";

/** A line editor disables bracketed paste when it accepts a line. */
const EDITOR_OFF_BYTES = Buffer.from("\x1b[?2004l");
const CSI = Buffer.from("\x1b[");
const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;
const ESCAPE = 0x1b;
/** How much of the end of a chunk is searched for the start of its last line. */
const MAX_PROMPT_BYTES = 256;
/** The longest sleep of a program that polls for keys. */
const MAX_POLL_INTERVAL_MS = 100;
const KEYS: Record<number, SentInput["key"]> = {
  [CARRIAGE_RETURN]: "enter",
  [LINE_FEED]: "enter",
  0x03: "interrupt",
  0x04: "interrupt",
  [ESCAPE]: "escape",
};
/** Ctrl+Space, Ctrl+A, Ctrl+B, Ctrl+W and Ctrl+\. */
const PREFIX_KEYS = [0x00, 0x01, 0x02, 0x17, 0x1c];

/** Takes samples of a job and its terminal. It does all the I/O on which the decider depends. */
export class Sampler {
  /** The time of the last input, output or resize. */
  lastIoTime: number = clock.now();
  /** The job at the last inspection. */
  lastJob: Job = [];
  /** The last reader whose main thread was seen to poll for keys between short sleeps. */
  poller: { pid: number; intervalMs: number } | undefined;
  readonly #pty: Pty;
  readonly #terminal: LiveTerminal | undefined;
  readonly #inspector: JobInspector;
  /** Whether there has been input or output since `lastJob` was inspected. */
  #isJobStale = true;
  /** The cursor's line, cached until the next output. */
  #line: CursorLine | undefined;
  #isAtLineStart = true;
  #output: OutputSummary = { hasReply: false, hasClosedEditor: false };
  /** The number of line feeds that the echo of the last input has yet to produce. */
  #pendingEchoCount = 0;

  constructor(pty: Pty, terminal?: LiveTerminal) {
    this.#pty = pty;
    this.#terminal = terminal;
    const Inspector = process.platform === "darwin" ? LibprocInspector : ProcInspector;
    this.#inspector = new Inspector(pty.pid, pty.device);
  }

  /** Discards the cached job and line. */
  invalidate(): void {
    this.lastIoTime = clock.now();
    this.#isJobStale = true;
    this.#line = undefined;
  }

  /** Records input that is about to be sent, and describes it for the decider. */
  recordInput(bytes: Uint8Array): SentInput {
    const key = KEYS[bytes.at(-1)!] ?? (PREFIX_KEYS.includes(bytes[0]) ? "prefix" : "other");
    const lineCount = bytes.reduce((count, byte) => count + Number(KEYS[byte] === "enter"), 0);
    const input = {
      time: clock.now(),
      key,
      isMultiline: bytes[0] !== ESCAPE && lineCount > Number(key === "enter"),
      canonical: this.#pty.device.getDiscipline().canonical,
      line: this.#isAtLineStart ? this.#getLine() : undefined,
      job: this.lastJob,
    };
    this.#inspector.recordInput();
    this.lastIoTime = input.time;
    this.#isJobStale = true;
    this.#isAtLineStart = endsLine(key);
    this.#pendingEchoCount = lineCount;
    this.#output = { hasReply: false, hasClosedEditor: false };
    return input;
  }

  /** Records a chunk of output that is already on the screen. */
  recordOutput(chunk: Uint8Array): void {
    this.invalidate();
    const output = this.#output;
    output.lastTime = this.lastIoTime;
    for (let index = 0; !output.hasReply && (index = chunk.indexOf(LINE_FEED, index) + 1) > 0;) {
      output.hasReply = --this.#pendingEchoCount < 0;
    }
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    const tail = bytes.subarray(-MAX_PROMPT_BYTES);
    const lineStart = Math.max(tail.lastIndexOf(LINE_FEED), tail.lastIndexOf(CARRIAGE_RETURN)) + 1;
    output.hasCsiInLine = tail.includes(CSI, lineStart) || (!lineStart && output.hasCsiInLine);
    // The mode can be disabled and enabled again within one chunk, so the screen cannot show this.
    output.hasClosedEditor ||= this.#isAtLineStart && bytes.includes(EDITOR_OFF_BYTES);
  }

  /** Returns the job at the last inspection if none of it has run since, or else inspects it. */
  getRecentJob(): Job {
    const isCurrent = !this.#isJobStale && this.#pty.running && this.lastJob.length > 0 &&
      this.lastJob.every(({ state }) => state !== "running") && this.#inspector.isUnchanged();
    return isCurrent ? this.lastJob : this.getJob();
  }

  /** Inspects the job. */
  getJob(): Job {
    if (!this.#pty.running) return [];
    this.#isJobStale = false;
    const job = this.#inspector.getJob();
    const isCanonical = () => this.#pty.device.getDiscipline().canonical;
    if (job.some(isHidden)) return this.lastJob = inferFromNames(job, isCanonical());
    for (const process of job) {
      const sleepMs = process.timers.find(({ isSleep }) => isSleep)?.timeoutMs ?? Infinity;
      if (sleepMs > MAX_POLL_INTERVAL_MS || process.nestedTerminal) continue;
      // A full-screen program that only sleeps briefly is reading between its sleeps.
      const isFullScreen = job.length === 1 && this.#terminal?.inAltScreen && !isCanonical();
      if (process.state === "asleep" && isFullScreen) process.state = "hidden";
      // A shorter sleep is the back-off of a spin lock.
      if (!mayRead(process) || sleepMs < 1) continue;
      const knownMs = this.poller?.pid === process.pid ? this.poller.intervalMs : 0;
      this.poller = { pid: process.pid, intervalMs: Math.max(sleepMs, knownMs) };
    }
    return this.lastJob = job;
  }

  /**
   * Takes a sample.
   *
   * @param wasDrained What `Pty.isDrained` has just returned.
   * @param allowCache Whether to use `getRecentJob`, which misses a thread that is about to run.
   */
  getSample(wasDrained: boolean, allowCache = false): Sample {
    const startTime = clock.now();
    // A job with no reader must run before it can wait for input, so a long sleep is cheap to poll.
    const isAsleep = this.lastJob.some(({ state }) => state === "asleep") &&
      !this.lastJob.some(mayRead);
    const job = allowCache || isAsleep ? this.getRecentJob() : this.getJob();
    // Checked again, because the job may have written output just before it blocked.
    const isDrained = this.#pty.isDrained() && wasDrained;
    const { canonical = false, echo = false } = this.#pty.getDiscipline() ?? {};
    const line = isDrained && job.some(mayRead) ? this.#getLine() : undefined;
    return {
      time: clock.now(),
      startTime,
      job,
      canonical,
      echo,
      isDrained,
      isFrameOpen: !!this.#terminal?.frameTimeLeft,
      screen: line && { revision: this.#terminal!.revision, line },
      output: { ...this.#output },
    };
  }

  #getLine(): CursorLine | undefined {
    return this.#line ??= this.#terminal && getCursorLine(this.#terminal);
  }
}

/**
 * Infers the states of hidden processes from their names.
 *
 * @param canonical Whether the session's terminal is in canonical mode.
 */
export function inferFromNames(job: Job, canonical: boolean): Job {
  return job.map((process) => {
    if (!isHidden(process)) return process;
    if (hasQuirk(process.name, "onlySleeps")) return { ...process, state: "asleep" };
    // A blocked shell in raw mode with no child to wait for can only be in its line editor.
    const isEditing = job.length === 1 && !canonical && !process.hasChildren &&
      getShellName(process.name);
    return isEditing ? { ...process, state: "blocked", readMode: "multiplexed" } : process;
  });
}

// Lists what could wake a job other than input, and computes how long to wait for each source.
import { hasQuirk } from "../../base/quirks.ts";
import { getShellName } from "../../base/shell_name.ts";
import { getReaderAncestors, getWorkers, hostsTerminal, isHidden } from "../job.ts";
import type { Job, JobProcess } from "../job.ts";
import { endsLine, type Sample, type SentInput } from "../sample.ts";
import type { IdlePeriod } from "./idle_tracker.ts";
import { type PromptAnalysis, readsWithoutPrompt } from "./prompt_tracker.ts";

/** The longest timer that can delay the response to a key: a debounce, or the wait after Escape. */
export const MAX_DEBOUNCE_MS = 1050;
/** The longest timer that can delay the response to a line, and the limit for work at a prompt. */
export const MAX_DELAY_MS = 3000;
/** The limit for a request or a timer where the screen shows no response at all. */
const MAX_RESPONSE_MS = 10_000;
/** The margin for the resolution of the kernel's timers and TCP timestamps. */
const MARGIN_MS = 10;
/** The kernel forwards the output of a nested terminal up to this long after the write returns. */
const NESTED_OUTPUT_DELAY_MS = 25;

/** Something other than input that can wake a process. */
export interface WakeSource {
  /**
   * - `process`: it runs or sleeps.
   * - `tick`: a timer within the quiet period, such as a frame, a poll or a short debounce.
   * - `timer`: a longer timer.
   * - `request`: a TCP connection that has sent data and has received nothing since.
   * - `opaque`: a hidden process, or a channel to a peer that cannot be inspected.
   */
  kind: "process" | "tick" | "timer" | "request" | "opaque";
  process: JobProcess;
  /** These three describe a tick or a timer. See `ThreadTimer`. */
  tid?: number;
  timeoutMs?: number;
  isAuxiliary?: boolean;
  /** For a TCP connection, the time since it last sent data. */
  sendAgeMs?: number;
}

/** What the job was like at the last sample before the input at which it was waiting. */
export interface Baseline {
  sources: WakeSource[];
  /** Whether it gave no reply to a line, and so collects lines, as `sort` does. */
  collectsLines?: boolean;
  /** Whether its screen was changing continuously. */
  isAnimating?: boolean;
  /** Whether it was assumed to read although its prompt was missing. */
  isPromptMissing?: boolean;
}

/** The facts on which the deadline of a wake source depends. */
export interface WakeContext extends IdlePeriod {
  sample: Sample;
  input: SentInput;
  prompt: PromptAnalysis;
  sources: WakeSource[];
  baseline: Baseline;
  /** Whether there has been output since the input, other than the echo of a line. */
  hasResponded: boolean;
  quietMs: number;
  /** Whether the caller has set `quietMs`, which must then not be shortened. */
  isQuietExplicit: boolean;
}

/** Lists every wake source of `job`. Timers of at most `quietMs` are ticks. */
export function getWakeSources(job: Job, quietMs: number): WakeSource[] {
  const workers = getWorkers(job);
  const ancestors = getReaderAncestors(job);
  return job.flatMap((process): WakeSource[] => {
    const { pid, name, state, readMode, channels, timers } = process;
    const isWorking = workers.includes(process) || state === "running" || state === "writing";
    if (isWorking) return [{ kind: "process", process }];
    const sources = channels.map((channel): WakeSource => {
      if (channel.kind === "terminal") {
        return { kind: "tick", process, timeoutMs: NESTED_OUTPUT_DELAY_MS, isAuxiliary: true };
      }
      // The protocol of a remote shell has messages that get no reply.
      if (channel.kind === "unknown" || hasQuirk(name, "remote")) {
        return { kind: "opaque", process };
      }
      const kind = channel.isUnanswered ? "request" : "opaque";
      return { kind, process, sendAgeMs: channel.sendAgeMs };
    });
    if (isHidden(process)) sources.push({ kind: "opaque", process });
    const isHost = hostsTerminal(process);
    if (ancestors.has(pid) && !readMode && !isHost) return sources;
    for (const { tid, timeoutMs, isAuxiliary } of timers) {
      const kind = timeoutMs <= quietMs ? "tick" : "timer";
      sources.push({ kind, process, tid, timeoutMs, isAuxiliary: isAuxiliary || isHost });
    }
    return sources;
  });
}

/**
 * Returns the time until which to wait for `source`, after which the answer is a guess. Returns
 * `undefined` if it is not pending: the input did not trigger it, or it has fired without output.
 */
export function getDeadline(source: WakeSource, context: WakeContext): number | undefined {
  const { sample, input, sources, baseline, prompt: { state }, idleSince, quietMs } = context;
  const { kind, process, sendAgeMs = 0 } = source;
  // The remainder of a long timer appears as a tick, and some runtimes wait for it in several parts.
  const isRemainder = kind === "tick" && state === "absent" && context.hadLongTimer(source.tid);
  if (kind === "timer" || isRemainder) return getTimerDeadline(source, context);
  if (kind === "tick") return getTickDeadline(source, context);
  if (!process.isNew && sample.time - sendAgeMs < input.time - MARGIN_MS) return undefined;
  if (kind === "opaque") return getSilenceDeadline(getRelayWaitMs(process, context), context);

  // Work beside a prompt may be background work, as may that of a program that has just started.
  const isAtPrompt = state === "reopened" || state === "returned" || state === "new";
  const isStarting = state === "visible" && sample.job.some((p) => p.isNew && p.readMode);
  if (kind === "process") {
    const isComputing = process.state === "running" && process.cpuTimeMs < MAX_RESPONSE_MS;
    if (process.readMode || !(isAtPrompt || (isStarting && !isComputing))) return Infinity;
    return isAtPrompt
      ? context.changeTime + MAX_DELAY_MS
      : context.firstBlockTime + MAX_RESPONSE_MS;
  }
  // A long poll is renewed after each reply, so only an additional request is new.
  const countRequests = (list: WakeSource[]) => list.filter((s) => s.kind === "request").length;
  const isNew = countRequests(sources) > countRequests(baseline.sources) && !baseline.collectsLines;
  const limitMs = isAtPrompt || isStarting || !endsLine(input.key) ? MAX_DELAY_MS : MAX_RESPONSE_MS;
  return Math.max(isNew ? context.firstBlockTime + limitMs : 0, idleSince + quietMs);
}

function getRelayWaitMs(process: JobProcess, context: WakeContext): number {
  const { sample, input, baseline, quietMs } = context;
  // A child that the input has made a program start is work, even if its state is hidden.
  const parent = sample.job.find(({ pid }) => pid === process.parentPid);
  if (isWorker(process) && parent && !parent.isNew && !getShellName(parent.name)) {
    return MAX_DELAY_MS;
  }
  if (isHidden(process) || input.key === "start") return quietMs;
  const hasOutput = sample.output.lastTime !== undefined;
  // The line that ends a silent read often starts work.
  const isRemoteWork = hasQuirk(process.name, "remote") && (!hasOutput || baseline.isPromptMissing);
  if (isReplyDue(context) || (isRemoteWork && input.key === "enter")) return MAX_DELAY_MS;
  // The first output takes a round trip.
  return hasOutput ? quietMs : 3 * quietMs;
}

function getTickDeadline(source: WakeSource, context: WakeContext): number | undefined {
  const { sample, input, prompt, baseline, idleSince, quietMs } = context;
  const { process, timeoutMs = 0, isAuxiliary } = source;
  // A program that leaves line editing to the kernel has no thread that draws frames.
  if (isAuxiliary && sample.canonical) return undefined;
  if (!isAuxiliary && prompt.state === "absent" && (isWorker(process) || isReplyDue(context))) {
    return idleSince + MAX_DELAY_MS;
  }
  if (!isInBaseline(source, baseline)) {
    const expiryMs = context.getExpiryTime(source) + MARGIN_MS - idleSince;
    return getSilenceDeadline(Math.max(quietMs, expiryMs), context);
  }
  // A tick hides the slower timers of its thread, such as a spinner's, so one period is too short.
  let waitMs = context.isQuietExplicit ? quietMs : quietMs / 2;
  if (!context.isQuietExplicit && context.hasResponded && input.key !== "enter") {
    waitMs = Math.min(waitMs, 2 * timeoutMs);
  }
  const deadline = getSilenceDeadline(Math.max(waitMs, timeoutMs + MARGIN_MS), context);
  const hasFired = deadline <= sample.startTime && !baseline.isAnimating && !prompt.hasNewProgress;
  return hasFired ? undefined : deadline;
}

function getTimerDeadline(source: WakeSource, context: WakeContext): number | undefined {
  const { sample, input, prompt, idleSince, hasResponded, quietMs } = context;
  const { process, tid, timeoutMs = 0, isAuxiliary } = source;
  const isLine = endsLine(input.key);
  if (isAuxiliary && input.key !== "escape") return undefined;
  // The timeout of a blocking read, as of `read -t`, only limits the wait for input.
  const isReadTimeout = tid === process.pid && readsWithoutPrompt([process]);
  if (isReadTimeout && (isLine || timeoutMs > MAX_DEBOUNCE_MS)) return undefined;
  // An old timer can hide a new one, which matters only while a reply is due.
  const mayHideReply = isReplyDue(context) && timeoutMs <= MAX_DELAY_MS;
  if (isInBaseline(source, context.baseline) && !mayHideReply) return undefined;

  // Behind a full screen, a new process that does not read is usually the program's server.
  const isWork = isWorker(process) && !sample.screen!.line.inAltScreen;
  const hasNoPrompt = prompt.state === "absent" && (isLine || isWork);
  // A program that has enabled raw mode is going to show a prompt, unlike a filter.
  const isResponseDue = isWork || (hasNoPrompt && !(hasResponded && sample.canonical));
  const limitMs = isLine || !hasResponded ? MAX_DELAY_MS : MAX_DEBOUNCE_MS;
  if (timeoutMs > (isResponseDue ? MAX_RESPONSE_MS : limitMs)) {
    return isResponseDue ? idleSince + quietMs : undefined;
  }
  const expiryTime = context.getExpiryTime(source) + MARGIN_MS;
  // A runtime's own periodic timer can hide a longer one, so one expiry does not end the wait.
  const minWaitMs = process.isNew && !sample.canonical && !isWork ? MAX_RESPONSE_MS : MAX_DELAY_MS;
  if (hasNoPrompt) return Math.max(expiryTime, idleSince + minWaitMs);
  if (isWork) return expiryTime;
  // The timer of a program that has just drawn its first screen is its refresh interval.
  if (process.isNew && !prompt.hasNewProgress) return idleSince + quietMs;
  // The limit ends the wait if the input has started a clock, which draws at every expiry.
  return Math.min(expiryTime, context.firstBlockTime + limitMs + MAX_DEBOUNCE_MS);
}

/** The time by which the screen has been unchanged for `waitMs`, unless it is always changing. */
function getSilenceDeadline(waitMs: number, context: WakeContext): number {
  const { sample, prompt, baseline, idleSince, firstBlockTime, quietMs } = context;
  if (prompt.hasNewProgress) return idleSince + Math.max(waitMs, MAX_DELAY_MS);
  if (baseline.isAnimating) return firstBlockTime + Math.max(waitMs, quietMs);
  const mayAlwaysAnimate = sample.screen!.line.inAltScreen && sample.job[0].isNew;
  const limit = mayAlwaysAnimate ? firstBlockTime + Math.max(waitMs, MAX_DELAY_MS) : Infinity;
  return Math.min(idleSince + waitMs, limit);
}

/** Whether a program with no prompt has yet to reply to a line. */
function isReplyDue({ input, prompt, hasResponded, baseline }: WakeContext): boolean {
  return input.key === "enter" && prompt.state === "absent" && !hasResponded &&
    !baseline.collectsLines;
}

/** Whether the process had a timer of the same magnitude before the input. */
function isInBaseline(
  { kind, process, tid, timeoutMs }: WakeSource,
  { sources }: Baseline,
): boolean {
  return sources.some((old) =>
    old.kind === kind && old.process.pid === process.pid && !old.tid === !tid &&
    (kind === "tick" || !old.isAuxiliary) &&
    (old.timeoutMs! > MAX_DELAY_MS) === (timeoutMs! > MAX_DELAY_MS)
  );
}

function isWorker({ isNew, readMode }: JobProcess): boolean {
  return isNew && !readMode;
}

// The readiness model: a program waits for input if a thread is blocked on the terminal and nothing
// else is due to wake the job. docs/waiting.md describes it. This directory does no I/O.
import { hasQuirk } from "../../base/quirks.ts";
import { getShellName } from "../../base/shell_name.ts";
import {
  getFinalReaders,
  getNestedWorkers,
  getReaders,
  hostsTerminal,
  isHidden,
  type Job,
} from "../job.ts";
import type { ProgramReport, Sample, SentInput } from "../sample.ts";
import type { Settled } from "../types.ts";
import { IdleTracker } from "./idle_tracker.ts";
import { JobFilter } from "./job_filter.ts";
import { type PromptAnalysis, PromptTracker } from "./prompt_tracker.ts";
import { describeJob, describeProcess, describeSource, formatProcess } from "./reason.ts";
import { getSecretEvidence, type SecretEvidence } from "./secret_evidence.ts";
import { getDeadline, getWakeSources, MAX_DEBOUNCE_MS, MAX_DELAY_MS } from "./wake_sources.ts";
import type { Baseline, WakeContext, WakeSource } from "./wake_sources.ts";

const DEFAULT_QUIET_MS = 200;
/** The silence after which a remote command that has printed nothing is assumed to read. */
const SILENT_REMOTE_READ_MS = 8000;

/** The result of {@link Decider.decide}. */
export interface Decision {
  settled: Settled;
  /** The time in ms after which a busy job that does not change counts as waiting. */
  remainingMs: number;
  /** The sample, without background work and without a report that is out of date. */
  sample: Sample;
  /** `undefined` if the job is busy whatever the screen shows. */
  prompt?: PromptAnalysis;
  secretEvidence?: SecretEvidence;
}

/** The job is busy for `reason` until `deadline`, and then waits on `evidence`. */
interface Verdict {
  evidence: Settled["evidence"];
  deadline: number;
  reason?: string;
}

/** Decides from a series of inputs and samples whether a program waits for input. */
export class Decider {
  readonly jobFilter: JobFilter = new JobFilter();
  readonly #prompts = new PromptTracker();
  readonly #idle = new IdleTracker();
  #input: SentInput = { time: 0, key: "start", isMultiline: false, canonical: true, job: [] };
  /** The job when it last waited before `#input`. Its wake sources are not caused by that input. */
  #baseline: Baseline | undefined;
  /** The last sample since the input at which the job was waiting, which is the next baseline. */
  #waiting: { baseline: Baseline; job: Job } | undefined;

  /** Records input that is about to be sent, or a resize if `input` is `undefined`. */
  recordInput(input?: SentInput): void {
    this.#idle.reset();
    if (!input) return;
    // Input to a busy program only adds to its work, unless it switches to another window.
    if (this.#waiting || input.key === "prefix") {
      this.jobFilter.setBaseline(this.#waiting?.job ?? input.job);
    }
    // Before the first input, the latest inspection serves as the baseline.
    this.#baseline = this.#waiting?.baseline ?? this.#baseline ??
      { sources: getWakeSources(input.job, DEFAULT_QUIET_MS) };
    this.#waiting = undefined;
    this.#input = input;
    this.#prompts.recordInput(input);
  }

  /**
   * Decides whether the program waits for input at the time of `rawSample`.
   *
   * @param quiet The `quiet` option of `settle`.
   * @param idleSince A time since which the job is assumed to have been idle.
   */
  decide(rawSample: Sample, quiet?: number, idleSince?: number): Decision {
    const sample = { ...rawSample, job: this.jobFilter.filterJob(rawSample.job) };
    const { startTime: time, job, screen, output } = sample;
    const blocker = findBlocker(sample);
    if (blocker || !screen) {
      this.#idle.recordWork(true, sample);
      const reason = blocker ?? describeJob(job);
      return { settled: createBusyResult(reason), remainingMs: Infinity, sample };
    }

    const input = this.#input;
    const prompt = this.#prompts.analyze(sample, screen.line);
    if (sample.report && isReportStale(sample, prompt)) sample.report = undefined;
    const quietMs = quiet ?? DEFAULT_QUIET_MS;
    const sources = getWakeSources(job, quietMs);
    const baseline = this.#baseline ?? { sources: [] };
    // After Enter, output that ends on an empty line may be only the echo of the input.
    const mayBeEcho = input.key === "enter" && prompt.state !== "visible" && !prompt.text;
    const hasResponded = mayBeEcho ? output.hasReply : output.lastTime !== undefined;
    const period = this.#idle.measure(sample, idleSince);
    const isQuietExplicit = quiet !== undefined;
    const context = {
      sample,
      input,
      prompt,
      sources,
      baseline,
      hasResponded,
      quietMs,
      isQuietExplicit,
    };
    const { evidence, deadline, reason } = getVerdict({ ...context, ...period });
    const isWorking = deadline === Infinity || sources.some(({ kind }) => kind === "process");
    this.#idle.recordWork(isWorking && deadline > time, sample);
    if (deadline > time) {
      return { settled: createBusyResult(reason), remainingMs: deadline - time, sample, prompt };
    }

    // The job is waiting, so this sample is the baseline for the next input.
    this.#prompts.recordWaiting(prompt);
    const isSilent = !hasResponded && prompt.state === "absent";
    const nextBaseline = {
      sources,
      collectsLines: input.key === "enter" ? isSilent : baseline.collectsLines,
      isAnimating: evidence === "quiet" && time - period.idleSince < quietMs / 2,
      isPromptMissing: prompt.state === "missing",
    };
    this.#waiting = { baseline: nextBaseline, job: rawSample.job };
    const secretEvidence = getSecretEvidence(sample, prompt, input.key);
    const asks = sample.report?.asks ?? (secretEvidence && "password");
    const settled: Settled = { state: "waiting", evidence, ...asks && { asks } };
    if (evidence === "quiet") settled.reason = reason;
    return { settled, remainingMs: 0, sample, prompt, secretEvidence };
  }
}

function createBusyResult(reason: string | undefined): Settled {
  return { state: "busy", evidence: "timeout", reason };
}

/** Returns the reason why the job is busy whatever the screen shows, or `undefined`. */
function findBlocker({ job, canonical, isDrained, isFrameOpen }: Sample): string | undefined {
  // A hidden process beside a `sleep` is the script that started it, unless the terminal is raw.
  const isAsleep = canonical && job.some(({ state }) => state === "asleep");
  if (getReaders(job).every((reader) => isAsleep && isHidden(reader))) return describeJob(job);
  if (!isDrained) return "input or output is pending";
  return isFrameOpen ? "the program is in the middle of a frame" : undefined;
}

/**
 * Applies the model to a job that has a reader and no pending I/O. The job is busy until the latest
 * deadline of the wake sources that its prompt does not override.
 */
function getVerdict(context: WakeContext): Verdict {
  const { sample: { job, report }, sources, prompt } = context;
  if (report) return getReportVerdict(report, context);
  const nestedWorkers = getNestedWorkers(job);
  if (nestedWorkers.length > 0) return createGuessVerdict(Infinity, describeJob(nestedWorkers));

  let verdict: Verdict = { evidence: "kernel", deadline: -Infinity };
  for (const source of sources) {
    const deadline = getDeadline(source, context);
    if (deadline === undefined || deadline < verdict.deadline) continue;
    if (!overridesSource(prompt, source)) {
      verdict = createGuessVerdict(deadline, describeSource(source));
    } else if (verdict.evidence === "kernel") verdict.evidence = "prompt";
  }
  const missing = getMissingPromptVerdict(context);
  return missing && missing.deadline > verdict.deadline ? missing : verdict;
}

/** Busy for `reason` until `deadline`, and then waiting with no evidence but the silence. */
function createGuessVerdict(deadline: number, reason: string): Verdict {
  return { evidence: "quiet", deadline, reason };
}

/** Whether the prompt is better evidence than a pending source. */
function overridesSource(prompt: PromptAnalysis, source: WakeSource): boolean {
  const { kind, process, isAuxiliary } = source;
  if (prompt.state === "reopened") return kind !== "process" || !process.readMode;
  if (prompt.state !== "returned" && prompt.state !== "new") return false;
  // Output that merely ends like a prompt is common, but not output that asks for a password.
  if (prompt.kind === "password") return kind !== "process" && kind !== "request";
  if (isAuxiliary) return true;
  // A debugger shows its prompt while its target runs.
  if (kind === "timer") return prompt.state === "new" || process.readMode !== undefined;
  return kind === "opaque" && prompt.state === "returned";
}

/**
 * While an expected prompt is missing, any wake source means work. That includes those that predate
 * the input, because an event loop shows only its earliest timer.
 */
function getMissingPromptVerdict(context: WakeContext): Verdict | undefined {
  const { sample, sources, prompt: { state }, idleSince, hasResponded } = context;
  // A line editor's runtime may keep the statement's timer on any thread.
  const isRelevant = ({ isAuxiliary, process }: WakeSource) =>
    !isAuxiliary || !(sample.canonical || hostsTerminal(process));
  const process = sources.findLast(isRelevant)?.process ??
    sample.job.findLast(({ isNew, readMode }) => isNew && !readMode);
  if (!process || (state !== "missing" && state !== "ambiguous")) return undefined;
  const activity = describeProcess(process);
  if (state === "ambiguous") {
    return createGuessVerdict(idleSince + MAX_DELAY_MS, `${activity}, and may be at a prompt`);
  }
  const mayRead = hasQuirk(process.name, "remote") && !hasResponded;
  const deadline = mayRead ? idleSince + SILENT_REMOTE_READ_MS : Infinity;
  return createGuessVerdict(deadline, `${activity}, and shows no prompt`);
}

/** A report that the program waits overrides every source, once its frame has been drawn. */
function getReportVerdict(
  { state, time, hasWorked }: ProgramReport,
  context: WakeContext,
): Verdict {
  const { sample: { job, output }, sources, input, prompt } = context;
  const author = formatProcess(getFinalReaders(job).at(-1) ?? job.at(-1)!);
  if (state === "working" || state === "progress") {
    return createGuessVerdict(Infinity, `${author} reports that it is working`);
  }
  const frameSources = sources.filter(({ kind, process, timeoutMs = Infinity, isAuxiliary }) =>
    kind === "process" || isHidden(process) || (timeoutMs <= MAX_DEBOUNCE_MS && !isAuxiliary)
  );
  // The program has reported a question, and has drawn nothing since.
  const isDialogMissing = state === "blocked" && prompt.state !== "new" && output.lastTime! <= time;
  const deadlines = frameSources
    .map((source) => isDialogMissing ? Infinity : getDeadline(source, context) ?? -Infinity);
  const mayHaveQueuedLine = state === "idle" && !hasWorked && input.key === "enter" &&
    job.some(({ isNew, name }) => !isNew && hasQuirk(name, "queuesFirstLine"));
  const deadline = mayHaveQueuedLine
    ? time + MAX_DELAY_MS
    : Math.min(time + MAX_DEBOUNCE_MS, Math.max(...deadlines));
  return { evidence: "status", deadline, reason: `${author} may be about to draw a frame` };
}

/** Whether the command that made the sample's report has ended without clearing it. */
function isReportStale({ job, report, screen }: Sample, { state, kind }: PromptAnalysis): boolean {
  // A REPL's statement can leave its progress bar behind, as when it is interrupted.
  if (report!.state === "progress" && state === "reopened") return true;
  return getFinalReaders(job).some(({ name, readMode, nestedTerminal }) => {
    if (getShellName(name)) {
      return readMode && !nestedTerminal && (screen!.line.bracketedPaste || kind === "shell");
    }
    // A remote shell, busybox's or a renamed one is recognized only by its prompt.
    if (state === "reopened") return kind === "shell" || hasQuirk(name, "remote");
    return state === "returned" && kind === "shell";
  });
}

import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { formatExitStatus } from "../../base/exit_status.ts";
import type { Command } from "../../pty/types.ts";
import { SessionError } from "../../session/session_error.ts";
import type { Session } from "../../session/types.ts";
import { ExpectError } from "../assertion.ts";
import { formatReportPage } from "./report_page.ts";
import { SecretTracker } from "./secret_tracker.ts";
import { StepLog } from "./step_log.ts";

/** Limits on the final output that a failure message quotes. */
const MAX_OUTPUT_LINE_COUNT = 200;
const MAX_QUOTED_LINE_LENGTH = 2000;

/** Options of a {@linkcode Reporter}. */
export interface ReporterOptions {
  command: Command;
  /** Where reports are written. Default: a new temporary directory. */
  reportDirectory: string | undefined;
}

/** Builds an app's errors and HTML reports. All their text passes through `secrets`. */
export class Reporter {
  readonly log: StepLog;
  readonly secrets: SecretTracker;
  readonly #session: Session;
  readonly #options: ReporterOptions;

  constructor(session: Session, options: ReporterOptions) {
    this.log = new StepLog(session.terminal);
    this.secrets = new SecretTracker(session.terminal);
    this.#session = session;
    this.#options = options;
  }

  /** Creates the error for a failed assertion. `diff`, if given, replaces the screen. */
  createError(summary: string, diff?: string): ExpectError {
    this.secrets.flush();
    const screen = this.secrets.redactLines(this.#session.terminal.snapshot());
    const quoted = screen.length > 0 ? `The screen:${quoteLines(screen)}` : "The screen is blank.";
    return new ExpectError(this.secrets.redact(`${summary}\n${diff ?? quoted}`), screen);
  }

  /**
   * Adds the program's state and the path of a new report to the error of a step. Other errors,
   * such as that of an invalid argument, are returned unchanged.
   */
  async completeError<T>(error: T): Promise<T> {
    if (!(error instanceof ExpectError || error instanceof SessionError)) return error;
    this.secrets.flush();
    if (error instanceof SessionError) {
      const summary = this.secrets.redact(error.summary);
      const screen = this.secrets.redactLines(error.screen);
      const { message } = new SessionError(error.code, summary, screen);
      Object.assign(error, { message, summary, screen });
    }
    error.message += `\n${await this.#describeProgram()}`;
    try {
      const report = this.saveReport(error.message);
      Object.assign(error, { report }).message += `\nEvery step is in ${report}`;
    } catch (cause) {
      error.message += `\nThe report could not be written: ${(cause as Error).message}`;
    }
    // Runners print the stack, which starts with the original message.
    error.stack = `${error.name}: ${error.message}${error.stack?.match(/(\n +at .*)*$/)?.[0]}`;
    return error;
  }

  /** Writes the report of the steps so far, and returns its path. */
  saveReport(failure = ""): string {
    this.secrets.flush();
    this.log.end("");
    const { command, reportDirectory } = this.#options;
    if (reportDirectory) mkdirSync(reportDirectory, { recursive: true });
    const name = `${basename(command[0])}-${crypto.randomUUID().slice(0, 8)}.html`;
    const path = resolve(reportDirectory || mkdtempSync(join(tmpdir(), "livepty-report-")), name);
    const { colors } = this.#session.terminal;
    const { log, secrets } = this;
    writeFileSync(path, formatReportPage({ command, failure, colors, log, secrets }));
    return path;
  }

  /** Describes the program's state or its exit, with any final output that is not on the screen. */
  async #describeProgram(): Promise<string> {
    const session = this.#session;
    const { state, evidence, reason } = await session.status();
    if (state !== "exited") {
      const activity = state === "busy"
        ? "is busy"
        : `${evidence === "quiet" ? "seems to wait" : "waits"} for input`;
      return `The program ${activity}${reason ? `: ${this.secrets.redact(reason)}` : ""}.`;
    }
    const exitStatus = await session.exited;
    const ending = `The program ${exitStatus.signal ? "was " : ""}${formatExitStatus(exitStatus)}.`;
    const { lines, dropped } = session.history({ maxLines: MAX_OUTPUT_LINE_COUNT + 1 });
    if (lines.join("\n") === session.terminal.snapshot().join("\n")) return ending;
    const note = dropped || lines.length > MAX_OUTPUT_LINE_COUNT ? ", without its start" : "";
    const output = this.secrets.redactLines(lines).slice(-MAX_OUTPUT_LINE_COUNT);
    return `${ending} Its output${note}:${quoteLines(output)}`;
  }
}

function quoteLines(lines: string[]): string {
  const truncate = (line: string) =>
    line.length > MAX_QUOTED_LINE_LENGTH ? `${line.slice(0, MAX_QUOTED_LINE_LENGTH)}…` : line;
  return lines.map((line) => `\n  | ${truncate(line)}`).join("");
}

import { clock } from "../base/clock.ts";
import type { StatusReport } from "../terminal/types.ts";
import type { ProgramReport } from "./sample.ts";

const MAX_TASK_COUNT = 64;
const MAIN_TASK = "";
const PROGRESS = Symbol("progress");
const ASKS = { permission: "permission", question: "question", auth: "password" } as const;

type TaskReport = Exclude<StatusReport, { source: "reset" }>;

/** The reports that the foreground program has made about its own state, while they are valid. */
export class StatusReports {
  readonly #trackForeground: () => () => boolean;
  /** The latest report of each task, by id. */
  readonly #reports = new Map<string | symbol, TaskReport>();
  readonly #uncommitted: TaskReport[] = [];
  #isAuthorPresent = (): boolean => false;
  #hasWorked = false;
  #lastTime = 0;

  /** @param trackForeground See `Readiness.trackForeground`. */
  constructor(trackForeground: () => () => boolean) {
    this.#trackForeground = trackForeground;
  }

  /** Adds a report, which takes effect at the next `commit`. */
  add(report: StatusReport): void {
    if (report.source === "reset") this.clear();
    else this.#uncommitted.push(report);
  }

  /** Attributes the added reports to the foreground program. It is slow, so call it once a chunk. */
  commit(): void {
    if (this.#uncommitted.length === 0) return;
    const isPresent = this.#isAuthorPresent();
    this.#hasWorked &&= isPresent;
    if (this.#reports.size === 0 || !isPresent) {
      this.#reports.clear();
      this.#isAuthorPresent = this.#trackForeground();
    }
    for (const report of this.#uncommitted.splice(0)) this.#apply(report);
    this.#lastTime = clock.now();
  }

  /** Removes every report. */
  clear(): void {
    this.#reports.clear();
    this.#uncommitted.length = 0;
  }

  /** Removes the reports that new input invalidates: all but those of work. */
  recordInput(): void {
    for (const [key, { state }] of this.#reports) {
      if (state !== "working") this.#reports.delete(key);
    }
  }

  /** The state of the whole program, or `undefined` if it has no valid report. */
  getReport(): ProgramReport | undefined {
    if (this.#reports.size === 0 || !this.#isAuthorPresent()) return undefined;
    const common = { time: this.#lastTime, hasWorked: this.#hasWorked };
    const reports = [...this.#reports.values()];
    const blocked = reports.find(({ state }) => state === "blocked");
    if (blocked) {
      const kind = "kind" in blocked ? blocked.kind : undefined;
      return { ...common, state: "blocked", asks: kind && ASKS[kind] };
    }
    const mainState = this.#reports.get(MAIN_TASK)?.state ?? "working";
    const working = reports.filter(({ state }) => state === "working");
    if (mainState !== "working" && !this.#reports.has(PROGRESS)) {
      return { ...common, state: "idle" };
    }
    const isProgress = working.every(({ source }) => source === "progress");
    return { ...common, state: isProgress ? "progress" : "working" };
  }

  #apply(report: TaskReport): void {
    const key = report.source === "progress" ? PROGRESS : report.id ?? MAIN_TASK;
    const { state } = report;
    this.#hasWorked ||= state === "working";
    // A report that the whole program has stopped working replaces those of its subtasks.
    if (key === MAIN_TASK && state !== "working") this.#reports.clear();
    if (state === "clear" && typeof key === "string") this.#clearSubtasks(key);
    const isRelevant = state === "working" || state === "blocked" ||
      (key === MAIN_TASK && state !== "clear");
    this.#reports.delete(key);
    if (isRelevant && (key === MAIN_TASK || this.#reports.size < MAX_TASK_COUNT)) {
      this.#reports.set(key, report);
    }
  }

  /** Ids form a tree: `build/test` is a subtask of `build`. */
  #clearSubtasks(id: string): void {
    for (const key of this.#reports.keys()) {
      if (typeof key === "string" && key.startsWith(`${id}/`)) this.#reports.delete(key);
    }
  }
}

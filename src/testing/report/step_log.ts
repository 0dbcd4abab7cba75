import { clock } from "../../base/clock.ts";
import type { LiveTerminal } from "../../terminal/live_terminal.ts";
import type { Span } from "../../terminal/types.ts";

/** The number of steps that are kept. The oldest are dropped first. */
const MAX_STEP_COUNT = 500;

/** One input or wait of a test. */
export interface Step {
  /** Returns the step's name. It is computed late, when it is known which input was secret. */
  getName(): string;
  /** The time since the launch. */
  startMs: number;
  durationMs?: number;
  /** The program's state after the step. */
  evidence?: string;
  /** The screen after the step. */
  screen?: Span[][];
}

/** The steps of a test, each with the screen after it. */
export class StepLog {
  readonly steps: Step[] = [];
  droppedCount = 0;
  readonly #terminal: LiveTerminal;
  readonly #launchTime = clock.now();
  /** The last input, until its effect on the screen has been recorded. */
  #inputStep: Step | undefined;

  constructor(terminal: LiveTerminal) {
    this.#terminal = terminal;
  }

  /** Starts an input step. It ends with the next wait, or just before the next input. */
  beginInput(getName: () => string): void {
    this.end("");
    this.#inputStep = this.beginWait(getName);
  }

  /** Starts a wait step. Pass the result to `end`. */
  beginWait(getName: () => string): Step {
    const step = { getName, startMs: clock.now() - this.#launchTime };
    if (this.steps.push(step) > MAX_STEP_COUNT) {
      this.steps.shift();
      this.droppedCount++;
    }
    return step;
  }

  /** Ends the open input step, if any, and `waitStep`, if given. */
  end(evidence: string, waitStep?: Step): void {
    const now = clock.now() - this.#launchTime;
    const endStep = (step: Step, endMs: number) => {
      const durationMs = Math.max(0, endMs - step.startMs);
      Object.assign(step, { evidence, durationMs, screen: this.#terminal.styledSnapshot() });
    };
    if (this.#inputStep) endStep(this.#inputStep, waitStep?.startMs ?? now);
    if (waitStep) endStep(waitStep, now);
    this.#inputStep = undefined;
  }
}

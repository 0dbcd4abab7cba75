import type { Session } from "../../mod.ts";

/** The result of a step: text or a pattern on the screen, whose rows are joined by `\n`. */
export type Expectation = string | RegExp | ((session: Session) => boolean);

/** One input, after which the harness calls `settle`. */
export interface Step {
  submit?: string;
  type?: string;
  press?: string[];
  /** Any other input, with a `label` for the report. */
  act?(session: Session): Promise<void>;
  label?: string;
  /**
   * What is on the screen once the program has finished responding, and not before. Without it,
   * any change of the screen within a second of the answer makes the answer early.
   */
  expect?: Expectation;
}

/** A program of the corpus. It runs in a temporary directory, which is also its `HOME`. */
export interface Scenario {
  /** A command for `sh`. `$SSH`, `$HTTP_URL` and `$TCP_PORT` refer to the {@link Services}. */
  command: string;
  /** The expectation for the start of the program. */
  ready?: Expectation;
  steps: Step[];
  /** The content of each file to create, by relative path. */
  files?: Record<string, string>;
  env?: Record<string, string>;
  /** For a program that discards keys that arrive together. */
  keyDelay?: number;
  /** Scripts for `sh`, which run before the program starts and after it has ended. */
  setup?: string;
  teardown?: string;
}

/**
 * Loopback servers that all scenarios share. `$SSH` is an ssh command with its host.
 * `$HTTP_URL/MS/TEXT` replies `TEXT` after `MS`, and `$TCP_PORT` does so for the line `MS TEXT`.
 */
export interface Services {
  env: Record<string, string | undefined>;
}

import { LiveptyError } from "../../base/livepty_error.ts";

/** The part of a launch that failed: the program, its working directory, or a system resource. */
export type SpawnStep = "program" | "cwd" | "system";

/** A program could not be started. Its `code` is the errno's name, such as `ENOENT`. */
export class SpawnError extends LiveptyError {
  /** Always `"SpawnError"`. */
  override readonly name = "SpawnError";
  /** What failed. A missing program and a missing `cwd` have the same `code`. */
  readonly step: SpawnStep;

  /**
   * Creates the error.
   *
   * @param message Names the cause.
   * @param code The errno's name.
   * @param step The part of the launch that failed.
   */
  constructor(message: string, code: string, step: SpawnStep = "program") {
    super(code, message);
    this.step = step;
  }
}

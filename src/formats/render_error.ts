import { LiveptyError } from "../base/livepty_error.ts";

/** The input of `render` is malformed or too large. The message names the cause. */
export class RenderError extends LiveptyError<"invalid"> {
  /** Always `RenderError`. */
  override readonly name = "RenderError";
  /** The 1-based number of the invalid line, or `undefined` if the error has no location. */
  readonly line: number | undefined;

  /** If `line` is given, the message is prefixed with it. */
  constructor(message: string, line?: number) {
    super("invalid", line === undefined ? message : `Line ${line}: ${message}`);
    this.line = line;
  }
}

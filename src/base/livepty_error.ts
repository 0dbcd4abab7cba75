/**
 * The base of livepty's own errors. An invalid argument is a built-in `TypeError` or `RangeError`
 * instead, whose `code` is `invalid`.
 */
export abstract class LiveptyError<Code extends string = string> extends Error {
  /** Identifies the cause, for programs. */
  readonly code: Code;

  /** Creates an error with a message that names the cause. */
  constructor(code: Code, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

import { LiveptyError } from "../base/livepty_error.ts";
import type { SpawnError, SpawnStep } from "../pty/launch/spawn_error.ts";
import type { History } from "../session/output/types.ts";
import type { SessionError, SessionErrorCode } from "../session/session_error.ts";
import type { Position } from "../terminal/types.ts";

/** Why a request was rejected or failed. */
export type ServiceErrorCode =
  | SessionErrorCode
  | "no_match"
  | "ambiguous"
  | "invalid"
  | "unauthorized"
  | "forbidden"
  | "not_found"
  | "exists"
  | "too_large"
  | "too_many"
  | "spawn_failed"
  | "unavailable"
  | "internal";

/** Structured data that some errors carry. */
export interface ErrorDetails {
  /** The screen when the program's state did not allow the request. */
  screen?: string[];
  /** With `brief`, a step's reply: the state, and the program's output until then. */
  reply?: { brief?: History };
  /** The session that `launch` started before its wait failed. */
  id?: string;
  /** An `invalid` value was a number out of range, for which the library throws a `RangeError`. */
  range?: true;
  /** The occurrences of an `ambiguous` text. */
  positions?: Position[];
  /** The name of the errno with which a program failed to start. */
  errno?: string;
  /** The launch step that failed. */
  step?: SpawnStep;
}

/** The errnos that indicate exhausted system resources, not an invalid request. */
const RESOURCE_ERRNOS = ["EMFILE", "ENFILE", "ENOSPC", "EAGAIN", "ENOMEM"];

/** The only error type that operations throw. A client receives its JSON as `error`. */
export class ServiceError extends LiveptyError<ServiceErrorCode> {
  /** Always `"ServiceError"`. */
  override readonly name = "ServiceError";
  /** The structured data of this error. */
  readonly details: ErrorDetails;

  /** Creates an error. `message` must name the cause. */
  constructor(code: ServiceErrorCode, message: string, details: ErrorDetails = {}) {
    super(code, message);
    this.details = details;
  }

  /** Converts a thrown value. Library errors are recognized by name, to avoid loading them. */
  static from(thrown: unknown): ServiceError {
    if (thrown instanceof ServiceError) return thrown;
    const error = thrown instanceof Error ? thrown : new Error(String(thrown));
    // A TypeError without this code is a bug, not an invalid request.
    const { code } = error as { code?: unknown };
    if (code === "invalid" || code === "forbidden") {
      return new ServiceError(
        code,
        error.message,
        error instanceof RangeError ? { range: true } : {},
      );
    }
    switch (error.name) {
      case "SessionError": {
        const { code, summary, screen } = error as SessionError;
        return new ServiceError(code, summary, { screen });
      }
      case "SpawnError": {
        const { code: errno, step } = error as SpawnError;
        const code = RESOURCE_ERRNOS.includes(errno) ? "unavailable" : "spawn_failed";
        return new ServiceError(code, error.message, { errno, step });
      }
      case "AbortError":
        return new ServiceError("unavailable", "The request was cancelled.");
      default:
        return Object.assign(new ServiceError("internal", error.message), { cause: error });
    }
  }

  /** Like `from`, but also logs an `internal` error. */
  static fromAndLog(thrown: unknown): ServiceError {
    const error = ServiceError.from(thrown);
    if (error.code === "internal") console.error(error.cause ?? error);
    return error;
  }

  /** Returns the `error` field of a response. */
  toJSON(): { code: ServiceErrorCode; message: string } & ErrorDetails {
    return { code: this.code, message: this.message, ...this.details };
  }
}

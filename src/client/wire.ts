// Converts the library's arguments to request fields, and replies to the library's results.
import {
  checkDuration,
  checkOptions,
  checkSignal,
  createArgumentError,
  createValueError,
} from "../base/checks.ts";
import { SpawnError } from "../pty/launch/spawn_error.ts";
import type { ClientPattern } from "../service/fields.ts";
import { LIMITS } from "../service/limits.ts";
import { ServiceError } from "../service/service_error.ts";
import { SessionError, type SessionErrorCode } from "../session/session_error.ts";
import type { WaitOptions } from "../readiness/types.ts";
import type { RemoteTarget } from "./types.ts";

/** Leaves a string unchanged, and encodes bytes in base64. */
export function encodeBytes(data: string | Uint8Array): string | { base64: string } {
  if (typeof data === "string") return data;
  if (data instanceof Uint8Array) return { base64: data.toBase64() };
  throw createValueError("data", "a string or a Uint8Array", data);
}

/** Leaves a string unchanged, and encodes a `RegExp` as its source and flags. */
export function encodePattern(pattern: RemoteTarget): ClientPattern {
  if (typeof pattern === "string") return pattern;
  if (pattern instanceof RegExp) {
    return { regex: pattern.source, flags: pattern.flags.replace(/[^is]/g, "") };
  }
  throw createValueError("The text to find", "a string or a RegExp", pattern);
}

/** Encodes one pattern or several as an array. */
export function encodePatterns(pattern: RemoteTarget | readonly RemoteTarget[]): ClientPattern[] {
  return [pattern].flat().map(encodePattern);
}

/** Restores `undefined` for a group that did not participate, which JSON encodes as null. */
export function decodeGroups<T extends { groups: (string | undefined)[] }>(match: T): T {
  return { ...match, groups: match.groups.map((group) => group ?? undefined) };
}

/** Validates a wait's options, and returns its fields. The server waits for an hour at most. */
export function getWaitFields<T extends WaitOptions>(
  options: T,
  otherNames: (keyof T & string)[],
  defaultTimeout: number | undefined,
): Omit<T, "signal"> {
  checkOptions(options, ["timeout", "signal", ...otherNames]);
  const { signal, timeout = defaultTimeout, ...fields } = options;
  checkSignal(signal);
  checkDuration("timeout", timeout);
  return { ...fields, timeout: timeout === Infinity ? LIMITS.waitMs : timeout } as Omit<
    T,
    "signal"
  >;
}

/** Throws what the library threw on the server. The server's own errors pass unchanged. */
export function rethrowAsLocal(error: unknown): never {
  if (!(error instanceof ServiceError)) throw error;
  const { code, message, details: { screen, errno, step, range } } = error;
  if (errno) throw new SpawnError(message, errno, step);
  if (screen) throw new SessionError(code as SessionErrorCode, message, screen);
  throw code === "invalid" ? createArgumentError(message, range ? RangeError : TypeError) : error;
}

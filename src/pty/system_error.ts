import { constants } from "node:os";
import { describeErrno, errno } from "../../ffi/libc.ts";
import { SpawnError, type SpawnStep } from "./launch/spawn_error.ts";

/** Error numbers by name. */
export const ERRNO = constants.errno;

/** Hints by errno name. A key that starts with an action applies to that action only. */
const HINTS: Record<string, string> = {
  "open a terminal: ENOSPC":
    "The system is out of terminals: close some sessions, or raise kernel.pty.max.",
  "open a terminal: ENXIO":
    "The system is out of terminals: close some sessions, or raise kern.tty.ptmx_max.",
  "watch a descriptor: ENOSPC": "Raise fs.epoll.max_user_watches.",
  EMFILE: "Close some sessions, or raise the limit with `ulimit -n`.",
  ENFILE: "The system is out of file descriptors: close some sessions.",
  EAGAIN: "Too many processes are running: end some, or raise the limit with `ulimit -u`.",
  E2BIG: "Pass fewer or shorter arguments and environment variables.",
};

/**
 * Creates the error for a failed system call.
 *
 * @param action Completes "Cannot …".
 * @param code The errno. Default: the current one.
 * @param options `step` defaults to `system`. `hint` replaces the default hint for `code`.
 */
export function createSystemError(
  action: string,
  code = errno(),
  { step = "system", hint }: { step?: SpawnStep; hint?: string } = {},
): SpawnError {
  const name = Object.entries(ERRNO).find(([, value]) => value === code)?.[0] ?? `E${code}`;
  hint ??= HINTS[`${action}: ${name}`] ?? HINTS[name] ?? "";
  const message = `Cannot ${action}: ${describeErrno(code)} (${name}). ${hint}`;
  return new SpawnError(message.trimEnd(), name, step);
}

/** Returns a system call's `result`, or throws the error for the current errno if it is negative. */
export function checkResult(result: number, action: string): number {
  if (result < 0) throw createSystemError(action);
  return result;
}

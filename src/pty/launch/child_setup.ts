// The C calls that a new process makes before `execve`.
import { constants } from "node:os";
import { type CCall, cString, libc } from "../../../ffi/libc.ts";
import { LINUX } from "../../../ffi/linux.ts";
import { os, POSIX } from "../../../ffi/os.ts";
import { createSystemError } from "../system_error.ts";
import { toRlimit } from "./settings.ts";
import type { LaunchSpec } from "./spec.ts";

/** Returns the calls that apply `stdin`, `cwd` and `settings`. A failure must abort the launch. */
export function getSetupCalls({ cwd, stdin, settings }: LaunchSpec): CCall[] {
  const { umask, nice, limits = {}, uid, gid } = settings;
  const calls: CCall[] = [["chdir", cString(cwd ?? ".")]];
  if (stdin !== undefined) calls.push(["dup2", stdin, 0]);
  if (umask !== undefined) calls.push(["umask", umask]);
  if (nice !== undefined) calls.push(["setpriority", POSIX.PRIO_PROCESS, 0, nice]);
  for (const [name, limit] of Object.entries(limits)) {
    calls.push(["setrlimit", os.resources.indexOf(name), toRlimit(limit)]);
  }
  // Otherwise the child would keep root's supplementary groups.
  if ((uid ?? gid) !== undefined && libc.geteuid() === 0) calls.push(["setgroups", 0, null]);
  if (gid !== undefined) calls.push(["setgid", gid]);
  if (uid !== undefined) calls.push(["setuid", uid]);
  return calls;
}

/** Creates the error for a setup call that failed with the errno `code`. */
export function createSetupError(code: number): Error {
  const nice = libc.getpriority(POSIX.PRIO_PROCESS, 0);
  return createSystemError("apply the child's cwd, nice and limits", code, {
    hint: `A nice value below the host's (${nice}), or a hard limit above the host's, ` +
      "requires privilege.",
  });
}

/**
 * Linux: returns the calls that make the caller the foreground job. SIGTTOU must be blocked.
 *
 * @param terminal A descriptor of the controlling terminal.
 * @param pid Holds the caller's pid by the time the calls run.
 */
export function getForegroundCalls(terminal: number, pid: Int32Array): CCall[] {
  return [
    // If the host dies, the kernel signals only the foreground job, which a shell may not be.
    ["prctl", LINUX.PR_SET_PDEATHSIG, constants.signals.SIGHUP],
    ["setpgid", 0, 0],
    ["linux_ioctl", terminal, LINUX.TIOCSPGRP, pid],
  ];
}

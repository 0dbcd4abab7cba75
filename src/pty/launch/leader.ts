// When a session leader exits, the kernel sends SIGHUP to the foreground job. If the program led its
// session, that would kill the `tee` of `exec > >(tee log)` with the last lines unread. So on Linux
// the leader is a separate `sh`, which blocks on a pipe from the host. It exits when the pipe
// closes, and so with the host, even if the host has lost the permission to signal it.
import { constants } from "node:os";
import { type CCall, cString, cStringArray, libc } from "../../../ffi/libc.ts";
import { setNonblocking } from "../io/descriptors.ts";
import { ChildProcess, reapSync } from "../process/child_process.ts";
import type { SessionLeader } from "./spec.ts";

/** The path of the POSIX shell. */
export const SHELL_PATH = "/bin/sh";

// `login` sends SIGHUP to the leader. The name keeps it out of `pkill sh`, and explains it in `ps`.
// After the pipe closes, it hangs up on the whole session: an interactive shell that reads EOF before
// it receives SIGHUP would leave its background jobs running.
const SCRIPT = `trap '' HUP INT QUIT TERM USR1 USR2; printf $0 >/proc/self/comm; read _
for p in $(grep -ls ") . [0-9]* [0-9]* $$ " /proc/[0-9]*/stat); do
  p=\${p%/*}; kill -HUP \${p##*/}
done`;

let argv: Uint8Array | undefined;

/**
 * Returns the calls with which a process becomes the leader.
 *
 * @param pipe The read end of the leader's pipe.
 * @param closeCalls Calls that close every descriptor above 2.
 */
export function getLeaderCalls(pipe: number, closeCalls: CCall[]): CCall[] {
  setNonblocking(pipe, false);
  argv ??= cStringArray(["sh", "-c", SCRIPT, "livepty-leader"]);
  return [
    ["dup2", pipe, 0],
    ["close", 1],
    ["close", 2],
    ...closeCalls,
    ["chdir", cString("/")],
    ["execve", cString(SHELL_PATH), argv, null],
    ["_exit", 127],
  ];
}

/** Creates the handle of the leader `pid`, which takes ownership of its `pipe`'s write end. */
export function createLeader(pid: number, pipe: number): SessionLeader {
  let isKilled: boolean | undefined;
  function end(): void {
    if (isKilled !== undefined) return;
    // Unlike the pipe, the signal also terminates a stopped leader.
    isKilled = libc.kill(pid, constants.signals.SIGKILL) === 0;
    libc.close(pipe);
  }
  function reap(): void {
    end();
    if (isKilled) reapSync(pid);
    else new ChildProcess(pid, () => reapSync(pid));
  }
  return { pid, end, reap };
}

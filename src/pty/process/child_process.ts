import { Buffer } from "node:buffer";
import { constants } from "node:os";
import { errno, libc } from "../../../ffi/libc.ts";
import { OPAQUE_SIZE, os, POSIX } from "../../../ffi/os.ts";
import { getReactor } from "../io/reactor.ts";
import { ERRNO } from "../system_error.ts";
import type { ExitStatus } from "../types.ts";
import { getSignalName } from "./signals.ts";

const siginfo = Buffer.alloc(OPAQUE_SIZE);

/** A child of the host. It stays a zombie until `reap`, so that its pid is not reused before. */
export class ChildProcess {
  readonly pid: number;
  readonly #onExit: (status: ExitStatus) => void;
  #status: ExitStatus | undefined;
  #isReaped = false;

  /** Calls `onExit` once, when the child `pid` has exited. */
  constructor(pid: number, onExit: (status: ExitStatus) => void) {
    this.pid = pid;
    this.#onExit = onExit;
    getReactor().watchExit(pid, () => this.checkExit());
  }

  get isAlive(): boolean {
    return !this.#status && !this.#peekStatus();
  }

  /** Returns whether the child has exited, and calls `onExit` if that is still pending. */
  checkExit(): boolean {
    if (!this.#status && (this.#status = this.#peekStatus())) this.#onExit(this.#status);
    return this.#status !== undefined;
  }

  /** Sends the signal with this number, unless the child has exited. */
  kill(signal: number): void {
    if (this.isAlive) libc.kill(this.pid, signal);
  }

  /** Frees the pid if the child has exited. Returns whether it has. */
  reap(): boolean {
    return this.#isReaped ||= waitForExit(this.pid, POSIX.WNOHANG) !== undefined;
  }

  #peekStatus(): ExitStatus | undefined {
    return waitForExit(this.pid, POSIX.WNOHANG | os.WNOWAIT);
  }
}

/** Kills the child `pid`, and blocks until it is a zombie. */
export function killSync(pid: number): void {
  libc.kill(pid, constants.signals.SIGKILL);
  waitForExit(pid, os.WNOWAIT);
}

/** Blocks until the dying child `pid` has exited, and frees its pid. */
export function reapSync(pid: number): void {
  waitForExit(pid, 0);
}

function waitForExit(pid: number, flags: number): ExitStatus | undefined {
  siginfo.writeInt32LE(0, os.siginfo.pid);
  while (libc.waitid(POSIX.P_PID, pid, siginfo, POSIX.WEXITED | flags) < 0) {
    // The host ignores SIGCHLD, so the kernel has discarded the status.
    if (errno() !== ERRNO.EINTR) return { exitCode: null, signal: null };
  }
  const code = siginfo.readInt32LE(os.siginfo.code);
  // Codes above CLD_DUMPED are stops, which some systems report without WSTOPPED.
  if (siginfo.readInt32LE(os.siginfo.pid) === 0 || code > POSIX.CLD_DUMPED) return undefined;
  const status = siginfo.readInt32LE(os.siginfo.status);
  return code === POSIX.CLD_EXITED
    ? { exitCode: status & 0xff, signal: null }
    : { exitCode: null, signal: getSignalName(status) };
}

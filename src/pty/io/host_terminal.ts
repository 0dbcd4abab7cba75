// The terminal, descriptors and signal dispositions that the host was started with.
import { constants } from "node:os";
import { errno, libc, loadLibc } from "../../../ffi/libc.ts";
import { OPAQUE_SIZE, POSIX } from "../../../ffi/os.ts";
import { checkResult, createSystemError, ERRNO } from "../system_error.ts";
import { listInheritableDescriptors, setCloseOnExec, setNonblocking } from "./descriptors.ts";

const SIG_IGN = 1n;

/** Whether the host is a background job of the terminal `fd`, so that using it would stop the host. */
export function isBackgroundJob(fd: number): boolean {
  loadLibc();
  const foregroundGroup = libc.tcgetpgrp(fd);
  return foregroundGroup > 0 && foregroundGroup !== libc.getpgrp();
}

/**
 * Puts the terminal `fd` in raw mode. The runtimes' `setRawMode` still translates LF to CRLF, which
 * garbles full-screen programs.
 *
 * @returns A function that restores the previous mode.
 */
export function makeRaw(fd: number): () => void {
  loadLibc();
  const saved = new Uint8Array(OPAQUE_SIZE);
  checkResult(libc.tcgetattr(fd, saved), "read the terminal's settings");
  const raw = saved.slice();
  libc.cfmakeraw(raw);
  checkResult(libc.tcsetattr(fd, POSIX.TCSANOW, raw), "put the terminal in raw mode");
  return () => void libc.tcsetattr(fd, POSIX.TCSANOW, saved);
}

/** Sets close-on-exec on every descriptor above 2. Deno's subprocesses would inherit them. */
export function preventDescriptorInheritance(): void {
  loadLibc();
  listInheritableDescriptors().forEach(setCloseOnExec);
}

/** Clears `O_NONBLOCK` on `fd`, which another process may have set. */
export function makeBlocking(fd: number): void {
  loadLibc();
  setNonblocking(fd, false);
}

/**
 * Writes to the non-blocking descriptor `fd`. Deno's own write throws there without reporting a
 * partial write.
 *
 * @returns The number of bytes written, which may be 0.
 */
export function writeNonblocking(fd: number, bytes: Uint8Array): number {
  loadLibc();
  const byteCount = libc.write(fd, bytes, bytes.length);
  if (byteCount >= 0) return byteCount;
  if (errno() === ERRNO.EAGAIN || errno() === ERRNO.EINTR) return 0;
  throw createSystemError("write");
}

/** Whether the host ignores SIGHUP, as under `nohup`. */
export function ignoresHangup(): boolean {
  loadLibc();
  // The handler is the first field of `struct sigaction` on every system.
  const action = new BigUint64Array(OPAQUE_SIZE / 8);
  return libc.sigaction(constants.signals.SIGHUP, null, action) === 0 && action[0] === SIG_IGN;
}

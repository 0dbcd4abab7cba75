import { cString, ioctl, libc, pollDescriptor } from "../../../ffi/libc.ts";
import { os, POSIX } from "../../../ffi/os.ts";
import { clock } from "../../base/clock.ts";
import { onHostExit } from "../host_exit.ts";
import { platform } from "../platform.ts";
import { checkResult } from "../system_error.ts";

const FLAG_VALUES = [Int32Array.of(0), Int32Array.of(1)];

let spareFd = -1;

/** Sets or clears `O_NONBLOCK` on `fd`. */
export function setNonblocking(fd: number, isNonblocking = true): void {
  ioctl(fd, os.FIONBIO, FLAG_VALUES[Number(isNonblocking)]);
}

/** Keeps the host's children from inheriting `fd`. */
export function setCloseOnExec(fd: number): void {
  ioctl(fd, os.FIOCLEX, null);
}

/** Opens a pipe whose ends are non-blocking and close-on-exec. */
export function openPipe(): [read: number, write: number] {
  const fds = new Int32Array(2);
  checkResult(libc.pipe(fds), "open a pipe");
  for (const fd of fds) {
    setCloseOnExec(fd);
    setNonblocking(fd);
  }
  return [fds[0], fds[1]];
}

/**
 * Reads the 32-bit words that a child writes to a close-on-exec pipe. Blocks until the child has
 * executed or exited, which sets `isClosed`, until `maxWordCount` words, or for `timeoutMs`.
 */
export function readUntilClosed(
  fd: number,
  timeoutMs: number,
  maxWordCount = Infinity,
): { words: number[]; isClosed: boolean } {
  const deadline = clock.now() + timeoutMs;
  const words = [];
  const word = new Int32Array(1);
  while (words.length < maxWordCount) {
    const remainingMs = deadline - clock.now();
    const byteCount = libc.read(fd, word, 4);
    if (byteCount > 0) words.push(word[0]);
    else if (byteCount === 0 || remainingMs <= 0) return { words, isClosed: byteCount === 0 };
    else pollDescriptor(fd, Math.ceil(remainingMs));
  }
  return { words, isClosed: false };
}

/** Returns the host's descriptors above 2 that a child would inherit. */
export function listInheritableDescriptors(): number[] {
  return withSpareDescriptor(() =>
    platform.listDescriptors().filter((fd) => fd > 2 && libc.fcntl(fd, POSIX.F_GETFD) === 0)
  );
}

/** Reserves a descriptor for {@link withSpareDescriptor}, once. Returns it, or -1. */
export function reserveDescriptor(): number {
  if (spareFd < 0) spareFd = libc.open(cString("/dev/null"), POSIX.O_RDONLY | os.O_CLOEXEC);
  onHostExit(releaseDescriptor);
  return spareFd;
}

/** Frees one descriptor while `action` runs. Terminating a child must read /proc even at EMFILE. */
export function withSpareDescriptor<T>(action: () => T): T {
  releaseDescriptor();
  try {
    return action();
  } finally {
    reserveDescriptor();
  }
}

function releaseDescriptor(): void {
  libc.close(spareFd);
  spareFd = -1;
}

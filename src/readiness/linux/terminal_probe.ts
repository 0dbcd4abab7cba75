import { Buffer } from "node:buffer";
import { cString, errno, libc } from "../../../ffi/libc.ts";
import { OPAQUE_SIZE, os, POSIX } from "../../../ffi/os.ts";
import { platform } from "../../pty/platform.ts";
import { ERRNO } from "../../pty/system_error.ts";
import type { NestedTerminal } from "../job.ts";

const O_NONBLOCK = 0o4000;
const FIRST_PTS_MAJOR = 136;
const scratch = Buffer.alloc(OPAQUE_SIZE);

/**
 * Whether any process, even a hidden one, is blocked in a read of this terminal. Such a read holds
 * a lock, and a nonblocking read of zero bytes fails on it.
 */
export function hasBlockedReader(path: string): boolean {
  return withTerminal(path, (fd) => libc.read(fd, scratch, 0) < 0 && errno() === ERRNO.EAGAIN) ??
    false;
}

/** The path of a pseudoterminal, from its device number in /proc. */
export function getTerminalPath(device: number): string {
  const minor = device & 0xff | device >> 12 & 0xfff00;
  return `/dev/pts/${((device >> 8 & 0xfff) - FIRST_PTS_MAJOR) * 256 + minor}`;
}

/** Reads the modes of the terminal of process `pid`, and flushes input in transit to it. */
export function readNestedTerminal(pid: number, device: number): NestedTerminal {
  // Through the process's own root, since a container has terminals of its own by the same names.
  return withTerminal(`/proc/${pid}/root${getTerminalPath(device)}`, (fd) => {
    if (libc.tcgetattr(fd, scratch) < 0) return undefined;
    platform.hasInput(fd);
    const { lflag, ICANON, ECHO } = os.termios;
    const flags = scratch.readInt32LE(lflag);
    return { device, canonical: (flags & ICANON) !== 0, echo: (flags & ECHO) !== 0 };
  }) ?? { device };
}

function withTerminal<T>(path: string, use: (fd: number) => T): T | undefined {
  const fd = libc.open(cString(path), POSIX.O_RDONLY | O_NONBLOCK | os.O_NOCTTY | os.O_CLOEXEC);
  if (fd < 0) return undefined;
  try {
    return use(fd);
  } finally {
    libc.close(fd);
  }
}

// /proc is read through libc, because Deno's own file API would need --allow-all for it.
import { Buffer } from "node:buffer";
import { cString, libc, withFile } from "../../../ffi/libc.ts";
import { LINUX } from "../../../ffi/linux.ts";
import { os, POSIX } from "../../../ffi/os.ts";
import { onHostExit } from "../host_exit.ts";

/** The fields of `/proc/PID/stat` that livepty uses. */
export interface ProcessStat {
  pid: number;
  name: string;
  state: string;
  parent: number;
  group: number;
  /** The device number of its controlling terminal, or 0. */
  terminal: number;
  /** The foreground process group of that terminal. */
  foreground: number;
  threads: number;
  /** The kernel's `PF_` flags. */
  flags: number;
  /** A bit for each of the first 31 signals. */
  ignoredSignals: number;
  /** When it started, in hundredths of a second since boot. */
  started: number;
}

const scratch = Buffer.alloc(32 * 1024);

let loadavgFd = -1;

/** Returns a file's content as Latin-1, or `undefined` if it cannot be read. */
export function readText(path: string): string | undefined {
  return withFile(path, (fd) => {
    for (let text = "";;) {
      const count = libc.read(fd, scratch, scratch.length);
      if (count <= 0) return count === 0 ? text : undefined;
      text += scratch.toString("latin1", 0, count);
    }
  });
}

/** Returns the most recently allocated pid, or 0. It is called per key, so the file stays open. */
export function getNewestPid(): number {
  if (loadavgFd < 0) {
    loadavgFd = libc.open(cString("/proc/loadavg"), POSIX.O_RDONLY | os.O_CLOEXEC);
    onHostExit(closeLoadavg);
  }
  const count = libc.pread(loadavgFd, scratch, 128, 0);
  return count > 0
    ? Number(scratch.toString("latin1", scratch.lastIndexOf(32, count - 1), count))
    : 0;
}

function closeLoadavg(): void {
  libc.close(loadavgFd);
  loadavgFd = -1;
}

/** Returns the target of a symbolic link, or `undefined` if it cannot be read. */
export function readLink(path: string): string | undefined {
  const count = libc.readlink(cString(path), scratch, scratch.length);
  return count < 0 ? undefined : scratch.toString("latin1", 0, count);
}

/** Reads `length` bytes at `address` in the process `pid`. Returns `undefined` on failure. */
export function readMemory(pid: number, address: bigint, length: number): Buffer | undefined {
  const bytes = Buffer.allocUnsafe(length);
  const count = withFile(`/proc/${pid}/mem`, (fd) => libc.pread(fd, bytes, length, address));
  return count === length ? bytes : undefined;
}

/** Returns the numeric entries of a directory: processes, threads or descriptors. */
export function listNumbers(path: string): number[] {
  const numbers: number[] = [];
  withFile(path, (fd) => {
    let count;
    while ((count = libc.getdents64(LINUX.SYS_getdents64, fd, scratch, scratch.length)) > 0) {
      for (
        let offset = 0;
        offset < count;
        offset += scratch.readUInt16LE(offset + LINUX.dirent.length)
      ) {
        const start = offset + LINUX.dirent.name;
        const number = Number(scratch.toString("latin1", start, scratch.indexOf(0, start)));
        if (Number.isInteger(number)) numbers.push(number);
      }
    }
  });
  return numbers;
}

/** Returns the `stat` of `pid`, or `undefined` if it cannot be read. */
export function readStat(pid: number): ProcessStat | undefined {
  const text = readText(`/proc/${pid}/stat`);
  if (!text) return undefined;
  const nameEnd = text.lastIndexOf(")");
  const fields = text.slice(nameEnd + 2).split(" ", 31);
  return {
    pid,
    name: text.slice(text.indexOf("(") + 1, nameEnd),
    state: fields[0],
    parent: Number(fields[1]),
    group: Number(fields[2]),
    terminal: Number(fields[4]),
    foreground: Number(fields[5]),
    threads: Number(fields[17]),
    flags: Number(fields[6]),
    ignoredSignals: Number(fields[30]),
    started: Number(fields[19]),
  };
}

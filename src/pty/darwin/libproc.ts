import { Buffer } from "node:buffer";
import { DARWIN } from "../../../ffi/darwin.ts";
import { libc } from "../../../ffi/libc.ts";

/** What libproc reports about a process. */
export interface ProcessInfo {
  pid: number;
  name: string;
  stopped: boolean;
  /** Absent for a process of another user, such as a setuid program. */
  task?: {
    running: boolean;
    /** The number of context switches. */
    switches: number;
  };
}

const { shortInfo, taskInfo } = DARWIN;
let scratch = Buffer.alloc(16 * 1024);

/** Returns the pids that match a `PROC_` `selector`. `value` is the group or the parent. */
export function listProcesses(selector: number, value = 0): number[] {
  return readList(4, () => libc.proc_listpids(selector, value, scratch, scratch.length))
    // To `getsid` and `kill`, the kernel's pid 0 would mean the host.
    .filter((pid) => pid > 0);
}

/** Returns the open descriptors of `pid`. Default: the host. */
export function listDescriptors(pid: number = process.pid): number[] {
  const read = () => libc.proc_pidinfo(pid, DARWIN.PROC_PIDLISTFDS, 0, scratch, scratch.length);
  return readList(DARWIN.fdInfoSize, read);
}

/** Returns information about `pid`, or `undefined` if it has exited. */
export function readProcess(pid: number): ProcessInfo | undefined {
  const read = (flavor: number, size: number) => {
    const bytes = Buffer.alloc(size);
    return libc.proc_pidinfo(pid, flavor, 0, bytes, size) === size ? bytes : undefined;
  };
  const short = read(DARWIN.PROC_PIDT_SHORTBSDINFO, shortInfo.size);
  return short && decodeProcess(short, read(DARWIN.PROC_PIDTASKINFO, taskInfo.size));
}

/** Decodes a `proc_bsdshortinfo` and a `proc_taskinfo`. Returns `undefined` for a zombie. */
export function decodeProcess(short: Buffer, task?: Buffer): ProcessInfo | undefined {
  const status = short.readUInt32LE(shortInfo.status);
  if (status === DARWIN.SZOMB) return undefined;
  return {
    pid: short.readUInt32LE(0),
    name: short.toString("latin1", shortInfo.name, shortInfo.nameEnd).split("\0", 1)[0],
    stopped: status === DARWIN.SSTOP,
    task: task &&
      {
        running: task.readInt32LE(taskInfo.running) > 0,
        switches: task.readInt32LE(taskInfo.switches),
      },
  };
}

/** Returns the first word of each entry. If the list may be truncated, the buffer grows. */
function readList(entrySize: number, read: () => number): number[] {
  let length: number;
  while ((length = read()) >= scratch.length) {
    scratch = Buffer.alloc(scratch.length * 2);
  }
  return Array.from(
    { length: length / entrySize },
    (_, index) => scratch.readInt32LE(index * entrySize),
  );
}

import { LINUX } from "../../../ffi/linux.ts";
import { type WaitingCall, waitingCalls } from "../../../ffi/linux_waits.ts";
import { POSIX } from "../../../ffi/os.ts";
import { readLink, readMemory, readText } from "../../pty/linux/procfs.ts";
import { readClockMs } from "./clocks.ts";

/** The maximum number of descriptors of one wait that are inspected. */
export const MAX_DESCRIPTOR_COUNT = 1024;

const TIMER_ABSTIME = 1n;
const FUTEX_WAIT_BITSET = 9n;
const FUTEX_CLOCK_REALTIME = 256n;

/** What one thread is blocked on. */
export type ThreadWait =
  | { kind: "running" }
  /** The kernel does not show the call, or its arguments cannot be decoded. */
  | { kind: "hidden" }
  /** The kernel does not show the call, because the process belongs to another user. */
  | { kind: "foreign" }
  /** A sleep call, or a wait on a futex. */
  | { kind: "sleep" | "lock"; timeoutMs: number }
  /** Input on any of `fds`, or the timeout. With neither, it waits for a child or a signal. */
  | { kind: "read" | "poll"; fds: number[]; timeoutMs: number }
  | { kind: "write"; fd: number }
  /** A read or a poll whose arguments are not accessible. */
  | { kind: "untraced"; fds: "any"; timeoutMs: number };

const IDLE: ThreadWait = { kind: "poll", fds: [], timeoutMs: Infinity };

let calls: ReturnType<typeof waitingCalls>;

/** Decodes the system call in which a thread is blocked. */
export function readThreadWait(pid: number, tid: number): ThreadWait {
  const directory = `/proc/${pid}/task/${tid}`;
  const text = readText(`${directory}/syscall`);
  // This `read` call shows how the kernel numbers its calls. Under emulation `process.arch` does not.
  calls ??= waitingCalls(parseInt(readText("/proc/thread-self/syscall") ?? ""));
  if (text === undefined || !calls) return readUntracedWait(directory);
  // "running", or -1 for a thread that is outside any call.
  if (!/^\d/.test(text)) return { kind: "running" };
  const [number, ...words] = text.trim().split(" ");
  const args = words.map(BigInt);
  // A 32-bit program numbers its calls differently. Its stack pointer identifies it.
  if (args[6] < 2n ** 32n) return readUntracedWait(directory);
  const call = calls.get(Number(number));
  if (call === "restart_syscall") return readRestartedWait(directory, pid, args);
  const wait = decodeCall(call, pid, args);
  // The main thread's state is the process's. Another's read or write may be waiting for a disk.
  const mayUseDisk = tid !== pid && (!call || /^(?:read|write|splice|sendfile)/.test(call));
  return mayUseDisk && isRunning(directory) && !readsPipe(pid, wait) ? { kind: "running" } : wait;
}

/**
 * Whether the thread reads a pipe. That can appear as a disk wait: busybox's `cat` keeps the
 * pipe locked while its `sendfile` waits for input from the terminal.
 */
export function readsPipe(pid: number, wait: ThreadWait): boolean {
  return wait.kind === "read" && !!readLink(`/proc/${pid}/fd/${wait.fds[0]}`)?.startsWith("pipe:");
}

function isRunning(directory: string): boolean {
  return /\) [RD] [^)]*$/.test(readText(`${directory}/stat`) ?? "");
}

/** Yama lets only an ancestor see a thread's call. Its `wchan` still shows the kind of call. */
function readUntracedWait(directory: string): ThreadWait {
  const wchan = readText(`${directory}/wchan`);
  if (isRunning(directory)) return { kind: "running" };
  if (wchan === undefined) return { kind: "hidden" };
  // `wchan` is "0" for a process that may not be inspected, and for a thread that briefly ran.
  if (wchan === "0") return { kind: readLink(`${directory}/cwd`) ? "hidden" : "foreign" };
  if (wchan.includes("nanosleep")) return { kind: "sleep", timeoutMs: Infinity };
  if (/do_wait|futex|pipe|sigsuspend|sigtimedwait|pause/.test(wchan)) return IDLE;
  return { kind: "untraced", fds: "any", timeoutMs: Infinity };
}

function decodeCall(call: WaitingCall | undefined, pid: number, args: bigint[]): ThreadWait {
  const int = (index: number) => Number(BigInt.asIntN(32, args[index]));
  const milliseconds = (index: number) => int(index) < 0 ? Infinity : int(index);
  const timespec = (index: number, clock?: number) => readTimeoutMs(pid, args[index], 1e6, clock);
  switch (call) {
    case "read":
    case "readv":
    case "splice":
    case "connect":
    case "recvfrom":
    case "recvmsg":
      return { kind: "read", fds: [int(0)], timeoutMs: Infinity };
    case "sendfile":
      return { kind: "read", fds: [int(1)], timeoutMs: Infinity };
    case "write":
    case "writev":
      return { kind: "write", fd: int(0) };
    case "poll":
      return createPollWait(readPollSet(pid, args[0], int(1)), milliseconds(2));
    case "ppoll":
      return createPollWait(readPollSet(pid, args[0], int(1)), timespec(2));
    case "select":
      return createPollWait(readSelectSet(pid, args[1], int(0)), readTimeoutMs(pid, args[4], 1e3));
    case "pselect6":
      return createPollWait(readSelectSet(pid, args[1], int(0)), timespec(4));
    case "epoll_wait":
    case "epoll_pwait":
      return createPollWait([int(0)], milliseconds(3));
    case "epoll_pwait2":
      return createPollWait([int(0)], timespec(3));
    case "nanosleep":
      return { kind: "sleep", timeoutMs: timespec(0) };
    case "clock_nanosleep":
      return {
        kind: "sleep",
        timeoutMs: timespec(2, args[1] & TIMER_ABSTIME ? int(0) : undefined),
      };
    case "futex": {
      const clock = args[1] & FUTEX_CLOCK_REALTIME ? LINUX.CLOCK_REALTIME : LINUX.CLOCK_MONOTONIC;
      const absolute = (args[1] & 0x7fn) === FUTEX_WAIT_BITSET;
      return { kind: "lock", timeoutMs: timespec(3, absolute ? clock : undefined) };
    }
    case "io_uring_enter":
      return { kind: "hidden" };
    default:
      return IDLE;
  }
}

/** A call that a stop interrupted keeps its arguments, but only its `wchan` names it. */
function readRestartedWait(directory: string, pid: number, args: bigint[]): ThreadWait {
  const wchan = readText(`${directory}/wchan`) ?? "0";
  if (wchan === "0") return { kind: "hidden" };
  if (wchan.includes("futex")) return decodeCall("futex", pid, args);
  // Only these two and the sleep calls are restarted this way.
  return wchan.includes("poll")
    ? decodeCall("poll", pid, args)
    : { kind: "sleep", timeoutMs: Infinity };
}

function createPollWait(fds: number[] | undefined, timeoutMs: number): ThreadWait {
  if (!fds) return { kind: "hidden" };
  if (fds.length === 0 && timeoutMs < Infinity) return { kind: "sleep", timeoutMs };
  return { kind: "poll", fds, timeoutMs };
}

function readPollSet(pid: number, address: bigint, count: number): number[] | undefined {
  if (count === 0) return [];
  const table = readMemory(pid, address, Math.min(count, MAX_DESCRIPTOR_COUNT) * 8);
  if (!table) return undefined;
  const fds = [];
  for (let offset = 0; offset < table.length; offset += 8) {
    const fd = table.readInt32LE(offset);
    if (fd >= 0 && table.readInt16LE(offset + 4) & POSIX.POLLIN) fds.push(fd);
  }
  return fds;
}

function readSelectSet(pid: number, address: bigint, count: number): number[] | undefined {
  if (count === 0 || address === 0n) return [];
  const limit = Math.min(count, MAX_DESCRIPTOR_COUNT);
  const bits = readMemory(pid, address, Math.ceil(limit / 8));
  if (!bits) return undefined;
  const fds = [];
  for (let fd = 0; fd < limit; fd++) if (bits[fd >> 3] & (1 << (fd & 7))) fds.push(fd);
  return fds;
}

/** Reads a `timespec` or `timeval`. If `clock` is given, it holds an absolute time on that clock. */
function readTimeoutMs(pid: number, address: bigint, unitsPerMs: number, clock?: number): number {
  const time = address === 0n ? undefined : readMemory(pid, address, 16);
  if (!time) return Infinity;
  const value = Number(time.readBigInt64LE(0)) * 1000 + Number(time.readBigInt64LE(8)) / unitsPerMs;
  return clock === undefined ? value : Math.max(0, value - readClockMs(clock));
}

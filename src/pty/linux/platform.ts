import { Buffer } from "node:buffer";
import { type CCall, cString, libc, pollDescriptor } from "../../../ffi/libc.ts";
import { LINUX } from "../../../ffi/linux.ts";
import { OPAQUE_SIZE, os, POSIX } from "../../../ffi/os.ts";
import type { FilterState, Platform } from "../platform_types.ts";
import { openEpoll } from "./epoll.ts";
import { getNewestPid, listNumbers, readLink, readStat, readText } from "./procfs.ts";

/** SIGINT and SIGQUIT, which a job ignores if a non-interactive shell starts it with `&`. */
const BACKGROUND_SIGNALS = 0b110;

const DEFAULT_SIGACTION = new Uint8Array(OPAQUE_SIZE);
const sigaction = new Int32Array(OPAQUE_SIZE / 4);

/** Linux: epoll, pidfd and /proc. */
export const linuxPlatform: Platform = {
  openEventQueue: openEpoll,
  listProcesses: () => listNumbers("/proc"),
  getNewestPid,
  isAlive(pid) {
    const stat = readStat(pid);
    // A process whose main thread has exited looks like a zombie while its other threads run.
    return stat !== undefined && (stat.state !== "Z" || stat.threads > 1);
  },
  acceptsSignal: (pid, signal) => !((readStat(pid)?.ignoredSignals ?? ~0) & 1 << signal - 1),
  getProcessName(pid) {
    const name = readText(`/proc/${pid}/comm`);
    return name && Buffer.from(name.slice(0, -1), "latin1").toString();
  },
  getFilterState,
  listDescriptors: () => listNumbers("/proc/self/fd"),
  readStartupStrings: (kind) => readText(`/proc/self/${kind}`)?.split("\0").slice(0, -1),
  // The kernel delivers input asynchronously, and `poll` flushes that work.
  hasInput: (slave) => pollDescriptor(slave) === POSIX.POLLIN,
  isSlaveOpen: (master) => !(pollDescriptor(master) & POSIX.POLLHUP),
  findOpenTerminal(pid, paths, fds = listNumbers(`/proc/${pid}/fd`)) {
    for (const fd of fds) {
      const link = `/proc/${pid}/fd/${fd}`;
      const path = readLink(link);
      if (path && paths.has(path) && isSameMount(link, path)) return path;
    }
  },
  getSignalResetCalls,
  shareMemoryWithFork,
};

/** Compares file systems, because a container has its own terminals with the same paths. */
function isSameMount(...paths: [string, string]): boolean {
  const [first, second] = paths.map((path) => {
    const statx = Buffer.alloc(OPAQUE_SIZE);
    const result = libc.statx(LINUX.SYS_statx, LINUX.AT_FDCWD, cString(path), 0, 0, statx);
    return result === 0 ? statx.readBigUInt64LE(LINUX.statx.device) : NaN;
  });
  return first === second;
}

function getFilterState(pid: number, childGroup: number): FilterState | undefined {
  const stat = readStat(pid);
  if (!stat) return undefined;
  // Between fork and exec, the pipe may not be the standard input yet.
  const inputs = stat.flags & LINUX.PF_FORKNOEXEC ? listNumbers(`/proc/${pid}/fd`) : [0];
  const pipeEvents = inputs.flatMap((fd) => pollPipe(`/proc/${pid}/fd/${fd}`) ?? []);
  if (pipeEvents.length === 0) return undefined;
  const isJob = (stat.ignoredSignals & BACKGROUND_SIGNALS) === BACKGROUND_SIGNALS;
  // In another group it may be a filter, as under `timeout`, or a job of an interactive shell.
  const isFilter = !isJob && stat.group === childGroup;
  if (isFilter && pipeEvents.some((events) => events & POSIX.POLLHUP)) return "finishing";
  if (!isJob && pipeEvents.some((events) => events & POSIX.POLLIN)) return "busy";
  // The process may have consumed its input, and woken, since `stat` was read.
  return "RD".includes(readStat(pid)?.state ?? "Z") ? "busy" : "idle";
}

/** Polls another process's descriptor. Returns `undefined` if it is not a pipe. */
function pollPipe(path: string): number | undefined {
  const target = readLink(path) ?? "";
  // Node's pipes are sockets, which cannot be opened through /proc.
  if (target.startsWith("socket:")) return 0;
  // Opening a device can have side effects.
  if (/^\/dev\/(?!shm\/)/.test(target)) return undefined;
  const fd = libc.open(cString(path), POSIX.O_RDONLY | LINUX.O_NONBLOCK | os.O_CLOEXEC);
  if (fd < 0) return undefined;
  const events = libc.fcntl(fd, LINUX.F_GETPIPE_SZ) > 0 ? pollDescriptor(fd) : undefined;
  libc.close(fd);
  return events;
}

/** Uses the raw system call, because glibc's wrapper rejects the two signals that it reserves. */
function getSignalResetCalls(): CCall[] {
  const calls: CCall[] = [];
  for (let signal = 1; signal < LINUX.NSIG; signal++) {
    libc.rt_sigaction(LINUX.SYS_rt_sigaction, signal, null, sigaction, 8);
    if (sigaction[0] === 0 && sigaction[1] === 0) continue;
    calls.push(["rt_sigaction", LINUX.SYS_rt_sigaction, signal, DEFAULT_SIGACTION, null, 8]);
  }
  return calls;
}

/** The engines set MADV_DONTFORK ("dc") on their heaps, which would crash the child at once. */
function shareMemoryWithFork(): () => void {
  const regions = (readText("/proc/self/smaps") ?? "")
    .split(/^(?=[0-9a-f]+-)/m)
    .filter((region) => /^VmFlags:.* dc\b/m.test(region))
    .map((region) => region.split(/[- ]/, 2).map((hex) => BigInt(`0x${hex}`)));
  const advise = (advice: number) => {
    for (const [start, end] of regions) libc.madvise(start, end - start, advice);
  };
  advise(LINUX.MADV_DOFORK);
  // Reading the list may have grown the heap. This call stops at the first mapping that rejects it.
  libc.madvise(0, 2 ** 47, LINUX.MADV_DOFORK);
  return () => advise(LINUX.MADV_DONTFORK);
}

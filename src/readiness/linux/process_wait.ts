import { hasQuirk } from "../../base/quirks.ts";
import { listNumbers, readLink, readText } from "../../pty/linux/procfs.ts";
import type { JobProcess } from "../job.ts";
import type { PeerResolver } from "./peer_resolver.ts";
import { MAX_DESCRIPTOR_COUNT, readThreadWait, type ThreadWait } from "./thread_wait.ts";

/** The maximum nesting of epoll sets that is followed. */
const MAX_EPOLL_DEPTH = 3;
const EPOLLIN = 1;
const EPOLLOUT = 4;
/** A secondary thread's longer timers end idle threads or collect garbage. */
const MAX_THREAD_TIMEOUT_MS = 5000;

/** The terminal from which a process would read the session's input. */
export interface InputTerminal {
  /** The paths under which the process can have it open. */
  paths: string[];
  /** The timeout of a `read` call on it (`VTIME`), or `Infinity`. */
  getReadTimeoutMs(): number;
}

/** What the threads of a process are blocked on. */
export interface ProcessWait
  extends Pick<JobProcess, "state" | "readMode" | "timers" | "channels"> {
  /** The processes of the job to which it listens. */
  peerPids: number[];
}

/** Inspects the threads `tids` of process `pid`. */
export function readProcessWait(
  pid: number,
  tids: number[],
  terminal: InputTerminal,
  peers: PeerResolver,
): ProcessWait {
  const wait: ProcessWait = { state: "blocked", timers: [], channels: [], peerPids: [] };
  const kinds = new Set<ThreadWait["kind"]>(tids.length > 0 ? [] : ["hidden"]);
  let isAsleep = false;
  let isWriting = false;
  for (const tid of tids) {
    const thread = readThreadWait(pid, tid);
    kinds.add(thread.kind);
    isWriting ||= thread.kind === "write" && terminal.paths.includes(getFile(pid, thread.fd));
    if (!("timeoutMs" in thread)) continue;
    const isSleep = tid === pid && thread.kind === "sleep";
    isAsleep ||= isSleep;
    const { files, timeouts } = resolveDescriptors(pid, thread);
    const isReader = files.some((file) => terminal.paths.includes(file));
    const isReadCall = isReader && thread.kind === "read";
    timeouts.push(isReadCall ? terminal.getReadTimeoutMs() : thread.timeoutMs);
    if (isReader) {
      wait.readMode = isReadCall && tid === pid ? "blocking" : wait.readMode ?? "multiplexed";
    }
    const isPrimary = tid === pid || isReader;
    const isAuxiliary = !isPrimary && thread.kind === "lock";
    for (const timeoutMs of timeouts) {
      if (isPrimary ? timeoutMs === Infinity : !isRelevantTimer(pid, tid, timeoutMs)) continue;
      wait.timers.push({ tid, timeoutMs, isAuxiliary, isSleep });
    }

    for (const file of files) {
      if (file.endsWith("/ptmx")) wait.channels.push({ kind: "terminal" });
      if (!/^(?:socket|pipe):/.test(file)) continue;
      const peer = peers.resolvePeer(file, pid);
      if (typeof peer === "number") wait.peerPids.push(peer);
      else if (peer !== "clients") wait.channels.push(peer);
    }
  }
  if (kinds.has("running")) wait.state = "running";
  else if (kinds.has("foreign")) wait.state = "foreign";
  else if (kinds.has("hidden") || kinds.has("untraced")) wait.state = "hidden";
  else if (isWriting) wait.state = "writing";
  else if (isAsleep && !wait.readMode) wait.state = "asleep";
  return wait;
}

function isRelevantTimer(pid: number, tid: number, timeoutMs: number): boolean {
  return timeoutMs <= MAX_THREAD_TIMEOUT_MS &&
    !hasQuirk(readText(`/proc/${pid}/task/${tid}/comm`) ?? "", "housekeepingThread");
}

function getFile(pid: number, fd: number): string {
  return readLink(`/proc/${pid}/fd/${fd}`) ?? "";
}

/** Returns the files on which a thread waits, and the timeouts of its `timerfd`s. */
function resolveDescriptors(
  pid: number,
  thread: { kind: string; fds?: number[] | "any" },
): { files: string[]; timeouts: number[] } {
  const result = { files: [] as string[], timeouts: [] as number[] };
  const readInfo = (fd: number) => readText(`/proc/${pid}/fdinfo/${fd}`) ?? "";

  function addDescriptor(fd: number, depth: number, isInput = true): void {
    const file = getFile(pid, fd);
    // A socket is polled for output while it connects.
    if (!isInput && !file.startsWith("socket:")) return;
    if (file === "anon_inode:[timerfd]") {
      const [, seconds, nanoseconds] = /^it_value: \((\d+), (\d+)\)/m.exec(readInfo(fd)) ?? [];
      result.timeouts.push(Number(seconds) * 1000 + Number(nanoseconds) / 1e6 || Infinity);
    } else if (file === "anon_inode:[eventpoll]" && depth < MAX_EPOLL_DEPTH) {
      const entries = [...readInfo(fd).matchAll(/^tfd: +(\d+) events: +([0-9a-f]+)/gm)];
      for (const [, innerFd, hex] of entries.slice(0, MAX_DESCRIPTOR_COUNT)) {
        const events = parseInt(hex, 16);
        if (!(events & (EPOLLIN | EPOLLOUT))) continue;
        addDescriptor(Number(innerFd), depth + 1, !!(events & EPOLLIN));
      }
    } else {
      result.files.push(file);
    }
  }

  const fds = thread.fds === "any" ? listNumbers(`/proc/${pid}/fd`) : thread.fds ?? [];
  for (const fd of fds.slice(0, MAX_DESCRIPTOR_COUNT)) addDescriptor(fd, 0);
  return result;
}

import { Buffer } from "node:buffer";
import { DARWIN } from "../../../ffi/darwin.ts";
import { cString, libc } from "../../../ffi/libc.ts";
import { clock } from "../../base/clock.ts";
import {
  listDescriptors,
  listProcesses,
  type ProcessInfo,
  readProcess,
} from "../../pty/darwin/libproc.ts";
import type { TerminalDevice } from "../../pty/io/terminal_device.ts";
import {
  type Channel,
  createHiddenProcess,
  type Job,
  type JobInspector,
  type JobProcess,
} from "../job.ts";

/** The time for which a result of `ps` is reused. It is shorter than the default quiet period. */
const PS_CACHE_MS = 100;

/** Inspects a job on macOS, which shows whether a process runs but not what it is blocked on. */
export class LibprocInspector implements JobInspector {
  readonly #device: TerminalDevice;
  #pidsBeforeInput = new Set<number>();
  #lastProcesses: ProcessInfo[] = [];
  #psResult = { key: "", expiryTime: 0, runningPids: [] as number[] };

  constructor(_childPid: number, device: TerminalDevice) {
    this.#device = device;
  }

  recordInput(): void {
    this.#pidsBeforeInput = new Set(this.#listPids());
  }

  getJob(): Job {
    const before = this.#readProcesses();
    const childPids = before.map(({ pid }) => listProcesses(DARWIN.PROC_PPID_ONLY, pid));
    this.#lastProcesses = this.#readProcesses();
    const job = createJob(before, this.#lastProcesses, childPids, this.#pidsBeforeInput);
    // The system does not show whether a connection awaits a reply. That is assumed for a new
    // process that has not switched to raw mode, as an interactive client would have.
    const { canonical } = this.#device.getDiscipline();
    for (const process of job) {
      process.channels = listRequests(process.pid, process.isNew && canonical);
    }
    return job;
  }

  isUnchanged(): boolean {
    return stayedBlocked(this.#lastProcesses, this.#readProcesses());
  }

  #listPids(): number[] {
    return listProcesses(DARWIN.PROC_PGRP_ONLY, this.#device.getForegroundGroup()).sort((a, b) =>
      a - b
    );
  }

  #readProcesses(): ProcessInfo[] {
    const processes = this.#listPids().flatMap((pid) => readProcess(pid) ?? []);
    const foreign = processes.filter(({ task }) => !task);
    const key = foreign.map(({ pid }) => pid).join();
    if (key && (key !== this.#psResult.key || clock.now() > this.#psResult.expiryTime)) {
      const runningPids = listRunningPids(key);
      this.#psResult = { key, runningPids, expiryTime: clock.now() + PS_CACHE_MS };
    }
    for (const info of foreign) {
      info.task = { running: this.#psResult.runningPids.includes(info.pid), switches: 0 };
    }
    return processes;
  }
}

/**
 * Returns those of the comma-separated `pids` that are running. libproc hides the threads of a setuid
 * program, but `ps` is privileged. Unlike `node:child_process`, `popen` needs no Deno permission.
 */
function listRunningPids(pids: string): number[] {
  const stream = libc.popen(cString(`/bin/ps -o pid= -o stat= -p ${pids}`), cString("r"));
  if (stream === 0n) return [];
  const buffer = Buffer.alloc(4096);
  let text = "";
  for (let count; (count = libc.read(libc.fileno(stream), buffer, buffer.length)) > 0;) {
    text += buffer.toString("latin1", 0, count);
  }
  libc.pclose(stream);
  return text.match(/\d+(?= +[RU])/g)?.map(Number) ?? [];
}

/** Returns the TCP sockets of `pid` that are connecting or, if `includesEstablished`, connected. */
function listRequests(pid: number, includesEstablished: boolean): Channel[] {
  const { socketInfo: layout, PROC_PIDFDSOCKETINFO } = DARWIN;
  const info = Buffer.alloc(layout.size);
  return listDescriptors(pid).flatMap((fd): Channel[] => {
    const isTcp = libc.proc_pidfdinfo(pid, fd, PROC_PIDFDSOCKETINFO, info, info.length) > 0 &&
      info.readInt32LE(layout.kind) === DARWIN.SOCKINFO_TCP;
    const state = isTcp ? info.readInt32LE(layout.state) : undefined;
    const isEstablished = includesEstablished && state === DARWIN.TSI_S_ESTABLISHED;
    if (state !== DARWIN.TSI_S_SYN_SENT && !isEstablished) return [];
    const bytes = info.subarray(layout.address, layout.address + 16);
    const host = info[layout.version] & DARWIN.INI_IPV4
      ? bytes.subarray(12).join(".")
      : `[${bytes.toString("hex").match(/..../g)!.join(":")}]`;
    const address = `${host}:${info.readUInt16BE(layout.port)}`;
    return [{ kind: "network", address, sendAgeMs: 0, isUnanswered: true }];
  });
}

/**
 * Builds a job from two consecutive readings of its processes.
 *
 * @param childPids The children of each process in `before`.
 * @param pidsBeforeInput The processes that existed before the last input.
 */
export function createJob(
  before: ProcessInfo[],
  after: ProcessInfo[],
  childPids: number[][],
  pidsBeforeInput: ReadonlySet<number>,
): Job {
  return before.map((info, index): JobProcess => {
    const hasRun = before.length !== after.length || !stayedBlocked([info], [after[index]]);
    return {
      ...createHiddenProcess(info.pid, info.name),
      parentPid: before[childPids.findIndex((pids) => pids.includes(info.pid))]?.pid ?? 0,
      hasChildren: childPids[index].length > 0,
      isNew: !pidsBeforeInput.has(info.pid),
      state: hasRun ? "running" : info.stopped ? "stopped" : "hidden",
    };
  });
}

function stayedBlocked(before: ProcessInfo[], after: ProcessInfo[]): boolean {
  return before.length === after.length && before.every(({ pid, task }, index) => {
    const later = after[index];
    return later.pid === pid && later.task?.switches === task?.switches && !task?.running &&
      !later.task?.running;
  });
}

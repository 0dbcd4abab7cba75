import { LINUX } from "../../../ffi/linux.ts";
import type { TerminalDevice } from "../../pty/io/terminal_device.ts";
import { getNewestPid, readLink, readText } from "../../pty/linux/procfs.ts";
import { createHiddenProcess, type Job, type JobInspector } from "../job.ts";
import { readClockMs, readCpuTimeMs } from "./clocks.ts";
import { ExternalProcesses } from "./external_processes.ts";
import { PeerResolver } from "./peer_resolver.ts";
import {
  type JobMember,
  readProcessTree,
  selectJobMembers,
  type TreeNode,
} from "./process_tree.ts";
import { type ProcessWait, readProcessWait } from "./process_wait.ts";
import { getTerminalPath, hasBlockedReader, readNestedTerminal } from "./terminal_probe.ts";
import { readsPipe, readThreadWait } from "./thread_wait.ts";

/** Inspects a job on Linux, through /proc. */
export class ProcInspector implements JobInspector {
  readonly #childPid: number;
  readonly #device: TerminalDevice;
  readonly #external: ExternalProcesses;
  readonly #peers = new PeerResolver((pid) => this.#external.addServer(pid));
  /** The time of the last input in clock ticks since boot, and the newest pid at that time. */
  #lastInput: { tick: number; pid: number };
  #lastTree = { foregroundGroup: 0, nodes: [] as TreeNode[] };
  /** A server remains a member until it exits, although it closes its pipe first. */
  #serverPids: number[] = [];

  constructor(childPid: number, device: TerminalDevice) {
    this.#childPid = childPid;
    this.#device = device;
    this.#external = new ExternalProcesses(device.path);
    this.#lastInput = { tick: getBootTick() - 1, pid: 0 };
  }

  recordInput(): void {
    // Start times have a resolution of 10 ms, so pids order the processes within one tick.
    this.#lastInput = { tick: getBootTick(), pid: getNewestPid() };
  }

  isUnchanged(): boolean {
    const { foregroundGroup, nodes } = this.#lastTree;
    return foregroundGroup === this.#device.getForegroundGroup() &&
      nodes.every(({ pid, cpuTimeMs }) => readCpuTimeMs(pid) === cpuTimeMs);
  }

  getJob(): Job {
    const group = this.#device.getForegroundGroup();
    const knownPids = this.#external.listPids(group);
    const job = this.#inspectTree(group, knownPids);
    // A job that neither reads nor works may be a client, like tmux's, whose server does both.
    const mayBeClient = job.every(({ readMode, state, nestedTerminal }) =>
      nestedTerminal || (!readMode && state === "blocked")
    );
    if (mayBeClient) this.#external.scan();
    const pids = this.#external.listPids(group);
    const isInspected = (pid: number) => knownPids.includes(pid) || job.some((p) => p.pid === pid);
    return pids.every(isInspected) ? job : this.#inspectTree(group, pids);
  }

  #inspectTree(foregroundGroup: number, externalPids: number[]): Job {
    const groupLeader = foregroundGroup > 0 ? [foregroundGroup] : [];
    const nodes = readProcessTree([this.#childPid, ...groupLeader, ...externalPids]);
    this.#lastTree = { foregroundGroup, nodes };
    const { path } = this.#device;
    const canDraw = (pid: number) =>
      [1, 2].some((fd) => (readLink(`/proc/${pid}/fd/${fd}`) ?? path) === path);
    const members = selectJobMembers(nodes, { foregroundGroup, externalPids, canDraw });
    this.#peers.beginInspection(members.map(({ node }) => node.pid));
    // Read first, so that input in transit to a nested terminal has woken its reader.
    const pidsByDevice = new Map(members.map(({ node, nestedDevice }) => [nestedDevice, node.pid]));
    const nestedTerminals = new Map(
      [...pidsByDevice].map(([device, pid]) => [device, device && readNestedTerminal(pid, device)]),
    );

    const listenedPids = new Set(this.#serverPids);
    const commandPids = new Set<number>();
    const job: Job = [];
    for (const member of members) {
      const { node, serverPid } = member;
      // A command that the input has started in a group of its own is work if it can draw.
      if (serverPid === node.pid && this.#isNew(node) && canDraw(node.pid)) {
        commandPids.add(node.pid);
      }
      if (serverPid && !listenedPids.has(serverPid) && !commandPids.has(serverPid)) continue;
      const { peerPids = [], ...wait } = this.#readWait(member);
      for (const pid of peerPids) if (pid !== node.pid) listenedPids.add(pid);
      job.push({
        ...createHiddenProcess(node.pid, getProgramName(node)),
        parentPid: member.parentPid,
        hasChildren: node.hasChildren,
        isNew: this.#isNew(node),
        cpuTimeMs: node.cpuTimeMs,
        nestedTerminal: nestedTerminals.get(member.nestedDevice) || undefined,
        canDraw: members.length === 1 || canDraw(node.pid),
        ...wait,
      });
    }
    this.#serverPids = members.flatMap(({ serverPid: pid }) => listenedPids.has(pid!) ? pid! : []);
    this.#markForeignReader(job);
    // An inspection is not atomic, so it is valid only for a process that has not run during it.
    for (const process of job) {
      if (readCpuTimeMs(process.pid) !== process.cpuTimeMs) process.state = "running";
    }
    return job;
  }

  #readWait({ node: { pid, stat, tids }, nestedDevice }: JobMember): Partial<ProcessWait> {
    if (!stat) return { state: readText("/proc/self/stat") ? "foreign" : "hidden" };
    if (stat.state.toUpperCase() === "T") return { state: "stopped" };
    const isRunning = stat.state === "R" ||
      (stat.state === "D" && !readsPipe(pid, readThreadWait(pid, pid)));
    if (isRunning && tids.length === 1) return { state: "running" };
    const path = nestedDevice ? getTerminalPath(nestedDevice) : this.#device.path;
    const wait = readProcessWait(pid, tids, {
      paths: stat.terminal ? [path, "/dev/tty"] : [path],
      getReadTimeoutMs: () => nestedDevice ? Infinity : this.#device.getDiscipline().readTimeout,
    }, this.#peers);
    return isRunning ? { ...wait, state: "running" } : wait;
  }

  /** Another user's process hides its system call, but the terminal shows a blocked reader. */
  #markForeignReader(job: Job): void {
    const foreign = job.filter((process) => process.state === "foreign" && !process.nestedTerminal);
    if (foreign.length === 0 || job.some(({ readMode }) => readMode)) return;
    if (!hasBlockedReader(this.#device.path)) return;
    for (const process of foreign) process.state = "blocked";
    foreign.at(-1)!.readMode = "blocking";
  }

  #isNew({ pid, stat }: TreeNode): boolean {
    const input = this.#lastInput;
    const startTick = stat?.started || input.tick;
    return startTick > input.tick || (startTick === input.tick && pid > input.pid) ||
      (input.pid === 0 && pid >= this.#childPid);
  }
}

function getBootTick(): number {
  return Math.floor(readClockMs(LINUX.CLOCK_BOOTTIME) / 10);
}

/** Node and other runtimes rename their main thread, and with it their process. */
function getProgramName({ pid, stat }: TreeNode): string {
  if (!stat) return "a hidden process";
  if (!stat.name.endsWith("MainThread")) return stat.name;
  return readLink(`/proc/${pid}/exe`)?.split("/").at(-1) ?? stat.name;
}

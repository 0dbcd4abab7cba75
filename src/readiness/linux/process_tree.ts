// Reads the process tree of a terminal, and selects the processes that its input can reach.
import { libc } from "../../../ffi/libc.ts";
import { getShellName } from "../../base/shell_name.ts";
import {
  listNumbers,
  type ProcessStat,
  readLink,
  readStat,
  readText,
} from "../../pty/linux/procfs.ts";
import { readCpuTimeMs } from "./clocks.ts";

/** Threads beyond this count, and the children of their processes, are not inspected. */
const MAX_THREAD_COUNT = 2000;

/** A process in a tree. */
export interface TreeNode {
  pid: number;
  parent: TreeNode | undefined;
  /** Read before all other fields, so that any later run is detectable. */
  cpuTimeMs: number;
  /** `undefined` if /proc hides the process, as `hidepid` does those of other users. */
  stat: ProcessStat | undefined;
  /** Empty if there are too many threads. */
  tids: number[];
  hasChildren: boolean;
}

/** A process whose work counts as the job's. */
export interface JobMember {
  node: TreeNode;
  /** The pid of its nearest ancestor that is a member, or 0. */
  parentPid: number;
  /** The device number of its terminal if that is a nested one, or 0. */
  nestedDevice: number;
  /** Whether it works for the terminal from outside the foreground group. */
  isDetached: boolean;
  /** A detached server, itself or an ancestor. It is a member only if the job listens to that. */
  serverPid?: number;
}

/** What is known about the session's terminal. */
export interface TerminalUsers {
  /** -1 if the system does not report it, as on gVisor. */
  foregroundGroup: number;
  /** See `ExternalProcesses`. */
  externalPids: number[];
  canDraw(pid: number): boolean;
}

let kernelListsChildren: boolean | undefined;

/** Reads `rootPids` and their descendants, parents first, omitting those that have exited. */
export function readProcessTree(rootPids: number[]): TreeNode[] {
  const nodes = new Map<number, TreeNode>();
  const listChildren = createChildLister();
  let threadCount = 0;
  for (const rootPid of rootPids) {
    const queue: [number, TreeNode?][] = [[rootPid]];
    for (const [pid, parent] of queue) {
      if (nodes.has(pid)) continue;
      const cpuTimeMs = readCpuTimeMs(pid);
      const stat = readStat(pid);
      // A process whose main thread has exited appears as a zombie while its other threads run.
      const hasExited = stat
        ? stat.state === "Z" && stat.threads <= 1
        : cpuTimeMs < 0 || libc.getsid(pid) < 0;
      if (hasExited) continue;
      threadCount += stat?.threads ?? 0;
      let tids: number[] = [];
      if (stat && threadCount <= MAX_THREAD_COUNT) {
        tids = stat.threads === 1 ? [pid] : listNumbers(`/proc/${pid}/task`);
      }
      const childPids = listChildren(pid, tids);
      const node = { pid, parent, cpuTimeMs, stat, tids, hasChildren: childPids.length > 0 };
      nodes.set(pid, node);
      for (const childPid of childPids) queue.push([childPid, node]);
    }
  }
  return [...nodes.values()];
}

/** A kernel without `CONFIG_PROC_CHILDREN` lists only parents, so all processes are read there. */
function createChildLister(): (pid: number, tids: number[]) => number[] {
  kernelListsChildren ??= readText("/proc/thread-self/children") !== undefined;
  if (kernelListsChildren) {
    return (pid, tids) =>
      tids.flatMap((tid) => readText(`/proc/${pid}/task/${tid}/children`)?.match(/\d+/g) ?? []).map(
        Number,
      );
  }
  const stats = listNumbers("/proc").flatMap((pid) => readStat(pid) ?? []);
  const byParent = Map.groupBy(stats, ({ parent }) => parent);
  return (pid) => byParent.get(pid)?.map((child) => child.pid) ?? [];
}

/** Selects the foreground job, its servers, its tracees, and the foregrounds of nested terminals. */
export function selectJobMembers(tree: TreeNode[], users: TerminalUsers): JobMember[] {
  const members: JobMember[] = [];
  const nearestMembers = new Map<TreeNode | undefined, JobMember | undefined>();
  for (const node of tree) {
    const ancestor = nearestMembers.get(node.parent);
    const role = getRole(node, ancestor, users, tree);
    const member = role &&
      { node, parentPid: ancestor?.node.pid ?? 0, nestedDevice: 0, isDetached: false, ...role };
    if (member) members.push(member);
    nearestMembers.set(node, member ?? ancestor);
  }
  return members;
}

/** Returns `undefined` if the process is not a member. */
function getRole(
  { pid, stat, parent }: TreeNode,
  ancestor: JobMember | undefined,
  { foregroundGroup, externalPids, canDraw }: TerminalUsers,
  tree: TreeNode[],
): Partial<JobMember> | undefined {
  const isChildOfMember = ancestor !== undefined && ancestor.node === parent;
  if (foregroundGroup < 0) return {};
  if (!stat) return pid === foregroundGroup || isChildOfMember ? {} : undefined;
  if (stat.group === foregroundGroup) return {};
  if (stat.terminal === 0 && externalPids.includes(pid)) return { isDetached: true };
  if (!ancestor) return undefined;
  const { serverPid, nestedDevice, isDetached } = ancestor;
  if (stat.terminal === tree[0].stat?.terminal) {
    // A shell's child in another group is a background job. A debugger's is its server or target.
    if (!isChildOfMember) return undefined;
    if (stat.group !== parent!.stat?.group && getShellName(parent!.stat?.name ?? "")) {
      return undefined;
    }
    if (isDetached) return { isDetached, serverPid };
    return { isDetached: true, serverPid: isTraced(pid) ? undefined : pid };
  }
  if (stat.terminal !== 0) {
    // Between the end of a job and the return of its shell, the foreground group is empty.
    const isForeground = stat.group === stat.foreground ||
      !tree.some((node) => node.stat?.group === stat.foreground);
    return isForeground ? { nestedDevice: stat.terminal, serverPid } : undefined;
  }
  if (isDetached) return { isDetached, serverPid };
  if (!canDraw(pid) || nestedDevice) return undefined;
  // Neovim's server keeps the terminal as its output. Another user's process, as under `su -c`,
  // hides its descriptors, and so is always a member.
  return { isDetached: true, serverPid: readLink(`/proc/${pid}/cwd`) ? pid : undefined };
}

function isTraced(pid: number): boolean {
  return /^TracerPid:\s+[1-9]/m.test(readText(`/proc/${pid}/status`) ?? "");
}

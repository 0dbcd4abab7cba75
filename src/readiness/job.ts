// What a system shows of the processes on a terminal. Systems differ in which fields they can fill.
import { getShellName } from "../base/shell_name.ts";

/** The processes that input to a terminal can reach, at one moment. Parents precede children. */
export type Job = JobProcess[];

/** One process, and what it is blocked on. */
export interface JobProcess {
  pid: number;
  name: string;
  /** The pid of its nearest ancestor in the job, or 0. */
  parentPid: number;
  /** Whether it has children, inside or outside the job. */
  hasChildren: boolean;
  /** Whether it started after the last input. */
  isNew: boolean;
  cpuTimeMs: number;
  /**
   * - `running`: a thread runs, or ran while the sample was taken.
   * - `asleep`: its main thread is in a sleep call.
   * - `writing`: its terminal accepts no more output.
   * - `blocked`: it is blocked on anything else.
   * - `hidden`: the system does not show what it is blocked on.
   * - `foreign`: hidden because it belongs to another user, but known not to be in a `read` call.
   */
  state:
    | "running"
    | "stopped"
    | "asleep"
    | "writing"
    | "blocked"
    | "hidden"
    | "foreign";
  /** How it reads its terminal: in a `read` call of its main thread, or in `poll` or the like. */
  readMode?: "blocking" | "multiplexed";
  /** Its terminal, if that is not the session's: a pane of tmux, or the one that `sudo` opens. */
  nestedTerminal?: NestedTerminal;
  /** Whether its stdout or stderr is the session's terminal. */
  canDraw: boolean;
  /** The timeout of each thread that is blocked with one. */
  timers: ThreadTimer[];
  /** The channels to peers outside the job on which it waits. */
  channels: Channel[];
}

/** The timeout of a blocked thread. An event loop shows only its earliest timer. */
export interface ThreadTimer {
  tid: number;
  /** An upper bound of the time until it expires. */
  timeoutMs: number;
  /** Whether it is a secondary thread's wait on a lock, which is usually runtime housekeeping. */
  isAuxiliary: boolean;
  /** Whether it is a sleep of the main thread, which no input can interrupt. */
  isSleep: boolean;
}

/** A terminal inside the session's. Its modes are `undefined` if it cannot be opened. */
export interface NestedTerminal {
  device: number;
  canonical?: boolean;
  echo?: boolean;
}

/** A descriptor that leads out of the job. */
export type Channel =
  /** An outgoing TCP connection. `sendAgeMs` is the time since it last sent data. */
  | { kind: "network"; address: string; sendAgeMs: number; isUnanswered: boolean }
  /** The master side of a nested terminal. */
  | { kind: "terminal" }
  /** A socket or pipe whose peer cannot be inspected. */
  | { kind: "unknown" };

/** Inspects the processes on one terminal, on one kind of system. */
export interface JobInspector {
  /** Records that input is about to be sent, which resets `isNew`. */
  recordInput(): void;
  /** Inspects the job. */
  getJob(): Job;
  /** Whether the foreground group is the same as at the last `getJob`, and has not run since. */
  isUnchanged(): boolean;
}

/** A summary of what a job is doing. */
export type Activity =
  /** A process is running, or input or output is pending. */
  | { state: "running" }
  /** The job is asleep, stopped, or blocked on something other than the terminal. */
  | { state: "occupied" }
  /** No process is running, and the system does not show what the job is blocked on. */
  | { state: "unknown" }
  /** The job is blocked reading the terminal. `shell` is whether the reader is a shell. */
  | { state: "reading"; shell: boolean };

/** Reduces a job to one state. An empty job counts as running. */
export function summarizeJob(job: Job): Activity {
  if (job.length === 0 || job.some(({ state }) => state === "running")) return { state: "running" };
  const readers = getReaders(job);
  if (readers.length === 0 || getWorkers(job).length > 0) return { state: "occupied" };
  const reader = readers.findLast(({ readMode }) => readMode);
  return reader ? { state: "reading", shell: !!getShellName(reader.name) } : { state: "unknown" };
}

/** Creates a process of which only the pid and the name are known. */
export function createHiddenProcess(pid: number, name: string): JobProcess {
  return {
    pid,
    name,
    parentPid: 0,
    hasChildren: false,
    isNew: false,
    cpuTimeMs: 0,
    state: "hidden",
    canDraw: true,
    timers: [],
    channels: [],
  };
}

/** Whether the system hides what the process is blocked on. */
export function isHidden({ state }: JobProcess): boolean {
  return state === "hidden" || state === "foreign";
}

/** Whether the process reads its terminal, or is hidden and so may read it. */
export function mayRead(process: JobProcess): boolean {
  return process.readMode !== undefined || isHidden(process);
}

/** Whether the process forwards input to a nested terminal. */
export function hostsTerminal({ channels }: JobProcess): boolean {
  return channels.some(({ kind }) => kind === "terminal");
}

/** The processes that may read the session's terminal. */
export function getReaders(job: Job): JobProcess[] {
  return job.filter((process) => !process.nestedTerminal && mayRead(process));
}

/**
 * The processes that may consume the input. It excludes those that forward it to a nested terminal,
 * and a hidden process with a child, which is assumed to wait for that child.
 */
export function getFinalReaders(job: Job): JobProcess[] {
  return job.filter((process) =>
    mayRead(process) && !hostsTerminal(process) &&
    !(isHidden(process) && job.some(({ parentPid }) => parentPid === process.pid))
  );
}

/** The pids of the readers' ancestors, which only wait for their child. */
export function getReaderAncestors(job: Job): Set<number> {
  const ancestors = new Set<number>();
  for (const { pid, parentPid, readMode } of job.toReversed()) {
    if (readMode || ancestors.has(pid)) ancestors.add(parentPid);
  }
  return ancestors;
}

/** The processes that run or sleep, other than the readers and their sleeping ancestors. */
export function getWorkers(job: Job): JobProcess[] {
  const ancestors = getReaderAncestors(job);
  return job.filter(({ pid, state, readMode }) =>
    !readMode && (state === "running" || (state === "asleep" && !ancestors.has(pid)))
  );
}

/** The processes of nested terminals that have no reader, except those that a debugger stopped. */
export function getNestedWorkers(job: Job): JobProcess[] {
  const devices = new Set(job.filter(mayRead).map(({ nestedTerminal }) => nestedTerminal?.device));
  return job.filter(({ nestedTerminal, state }) =>
    nestedTerminal && !devices.has(nestedTerminal.device) && state !== "stopped"
  );
}

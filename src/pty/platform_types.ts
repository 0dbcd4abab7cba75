import type { CCall } from "../../ffi/libc.ts";

/** The events to report for a descriptor: a bit mask of {@link READABLE} and {@link WRITABLE}. */
export type Interest = number;
/** A read would not block. */
export const READABLE = 1;
/** A write would not block. */
export const WRITABLE = 2;

/** The kernel's level-triggered event queue. An event identifies its source by a key. */
export interface EventQueue {
  /** Readable while events are queued. */
  readonly fd: number;
  /** Changes the interest in `fd`, which is its own key. */
  watch(fd: number, before: Interest, after: Interest): void;
  /** Returns the key under which the exit of `pid` is reported, or `undefined` if unsupported. */
  watchExit(pid: number): number | undefined;
  /** Undoes `watchExit`. */
  unwatchExit(key: number): void;
  /** Returns the ready keys. If there is none, it blocks for up to `timeoutMs` (under 1,000). */
  poll(timeoutMs: number): number[];
}

/** The state of a process that reads a pipe. */
export type FilterState =
  /** The pipe has no writer, so the process is expected to exit. */
  | "finishing"
  /** The process is running, or has unread input. */
  | "busy"
  | "idle";

/** The operations that differ between operating systems. */
export interface Platform {
  openEventQueue(): EventQueue;
  /** Returns the pids of all processes. */
  listProcesses(): number[];
  /** Returns the most recently allocated pid, or 0 if it is unknown. */
  getNewestPid(): number;
  /** Whether `pid` exists and is not a zombie. */
  isAlive(pid: number): boolean;
  /** Whether `pid` is known to be alive and not to ignore the signal with this number. */
  acceptsSignal(pid: number, signal: number): boolean;
  /** Returns the program name of `pid`, which the kernel truncates to about 15 bytes. */
  getProcessName(pid: number): string | undefined;
  /** Returns `argv[0]` of `pid` or, where that is unavailable, its program name. */
  getProcessTitle(pid: number): string | undefined;
  /** Returns `undefined` unless `pid` reads a pipe. `childGroup` is the child's process group. */
  getFilterState(pid: number, childGroup: number): FilterState | undefined;
  /** Returns the host's open descriptors. */
  listDescriptors(): number[];
  /** Returns the host's initial arguments or `NAME=value` entries as Latin-1, if available. */
  readStartupStrings(kind: "cmdline" | "environ"): string[] | undefined;
  /** Whether a read of `slave` would return input, including input that is still in transit. */
  hasInput(slave: number): boolean;
  /** Whether any process has the slave of `master` open. `undefined` if unsupported. */
  isSlaveOpen?(master: number): boolean;
  /** Returns one of `paths` that `pid` has open on one of `fds`. Default: on any descriptor. */
  findOpenTerminal(
    pid: number,
    paths: { has(path: string): boolean },
    fds?: number[],
  ): string | undefined;
  /** Returns the calls with which a child restores the default action of every signal. */
  getSignalResetCalls(): CCall[];
  /** Makes a forked child inherit the engine's heap. Returns a function that undoes this. */
  shareMemoryWithFork(): () => void;
}

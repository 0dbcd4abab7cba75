import { constants } from "node:os";
import { host } from "../../../ffi/host.ts";
import { isWorker, libc } from "../../../ffi/libc.ts";
import { clock } from "../../base/clock.ts";
import { onHostExit } from "../host_exit.ts";
import type { TerminalIo } from "../io/terminal_io.ts";
import type { Launched, SessionLeader } from "../launch/spec.ts";
import type { ExitStatus } from "../types.ts";
import { ChildProcess } from "./child_process.ts";
import {
  findProcesses,
  isSessionKnownEmpty,
  scanProcesses,
  type ScanTarget,
  type TerminalProcesses,
} from "./process_scan.ts";
import { updateWatchdog } from "./watchdog.ts";

const { SIGCONT, SIGHUP, SIGKILL, SIGTERM } = constants.signals;

/** Time after SIGHUP at which the remaining processes get SIGTERM, and SIGHUP again. */
const HANGUP_PERIOD_MS = 200;
/** The maximum number of scans, 1 ms apart, for processes to kill when the host exits. */
const MAX_EXIT_SCANS = 50;

/** The callbacks and options of a {@link ProcessSession}. */
export interface ProcessSessionOwner {
  io: TerminalIo;
  /** If true, the host's exit only closes the terminal, and kills no process. */
  outlivesHost?: boolean;
  onExit(status: ExitStatus): void;
  /** Closes the terminal. */
  hangUp(): void;
}

/**
 * The processes on a terminal. The session leader stays a zombie until `release`, so the session id
 * cannot be reused and no signal reaches an unrelated process.
 */
export class ProcessSession implements ScanTarget {
  /** The sessions that are not released. */
  static readonly #active = new Set<ProcessSession>();

  readonly child: ChildProcess;
  readonly sessionId: number;
  readonly #leader: SessionLeader | undefined;
  readonly #owner: ProcessSessionOwner;
  readonly #startTime = clock.now();
  /** Interrupts the sleep between two rounds of signals. */
  #wake: (() => void) | undefined;

  constructor({ pid, leader }: Launched, owner: ProcessSessionOwner) {
    this.sessionId = leader?.pid ?? pid;
    this.#leader = leader;
    this.#owner = owner;
    this.child = new ChildProcess(pid, (status) => {
      owner.onExit(status);
      this.#wake?.();
    });
    ProcessSession.#active.add(this);
    onHostExit(ProcessSession.#killAll);
    if (isWorker()) updateWatchdog("+", this.sessionId);
  }

  static #killAll(): void {
    const sessions = [...ProcessSession.#active];
    const targets = sessions.filter((session) => !session.#owner.outlivesHost);
    for (let round = 0; round < MAX_EXIT_SCANS && targets.length > 0; round++) {
      const pids = [...scanProcesses(targets).values()].flatMap((
        found,
      ) => [...found.members, ...found.detached]);
      if (pids.filter((pid) => libc.kill(pid, SIGKILL) === 0).length === 0) break;
      libc.poll(null, 0, 1);
    }
    // Under `--watch` the process continues, so its descriptors and zombies would accumulate.
    for (const session of sessions) session.#owner.hangUp();
    for (let round = 0; round < MAX_EXIT_SCANS && ProcessSession.#active.size > 0; round++) {
      if (round > 0) libc.poll(null, 0, 1);
      for (const session of sessions) if (session.child.reap()) session.release();
    }
  }

  get terminalPath(): string | undefined {
    const { io } = this.#owner;
    return io.isOpen ? io.device.path : undefined;
  }

  /** Whether `release` has been called, after which no process is signalled. */
  get isReleased(): boolean {
    return !ProcessSession.#active.has(this);
  }

  /** Returns the live processes on the terminal, without the separate leader. */
  async listProcesses(): Promise<TerminalProcesses> {
    const { io } = this.#owner;
    if (!this.child.isAlive && this.#isKnownEmpty() && !(io.isOpen && io.device.isHeldOpen())) {
      return { members: [], detached: [] };
    }
    const { members, detached } = await findProcesses(this);
    return { members: members.filter((pid) => pid !== this.#leader?.pid), detached };
  }

  /** Whether members may have outlived the child. Without a leader, they have received SIGHUP. */
  mayHaveOrphans(): boolean {
    // The child is reaped first, because a zombie would count as a member.
    return this.#leader !== undefined && this.child.reap() && !this.#isKnownEmpty();
  }

  /** Terminates the leader. The kernel then sends SIGHUP to the foreground job. */
  endLeader(): void {
    this.#leader?.end();
  }

  /**
   * Sends the signal `firstSignal` to every process on the terminal, and SIGKILL after
   * `gracePeriodMs`. Resolves when none remains that the host may signal.
   */
  async terminate(firstSignal: number, gracePeriodMs: number): Promise<void> {
    const startTime = clock.now();
    const hangupPeriodMs = Math.min(HANGUP_PERIOD_MS, gracePeriodMs / 2);
    const { child } = this;
    let lastSignal: number | undefined;
    while (!this.isReleased) {
      const { members, detached } = await this.listProcesses();
      // The system may hide the child from the scan.
      if (members.length === 0 && child.isAlive) members.push(child.pid);
      const pids = [...members, ...detached].filter(canSignal);
      if (pids.length === 0 || this.isReleased) break;
      const elapsedMs = clock.now() - startTime;
      let signals = [firstSignal];
      if (lastSignal && elapsedMs >= gracePeriodMs) signals = [SIGKILL];
      // bash loses a SIGHUP that arrives during its startup, and ignores SIGTERM.
      else if (lastSignal && elapsedMs >= hangupPeriodMs && firstSignal === SIGHUP) {
        signals = [SIGTERM, SIGHUP];
      }
      if (signals[0] !== lastSignal || lastSignal === SIGKILL) {
        // A stopped process would never handle the signal.
        for (const signal of [...signals, SIGCONT]) pids.forEach((pid) => libc.kill(pid, signal));
      }
      lastSignal = signals[0];
      // On macOS even a killed child blocks until its output is read, which Ctrl+S prevents.
      if (lastSignal === SIGKILL && host.system === "darwin") this.#owner.hangUp();
      await this.#sleep(Math.min(1 + elapsedMs / 4, 50));
    }
    // A child that the host may not signal, such as sudo, still gets the kernel's SIGHUP.
    if (child.isAlive && !canSignal(child.pid)) this.#owner.hangUp();
  }

  /** Frees the pids. Call it after the child has exited and the terminal is closed. */
  release(): void {
    if (!ProcessSession.#active.delete(this)) return;
    if (isWorker()) updateWatchdog("-", this.sessionId);
    this.child.reap();
    this.#leader?.reap();
  }

  #isKnownEmpty(): boolean {
    return isSessionKnownEmpty(this.sessionId, clock.now() - this.#startTime);
  }

  #sleep(durationMs: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = clock.setTimeout(resolve, durationMs);
      this.#wake = () => resolve(clock.clearTimeout(timer));
    });
  }
}

/** False for a process that has changed its user, unless the host is privileged. */
function canSignal(pid: number): boolean {
  return libc.kill(pid, 0) === 0;
}

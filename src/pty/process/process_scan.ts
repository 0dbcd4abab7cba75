// Finds the processes on a terminal.
import { setImmediate } from "node:timers/promises";
import { libc } from "../../../ffi/libc.ts";
import { withSpareDescriptor } from "../io/descriptors.ts";
import { platform } from "../platform.ts";

/** What identifies the processes on one terminal. */
export interface ScanTarget {
  readonly sessionId: number;
  /** `undefined` once the terminal is closed, because the path can then be reused. */
  readonly terminalPath: string | undefined;
}

/** The live processes on one terminal. */
export interface TerminalProcesses {
  /** The processes in its session. */
  members: number[];
  /** The processes in other sessions that have it as a standard stream, as after `setsid`. */
  detached: number[];
}

type ScanResults = Map<ScanTarget, TerminalProcesses>;

/** Time within which pids cannot wrap around. */
const MAX_SESSION_AGE_MS = 500;
/** Up to this number, testing each new pid is faster than a scan. */
const MAX_NEW_PIDS = 100;
const STANDARD_FDS = [0, 1, 2];

let nextScan: { targets: Set<ScanTarget>; results: Promise<ScanResults> } | undefined;

/**
 * Whether a session certainly has no process but its leader. This saves a short command the scan:
 * pids are allocated in order, so only those after `sessionId` need a test.
 */
export function isSessionKnownEmpty(sessionId: number, ageMs: number): boolean {
  const newestPid = ageMs < MAX_SESSION_AGE_MS ? platform.getNewestPid() : 0;
  if (newestPid < sessionId || newestPid > sessionId + MAX_NEW_PIDS) return false;
  for (let pid = sessionId + 1; pid <= newestPid; pid++) {
    if (libc.getsid(pid) === sessionId) return false;
  }
  // A member may have forked and exited during the loop, which allocates a newer pid.
  return platform.getNewestPid() === newestPid;
}

/** Finds the processes of `target`. Calls in the same event-loop iteration share one scan. */
export async function findProcesses(target: ScanTarget): Promise<TerminalProcesses> {
  const scan = nextScan ??= {
    targets: new Set(),
    results: setImmediate().then(() => {
      const { targets } = nextScan!;
      nextScan = undefined;
      return scanProcesses([...targets]);
    }),
  };
  scan.targets.add(target);
  return (await scan.results).get(target)!;
}

/** Returns the processes of each of `targets`. */
export function scanProcesses(targets: ScanTarget[]): ScanResults {
  const results: ScanResults = new Map(targets.map((key) => [key, { members: [], detached: [] }]));
  const bySession = new Map(targets.map((target) => [target.sessionId, results.get(target)!]));
  const byPath = new Map(targets.map((target) => [target.terminalPath, results.get(target)!]));
  const hostSessionId = libc.getsid(0);
  withSpareDescriptor(() => {
    for (const pid of platform.listProcesses()) {
      const sessionId = libc.getsid(pid);
      // No descendant can return to the host's session, and kernel threads are in session 0.
      if (sessionId <= 0 || sessionId === hostSessionId) continue;
      if (bySession.has(sessionId)) {
        if (platform.isAlive(pid)) bySession.get(sessionId)!.members.push(pid);
      } else {
        const path = platform.findOpenTerminal(pid, byPath, STANDARD_FDS);
        if (path) byPath.get(path)!.detached.push(pid);
      }
    }
  });
  return results;
}

import process from "node:process";
import { clock } from "../../base/clock.ts";
import { listNumbers, readLink, readStat } from "../../pty/linux/procfs.ts";
import { readCpuTimeMs } from "./clocks.ts";

/** The number of descriptors of each process that are searched for a terminal. */
const MAX_DESCRIPTOR_COUNT = 256;
/** A scan of all processes is followed by a pause this many times its duration. */
const SCAN_PAUSE_FACTOR = 20;
const MAX_SCAN_PAUSE_MS = 250;

/** What a scan found out about one process. */
interface ScannedProcess {
  pid: number;
  cpuTimeMs: number;
  /** Its process group, if it has a controlling terminal. */
  group?: number;
  /** If it has no controlling terminal: the /proc path of a descriptor, by terminal path. */
  descriptors: Map<string, string>;
}

/** The last scan, by pid. All terminals share it, because it is slow. */
let scanned = new Map<number, ScannedProcess>();
let nextScanTime = 0;

/** Tracks the processes that work for a terminal from outside its process tree. */
export class ExternalProcesses {
  readonly #terminalPath: string;
  #foregroundGroup = 0;
  /** Orphans in the foreground group, and daemons that have the terminal open, as tmux's does. */
  #processes: ScannedProcess[] = [];
  readonly #serverPids = new Set<number>();

  constructor(terminalPath: string) {
    this.#terminalPath = terminalPath;
  }

  /** Returns the known processes that still work for `foregroundGroup`. */
  listPids(foregroundGroup: number): number[] {
    if (foregroundGroup !== this.#foregroundGroup) {
      this.#processes = [];
      this.#serverPids.clear();
    }
    this.#foregroundGroup = foregroundGroup;
    // A scan may have seen a server's child before it moved to a terminal of its own.
    this.#processes = this.#processes.filter(({ descriptors }) => {
      const descriptor = descriptors.get(this.#terminalPath);
      return !descriptor || readLink(descriptor) === this.#terminalPath;
    });
    return [...this.#processes.map(({ pid }) => pid), ...this.#serverPids];
  }

  /** Adds a server to which the foreground job is connected. */
  addServer(pid: number): void {
    this.#serverPids.add(pid);
  }

  /** Scans all processes, unless that has just been done. */
  scan(): void {
    const start = clock.now();
    if (start >= nextScanTime) {
      const pids = listNumbers("/proc").filter((pid) => pid !== process.pid);
      scanned = new Map(pids.map((pid) => [pid, scanProcess(pid)]));
      const end = clock.now();
      nextScanTime = end + Math.min((end - start) * SCAN_PAUSE_FACTOR, MAX_SCAN_PAUSE_MS);
    }
    this.#processes = [...scanned.values()].filter(({ group, descriptors }) =>
      group === this.#foregroundGroup || descriptors.has(this.#terminalPath)
    );
  }
}

function scanProcess(pid: number): ScannedProcess {
  const cpuTimeMs = readCpuTimeMs(pid);
  const previous = scanned.get(pid);
  if (cpuTimeMs > 0 && previous?.cpuTimeMs === cpuTimeMs) return previous;
  const stat = readStat(pid);
  const descriptors = new Map<string, string>();
  const fds = stat?.terminal === 0 ? listNumbers(`/proc/${pid}/fd`) : [];
  for (const fd of fds.slice(0, MAX_DESCRIPTOR_COUNT)) {
    const descriptor = `/proc/${pid}/fd/${fd}`;
    const file = readLink(descriptor);
    if (file?.startsWith("/dev/pts/")) descriptors.set(file, descriptor);
  }
  return { pid, cpuTimeMs, group: stat?.terminal ? stat.group : undefined, descriptors };
}

import { hasQuirk } from "../../base/quirks.ts";
import { getShellName } from "../../base/shell_name.ts";
import {
  getNestedWorkers,
  getReaderAncestors,
  getReaders,
  getWorkers,
  type Job,
  mayRead,
} from "../job.ts";

/** Removes from a job the work that the input did not trigger, such as a build in another pane. */
export class JobFilter {
  /** Each process's CPU time before the input, by pid. */
  readonly #cpuTimes = new Map<number, number>();
  /** The processes that were running or asleep before the input. */
  readonly #workerPids = new Set<number>();
  /** The nested terminals that had no reader before the input. */
  readonly #busyDevices = new Set<number | undefined>();

  /** Treats all current work in `job` as background work from now on. */
  setBaseline(job: Job): void {
    this.#cpuTimes.clear();
    this.#workerPids.clear();
    this.#busyDevices.clear();
    // A reader that was sampled while running shows no read, and would be mistaken for a worker.
    if (getReaders(job).length > 0) this.#addToBaseline(job);
  }

  /** Returns the processes of `job` that are not background work. */
  filterJob(job: Job): Job {
    if (job.length <= 1) return job;
    // A shell that reads does not wait for children that cannot draw, such as fish's indexer.
    if (job[0].readMode && getShellName(job[0].name)) {
      job = job.filter(({ canDraw }, index) => index === 0 || canDraw);
    }
    // The terminals of a server to which a new client attaches predate the input.
    if (job[0].isNew) {
      this.#addToBaseline(
        job.filter(({ nestedTerminal, isNew, pid }) =>
          nestedTerminal && !isNew && !this.#cpuTimes.has(pid)
        ),
      );
    }
    for (const reader of job.filter(mayRead)) {
      this.#busyDevices.delete(reader.nestedTerminal?.device);
    }

    const names = new Map(job.map(({ pid, name }) => [pid, name]));
    const backgroundPids = new Set<number>();
    /** The terminals on which a process has run since the input. `undefined` is the session's. */
    const activeDevices = new Set<number | undefined>([undefined]);
    for (const process of job) {
      const { pid, parentPid, nestedTerminal } = process;
      const wasBusy = nestedTerminal
        ? this.#busyDevices.has(nestedTerminal.device)
        : this.#workerPids.has(pid) && !process.readMode;
      const isSelfSpawned = [process.name, names.get(parentPid) ?? ""]
        .every((name) => hasQuirk(name, "selfSpawning"));
      if (wasBusy || backgroundPids.has(parentPid) || isSelfSpawned) {
        backgroundPids.add(pid);
      } else if (this.#cpuTimes.get(pid) !== process.cpuTimeMs || process.state === "running") {
        activeDevices.add(nestedTerminal?.device);
      }
    }
    return job.filter(({ pid, nestedTerminal }) =>
      !backgroundPids.has(pid) && activeDevices.has(nestedTerminal?.device)
    );
  }

  #addToBaseline(job: Job): void {
    for (const { pid, cpuTimeMs } of job) this.#cpuTimes.set(pid, cpuTimeMs);
    // A multiplexer's server may have been sampled while running, but it serves the reader.
    const ancestors = getReaderAncestors(job);
    for (const { pid } of getWorkers(job)) if (!ancestors.has(pid)) this.#workerPids.add(pid);
    for (const worker of getNestedWorkers(job)) {
      this.#busyDevices.add(worker.nestedTerminal!.device);
    }
  }
}

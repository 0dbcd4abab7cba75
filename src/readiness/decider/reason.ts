// Formats the `reason` of a `busy` or `quiet` result.
import type { Job, JobProcess } from "../job.ts";
import type { WakeSource } from "./wake_sources.ts";

/** `sleep (pid 812)`. A program chooses its own name, so control characters are replaced. */
export function formatProcess({ name, pid }: JobProcess): string {
  return `${name.replace(/\p{Cc}/gu, "?")} (pid ${pid})`;
}

/** Describes a wake source: `node (pid 812) has a timer of 1.5 s`. */
export function describeSource({ process, tid, timeoutMs }: WakeSource): string {
  if (tid === undefined) return describeProcess(process);
  return `${formatProcess(process)} has a timer of ${formatTimeout(timeoutMs!)}`;
}

/** Describes what a process does other than reading the terminal: `sleep (pid 812) is asleep`. */
export function describeProcess(process: JobProcess): string {
  return `${formatProcess(process)} ${describeState(process)}`;
}

/** Describes the process that best explains why `job` does not read. */
export function describeJob(job: Job): string {
  const process = job.findLast(({ state }) => state === "running") ??
    job.findLast(({ state }) => state !== "blocked") ??
    job.findLast(({ channels }) => channels.length > 0) ?? job.at(-1);
  return process ? describeProcess(process) : "the foreground job has just ended";
}

function describeState({ state, channels, timers, hasChildren }: JobProcess): string {
  if (state === "hidden") return "waits for something that the system does not show";
  if (state === "foreign") return "belongs to another user, so what it waits for is hidden";
  if (state !== "blocked") return `is ${state}`;
  const connections = channels.filter((channel) => channel.kind === "network");
  const request = connections.find(({ isUnanswered }) => isUnanswered);
  if (request) return `waits for a reply from ${request.address}`;
  if (connections.length > 0) return `waits on its connection to ${connections[0].address}`;
  if (channels.some(({ kind }) => kind === "unknown")) return "waits on a socket or pipe";
  if (channels.length > 0) return "forwards the output of a nested terminal";
  const timer = timers.find(({ isAuxiliary }) => !isAuxiliary) ?? timers[0];
  if (timer) return `waits on a timer of ${formatTimeout(timer.timeoutMs)}`;
  return hasChildren ? "waits for a child" : "waits for something other than the terminal";
}

function formatTimeout(timeoutMs: number): string {
  return timeoutMs < 1000 ? `${Math.round(timeoutMs)} ms` : `${Math.round(timeoutMs / 100) / 10} s`;
}

// A filter is a process that the child's output passes through, such as the `tee` of
// `exec > >(tee log)`. When the child exits, a filter may still have to forward the last lines.
import { setTimeout as sleep } from "node:timers/promises";
import { libc } from "../../../ffi/libc.ts";
import { withSpareDescriptor } from "../io/descriptors.ts";
import type { TerminalIo } from "../io/terminal_io.ts";
import { platform } from "../platform.ts";
import type { ProcessSession } from "./process_session.ts";

/** Time for a filter to exit after the end of its input. */
const FINISHING_TIMEOUT_MS = 10_000;
/** Time for a filter to drain an input that a background job keeps open. */
const BUSY_TIMEOUT_MS = 1000;
/** Consecutive idle checks that end the wait. One check can miss data between two filters. */
const IDLE_CHECK_COUNT = 3;

/** Resolves when the filters on a terminal are idle or time out, or `isCancelled` is true. */
export async function waitForFilters(
  session: ProcessSession,
  { device, output }: TerminalIo,
  isCancelled: () => boolean,
): Promise<void> {
  const holdsTerminal = (pid: number) => platform.findOpenTerminal(pid, new Set([device.path]));
  for (let elapsedMs = 0, idleCount = 0, { bytesRead } = output;;) {
    const { members, detached } = await session.listProcesses();
    if (isCancelled()) return;
    const states = [
      ...members.map((pid) => platform.getFilterState(pid, session.child.pid)),
      // In another session, as under `su -c`, its leader counts as the child once it has exited.
      ...detached.map((pid) => {
        const leaderPid = libc.getsid(pid);
        return platform.getFilterState(pid, platform.isAlive(leaderPid) ? -1 : leaderPid);
      }),
    ].filter(Boolean);
    if (states.length === 0 && detached.length === 0) {
      // A holder that cannot be inspected, such as another user's process, may be a filter.
      if (!withSpareDescriptor(() => members.some(holdsTerminal)) && device.isHeldOpen()) {
        states.push("busy");
      } else if (members.length === 0) return;
    }
    const isFinishing = states.includes("finishing");
    const hasOutput = states.length > 0 && (output.isPaused || output.bytesRead > bytesRead);
    bytesRead = output.bytesRead;
    idleCount = isFinishing || hasOutput || states.includes("busy") ? 0 : idleCount + 1;
    const timeoutMs = isFinishing ? FINISHING_TIMEOUT_MS : BUSY_TIMEOUT_MS;
    if (idleCount === IDLE_CHECK_COUNT || elapsedMs > timeoutMs) return;
    // Time in which the host is blocked, or has paused reading, does not count.
    const delayMs = Math.min(1 + elapsedMs / 4, 50);
    await sleep(delayMs);
    if (!output.isPaused) elapsedMs += delayMs;
  }
}

import { DARWIN } from "../../../ffi/darwin.ts";
import { ioctl } from "../../../ffi/libc.ts";
import type { Platform } from "../platform_types.ts";
import { openKqueue } from "./kqueue.ts";
import { listDescriptors, listProcesses, readProcess } from "./libproc.ts";

/** macOS: kqueue and libproc. */
export const darwinPlatform: Platform = {
  openEventQueue: () => openKqueue(),
  listProcesses: () => listProcesses(DARWIN.PROC_ALL_PIDS),
  getNewestPid: () => 0,
  isAlive: (pid) => readProcess(pid) !== undefined,
  getProcessName: (pid) => readProcess(pid)?.name,
  getProcessTitle: (pid) => readProcess(pid)?.name,
  // The kernel revokes the terminal when the child exits, so there is no process to wait for.
  acceptsSignal: () => false,
  getFilterState: () => undefined,
  findOpenTerminal: () => undefined,
  listDescriptors,
  // File names, and so nearly all arguments and variables, are UTF-8.
  readStartupStrings: () => [],
  // Apple's `poll` does not support devices.
  hasInput(slave) {
    const byteCount = new Int32Array(1);
    ioctl(slave, DARWIN.FIONREAD, byteCount);
    return byteCount[0] > 0;
  },
  getSignalResetCalls: () =>
    Array.from({ length: DARWIN.NSIG - 1 }, (_, index) => ["signal", index + 1, DARWIN.SIG_DFL]),
  // Only Linux has MADV_DONTFORK.
  shareMemoryWithFork: () => () => {},
};

import { libc } from "../../../ffi/libc.ts";

const timespec = new BigInt64Array(2);

/** Reads a kernel clock in milliseconds. Returns -1 if `clockId` does not exist. */
export function readClockMs(clockId: number): number {
  if (libc.clock_gettime(clockId, timespec) < 0) return -1;
  return Number(timespec[0]) * 1000 + Number(timespec[1]) / 1e6;
}

/**
 * Reads the CPU time of all threads of a process, or -1 if it has exited. The value has increased by
 * the time a thread blocks again, however short its run. It needs neither /proc nor a privilege.
 */
export function readCpuTimeMs(pid: number): number {
  // The clock id that `clock_getcpuclockid` computes.
  return readClockMs(~pid << 3 | 2);
}

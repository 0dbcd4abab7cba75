import { constants } from "node:os";
import { host } from "../../../ffi/host.ts";
import { OPAQUE_SIZE } from "../../../ffi/os.ts";
import { createValueError } from "../../base/checks.ts";

/** glibc's values. It reserves the kernel's first two real-time signals. */
const [SIGRTMIN, SIGRTMAX] = [34, 64];

/** The empty `sigset_t`. */
export const NO_SIGNALS: Uint8Array = new Uint8Array(OPAQUE_SIZE);
/** The full `sigset_t`. `sigfillset` omits glibc's reserved signals, which a child would ignore. */
export const ALL_SIGNALS: Uint8Array = new Uint8Array(OPAQUE_SIZE).fill(0xff);

/** Returns the name of the signal `number`: `SIGTERM`, `SIGRTMIN+2`, or `SIG32` if it has none. */
export function getSignalName(number: number): string {
  const name = Object.entries(constants.signals).find(([, value]) => value === number)?.[0];
  if (name || number < SIGRTMIN) return name ?? `SIG${number}`;
  // Each is counted from the nearer end, as `kill -l` does.
  const [fromMin, fromMax] = [number - SIGRTMIN, SIGRTMAX - number];
  return fromMin <= fromMax
    ? `SIGRTMIN${fromMin ? `+${fromMin}` : ""}`
    : `SIGRTMAX${fromMax ? `-${fromMax}` : ""}`;
}

/**
 * Returns the number of a signal.
 *
 * @param name Such as `SIGINT`, `int`, or any result of {@link getSignalName}.
 * @throws {TypeError} If this system has no such signal.
 */
export function getSignalNumber(name: string): number {
  const fullName = String(name).toUpperCase().replace(/^(SIG)?/, "SIG");
  const number = constants.signals[fullName as NodeJS.Signals] ?? getRealTimeNumber(fullName);
  if (number === undefined) {
    throw createValueError("signal", 'a signal name, such as "SIGTERM"', name);
  }
  return number;
}

function getRealTimeNumber(name: string): number | undefined {
  const match = /^SIG(?:RTMIN(\+\d+)?|RTMAX(-\d+)?|(3[23]))$/.exec(name);
  if (!match || host.system !== "linux") return undefined;
  if (match[3]) return Number(match[3]);
  const number = (name.includes("MIN") ? SIGRTMIN : SIGRTMAX) + Number(match[1] ?? match[2] ?? 0);
  return number >= SIGRTMIN && number <= SIGRTMAX ? number : undefined;
}

import { hasFunction, libc, loadLibc } from "../../../ffi/libc.ts";
import { os, POSIX } from "../../../ffi/os.ts";
import { checkChoice, checkInteger, checkObject, createArgumentError } from "../../base/checks.ts";
import type { ProcessSettings, ResourceLimit } from "../types.ts";

/** Returns this process's settings as plain JSON, for a child that another process starts. */
export function getHostSettings(): Required<ProcessSettings> {
  loadLibc();
  const limits = os.resources.map((name) => [name, getHostLimit(name)]);
  return { umask: getHostUmask(), nice: getHostNice(), limits: Object.fromEntries(limits) };
}

/**
 * Returns the open-file limit that this process was started with. The runtimes raise the soft limit
 * before any script runs, so the parent's is used if its hard limit equals the host's.
 */
export function getInheritedLimits(): { nofile: ResourceLimit } {
  loadLibc();
  const hostLimit = getHostLimit("nofile");
  const rlimit = new BigUint64Array(2);
  const isKnown = hasFunction("prlimit") &&
    libc.prlimit(process.ppid, os.resources.indexOf("nofile"), null, rlimit) === 0;
  const parentLimit = fromRlimit(rlimit);
  return { nofile: isKnown && parentLimit.hard === hostLimit.hard ? parentLimit : hostLimit };
}

/** Returns the settings that differ from the host's. The others have no key in the result. */
export function getChangedSettings({ umask, nice, limits = {} }: ProcessSettings): ProcessSettings {
  const changedLimits = Object.entries(limits).filter(([name, { soft, hard }]) => {
    const hostLimit = getHostLimit(name);
    return soft !== hostLimit.soft || hard !== hostLimit.hard;
  });
  return {
    ...umask !== undefined && umask !== getHostUmask() && { umask },
    ...nice !== undefined && nice !== getHostNice() && { nice },
    ...changedLimits.length > 0 && { limits: Object.fromEntries(changedLimits) },
  };
}

/** Throws a `TypeError` or `RangeError` if `umask`, `nice` or `limits` is invalid. */
export function checkSettings({ umask, nice, limits = {} }: ProcessSettings): void {
  if (umask !== undefined) checkInteger("umask", umask, 0, 0o777);
  if (nice !== undefined) checkInteger("nice", nice, -20, 20);
  checkObject("limits", limits);
  for (const [name, limit] of Object.entries(limits)) {
    checkChoice("A name in limits", name, os.resources);
    checkObject(`limits.${name}`, limit);
    for (const kind of ["soft", "hard"] as const) {
      const value = limit[kind];
      if (value !== "unlimited") checkInteger(`limits.${name}.${kind}`, value, 0, 2 ** 63);
    }
    const [soft, hard] = toRlimit(limit);
    if (soft <= hard) continue;
    const message = `limits.${name}.soft must be at most limits.${name}.hard (${limit.hard}), ` +
      `but got ${limit.soft}.`;
    throw createArgumentError(message, RangeError);
  }
}

/** Encodes a `struct rlimit`. */
export function toRlimit({ soft, hard }: ResourceLimit): BigUint64Array {
  return BigUint64Array.from(
    [soft, hard],
    (value) => value === "unlimited" ? os.RLIM_INFINITY : BigInt(value),
  );
}

function fromRlimit(rlimit: BigUint64Array): ResourceLimit {
  const [soft, hard] = Array.from(
    rlimit,
    (value) => value < 2n ** 63n - 1n ? Number(value) : "unlimited" as const,
  );
  return { soft, hard };
}

/** Reading the umask requires setting it. 077 keeps a file private that another thread creates. */
function getHostUmask(): number {
  const umask = libc.umask(0o077) & 0o777;
  libc.umask(umask);
  return umask;
}

function getHostNice(): number {
  return libc.getpriority(POSIX.PRIO_PROCESS, 0);
}

function getHostLimit(name: string): ResourceLimit {
  const rlimit = new BigUint64Array(2);
  libc.getrlimit(os.resources.indexOf(name), rlimit);
  return fromRlimit(rlimit);
}

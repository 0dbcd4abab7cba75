// The default launcher on glibc. Like the child of `posix_spawn`, the leader and the program borrow
// the host's memory until their `execve`, while the calling thread is suspended. The cost is
// therefore independent of the host's size.
import { constants } from "node:os";
import { CallChain } from "../../../ffi/call_chain.ts";
import { type CCall, cString, cStringArray, errno, getErrnoView, libc } from "../../../ffi/libc.ts";
import { LINUX } from "../../../ffi/linux.ts";
import { OPAQUE_SIZE, os } from "../../../ffi/os.ts";
import { listInheritableDescriptors, openPipe } from "../io/descriptors.ts";
import { TerminalDevice } from "../io/terminal_device.ts";
import { platform } from "../platform.ts";
import { reapSync } from "../process/child_process.ts";
import { ALL_SIGNALS } from "../process/signals.ts";
import { ERRNO } from "../system_error.ts";
import { createSetupError, getForegroundCalls, getSetupCalls } from "./child_setup.ts";
import { createLeader, getLeaderCalls } from "./leader.ts";
import type { LaunchResult, LaunchSpec } from "./spec.ts";

const LEADER_FLAGS = LINUX.CLONE_VM | LINUX.CLONE_VFORK | constants.signals.SIGCHLD;
/** With `CLONE_PARENT` the program is the host's child, so the host receives its exit status. */
const PROGRAM_FLAGS = LEADER_FLAGS | LINUX.CLONE_PARENT | LINUX.CLONE_PARENT_SETTID;
const MAX_DESCRIPTOR = 2 ** 31 - 1;

const hostSignalMask = new Uint8Array(OPAQUE_SIZE);

let isSupported = true;
let hasCloseRange: boolean | undefined;

/**
 * Starts a child under a session leader.
 *
 * @returns `undefined` if the system rejects the `clone` flags, as a CPU emulator does.
 */
export function launchWithClone(spec: LaunchSpec): LaunchResult | undefined {
  if (!isSupported) return undefined;
  const [leaderInput, leaderPipe] = openPipe();
  let device: TerminalDevice;
  try {
    device = TerminalDevice.open(spec.size, spec.termios);
  } catch (error) {
    for (const fd of [leaderInput, leaderPipe]) libc.close(fd);
    throw error;
  }
  const [pid, cloneError, execError] = [new Int32Array(1), new Int32Array(1), new Int32Array(1)];
  const env = cStringArray(spec.env);
  // A call chain cannot branch. So the errno of the setup overwrites the NULL that terminates
  // `env`. If it is not 0, `execve` fails with EFAULT.
  const setupError = env.subarray(spec.env.length * 8);
  const closeCalls = getCloseCalls();

  const programChain = new CallChain([
    ...getForegroundCalls(device.slave, pid),
    ...[0, 1, 2].map((fd) => ["dup2", device.slave, fd] as const),
    ["memset", getErrnoView(), 0, 4],
    ...getSetupCalls(spec),
    ["memcpy", setupError, getErrnoView(), 4],
    ...closeCalls,
  ], [
    ["execve", cString(spec.file), cStringArray(spec.argv), env],
    ["memcpy", execError, getErrnoView(), 4],
    ["_exit", 127],
  ]);
  const { entry, start } = programChain;
  const leaderChain = new CallChain([
    ...platform.getSignalResetCalls(),
    ["setsid"],
    ["linux_ioctl", device.slave, LINUX.TIOCSCTTY, null],
    ["clone", entry, start, PROGRAM_FLAGS, start, pid],
    ["memcpy", cloneError, getErrnoView(), 4],
    ...getLeaderCalls(leaderInput, closeCalls),
  ]);

  // No signal handler of the host may run in a child.
  libc.sigprocmask(os.SIG_SETMASK, ALL_SIGNALS, hostSignalMask);
  const leaderPid = libc.clone(entry, leaderChain.start, LEADER_FLAGS, leaderChain.start, null);
  if (leaderPid < 0) cloneError[0] = errno();
  libc.sigprocmask(os.SIG_SETMASK, hostSignalMask, null);
  programChain.release();
  leaderChain.release();
  libc.close(leaderInput);

  const leader = leaderPid > 0 ? createLeader(leaderPid, leaderPipe) : undefined;
  if (pid[0] > 0 && execError[0] === 0) return { pid: pid[0], device, leader };
  device.close();
  if (leader) leader.reap();
  else libc.close(leaderPipe);
  if (pid[0] > 0) {
    reapSync(pid[0]);
    if (setupError.readInt32LE() !== 0) throw createSetupError(setupError.readInt32LE());
    return execError[0];
  }
  if (cloneError[0] === ERRNO.EAGAIN || cloneError[0] === ERRNO.ENOMEM) return cloneError[0];
  isSupported = false;
  return undefined;
}

function getCloseCalls(): CCall[] {
  const { SYS_close_range } = LINUX;
  hasCloseRange ??= libc.close_range(SYS_close_range, MAX_DESCRIPTOR, MAX_DESCRIPTOR, 0) === 0;
  if (hasCloseRange) return [["close_range", SYS_close_range, 3, MAX_DESCRIPTOR, 0]];
  return listInheritableDescriptors().map((fd) => ["close", fd]);
}

import { cString, cStringArray, hasFunction, ioctl, libc } from "../../../ffi/libc.ts";
import { OPAQUE_SIZE, os, POSIX } from "../../../ffi/os.ts";
import { listInheritableDescriptors } from "../io/descriptors.ts";
import { TerminalDevice } from "../io/terminal_device.ts";
import { ALL_SIGNALS, NO_SIGNALS } from "../process/signals.ts";
import type { LaunchResult, LaunchSpec } from "./spec.ts";

/** The options that the macOS trampoline needs. */
export interface PosixSpawnOptions {
  /** A terminal that is already open. A failure closes it. */
  device?: TerminalDevice;
  /** Whether the terminal becomes the controlling terminal. Default: true. */
  isControlling?: boolean;
  /** Additional `POSIX_SPAWN_` flags. */
  flags?: number;
  /** A host descriptor that replaces the terminal as stderr. */
  stderr?: number;
}

/** A new session, in which no signal is blocked or ignored. */
const FLAGS = os.POSIX_SPAWN_SETSID | os.POSIX_SPAWN_CLOEXEC_DEFAULT | POSIX.POSIX_SPAWN_SETSIGDEF |
  POSIX.POSIX_SPAWN_SETSIGMASK;

const actions = new Uint8Array(new ArrayBuffer(OPAQUE_SIZE));
const attributes = new Uint8Array(new ArrayBuffer(OPAQUE_SIZE));
const pid = new Int32Array(new ArrayBuffer(4));

/** Starts a child that leads its session. It ignores `spec.settings` and `spec.hasLeader`. */
export function launchWithPosixSpawn(
  spec: LaunchSpec,
  options: PosixSpawnOptions = {},
): LaunchResult {
  const { device = TerminalDevice.open(spec.size, spec.termios), flags = 0 } = options;
  const [argv, env] = [cStringArray(spec.argv), cStringArray(spec.env)];
  libc.posix_spawnattr_init(attributes);
  libc.posix_spawnattr_setflags(attributes, FLAGS | flags);
  libc.posix_spawnattr_setsigmask(attributes, NO_SIGNALS);
  libc.posix_spawnattr_setsigdefault(attributes, ALL_SIGNALS);
  libc.posix_spawn_file_actions_init(actions);
  const errorCode = addActions(device.path, spec, options) ||
    libc.posix_spawn(pid, cString(spec.file), actions, attributes, argv, env);
  libc.posix_spawn_file_actions_destroy(actions);
  libc.posix_spawnattr_destroy(attributes);
  if (errorCode === 0) return { pid: pid[0], device };
  device.close();
  return errorCode;
}

/** Returns the errno of the first failure, or 0. */
function addActions(path: string, spec: LaunchSpec, options: PosixSpawnOptions): number {
  const { cwd, stdin = 1 } = spec;
  const { isControlling = true, stderr = 1 } = options;
  // On Linux, the first terminal that a session leader opens becomes its controlling terminal.
  const mode = POSIX.O_RDWR | (isControlling ? 0 : os.O_NOCTTY);
  return libc.posix_spawn_file_actions_addopen(actions, 1, cString(path), mode, 0) ||
    libc.posix_spawn_file_actions_adddup2(actions, stdin, 0) ||
    libc.posix_spawn_file_actions_adddup2(actions, stderr, 2) ||
    (cwd === undefined ? 0 : libc.posix_spawn_file_actions_addchdir_np(actions, cString(cwd))) ||
    addCloseActions();
}

function addCloseActions(): number {
  if (os.POSIX_SPAWN_CLOEXEC_DEFAULT) return 0;
  if (hasFunction("posix_spawn_file_actions_addclosefrom_np")) {
    return libc.posix_spawn_file_actions_addclosefrom_np(actions, 3);
  }
  for (const fd of listInheritableDescriptors()) {
    // glibc rejects a descriptor above the current limit, which must still not reach the child.
    if (libc.posix_spawn_file_actions_addclose(actions, fd) !== 0) ioctl(fd, os.FIOCLEX, null);
  }
  return 0;
}

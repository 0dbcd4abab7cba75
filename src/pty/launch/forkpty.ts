// The launcher that forks. The child returns into a JavaScript engine that has lost its other
// threads, so it can crash or hang. It makes only calls that were bound before the fork, because
// allocating or compiling could wait for one of those threads.
import { Buffer } from "node:buffer";
import { constants } from "node:os";
import {
  bindCall,
  type CCall,
  cString,
  cStringArray,
  errno,
  getErrnoView,
  libc,
} from "../../../ffi/libc.ts";
import { LINUX } from "../../../ffi/linux.ts";
import { os, POSIX } from "../../../ffi/os.ts";
import {
  listInheritableDescriptors,
  openPipe,
  readUntilClosed,
  withSpareDescriptor,
} from "../io/descriptors.ts";
import { TerminalDevice, toWinsize } from "../io/terminal_device.ts";
import { platform } from "../platform.ts";
import { killSync, reapSync } from "../process/child_process.ts";
import { ALL_SIGNALS, NO_SIGNALS } from "../process/signals.ts";
import { createSystemError, ERRNO } from "../system_error.ts";
import { createSetupError, getForegroundCalls, getSetupCalls } from "./child_setup.ts";
import { createLeader, getLeaderCalls } from "./leader.ts";
import { SpawnError } from "./spawn_error.ts";
import type { LaunchResult, LaunchSpec } from "./spec.ts";

/** Time for the child to reach `execve`, per attempt. The first are short, because the host blocks. */
const SETUP_TIMEOUTS_MS = [100, 400, 2000, 2000, 2000];
/** Additional time for `execve` itself. */
const EXEC_TIMEOUT_MS = 10_000;

/**
 * With a leader, the child forks again at `split`. The parent runs `lead`, and the new process
 * continues at `foreground` and becomes the program.
 */
type Stage = "start" | "split" | "lead" | "foreground" | "setup" | "exec" | "fail";
type StageCalls = Record<Stage, (() => number)[]>;

/** Starts a child with `forkpty`, and retries if it crashes or hangs before the program starts. */
export function launchWithForkpty(spec: LaunchSpec): LaunchResult {
  for (const timeoutMs of SETUP_TIMEOUTS_MS) {
    const result = tryLaunch(spec, timeoutMs);
    if (result !== undefined) return result;
  }
  throw new SpawnError(
    `Cannot run ${JSON.stringify(spec.argv[0])}: the forked child crashed or hung before exec, ` +
      `${SETUP_TIMEOUTS_MS.length} times. Use the default launcher, posix_spawn.`,
    "ECHILD",
    "system",
  );
}

/** Returns `undefined` if the program did not start and a retry is safe. */
function tryLaunch(spec: LaunchSpec, timeoutMs: number): LaunchResult | undefined {
  const descriptors = new Set<number>();
  const open = () => openPipe().map((fd) => (descriptors.add(fd), fd));
  const close = (fd: number) => descriptors.delete(fd) && libc.close(fd);
  try {
    const [reportInput, reportOutput] = open();
    const execGate = open();
    const [leaderGate, leaderPipe] = spec.hasLeader ? [open(), open()] : [[], []];
    const stages = bindStages(spec, { reportOutput, execGate, leaderGate, leaderPipe });
    const { pid, master, path } = fork(spec, stages);
    [reportOutput, ...leaderGate].forEach(close);
    const slave = libc.open(cString(path), POSIX.O_RDWR | os.O_NOCTTY | os.O_CLOEXEC);
    const openError = slave < 0 ? errno() : 0;
    const device = new TerminalDevice(master, slave, path);
    const [programPid, setupError] = readUntilClosed(reportInput, timeoutMs, 2).words;
    let execError = openError;
    if (setupError === 0 && openError === 0) {
      // From here on the program may run, so a retry is no longer safe.
      close(execGate[1]);
      const { words, isClosed } = readUntilClosed(reportInput, EXEC_TIMEOUT_MS);
      execError = words[0] ?? (isClosed ? 0 : ERRNO.ETIMEDOUT);
    }
    if (setupError === 0 && execError === 0) {
      if (!programPid) return { pid, device };
      descriptors.delete(leaderPipe[1]);
      return { pid: programPid, device, leader: createLeader(pid, leaderPipe[1]) };
    }
    device.close();
    killSession(pid);
    if (setupError) throw createSetupError(setupError);
    return execError || undefined;
  } finally {
    descriptors.forEach(close);
  }
}

/**
 * Kills and reaps the processes of a failed attempt. A program that crashed has not reported its
 * pid, so the session is searched. The leader is killed first, so that it cannot fork afterwards.
 */
function killSession(leaderPid: number): void {
  killSync(leaderPid);
  const pids = withSpareDescriptor(platform.listProcesses)
    .filter((pid) => libc.getsid(pid) === leaderPid);
  for (const pid of new Set([...pids, leaderPid])) {
    killSync(pid);
    reapSync(pid);
  }
}

function fork(spec: LaunchSpec, stages: StageCalls): { pid: number; master: number; path: string } {
  const master = new Int32Array(1);
  const name = Buffer.alloc(128);
  const forkpty = libc.forkpty.bind(null, master, name, spec.termios, toWinsize(spec.size));
  const restoreMemory = withSpareDescriptor(platform.shareMemoryWithFork);
  try {
    const pid = forkpty();
    if (pid === 0) runStages(stages);
    if (pid < 0) throw createSystemError("open a terminal");
    return { pid, master: master[0], path: name.toString("latin1", 0, name.indexOf(0)) };
  } finally {
    restoreMemory();
  }
}

/**
 * Runs in the child. It reports up to three words: the program's pid, or 0 if there is no leader;
 * the errno of the setup, or 0; and the errno of `execve`, if that returns.
 */
function runStages(stages: StageCalls): void {
  runCalls(stages.start);
  const programPid = runCalls(stages.split);
  if (programPid > 0) runCalls(stages.lead);
  if (programPid === 0) runCalls(stages.foreground);
  let hasFailed = false;
  for (let index = 0; index < stages.setup.length && !hasFailed; index++) {
    hasFailed = stages.setup[index]() < 0;
  }
  if (!hasFailed) runCalls(stages.exec);
  runCalls(stages.fail);
}

/** Returns the last call's result, or -1 if `calls` is empty. */
function runCalls(calls: (() => number)[]): number {
  let result = -1;
  for (let index = 0; index < calls.length; index++) result = calls[index]();
  return result;
}

/**
 * Binds the child's calls. A gate is a pipe that blocks the program until its write end closes.
 * `leaderGate` opens at the leader's `execve`, and `execGate` when the host has accepted the setup.
 * So the program never starts in an attempt that is retried.
 */
function bindStages(
  spec: LaunchSpec,
  pipes: { reportOutput: number; execGate: number[]; leaderGate: number[]; leaderPipe: number[] },
): StageCalls {
  const allocateWords = (count: number) => new Int32Array(new ArrayBuffer(count * 4));
  const report = (word: Int32Array): CCall => ["write", pipes.reportOutput, word, 4];
  const setMask = (signals: Uint8Array): CCall => ["sigprocmask", os.SIG_SETMASK, signals, null];
  const closeCalls = listInheritableDescriptors().map((fd): CCall => ["close", fd]);
  const pid = allocateWords(1);
  function waitForGate([input, output]: number[]): CCall[] {
    const pollfd = allocateWords(2);
    pollfd.set([input, POSIX.POLLIN]);
    return [["close", output], ["poll", pollfd, 1, -1]];
  }

  const stages: Record<Stage, CCall[]> = {
    start: [setMask(ALL_SIGNALS), ...platform.getSignalResetCalls()],
    split: [],
    lead: [],
    foreground: [],
    setup: [report(pid), ...getSetupCalls(spec)],
    exec: [
      ...closeCalls,
      report(allocateWords(1)),
      ...waitForGate(pipes.execGate),
      setMask(NO_SIGNALS),
      ["execve", cString(spec.file), cStringArray(spec.argv), cStringArray(spec.env)],
    ],
    fail: [report(getErrnoView()), ["_exit", 127]],
  };
  if (spec.hasLeader) {
    const flags = LINUX.CLONE_PARENT | LINUX.CLONE_CHILD_SETTID | constants.signals.SIGCHLD;
    // The address for the pid is the last argument on arm64, and the one before it on x64.
    stages.split = [["clone_process", LINUX.SYS_clone, flags, 0, null, pid, pid]];
    stages.lead = getLeaderCalls(pipes.leaderPipe[0], closeCalls);
    stages.foreground = [...waitForGate(pipes.leaderGate), ...getForegroundCalls(0, pid)];
  }
  const bindAll = (bind: typeof bindCall) =>
    Object.fromEntries(
      Object.entries(stages).map(([stage, calls]) => [stage, calls.map(bind)]),
    ) as StageCalls;
  // A dry run makes the engine compile `runStages` before the fork.
  runStages(bindAll(() => () => 0));
  return bindAll(bindCall);
}

import { Buffer } from "node:buffer";
import { host } from "../../../ffi/host.ts";
import { cString, errno, hasFunction, libc, loadLibc, withFile } from "../../../ffi/libc.ts";
import { POSIX } from "../../../ffi/os.ts";
import { DEFAULT_SIZE } from "../../base/size.ts";
import { canUseTrampoline, launchWithTrampoline } from "../darwin/trampoline.ts";
import { reserveDescriptor, withSpareDescriptor } from "../io/descriptors.ts";
import { getReactor } from "../io/reactor.ts";
import { type Stdin, withStdin } from "../io/stdin.ts";
import { createTermios } from "../io/terminal_device.ts";
import { checkResult, createSystemError, ERRNO } from "../system_error.ts";
import type { Command, ProcessOptions } from "../types.ts";
import { launchWithClone } from "./clone.ts";
import { getChildEnvironment } from "./environment.ts";
import { launchWithForkpty } from "./forkpty.ts";
import { SHELL_PATH } from "./leader.ts";
import { launchWithPosixSpawn } from "./posix_spawn.ts";
import { getChangedSettings } from "./settings.ts";
import { SpawnError } from "./spawn_error.ts";
import type { Launched, LaunchResult, LaunchSpec } from "./spec.ts";

export type { Launched };

/** The options of {@link launch}. */
export interface LaunchOptions extends ProcessOptions {
  /** The child's standard input. Default: its terminal. */
  stdin?: Stdin;
}

const DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";
/** The size of the prefix that distinguishes a script from a binary. */
const HEADER_BYTES = 128;

let isPrepared = false;
let canStartLeader = false;

/**
 * Starts a child, synchronously. Pass the result to a `Pty` at once.
 *
 * @throws {SpawnError} If the program cannot be started.
 */
export function launch(command: Command, options: LaunchOptions): Launched {
  prepareLaunches();
  return withStdin(options.stdin, (stdin) =>
    launchSpec({
      argv: command,
      env: Array.from(getChildEnvironment(options), ([name, value]) => `${name}=${value}`),
      cwd: options.cwd,
      size: options.size ?? DEFAULT_SIZE,
      termios: createTermios(),
      stdin,
      settings: getChangedSettings(options),
      hasLeader: canStartLeader,
    }, options.launcher));
}

/**
 * Finds `spec.argv[0]` as `execvp` does, but on the child's `PATH`, and starts it. Call
 * {@link prepareLaunches} first.
 *
 * @throws {SpawnError} If the program cannot be started.
 */
export function launchSpec(
  spec: Omit<LaunchSpec, "file">,
  launcher?: ProcessOptions["launcher"],
): Launched {
  const { cwd, env, argv: [program, ...args] } = spec;
  if (cwd !== undefined && libc.access(cString(cwd && `${cwd}/.`), POSIX.X_OK) < 0) {
    const code = errno();
    const action = `use ${JSON.stringify(cwd)} as the working directory`;
    throw createSystemError(action, code, { step: "cwd" });
  }
  const start = launcher === "forkpty" ? launchWithForkpty : launchByDefault;
  const action = `run ${JSON.stringify(program)}`;
  const createError = (code: number, hint?: string) =>
    createSystemError(action, code, { step: "program", hint });
  const usesPath = !program.includes("/");
  const path = env.find((entry) => entry.startsWith("PATH="))?.slice(5) ?? DEFAULT_PATH;
  const files = usesPath ? path.split(":").map((entry) => `${entry || "."}/${program}`) : [program];
  const toHostPath = (file: string) => file.startsWith("/") ? file : `${cwd ?? "."}/${file}`;

  let errorCode: number | undefined;
  for (const file of files) {
    if (libc.access(cString(toHostPath(file)), POSIX.X_OK) < 0) {
      if (!usesPath || errno() === ERRNO.EACCES) errorCode = errno();
      continue;
    }
    let result = start({ ...spec, file });
    if (result === ERRNO.ENOEXEC) {
      const hint = explainExecFormat(toHostPath(file));
      if (hint) throw createError(result, hint);
      result = start({ ...spec, file: SHELL_PATH, argv: ["sh", "--", file, ...args] });
    }
    if (typeof result !== "number") return result;
    if (result === ERRNO.ENOENT) {
      const hint = "Its interpreter is missing: check its #! line, and that it has no CRLF.";
      throw createError(result, hint);
    }
    // A directory gives EACCES, and a later entry of PATH may still have the program.
    if (result !== ERRNO.EACCES) throw createError(result);
    errorCode = result;
  }
  // EACCES from an unsearchable directory on PATH does not show that the program exists.
  const exists = (file: string) => libc.access(cString(toHostPath(file)), POSIX.F_OK) === 0;
  if (errorCode !== undefined && (!usesPath || files.some(exists))) throw createError(errorCode);
  const hint = /\s/.test(program) ? " Pass each argument as a separate array element." : "";
  throw new SpawnError(`Cannot ${action}: it is not on PATH (ENOENT).${hint}`, "ENOENT");
}

/** Returns why `sh` must not run a file that gave ENOEXEC, or `undefined` for a shell script. */
function explainExecFormat(path: string): string | undefined {
  const bytes = Buffer.alloc(HEADER_BYTES);
  const byteCount = withFile(path, (fd) => libc.read(fd, bytes, bytes.length)) ?? 0;
  const header = bytes.toString("utf8", 0, byteCount);
  if (/^[^\n]*\0/.test(header)) return "It is a binary file that this system cannot execute.";
  if (header.startsWith("\ufeff")) return "Remove the byte order mark at its start.";
  if (header.startsWith("#!")) return "The interpreter on its #! line cannot be executed.";
}

/** The default launcher. It forks only where no other method can apply the whole `spec`. */
function launchByDefault(spec: LaunchSpec): LaunchResult {
  if (host.system === "darwin") {
    return canUseTrampoline(spec) ? launchWithTrampoline(spec) : launchWithForkpty(spec);
  }
  // musl has no `makecontext`, which `launchWithClone` needs.
  if (spec.hasLeader && !hasFunction("makecontext")) return launchWithForkpty(spec);
  const result = spec.hasLeader ? launchWithClone(spec) : undefined;
  const hasSettings = Object.keys(spec.settings).length > 0;
  return result ?? (hasSettings ? launchWithForkpty(spec) : launchWithPosixSpawn(spec));
}

/** Opens the resources that all terminals share, so that nothing can fail once a child runs. */
export function prepareLaunches(): void {
  if (isPrepared) return;
  loadLibc();
  checkResult(reserveDescriptor(), "open a terminal");
  // This may load libutil. If no descriptor is free, the dynamic loader never retries.
  withSpareDescriptor(() => libc.openpty);
  getReactor();
  canStartLeader = host.system === "linux" && libc.access(cString(SHELL_PATH), POSIX.X_OK) === 0;
  isPrepared = true;
}

import { Buffer } from "node:buffer";
import { constants } from "node:os";
import type { Duplex } from "node:stream";
import { describeErrno, libc } from "../../ffi/libc.ts";
import { os } from "../../ffi/os.ts";
import { createValueError } from "../base/checks.ts";
import { DEFAULT_SIZE } from "../base/size.ts";
import { getHostEnvironment } from "../pty/host_strings.ts";
import { createTermios, TerminalDevice } from "../pty/io/terminal_device.ts";
import { checkCString } from "../pty/launch/check_arguments.ts";
import { launchSpec, prepareLaunches } from "../pty/launch/launch.ts";
import { SHELL_PATH } from "../pty/launch/leader.ts";
import { SpawnError } from "../pty/launch/spawn_error.ts";
import type { Launched, LaunchSpec } from "../pty/launch/spec.ts";
import { checkResult } from "../pty/system_error.ts";
import { UnixTerminal, type UnixTerminalOptions } from "./terminal.ts";
import type { IPty, IPtyForkOptions, IPtyOpenOptions, IWindowsPtyForkOptions } from "./types.ts";

const OPTION_TYPES = Object.entries({
  name: "string",
  cols: "number",
  rows: "number",
  cwd: "string",
  env: "object",
  uid: "number",
  gid: "number",
  encoding: "string",
}) as [keyof IPtyForkOptions, string][];

/** The variables that node-pty removes from the host's environment. */
const HOST_TERMINAL_VARIABLES = new Set(
  ["TMUX", "TMUX_PANE", "STY", "WINDOW", "WINDOWID", "TERMCAP", "COLUMNS", "LINES"],
);

/**
 * Starts a program as the session leader of a new pseudoterminal.
 *
 * @param file The program. Default: `sh`.
 * @param args Its arguments. A string is valid only on Windows, and throws.
 * @param options Unknown options are ignored.
 * @returns The terminal. If the program cannot be started, it prints the cause and exits with 1.
 * @throws {SpawnError} If the system is out of terminals, descriptors or processes.
 */
export function spawn(
  file?: string,
  args?: string[] | string,
  options?: IPtyForkOptions | IWindowsPtyForkOptions,
): IPty {
  if (typeof args === "string") throw createValueError("args", "an array on Unix", args);
  const resolved = resolveOptions(file || "sh", options ?? {});
  const { cols, rows, cwd, encoding } = resolved;
  const argv = [resolved.file, ...args ?? []].map(String);
  const env = getEnvironment(resolved);
  checkCString("args, cwd and env", argv.join() + env.join());
  const ids = Object.entries({ uid: resolved.uid, gid: resolved.gid });
  const { BRKINT, IMAXBEL, IUTF8, IXANY } = os.termios;
  prepareLaunches();
  const launched = launchOrReport({
    argv,
    env,
    cwd: cwd || undefined,
    size: { cols, rows },
    termios: createTermios(BRKINT | IMAXBEL | IXANY | (encoding === "utf8" ? IUTF8 : 0)),
    settings: Object.fromEntries(ids.filter(([, id]) => (id ?? -1) !== -1)),
    hasLeader: false,
  });
  return new UnixTerminal(launched, resolved);
}

/**
 * Opens a pseudoterminal without a child.
 *
 * @param options The size, and the encoding of both streams.
 * @returns The terminal, with a stream for each end. Destroying `master` closes both.
 */
export function open(options?: IPtyOpenOptions): IPty & { master: Duplex; slave: Duplex } {
  const resolved = resolveOptions(process.argv[0], options ?? {});
  prepareLaunches();
  const device = TerminalDevice.open(resolved, null);
  const master = new UnixTerminal({ device }, resolved);
  try {
    // A duplicate, so that the terminal stays usable after `slave` is destroyed.
    const slaveFd = checkResult(libc.dup(device.slave), "open a terminal");
    const slaveDevice = new TerminalDevice(slaveFd, -1, device.path);
    const slave = new UnixTerminal({ device: slaveDevice }, resolved);
    return Object.assign(master.once("close", () => slave.destroy()), { master, slave });
  } catch (error) {
    master.destroy();
    throw error;
  }
}

/** Validates `options` and applies the defaults. As in node-pty, a falsy value is absent. */
function resolveOptions(
  file: string,
  options: IPtyForkOptions,
): IPtyForkOptions & UnixTerminalOptions {
  for (const [name, type] of OPTION_TYPES) {
    const value = options[name];
    if (value && typeof value !== type) throw createValueError(name, `a ${type}`, value);
  }
  const { cols, rows, encoding = "utf8" } = options;
  if (encoding && !Buffer.isEncoding(encoding)) {
    throw createValueError("encoding", "a Buffer encoding or null", encoding);
  }
  return {
    ...options,
    file,
    cols: cols || DEFAULT_SIZE.cols,
    rows: rows || DEFAULT_SIZE.rows,
    encoding: encoding === null ? null : encoding as BufferEncoding || "utf8",
  };
}

function getEnvironment({ env, cwd, name }: IPtyForkOptions): string[] {
  const isInherited = !env || env === process.env;
  const variables = isInherited ? getHostEnvironment() : env;
  const entries = [`PWD=${cwd || process.cwd()}`, `TERM=${name || variables.TERM || "xterm"}`];
  for (const key of Object.keys(variables)) {
    if (key === "PWD" || key === "TERM" || isInherited && HOST_TERMINAL_VARIABLES.has(key)) {
      continue;
    }
    const value = variables[key];
    if (value !== undefined) entries.push(`${key}=${value}`);
  }
  return entries;
}

/** Launches `spec` or, if that fails, a child that reports the failure as node-pty's child does. */
function launchOrReport(spec: Omit<LaunchSpec, "file">): Launched {
  try {
    return launchSpec(spec);
  } catch (error) {
    if (!(error instanceof SpawnError)) throw error;
    const setupCall = error.code === "EPERM" ? "setuid(2)" : undefined;
    const call = { program: "execvp(3)", cwd: "chdir(2)", system: setupCall }[error.step];
    if (!call) throw error;
    const cause = describeErrno(constants.errno[error.code as "ENOENT"]);
    const argv = [SHELL_PATH, "-c", 'echo "$0"; exit 1', `${call} failed.: ${cause}`];
    return launchSpec({ ...spec, argv, env: [], cwd: undefined, settings: {} });
  }
}

import {
  checkChoice,
  checkDuration,
  checkObject,
  checkOptions,
  checkSignal,
  checkString,
  createArgumentError,
  createValueError,
} from "../../base/checks.ts";
import { checkSize } from "../../base/size.ts";
import type { Command, ProcessOptions } from "../types.ts";
import { checkSettings } from "./settings.ts";

const OPTION_NAMES: (keyof ProcessOptions)[] = [
  "size",
  "cwd",
  "env",
  "clearEnv",
  "observer",
  "signal",
  "gracePeriod",
  "launcher",
  "umask",
  "nice",
  "limits",
];

const SIZE_HINT = 'Use "size": { rows, cols }.';
const USER_HINT =
  "To run a child as another user, start it through a program that switches user: " +
  '["setpriv", "--reuid=1000", "--regid=1000", "--init-groups", ...command], or sudo -u.';
const OBSERVER_HINT = 'Put it in "observer".';
const ARGV_HINT =
  'A command is an array, such as ["ls", "-l"], or ["sh", "-c", script] for a shell.';

/** Hints for misplaced options, and for those of node-pty and `node:child_process`. */
const HINTS = {
  cols: SIZE_HINT,
  rows: SIZE_HINT,
  columns: SIZE_HINT,
  uid: USER_HINT,
  gid: USER_HINT,
  user: USER_HINT,
  args: ARGV_HINT,
  shell: ARGV_HINT,
  onLine: `Put it in the "observer" of a run.`,
  onStdoutLine: OBSERVER_HINT,
  onStdoutBytes: OBSERVER_HINT,
  name: 'Use "env": { TERM: name }.',
  encoding: "Output is bytes: decode it with a TextDecoder.",
};

/**
 * Throws a `TypeError` or `RangeError` if a child cannot be started with these arguments.
 *
 * @param extraOptions The caller's options in addition to {@link ProcessOptions}.
 */
export function checkProcessArguments(
  command: Command,
  options: ProcessOptions,
  extraOptions: readonly string[],
): void {
  if (!Array.isArray(command) || !command[0]) {
    throw createValueError(
      "command",
      'an array that starts with a program, such as ["ls", "-l"]',
      command,
    );
  }
  for (const [index, argument] of command.entries()) checkCString(`command[${index}]`, argument);
  checkProcessOptions(options, extraOptions);
}

/** Throws a `TypeError` or `RangeError` for an invalid or unknown option. */
export function checkProcessOptions(
  options: ProcessOptions,
  extraOptions: readonly string[],
): void {
  checkOptions(options, [...OPTION_NAMES, ...extraOptions], HINTS);
  const { size, cwd, env = {}, observer, signal, gracePeriod, launcher } = options;
  if (size !== undefined) checkSize(size);
  if (cwd !== undefined) checkCString("cwd", cwd);
  checkObject("env", env);
  for (const [name, value] of Object.entries(env)) {
    if (!/^[^=\0]+$/.test(name)) {
      throw createValueError("A name in env", "text without = or NUL", name);
    }
    if (value !== undefined) checkCString(`env.${name}`, value);
  }
  if (observer !== undefined) checkObject("observer", observer);
  checkSignal(signal);
  checkDuration("gracePeriod", gracePeriod);
  checkChoice("launcher", launcher, ["posix_spawn", "forkpty"]);
  checkSettings(options);
}

/** Throws a `TypeError` unless `value` is a string without NUL. */
export function checkCString(name: string, value: string): void {
  checkString(name, value);
  if (value.includes("\0")) throw createArgumentError(`${name} must not contain a NUL character.`);
}

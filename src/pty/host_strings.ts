// The host's environment, arguments and working directory, byte for byte. The runtimes replace or
// drop bytes that are not UTF-8. These functions return them in the form of `escapeBytes`.
import { Buffer, isUtf8 } from "node:buffer";
import { host } from "../../ffi/host.ts";
import { cString, escapeBytes, libc, loadLibc } from "../../ffi/libc.ts";
import { createValueError } from "../base/checks.ts";
import { platform } from "./platform.ts";

let nonUtf8Entries: string[] | undefined;

/** Returns the host's current environment variables. */
export function getHostEnvironment(): Record<string, string> {
  loadLibc();
  // On Deno this is one call, whereas `process.env` makes one per name.
  const decoded = globalThis.Deno?.env.toObject() ?? process.env;
  nonUtf8Entries ??= platform.readStartupStrings("environ")?.filter((entry) =>
    !isUtf8(Buffer.from(entry, "latin1"))
  );
  if (!nonUtf8Entries?.length) return decoded;
  const variables = { ...decoded };
  const decode = (latin1: string) => Buffer.from(latin1, "latin1").toString();
  for (const entry of nonUtf8Entries) {
    const [name, value = ""] = entry.split(/=(.*)/s);
    // The host may have set or deleted it since startup. Bun does not update libc's copy.
    const isUnchanged = decode(name) in variables
      ? variables[decode(name)] === decode(value)
      : host.runtime !== "bun" && libc.getenv(cString(escapeBytes(name))) !== 0n;
    if (!isUnchanged) continue;
    delete variables[decode(name)];
    variables[escapeBytes(name)] = escapeBytes(value);
  }
  return variables;
}

/**
 * Returns the script's arguments.
 *
 * @throws {TypeError} If one contains U+FFFD and the system does not report the original bytes.
 */
export function getHostArguments(): string[] {
  const args = process.argv.slice(2);
  if (!args.some((argument) => argument.includes("\ufffd"))) return args;
  loadLibc();
  const rawArgs = (platform.readStartupStrings("cmdline") ?? [])
    .map((text) => Buffer.from(text, "latin1"));
  // A runtime may consume an argument, such as `--`, so they are matched from the end.
  return args.toReversed().map((argument) => {
    const index = rawArgs.findLastIndex((bytes) => bytes.toString() === argument);
    if (index < 0 && !argument.includes("\ufffd")) return argument;
    if (index < 0) throw createValueError("An argument", "UTF-8 text without U+FFFD", argument);
    const [bytes] = rawArgs.splice(index);
    return isUtf8(bytes) ? argument : escapeBytes(bytes.toString("latin1"));
  }).reverse();
}

/** Returns the host's working directory. */
export function getHostDirectory(): string {
  try {
    const directory = process.cwd();
    if (!directory.includes("\ufffd")) return directory;
  } catch (error) {
    if ((error as { code?: string }).code === "ENOENT") throw error;
  }
  // For bytes that are not UTF-8, Bun returns U+FFFD and Deno throws.
  const { execFileSync } = process.getBuiltinModule("node:child_process");
  const bytes = execFileSync("/bin/sh", ["-c", "pwd -P"]).subarray(0, -1);
  return escapeBytes(bytes.toString("latin1"));
}

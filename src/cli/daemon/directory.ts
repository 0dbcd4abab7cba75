// The user's runtime directory:
//
//   XXXXXX/      one daemon's `socket`, `token` and `about`
//   current      a symbolic link to the directory of the active daemon
//   sessions/    see session_markers.ts
//   log          the daemons' stderr
import { lstatSync, mkdirSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { CommandError, getErrorCode } from "../command_error.ts";

/** The name of the link to the active daemon's directory. */
export const CURRENT_LINK = "current";

/** macOS limits a socket's path to 103 bytes. */
const MAX_DIRECTORY_BYTES = 103 - "/XXXXXX/socket".length;

/** The content of a daemon's `about` file. */
export interface DaemonMetadata {
  version: string;
  pid: number;
}

/** How to connect to a daemon. */
export interface DaemonAddress extends DaemonMetadata {
  socketPath: string;
  token: string;
}

/** Returns the runtime directory, and creates it if necessary. Throws unless it is private. */
export async function getRuntimeDirectory(): Promise<string> {
  const uid = process.getuid!();
  const parent = process.env.XDG_RUNTIME_DIR;
  let path = parent?.startsWith("/") ? `${parent}/livepty` : `/tmp/livepty-${uid}`;
  if (new TextEncoder().encode(path).length > MAX_DIRECTORY_BYTES) {
    const { createHash } = await import("node:crypto");
    path = `/tmp/livepty-${uid}-${createHash("sha256").update(path).digest("hex").slice(0, 16)}`;
  }
  const stats = statOrCreate(path);
  // Another user with write access could impersonate the daemon, and receive passwords.
  if (stats.isDirectory() && stats.uid === uid && (stats.mode & 0o077) === 0) return path;
  throw new CommandError(
    `${path} must be a directory that you own, with mode 700. Remove it, or set XDG_RUNTIME_DIR.`,
  );
}

/** Reads the address of the daemon that `current` links to, if any. That daemon may be dead. */
export function readCurrentAddress(directory: string): DaemonAddress | undefined {
  return ignoreMissing(() => {
    const path = `${directory}/${readlinkSync(`${directory}/${CURRENT_LINK}`)}`;
    const { version, pid }: DaemonMetadata = JSON.parse(readFileSync(`${path}/about`, "utf8"));
    const token = readFileSync(`${path}/token`, "utf8");
    return { version, pid, token, socketPath: `${path}/socket` };
  });
}

/** Returns the result of a file operation, or `undefined` if the file does not exist. */
export function ignoreMissing<Result>(operation: () => Result): Result | undefined {
  try {
    return operation();
  } catch (error) {
    if (getErrorCode(error) !== "ENOENT") throw error;
  }
}

/** Creates the error for a file or socket of the daemon that the system denies access to. */
export function createAccessError(path: string, error: unknown): CommandError {
  return new CommandError(
    `Cannot use ${path} (${getErrorCode(error) ?? error}), which named sessions need. ` +
      `If a sandbox denies it, allow it there, or use "livepty mcp", which needs no daemon. ` +
      "Set XDG_RUNTIME_DIR to use another directory.",
  );
}

function statOrCreate(path: string): Stats {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats) return stats;
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return lstatSync(path);
  } catch (error) {
    throw createAccessError(path, error);
  }
}

import { type BigIntStats, closeSync, constants, fstatSync, openSync, statSync } from "node:fs";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { DEFAULT_TIMEOUT_MS } from "../../base/limits.ts";
import { ServiceError } from "../../service/service_error.ts";
import { getErrorCode } from "../command_error.ts";
import { toAbsolutePath } from "./absolute_path.ts";

/** The interval between checks of whether a FIFO has a reader. */
const READER_POLL_INTERVAL_MS = 10;
const OPEN_FLAGS = constants.O_WRONLY | constants.O_NONBLOCK | constants.O_NOCTTY;

/**
 * Identifies a file to another process. A path alone would not: `/dev/fd/7` and `/dev/stdout` are
 * different files in each process.
 */
export interface FileReference {
  /** The path that the user gave. */
  name: string;
  /** Paths that may lead to the file. */
  paths: string[];
  /** Its device and inode. */
  identity: string;
}

/**
 * Opens or creates the file of a recording, with this process's descriptors and umask, and does not
 * truncate it. The reference is valid until it is disposed.
 *
 * @param timeoutMs How long to wait for a FIFO to get a reader.
 */
export async function openRecordingFile(
  name: string,
  timeoutMs = DEFAULT_TIMEOUT_MS,
): Promise<FileReference & Disposable> {
  const deadline = performance.now() + timeoutMs;
  let fd: number | undefined;
  while ((fd = tryOpen(name)) === undefined) {
    if (performance.now() > deadline) {
      throw new ServiceError("timeout", `Cannot record to ${name}: that FIFO has no reader.`);
    }
    await sleep(READER_POLL_INTERVAL_MS);
  }
  return {
    name,
    paths: [`/proc/${process.pid}/fd/${fd}`, toAbsolutePath(name)],
    identity: getIdentity(fstatSync(fd, { bigint: true })),
    [Symbol.dispose]: () => closeSync(fd),
  };
}

/** Opens a referenced file for non-blocking writes, and returns the descriptor. */
export function reopenFile({ name, paths, identity }: FileReference): number {
  try {
    const path = paths.find((path) => hasIdentity(path, identity));
    if (!path) throw new Error("the daemon cannot open it. Use the path of a regular file.");
    return openSync(path, OPEN_FLAGS);
  } catch (error) {
    throw createRecordingError(name, error);
  }
}

/** Wraps the error of a file operation in one that names the recording. */
export function createRecordingError(name: string, cause: unknown): ServiceError {
  const message = `Cannot record to ${name}: ${(cause as Error).message}`;
  return new ServiceError("spawn_failed", message, { errno: getErrorCode(cause) });
}

/** Returns `undefined` for a FIFO that has no reader. */
function tryOpen(name: string): number | undefined {
  try {
    return openSync(name, OPEN_FLAGS | constants.O_CREAT);
  } catch (error) {
    if (getErrorCode(error) === "ENXIO" && statSync(name).isFIFO()) return;
    throw createRecordingError(name, error);
  }
}

function hasIdentity(path: string, identity: string): boolean {
  try {
    return getIdentity(statSync(path, { bigint: true })) === identity;
  } catch {
    return false;
  }
}

function getIdentity({ dev, ino }: BigIntStats): string {
  return `${dev}:${ino}`;
}

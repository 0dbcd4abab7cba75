import { readlinkSync, rmSync, symlinkSync, unlinkSync } from "node:fs";
import { getErrorCode } from "../command_error.ts";
import { ignoreMissing } from "./directory.ts";
import { isListening } from "./probe_socket.ts";

/**
 * Acquires a lock, which is a symbolic link to its owner's directory. Creating a link is atomic.
 * Removing a dead owner's link is not, so a second lock of the same kind guards that.
 *
 * @param owner The name of this daemon's directory. Its socket must be listening.
 * @returns False if a live daemon holds the lock, or is about to.
 */
export async function acquireLock(
  directory: string,
  link: string,
  owner: string,
): Promise<boolean> {
  for (;;) {
    try {
      symlinkSync(owner, `${directory}/${link}`);
      return true;
    } catch (error) {
      if (getErrorCode(error) !== "EEXIST") throw error;
    }
    const holder = getLockOwner(directory, link);
    if (holder === undefined) continue;
    if (await isListening(`${directory}/${holder}/socket`)) return false;
    const cleanupLink = `${holder}.cleanup`;
    if (!await acquireLock(directory, cleanupLink, owner)) return false;
    releaseLock(directory, link, holder);
    if (/^\w+$/.test(holder)) rmSync(`${directory}/${holder}`, { recursive: true, force: true });
    releaseLock(directory, cleanupLink, owner);
  }
}

/** Removes a lock, if `owner` holds it. */
export function releaseLock(directory: string, link: string, owner: string): void {
  if (getLockOwner(directory, link) === owner) unlinkSync(`${directory}/${link}`);
}

function getLockOwner(directory: string, link: string): string | undefined {
  return ignoreMissing(() => readlinkSync(`${directory}/${link}`));
}

import { once } from "node:events";
import { connect } from "node:net";
import { getErrorCode } from "../command_error.ts";
import { createAccessError } from "./directory.ts";

/**
 * Returns whether a process listens on a Unix socket, even if its backlog is full.
 *
 * @throws {CommandError} If access is denied, so that a live daemon is never treated as dead.
 */
export async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, "connect");
    return true;
  } catch (error) {
    const code = getErrorCode(error);
    if (code === "EPERM" || code === "EACCES") throw createAccessError(path, error);
    return code === "EAGAIN";
  } finally {
    socket.destroy();
  }
}

import { isatty } from "node:tty";
// @ts-types="@types/ws"
import { WebSocket } from "ws";
import { type ExitStatus, formatExitStatus } from "../../base/exit_status.ts";
import { resolvesWithin } from "../../base/timers.ts";
import { type ClientMessage, REFUSED, type ServerMessage } from "../../http/attach/protocol.ts";
import { findKey } from "../../terminal/input/find_key.ts";
import { CommandError, createUsageError, EXIT_CODES, printNotice } from "../command_error.ts";
import type { CommandContext } from "../context.ts";
import { findDaemon } from "../daemon/client.ts";
import { toExitCode } from "../exit_code.ts";
import { printAsync } from "../io/print.ts";
import { onTerminationSignal } from "../io/signals.ts";
import { captureKeyboard, getWindowSize, onWindowResize } from "../io/user_terminal.ts";
import { AttachedDisplay } from "./attached_display.ts";

interface AttachFlags {
  readOnly?: boolean;
  detachKey: string;
}

/** Why the attachment ended, and the status to exit with. */
interface AttachResult extends ExitStatus {
  message: string;
}

/** How long to wait for the daemon's side of the closing handshake. */
const CLOSE_TIMEOUT_MS = 1000;

/** `livepty attach`. */
export async function attachSession(
  id: string,
  options: AttachFlags,
  { call }: CommandContext,
): Promise<number> {
  const { exit } = await call("inspect", { id });
  if (exit) {
    throw new CommandError(
      `"${id}" has ended: ${formatExitStatus(exit)}. See "livepty screen ${id}".`,
    );
  }
  if (!isatty(0) || !isatty(1)) throw createUsageError("attach requires a terminal.");
  const address = await findDaemon();
  if (!address) throw new CommandError("The daemon has exited.");
  const socket = new WebSocket(`ws+unix://${address.socketPath}:/sessions/${id}/attach`, {
    headers: { authorization: `Bearer ${address.token}` },
  });
  const errors = new Set<string>();
  const result = await relaySession(socket, options, errors);
  for (const message of errors) printNotice(message);
  printNotice(`${id}: ${result.message}.`);
  return toExitCode(result);
}

/**
 * Relays screens and keys until either side disconnects, then restores the terminal.
 *
 * @param errors Receives the daemon's error messages, to be printed afterwards.
 */
async function relaySession(
  socket: WebSocket,
  { readOnly, detachKey }: AttachFlags,
  errors: Set<string>,
): Promise<AttachResult> {
  const { promise, resolve, reject } = Promise.withResolvers<AttachResult>();
  const send = (message: ClientMessage | Uint8Array): void => {
    if (socket.readyState !== WebSocket.OPEN) return;
    socket.send(message instanceof Uint8Array ? message : JSON.stringify(message));
  };
  const onKeys = (keys: Uint8Array): void => {
    const detachIndex = findKey(keys, detachKey);
    if (!readOnly && detachIndex !== 0) {
      send(detachIndex < 0 ? keys : keys.subarray(0, detachIndex));
    }
    if (detachIndex >= 0 || (readOnly && findKey(keys, "Ctrl+C") >= 0)) {
      resolve({ exitCode: 0, signal: null, message: "detached" });
    }
  };

  const display = new AttachedDisplay();
  await using cleanup = new AsyncDisposableStack();
  cleanup.use(
    onTerminationSignal((signal) => resolve({ exitCode: null, signal, message: "detached" })),
  );
  const onOpen = (): void => {
    cleanup.use(captureKeyboard(onKeys));
    printAsync(display.open()).catch(reject);
    cleanup.defer(() => printAsync(display.close()));
    if (readOnly) return;
    const size = getWindowSize();
    if (size) send({ type: "resize", ...size });
    cleanup.use(onWindowResize((size) => send({ type: "resize", ...size })));
  };
  const onMessage = (data: unknown): void => {
    const message: ServerMessage = JSON.parse(String(data));
    if (message.type === "screen") {
      printAsync(display.render(message)).then(
        () => send({ type: "ack", scrollback: true }),
        reject,
      );
    }
    if (message.type === "exit") resolve({ ...message, message: formatExitStatus(message) });
    if (message.type === "error") errors.add(message.message);
  };
  // A close follows every error.
  socket.on("open", onOpen).on("message", onMessage).on("error", () => {});
  const closed = new Promise<number>((resolve) => socket.on("close", resolve));
  closed.then((code) => {
    const message = code === REFUSED ? "disconnected" : "the session no longer exists";
    resolve({ exitCode: EXIT_CODES.failure, signal: null, message });
  });
  try {
    return await promise;
  } finally {
    socket.off("open", onOpen).off("message", onMessage).close();
    // The last keys may still be in the send buffer.
    await resolvesWithin(closed, CLOSE_TIMEOUT_MS);
  }
}

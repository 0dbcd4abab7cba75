import { z } from "zod";
import { type BeforeInput, decodeInput } from "../../base/before_input.ts";
import { yieldToEventLoop } from "../../base/timers.ts";
import { approveInputs } from "../../service/before_input.ts";
import { cols, rows } from "../../service/fields.ts";
import { LIMITS } from "../../service/limits.ts";
import { parseInput } from "../../service/parse_input.ts";
import { ServiceError } from "../../service/service_error.ts";
import { watchScreen } from "../../service/sessions/changes.ts";
import type { NamedSession } from "../../service/sessions/named_session.ts";
import type { Access } from "../../service/types.ts";
import type { SocketConnection, SocketHandlers } from "../runtime_server.ts";
import { borrowSize, restoreSize } from "./borrowed_size.ts";
import { type ClientMessage, REFUSED, type ServerMessage } from "./protocol.ts";
import { ScreenEncoder } from "./screen_encoder.ts";

const clientMessage: z.ZodType<ClientMessage> = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("ack"),
    scrollback: z.boolean().optional(),
    from: z.int().min(0).optional(),
  }),
  z.strictObject({
    type: z.literal("input"),
    data: z.string(),
    sender: z.string().max(64).optional(),
    number: z.int().min(0).optional(),
  }),
  z.strictObject({ type: z.literal("resize"), rows, cols, borrow: z.boolean().optional() }),
  z.strictObject({ type: z.literal("restore") }),
  z.strictObject({ type: z.literal("release") }),
]);

/** For each session, the last input number of each recent sender. */
const lastInputNumbers = new WeakMap<NamedSession, Map<string, number>>();

/** Serves one client of `/attach`. At most one screen is unacknowledged, however slow the client. */
export function attach(
  named: NamedSession,
  socket: SocketConnection,
  access: Access,
  beforeInput: BeforeInput | undefined,
): SocketHandlers {
  const closeController = new AbortController();
  const { signal } = closeController;
  const encoder = new ScreenEncoder(named);
  const writable = access === "write" && !named.isExposed;
  let acknowledge = (): void => {};
  let lastApproval: Promise<unknown> = Promise.resolve();

  send({ type: "hello", writable });
  sendScreens().catch(closeWithError);
  return { message: (data) => void handleMessage(data).catch(sendError), close: handleClose };

  async function sendScreens(): Promise<void> {
    const hasBacklog = (): boolean => encoder.hasBacklog;
    for await (const _ of watchScreen(named, { signal, hasBacklog })) await sendScreen();
    while (encoder.hasBacklog && !signal.aborted) await sendScreen();
    if (named.exit) send({ type: "exit", ...named.exit });
    close(1000);
  }

  function sendScreen(): Promise<void> {
    const message = encoder.encodeChanges();
    if (!message) return yieldToEventLoop();
    return new Promise((resolve) => {
      acknowledge = resolve;
      send(message);
    });
  }

  async function handleMessage(data: string | Uint8Array): Promise<void> {
    if (signal.aborted) return;
    if (data.length > LIMITS.bodyBytes) {
      const message = `The message is larger than ${LIMITS.bodyBytes} bytes.`;
      return closeWithError(new ServiceError("too_large", message));
    }
    const message = typeof data === "string" ? parseMessage(data) : undefined;
    if (message?.type === "ack") {
      acknowledge();
      return message.scrollback ? encoder.enableScrollback(message.from) : undefined;
    }
    if (access !== "write") throw new ServiceError("forbidden", "This token is read-only.");
    if (!message) return await write(data);
    if (message.type === "input") return await handleInput(message);
    if (message.type === "release") return named.typing.release();
    if (message.type === "restore") return restoreSize(named.writable, socket);
    const size = { rows: message.rows, cols: message.cols };
    if (message.borrow) borrowSize(named.writable, socket, size);
    else named.writable.resize(size);
  }

  async function handleInput(
    { data, sender, number }: ClientMessage & { type: "input" },
  ): Promise<void> {
    if (number === undefined) return await write(data);
    try {
      if (sender === undefined || recordInputNumber(named, sender, number)) await write(data);
      send({ type: "taken", number });
    } catch (error) {
      sendError(error, number);
    }
  }

  function write(data: string | Uint8Array): Promise<void> {
    return named.send(data.length, async (session) => {
      const request = { kind: "write", text: decodeInput(data), id: named.id } as const;
      if (beforeInput) {
        // Approvals run one at a time, so that an asynchronous hook cannot reorder keys.
        const approval = lastApproval.then(async () => {
          const isSecret = (await session.status()).asks === "password";
          await approveInputs(beforeInput, [
            isSecret ? { ...request, kind: "secret", text: "" } : request,
          ]);
        });
        lastApproval = approval.catch(() => {});
        await approval;
      }
      named.typing.recordKeys(socket, request.text);
      named.recordInput(request);
      await session.write(data);
    });
  }

  function sendError(thrown: unknown, number?: number): void {
    const { code, message } = ServiceError.from(thrown);
    // A key that races with the program's exit is not an error, and `exit` follows.
    if (code !== "exited") send({ type: "error", code, message, number });
  }

  function closeWithError(thrown: unknown): void {
    sendError(thrown);
    close(REFUSED);
  }

  function send(message: ServerMessage): void {
    if (signal.aborted) return;
    // Only a client that keeps sending and never reads can exceed this.
    if (socket.getBufferedBytes() > LIMITS.backlogChars) close(REFUSED);
    else socket.send(JSON.stringify(message));
  }

  function close(code: number): void {
    if (!signal.aborted) socket.close(code);
    handleClose();
  }

  function handleClose(): void {
    closeController.abort();
    acknowledge();
    named.typing.recordDisconnect(socket);
    if (writable) restoreSize(named.writable, socket);
  }
}

function parseMessage(text: string): ClientMessage {
  let value;
  try {
    value = JSON.parse(text);
  } catch {
    throw new ServiceError("invalid", "A text message must be JSON. Send raw input as binary.");
  }
  return parseInput(clientMessage, value);
}

/**
 * Records the `number` of a sender's input. After a reconnect a client repeats its unconfirmed
 * inputs, because it cannot know which of them arrived.
 *
 * @returns Whether the input is new.
 */
function recordInputNumber(named: NamedSession, sender: string, number: number): boolean {
  const numbers = lastInputNumbers.get(named) ?? new Map<string, number>();
  lastInputNumbers.set(named, numbers);
  if (number <= (numbers.get(sender) ?? -1)) return false;
  numbers.delete(sender);
  numbers.set(sender, number);
  if (numbers.size > LIMITS.subscriberCount) numbers.delete(numbers.keys().next().value!);
  return true;
}

// The differences between the servers of Deno, Bun and workerd. Node's is adapted to Bun's interface.
// hono's WebSocket helpers are one package per runtime, and expose no portable buffered amount.
import { LIMITS } from "../service/limits.ts";
import { ServiceError } from "../service/service_error.ts";
import { SUBPROTOCOL } from "./attach/protocol.ts";
import { getOfferedProtocols } from "./guard.ts";
import type { BunSocketHandlers } from "./types.ts";

/** A server that is listening. */
export interface RuntimeServer {
  port: number;
  /** Resolves when the open requests are answered. */
  drain(): Promise<void>;
  /** Stops listening, and closes the remaining connections. */
  forceClose(): Promise<void>;
}

/** An open WebSocket. */
export interface SocketConnection {
  send(text: string): void;
  close(code: number): void;
  /** Returns the number of bytes that are queued for sending. */
  getBufferedBytes(): number;
}

/** The handlers for a WebSocket's events. */
export interface SocketHandlers {
  message(data: string | Uint8Array): void;
  close(): void;
}

type Connect = (connection: SocketConnection) => SocketHandlers;

/** The second argument of Bun's `fetch`. */
interface BunServer {
  timeout(request: Request, seconds: number): void;
  upgrade(request: Request, options: { headers?: HeadersInit; data: BunSocket["data"] }): boolean;
}

interface BunSocket extends Omit<SocketConnection, "getBufferedBytes"> {
  data: { connect: Connect; events?: SocketHandlers };
  getBufferedAmount(): number;
}

declare const WebSocketPair: new () => Record<0 | 1, WebSocket & { accept(): void }>;

/** Disables Bun's idle timeout of 10 seconds for this request. The other servers have none. */
export function disableIdleTimeout(request: Request, env: unknown): void {
  if (isBunServer(env)) env.timeout(request, 0);
}

/** Accepts a WebSocket, and calls `connect` once it is open. */
export function upgradeWebSocket(request: Request, env: unknown, connect: Connect): Response {
  if (request.headers.get("upgrade")?.toLowerCase() !== "websocket") {
    throw new ServiceError("invalid", "This route requires a WebSocket.");
  }
  const offered = getOfferedProtocols(request);
  // By default a server may select the subprotocol that contains the token, and so echo it.
  if (offered.length > 0 && !offered.includes(SUBPROTOCOL)) {
    throw new ServiceError("invalid", `Offer the subprotocol "${SUBPROTOCOL}" too.`);
  }
  const protocol = offered.length > 0 ? SUBPROTOCOL : undefined;
  const headers = protocol && { "sec-websocket-protocol": protocol };

  if ("Deno" in globalThis) {
    const { socket, response } = Deno.upgradeWebSocket(request, { protocol });
    socket.addEventListener("open", () => forwardEvents(socket, connect));
    return response;
  }
  if ("WebSocketPair" in globalThis) {
    const { 0: webSocket, 1: socket } = new WebSocketPair();
    socket.accept();
    forwardEvents(socket, connect);
    return new Response(null, { status: 101, headers, webSocket } as ResponseInit);
  }
  try {
    if ((env as BunServer).upgrade(request, { headers, data: { connect } })) return new Response();
  } catch {
    const hint = "Serve the API with `listen`, or pass Bun.serve both `fetch: api.fetch` and " +
      "`websocket: api.websocket`.";
    throw new ServiceError("unsupported", hint);
  }
  throw new ServiceError("invalid", "The WebSocket handshake is malformed.");
}

/** Bun accepts one set of handlers for the whole server. */
export const bunSocketHandlers: BunSocketHandlers = {
  maxPayloadLength: LIMITS.bodyBytes,
  open(socket: BunSocket): void {
    socket.data.events = socket.data.connect({
      send: (text) => socket.send(text),
      close: (code) => socket.close(code),
      getBufferedBytes: () => socket.getBufferedAmount(),
    });
  },
  message: (socket: BunSocket, data) => socket.data.events?.message(data),
  close: (socket: BunSocket) => socket.data.events?.close(),
};

function forwardEvents(socket: WebSocket, connect: Connect): void {
  socket.binaryType = "arraybuffer";
  const events = connect({
    send: (text) => socket.readyState === WebSocket.OPEN && socket.send(text),
    close: (code) => socket.close(code),
    getBufferedBytes: () => socket.bufferedAmount,
  });
  socket.addEventListener("message", ({ data }) => {
    events.message(typeof data === "string" ? data : new Uint8Array(data));
  });
  socket.addEventListener("close", events.close);
  socket.addEventListener("error", events.close);
}

function isBunServer(env: unknown): env is BunServer {
  return typeof (env as Partial<BunServer> | undefined)?.timeout === "function";
}

// Adapts Node's server to Bun's interface, so that the API upgrades a WebSocket the same way on both.
import { once } from "node:events";
import { createServer, type IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { getRequestListener } from "@hono/node-server";
// @ts-types="@types/ws"
import { type WebSocket, WebSocketServer } from "ws";
import { SUBPROTOCOL } from "./attach/protocol.ts";
import type { RuntimeServer } from "./runtime_server.ts";
import type { Api, BunSocketHandlers, ListenOptions } from "./types.ts";

/** Leaves the global `Request` and `Response` unchanged. */
const OPTIONS = { overrideGlobalObjects: false };

/** Serves an API with `node:http`. */
export async function serveNode(api: Api, options: ListenOptions): Promise<RuntimeServer> {
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: api.websocket.maxPayloadLength,
    handleProtocols: () => SUBPROTOCOL,
  });
  const server = createServer(
    { shouldUpgradeCallback: ({ headers }) => headers.upgrade?.toLowerCase() === "websocket" },
    getRequestListener((request) => api.fetch(request), OPTIONS),
  );
  server.on("upgrade", (incoming: IncomingMessage, socket: Socket, head) => {
    socket.on("error", () => socket.destroy());
    const outgoing = new ServerResponse(incoming);
    let upgraded = false;
    const upgrade = (_request: Request, { data }: { data: unknown }) => {
      sockets.handleUpgrade(
        incoming,
        socket,
        head,
        (webSocket) => forwardEvents(webSocket, data, api.websocket),
      );
      return upgraded = true;
    };
    getRequestListener(async (request) => {
      const response = await api.fetch(request, { upgrade });
      if (upgraded) return response;
      // A rejection is an ordinary response, after which the connection closes.
      outgoing.shouldKeepAlive = false;
      outgoing.assignSocket(socket);
      outgoing.on("finish", () => socket.destroySoon());
      return response;
    }, OPTIONS)(incoming, outgoing);
  });

  const { port, hostname: host, path } = options;
  await once(server.listen(path ? { path } : { port, host }), "listening");
  const closed = new Promise<void>((resolve) => server.on("close", resolve));
  return {
    port: (server.address() as AddressInfo).port,
    drain: () => (server.close(), closed),
    forceClose() {
      server.closeAllConnections();
      for (const webSocket of sockets.clients) webSocket.terminate();
      return closed;
    },
  };
}

function forwardEvents(webSocket: WebSocket, data: unknown, handlers: BunSocketHandlers): void {
  const socket = {
    data,
    send: (text: string) => webSocket.send(text),
    close: (code: number) => webSocket.close(code),
    getBufferedAmount: () => webSocket.bufferedAmount,
  };
  handlers.open(socket);
  webSocket.on("message", (message: Uint8Array, isBinary) => {
    handlers.message(socket, isBinary ? message : message.toString());
  });
  // A close follows every error.
  webSocket.on("error", () => {});
  webSocket.on("close", () => handlers.close(socket));
}

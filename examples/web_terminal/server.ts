// A shell in a web page. It survives a reload or a lost connection, with its screen and scrollback.
// Run it with `deno run -A server.ts` or `bun server.ts`, and open the address. It needs the packages
// `ws` and `@xterm/xterm`.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import process from "node:process";
// @ts-types="@types/ws"
import { type WebSocket, WebSocketServer } from "ws";
import { spawn } from "@livepty/livepty";

// Whoever has the address has the shell, so the address holds a secret.
const path = `/${crypto.randomUUID()}/`;
const FILES = new Map([
  [path, ["text/html", import.meta.resolve("./index.html")]],
  [`${path}xterm.mjs`, ["text/javascript", import.meta.resolve("@xterm/xterm/lib/xterm.mjs")]],
  [`${path}xterm.css`, ["text/css", import.meta.resolve("@xterm/xterm/css/xterm.css")]],
]);
/** The close code after which a page does not reconnect. */
const FINAL = 1000;

let page: WebSocket | undefined;
const session = await spawn([process.env.SHELL ?? "sh"], {
  // xterm.js answers them, and a second answer would land at the prompt.
  answerQueries: false,
  // The promise holds the shell back while the connection is slow.
  observer: {
    onStdoutBytes: (bytes) => page && new Promise((sent) => page!.send(bytes, () => sent())),
  },
});

const server = createServer(({ url }, response) => {
  const [type, file] = FILES.get(url!) ?? [];
  if (!file) return void response.writeHead(404).end();
  response.writeHead(200, { "content-type": type }).end(readFileSync(new URL(file)));
});

const sockets = new WebSocketServer({ server, path });
sockets.on("connection", (socket) => {
  page?.close(FINAL);
  page = socket;
  // Both in one turn of the event loop, so that no output falls between the two.
  socket.send(JSON.stringify({ size: session.terminal.size, screen: session.serialize() }));
  socket.on("message", async (message) => {
    try {
      const { keys, size } = JSON.parse(String(message));
      if (size) session.resize(size);
      else await session.write(keys);
    } catch (error) {
      console.error(String(error));
    }
  });
  socket.on("error", () => socket.terminate());
  socket.on("close", () => page === socket && (page = undefined));
});

server.listen(0, "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`);
});
await session.exited;
page?.close(FINAL);
server.close();
await session.close();

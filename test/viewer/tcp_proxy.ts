import { once } from "node:events";
import { connect, createServer } from "node:net";

/** Starts a TCP proxy to the local server at `url`, with which a test simulates network failures. */
export async function startTcpProxy(url) {
  const sockets = new Set();
  const server = createServer((client) => {
    if (proxy.rejectsConnections) return client.destroy();
    const upstream = connect(Number(new URL(url).port), "127.0.0.1");
    for (const [from, to] of [[client, upstream], [upstream, client]]) {
      sockets.add(from);
      from.on("data", (data) => (from === upstream && proxy.dropsResponses) || to.write(data));
      from.on("error", () => {}).on("close", () => to.destroy());
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const proxy = {
    url: `http://127.0.0.1:${server.address().port}`,
    rejectsConnections: false,
    dropsResponses: false,
    disconnect() {
      for (const socket of sockets) socket.destroy();
      sockets.clear();
      proxy.dropsResponses = false;
    },
    [Symbol.dispose]() {
      proxy.disconnect();
      server.close();
    },
  };
  return proxy;
}

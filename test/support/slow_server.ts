import { once } from "node:events";
import { createServer } from "node:http";

/** An HTTP server on loopback. It answers `/MILLISECONDS/TEXT` with the text, after that time. */
export async function startSlowServer() {
  const server = createServer((request, response) => {
    const [, delay, text] = request.url.split("/");
    const timer = setTimeout(() => response.end(text), Number(delay));
    response.on("close", () => clearTimeout(timer));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    async [Symbol.asyncDispose]() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}

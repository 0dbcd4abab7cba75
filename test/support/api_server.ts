import { once } from "node:events";
import { connect, createServer } from "node:net";
import { createApi, listen } from "../../src/http/mod.ts";
import { LiveTerminal } from "../../src/terminal/live_terminal.ts";

export const TOKEN = "full-token-0123456789";
export const READ_TOKEN = "read/token+0123456789=";

/** Starts an API on a free loopback port, with a client. Both close at the end of its `using` scope. */
export async function startApiServer(options = {}) {
  const api = createApi({ token: TOKEN, readToken: READ_TOKEN, ...options });
  const listener = await listen(api);
  return {
    api,
    ...createApiClient(listener.url),
    /** Exposes a new screen that shows `text`. */
    screen(id, text = "", size = undefined) {
      const terminal = new LiveTerminal(size);
      terminal.feed(text);
      api.expose(id, terminal);
      return terminal;
    },
    /** Opens event streams of a session that need no socket, and returns their readers. */
    async watchers(id, count) {
      const headers = { authorization: `Bearer ${TOKEN}` };
      const readers = [];
      while (readers.length < count) {
        const request = new Request(`http://localhost/sessions/${id}/events`, { headers });
        readers.push((await api.fetch(request)).body.getReader());
        await readers.at(-1).read();
      }
      return readers;
    },
    async [Symbol.asyncDispose]() {
      await api.close();
      await listener.close();
    },
  };
}

/** Requests that resolve with `{ status, headers, body }`, the body parsed if it is JSON. */
export function createApiClient(url) {
  const open = (path, { token = TOKEN, headers, ...init } = {}) =>
    fetch(url + path, {
      ...init,
      headers: { ...token && { authorization: `Bearer ${token}` }, ...headers },
    });
  async function request(path, init) {
    const response = await open(path, init);
    const isJson = response.headers.get("content-type")?.startsWith("application/json");
    const { status, headers } = response;
    return { status, headers, body: await (isJson ? response.json() : response.text()) };
  }
  return {
    url,
    open,
    get: request,
    post: (path, body = {}, init = {}) =>
      request(path, { method: "POST", body: JSON.stringify(body), ...init }),
    delete: (path, init = {}) => request(path, { method: "DELETE", ...init }),
    attach: (id, options = {}) => attach(`${url}/sessions/${id}/attach`, options),
  };
}

/** A client of `/attach` that paints a `mirror`. With `stalled` set, it acknowledges nothing. */
async function attach(url, { token = TOKEN, stalled = false }) {
  const protocols = ["livepty", `bearer.${encodeURIComponent(token)}`];
  const socket = new WebSocket(url.replace("http", "ws"), protocols);
  const replies = [];
  const client = {
    socket,
    stalled,
    messages: [],
    replies,
    mirror: new LiveTerminal(undefined, { onReply: (bytes) => replies.push(bytes) }),
    closed: once(socket, "close").then(([{ code }]) => code, () => 1006),
    send: (message) => socket.send(JSON.stringify(message)),
    ofType: (expectedType) => client.messages.filter(({ type }) => type === expectedType),
    [Symbol.dispose]: () => socket.close(),
  };
  await new Promise((resolve, reject) => {
    socket.onerror = () => reject(new Error(`Could not attach to ${url}`));
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      client.messages.push(message);
      if (message.type !== "screen") return;
      client.mirror.resize({ rows: message.rows, cols: message.cols });
      client.mirror.feed(message.data);
      if (!client.stalled) client.send({ type: "ack" });
      resolve();
    };
  });
  return client;
}

/** Sends a request with headers that `fetch` would not allow, and returns the reply's status. */
export async function requestRawStatus(url, requestLine, headers) {
  const { hostname, port, host } = new URL(url);
  const socket = connect(Number(port), hostname);
  const lines = Object.entries({ host, ...headers }).map(([name, value]) =>
    `${name}: ${value}\r\n`
  );
  socket.write(`${requestLine} HTTP/1.1\r\n${lines.join("")}\r\n`);
  const [reply] = await once(socket, "data");
  socket.destroy();
  return Number(String(reply).split(" ")[1]);
}

/** The server-sent events of a response, as `{ event, id, data }`. */
export async function* readEvents(response) {
  let text = "";
  for await (const part of response.body.pipeThrough(new TextDecoderStream())) {
    const blocks = (text + part).split("\n\n");
    text = blocks.pop();
    for (const block of blocks.filter((block) => !block.startsWith(":"))) {
      const field = (name) => block.match(new RegExp(`^${name}: (.*)`, "m"))?.[1];
      yield { event: field("event"), id: field("id"), data: JSON.parse(field("data")) };
    }
  }
}

/** Returns a loopback port that was just free, for a program that cannot pick its own. */
export async function findFreePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

import { checkInteger, checkOptions } from "../base/checks.ts";
import { resolvesWithin } from "../base/timers.ts";
import type { RuntimeServer } from "./runtime_server.ts";
import type { Api, Listener, ListenOptions } from "./types.ts";

/** The time that pending responses get to finish when the server closes. */
const DRAIN_TIMEOUT_MS = 250;

declare const Bun: {
  serve(options: object): { port: number; stop(force?: boolean): Promise<void> };
};

/**
 * Serves an API with the runtime's own server, on loopback by default.
 *
 * @param api The result of `createApi`.
 * @param options The address to listen on.
 * @returns The listening server.
 * @throws {TypeError | RangeError} If an option is unknown or invalid.
 * @throws {Error} The runtime's own, whose `code` is `EADDRINUSE` if the address is in use.
 */
export async function listen(api: Api, options: ListenOptions = {}): Promise<Listener> {
  checkOptions(options, ["port", "hostname", "path"], { host: 'Did you mean "hostname"?' });
  const { port = 0, path } = options;
  checkInteger("port", port, 0, 65_535);
  // An empty name would mean every interface.
  const hostname = options.hostname?.replace(/^\[(.*)\]$/, "$1") || "127.0.0.1";
  const serve = "Deno" in globalThis
    ? serveDeno
    : "Bun" in globalThis
    ? serveBun
    : (await import("./serve_node.ts")).serveNode;
  const server = await serve(api, { port, hostname, path });

  const host = hostname.includes(":") ? `[${hostname}]` : hostname;
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => closing ??= closeGracefully(server);
  return {
    url: path ? "http://localhost" : `http://${host}:${server.port}`,
    close,
    [Symbol.asyncDispose]: close,
  };
}

async function closeGracefully(server: RuntimeServer): Promise<void> {
  await resolvesWithin(server.drain(), DRAIN_TIMEOUT_MS);
  await server.forceClose();
}

/**
 * Deno's `shutdown` waits for every open request, and an abort after it throws. An abort alone drops
 * replies that are not yet flushed. So we shut down only once no request is open.
 */
function serveDeno(api: Api, { port, hostname, path }: ListenOptions): RuntimeServer {
  const controller = new AbortController();
  let shuttingDown = false;
  const drained = Promise.withResolvers<void>();
  // The number of open requests, plus one until `drain` is called.
  let referenceCount = 1;
  const release = (): void => void (--referenceCount === 0 && drained.resolve());
  const handle = (request: Request, info: Deno.ServeHandlerInfo): Response | Promise<Response> => {
    referenceCount++;
    info.completed.then(release, release);
    return api.fetch(request, info);
  };
  const common = { signal: controller.signal, onListen(): void {} };
  const server = path
    ? Deno.serve({ ...common, path }, handle)
    : Deno.serve({ ...common, port, hostname }, handle);
  return {
    port: (server.addr as Deno.NetAddr).port,
    async drain() {
      release();
      await drained.promise;
      shuttingDown = !controller.signal.aborted;
      if (shuttingDown) await server.shutdown();
    },
    async forceClose() {
      if (shuttingDown) return server.unref();
      controller.abort();
      await server.finished;
    },
  };
}

function serveBun(
  { fetch, websocket }: Api,
  { port, hostname, path }: ListenOptions,
): RuntimeServer {
  const address = path ? { unix: path } : { port, hostname };
  const server = Bun.serve({ ...address, fetch, websocket, development: false });
  return { port: server.port, drain: () => server.stop(), forceClose: () => server.stop(true) };
}

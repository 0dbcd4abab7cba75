import type { ServiceOptions } from "../service/types.ts";
import type { Session } from "../session/types.ts";
import type { LiveTerminal } from "../terminal/live_terminal.ts";

/** Files served to anyone, by path. The viewer's are the `viewer` export of `./viewer`. */
export type StaticFiles = Readonly<Record<string, { type: string; body: string }>>;

/** Options of `createApi`. */
export interface ApiOptions extends ServiceOptions {
  /** The bearer token with full access. */
  token: string;
  /** A second token, which is read-only. */
  readToken?: string;
  /** Host names to accept besides those of loopback, without a port. `"*"` allows all. */
  allowedHosts?: readonly string[];
  /** Origins, such as `https://app.example`, whose pages may call the API besides its own. */
  allowedOrigins?: readonly string[];
  /** The viewer's files. Without them there is no page at `/`. */
  viewer?: StaticFiles;
}

/** The HTTP API. Pass it to `listen` or `Bun.serve`, or its `fetch` to `Deno.serve`. */
export interface Api {
  /** Handles a request. Forward the server's second argument: Bun's long waits depend on it. */
  fetch(request: Request, env?: unknown): Response | Promise<Response>;
  /** The `websocket` option that `Bun.serve` needs for `/attach`. */
  readonly websocket: BunSocketHandlers;
  /** The number of sessions, including finished and exposed ones. */
  readonly sessionCount: number;
  /**
   * Gives clients read-only access to a session or terminal, until the result is disposed.
   *
   * @param id The name under which clients see it.
   * @param source A session or terminal that you own.
   * @throws {LiveptyError} `invalid` if the id is malformed, and `exists` if it is in use.
   */
  expose(id: string, source: Session | LiveTerminal): Disposable;
  /** Terminates every program that the API started, and every stream. Exposed sessions continue. */
  close(): Promise<void>;
}

/** WebSocket handlers in the form that `Bun.serve` accepts. */
export interface BunSocketHandlers {
  /** The maximum size of a message, in bytes. */
  maxPayloadLength: number;
  /** Called when a socket has opened. */
  open(socket: unknown): void;
  /** Called for each message. */
  message(socket: unknown, data: string | Uint8Array): void;
  /** Called when a socket has closed. */
  close(socket: unknown): void;
}

/** Options of `listen`. */
export interface ListenOptions {
  /** The TCP port. The default, 0, picks a free one. */
  port?: number;
  /** The address. The default is `127.0.0.1`. */
  hostname?: string;
  /** A Unix socket to listen on instead. */
  path?: string;
}

/** A listening server. */
export interface Listener extends AsyncDisposable {
  /** The address, without a trailing slash. On a Unix socket it is `http://localhost`. */
  readonly url: string;
  /** Stops listening. Close the API first, so that waits and streams end with a reply. */
  close(): Promise<void>;
}

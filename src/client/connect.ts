import { checkOptions, checkString, createValueError } from "../base/checks.ts";
import type { Command } from "../pty/types.ts";
import { ServiceError } from "../service/service_error.ts";
import { ApiClient } from "./api_client.ts";
import { getLaunchFields, runRemotely } from "./remote_run.ts";
import { HttpSession } from "./remote_session.ts";
import { SessionChannel } from "./session_channel.ts";
import type { ConnectOptions, RemoteHost, RemoteShell, RemoteShellOptions } from "./types.ts";
import { rethrowAsLocal } from "./wire.ts";

const connections = new WeakMap<RemoteHost, { api: ApiClient; url: string }>();
/** The options that are request fields of the same name. */
const SPAWN_OPTIONS = ["historyBytes", "answerQueries", "theme", "keyDelay"] as const;
const SHELL_OPTIONS = ["shell", "startupFiles", "login"] as const;

/**
 * Creates a client of livepty's HTTP API, with the library's `run`, `spawn` and `openShell`. It needs only
 * `fetch`, and sends nothing until it is used.
 *
 * @example
 * ```ts
 * import { connect } from "@livepty/livepty/client";
 *
 * const host = connect({ url: "http://127.0.0.1:7680", token: "the server's token" });
 * await using shell = await host.openShell();
 * console.log((await shell.exec("uname")).output);
 * ```
 *
 * @param options The server's address and token.
 * @returns A host whose programs run on that server.
 * @throws {TypeError} If an option is unknown or invalid.
 */
export function connect(options: ConnectOptions): RemoteHost {
  const connection = createConnection(options);
  const { api } = connection;
  const host: RemoteHost = {
    run: (command, options = {}) => runRemotely(api, command, options),
    spawn: (command, options = {}) => startSession(api, command ?? [], options),
    openShell: (options = {}) => startSession(api, undefined, options),
    sessions: async () => (await api.call("list", {})).sessions,
    async session(id) {
      checkString("id", id);
      const channel = new SessionChannel(api, id);
      return new HttpSession(channel, (await channel.call("inspect", {})).pid);
    },
  };
  connections.set(host, connection);
  return host;
}

/** Returns the API client and the base URL of a result of `connect`. */
export function getConnection(host: RemoteHost): { api: ApiClient; url: string } {
  const connection = connections.get(host);
  if (connection) return connection;
  throw createValueError("host", "the object that connect() returned", host);
}

function createConnection(options: ConnectOptions): { api: ApiClient; url: string } {
  checkOptions(options, ["url", "token", "fetch"]);
  const { url, token, fetch: send = (url, init) => fetch(url, init) } = options;
  checkString("token", token);
  const address = URL.canParse(url) ? new URL(url) : undefined;
  if (!address || !/^https?:$/.test(address.protocol)) {
    throw createValueError("url", "an HTTP URL", url);
  }
  const base = address.origin + address.pathname.replace(/\/$/, "");
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const api = new ApiClient(async (path, init) => {
    try {
      // Bun times out after five minutes unless `timeout` is false.
      return await send(base + path, { ...init, headers, timeout: false } as RequestInit);
    } catch (cause) {
      init.signal?.throwIfAborted();
      const message = `No reply from ${base}: ${(cause as Error).message}`;
      throw Object.assign(new ServiceError("unavailable", message), { cause });
    }
  });
  return { api, url: base };
}

/** Starts a program, or with no command a shell. */
async function startSession(
  api: ApiClient,
  command: Command | undefined,
  options: RemoteShellOptions,
): Promise<RemoteShell> {
  const names = command ? SPAWN_OPTIONS : [...SPAWN_OPTIONS, ...SHELL_OPTIONS];
  const launch = getLaunchFields(options, [...names, "id", "timeout"]);
  // The id is chosen here, because a proxy routes by it.
  const { id = crypto.randomUUID(), signal, timeout } = options;
  signal?.throwIfAborted();
  const fields = {
    ...Object.fromEntries(names.map((name) => [name, options[name]])),
    id,
    command: command as string[],
  };
  // The request is not cancellable, because that could leave an orphaned session.
  const { pid } = await api.call("start", { ...launch, ...fields }).catch(rethrowAsLocal);
  const session = new HttpSession(new SessionChannel(api, id, timeout), pid);
  if (signal?.aborted) {
    await session[Symbol.asyncDispose]();
    throw signal.reason;
  }
  signal?.addEventListener("abort", () => session.close().catch(() => {}), { once: true });
  return session;
}

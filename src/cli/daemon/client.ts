// Requests to the daemon. Every session command loads this file, so it imports little.
import { ServiceError } from "../../service/service_error.ts";
import type { Caller } from "../caller.ts";
import { CommandError, EXIT_CODES, reportError } from "../command_error.ts";
import { printResult } from "../io/print.ts";
import { VERSION } from "../../base/version.ts";
import { type DaemonAddress, getRuntimeDirectory, readCurrentAddress } from "./directory.ts";
import { type CallDaemon, decodeMessage, encodeMessage, type PrivateRoutes } from "./protocol.ts";

/** Options of {@linkcode callDaemon}. */
export interface DaemonCallOptions {
  /** Cancels the operation. */
  signal?: AbortSignal;
  /** The settings of a program that the operation starts. With these, a daemon starts on demand. */
  caller?: Caller;
  /** Receives each warning for the user, such as that a recording has stopped. */
  onNotice?(message: string): void;
}

/** The interval between health checks while a request is pending. */
const HEALTH_CHECK_INTERVAL_MS = 1000;
const HEALTH_CHECK_TIMEOUT_MS = 5000;
/** A daemon that was found or started may exit before it receives the request. */
const MAX_START_ATTEMPTS = 10;

/**
 * Has the daemon parse and run a command line, and prints its output.
 *
 * @returns The exit code, or `undefined` if there is no usable daemon. The caller then runs the
 * command itself, which reports invalid arguments before it reports the daemon.
 */
export async function runInDaemon(args: readonly string[]): Promise<number | undefined> {
  const address = await findDaemon().catch(() => undefined);
  try {
    const response = address && await post(address, "/daemon/command", { args });
    for (const chunk of response?.chunks ?? []) {
      if ("stderr" in chunk) console.error(chunk.stderr);
      else await printResult(chunk.stdout);
    }
    return response?.exitCode;
  } catch (error) {
    return reportError(error, args[0]);
  }
}

/**
 * Performs an operation in the daemon. If none is running, there are no sessions.
 *
 * @throws {ServiceError} If the operation fails.
 * @throws {CommandError} If the daemon is unreachable or of another version.
 */
export const callDaemon: CallDaemon<DaemonCallOptions> = async (name, input, options = {}) => {
  const { signal, caller, onNotice } = options;
  for (let attempt = 0; attempt < MAX_START_ATTEMPTS; attempt++) {
    const address = await findDaemon();
    const response = address &&
      await post(address, "/daemon/call", { name, input, caller }, signal);
    if (response) {
      for (const notice of response.notices) onNotice?.(notice);
      if (!response.error) return response.output as never;
      const { code, message, ...details } = response.error;
      throw new ServiceError(code, message, details);
    }
    if (!caller && name === "list") return { sessions: [] } as never;
    const directory = await getRuntimeDirectory();
    if (!caller) throw await createNoDaemonError(directory, input as object);
    await (await import("./start_daemon.ts")).startDaemon(directory);
  }
  throw new CommandError("The daemon started, but is unreachable.");
};

/** Returns the address of the active daemon, which may be dead. Throws if its version differs. */
export async function findDaemon(): Promise<DaemonAddress | undefined> {
  const address = readCurrentAddress(await getRuntimeDirectory());
  if (!address || address.version === VERSION) return address;
  if (!await isAlive(address)) return;
  throw new CommandError(
    `The daemon is version ${address.version}, but this is livepty ${VERSION}. Use that version ` +
      `for its sessions, or end them with "kill ${address.pid}".`,
  );
}

async function createNoDaemonError(directory: string, { id }: { id?: string }): Promise<Error> {
  const { explainLostSession } = await import("./session_markers.ts");
  const message = id === undefined ? "There are no sessions." : `There is no session "${id}".`;
  return explainLostSession(directory, id) ?? new ServiceError("not_found", message);
}

/**
 * Sends a private request. An operation may take any time, so health checks detect a hung daemon.
 *
 * @returns `undefined` if the daemon has exited, or is exiting.
 */
async function post<Path extends keyof PrivateRoutes>(
  address: DaemonAddress,
  path: Path,
  request: PrivateRoutes[Path]["request"],
  signal?: AbortSignal,
): Promise<PrivateRoutes[Path]["response"] | undefined> {
  const { promise: hung, reject } = Promise.withResolvers<never>();
  let unansweredMs = 0;
  const timer = setInterval(() => {
    if (unansweredMs >= HEALTH_CHECK_TIMEOUT_MS) return reject(createHungError(address));
    // If the daemon has exited, the request itself fails.
    if (unansweredMs === 0) send(address, "/healthz").catch(() => {}).then(() => unansweredMs = 0);
    unansweredMs += HEALTH_CHECK_INTERVAL_MS;
  }, HEALTH_CHECK_INTERVAL_MS);
  const response = send(address, path, encodeMessage(request), signal).catch(async (error) => {
    signal?.throwIfAborted();
    if (await isAlive(address)) throw new CommandError(`The daemon did not answer: ${error}`);
  });
  try {
    const text = await Promise.race([response, hung]);
    return text ? decodeMessage(text) : undefined;
  } finally {
    clearInterval(timer);
  }
}

/** Sends an HTTP request over the daemon's socket, and returns the response body. */
async function send(
  { socketPath }: DaemonAddress,
  path: string,
  body?: string,
  signal?: AbortSignal,
): Promise<string> {
  const method = body === undefined ? "GET" : "POST";
  if (globalThis.Deno || process.versions.bun) {
    using client = globalThis.Deno?.createHttpClient({
      proxy: { transport: "unix", path: socketPath },
    });
    // `unix` and `timeout` are Bun's. Without the latter it aborts after five minutes.
    const init = { method, body, signal, client, unix: socketPath, timeout: false };
    return await (await fetch(`http://localhost${path}`, init)).text();
  }
  // Node's `fetch` has no option for a Unix socket.
  const { request } = process.getBuiltinModule("node:http");
  const { text } = process.getBuiltinModule("node:stream/consumers");
  return await new Promise((resolve, reject) => {
    request({ socketPath, path, method, signal, agent: false }, (reply) => resolve(text(reply)))
      .on("error", reject).end(body);
  });
}

async function isAlive({ socketPath }: DaemonAddress): Promise<boolean> {
  return await (await import("./probe_socket.ts")).isListening(socketPath);
}

function createHungError({ pid }: DaemonAddress): CommandError {
  return new CommandError(
    "The daemon does not answer, but may still perform the request later. " +
      `If it is stopped, "kill -CONT ${pid}" resumes it.`,
    EXIT_CODES.timeout,
  );
}

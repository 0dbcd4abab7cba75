import { disableIdleTimeout } from "../../http/runtime_server.ts";
import type { Api } from "../../http/types.ts";
import { getHostSettings } from "../../pty/launch/settings.ts";
import type { OperationName } from "../../service/operations.ts";
import type { Service } from "../../service/service.ts";
import { ServiceError } from "../../service/service_error.ts";
import { type Caller, clampSettings } from "../caller.ts";
import { createCallerHost } from "../caller_host.ts";
import { formatNotice, printNotice } from "../command_error.ts";
import { runProgram } from "../program.ts";
import type { ViewerPorts } from "../servers/viewer_ports.ts";
import type { DaemonCallOptions } from "./client.ts";
import {
  type CallDaemon,
  decodeMessage,
  encodeMessage,
  isSessionCommand,
  type OutputChunk,
  type PrivateRoutes,
} from "./protocol.ts";
import { explainLostSession, SessionMarkers } from "./session_markers.ts";

type CommandRoute = PrivateRoutes["/daemon/command"];
type CallRoute = PrivateRoutes["/daemon/call"];

/** The daemon's side of the {@linkcode PrivateRoutes}. They check no token. */
export class RequestHandler {
  readonly #directory: string;
  readonly #service: Service;
  readonly #viewerPorts: ViewerPorts;
  readonly #markers: SessionMarkers;
  /** Why a session's recording has stopped, by session name. */
  readonly #recordingErrors = new Map<string, string>();

  constructor(directory: string, service: Service, viewerPorts: ViewerPorts) {
    this.#directory = directory;
    this.#service = service;
    this.#viewerPorts = viewerPorts;
    this.#markers = new SessionMarkers(directory);
  }

  /** Adds the private routes to an API. Only the socket in the runtime directory may serve it. */
  extendApi(api: Api): Api {
    const fetch: Api["fetch"] = async (request, env) => {
      const { pathname } = new URL(request.url);
      const isCommand = pathname === "/daemon/command";
      if (!isCommand && pathname !== "/daemon/call") return api.fetch(request, env);
      disableIdleTimeout(request, env);
      const body = decodeMessage<never>(await request.text());
      const { signal } = request;
      const response =
        await (isCommand ? this.#runCommand(body, signal) : this.#runCall(body, signal));
      return new Response(response && encodeMessage(response));
    };
    return { ...api, fetch };
  }

  /** Updates the session markers. Those of the sessions that a shutdown ends are kept. */
  updateMarkers(): void {
    const { sessions } = this.#service;
    if (!sessions.isClosed) this.#markers.update(new Set(sessions.list().map(({ id }) => id)));
  }

  async #runCommand(
    { args }: CommandRoute["request"],
    signal: AbortSignal,
  ): Promise<CommandRoute["response"]> {
    if (!isSessionCommand(args)) throw new Error(`The daemon cannot run "${args[0]}".`);
    const chunks: OutputChunk[] = [];
    const onNotice = (message: string): void => void chunks.push({ stderr: formatNotice(message) });
    const exitCode = await runProgram(args, {
      call: (name, input) => this.#call(name, input, { signal, onNotice }),
      print: (stdout) => Promise.resolve(void chunks.push({ stdout })),
      printError: (stderr) => void chunks.push({ stderr }),
    });
    return { exitCode, chunks };
  }

  async #runCall(
    { name, input, caller }: CallRoute["request"],
    signal: AbortSignal,
  ): Promise<CallRoute["response"] | undefined> {
    const notices: string[] = [];
    const onNotice = (message: string): void => void notices.push(message);
    try {
      return { output: await this.#call(name, input, { signal, caller, onNotice }), notices };
    } catch (error) {
      // With no response, the client starts another daemon and repeats the launch.
      if (caller && this.#service.sessions.isClosed) return;
      return { error: ServiceError.fromAndLog(error).toJSON(), notices };
    }
  }

  #call: CallDaemon<DaemonCallOptions> = async (name, input, options = {}) => {
    const { signal, caller, onNotice } = options;
    const { id } = input as { id?: string };
    try {
      if (name === "view") return { url: await this.#viewerPorts.getUrl(input as object) } as never;
      if (caller) return await this.#launch(name, input as object, caller, options) as never;
      return await this.#service.call(name as OperationName, input as never, { signal }) as never;
    } catch (error) {
      const isMissing = error instanceof ServiceError && error.code === "not_found" &&
        !this.#service.sessions.list().some((session) => session.id === id);
      throw isMissing && explainLostSession(this.#directory, id) || error;
    } finally {
      this.updateMarkers();
      for (const [sessionId, message] of this.#recordingErrors) {
        if (sessionId === id || name === "list") onNotice?.(message);
      }
      if (name === "stop") this.#recordingErrors.delete(id!);
    }
  };

  /** Starts a program with the caller's settings or, if those need privileges, with clamped ones. */
  async #launch(
    name: OperationName,
    input: { id?: string },
    caller: Caller,
    { signal, onNotice }: DaemonCallOptions,
  ): Promise<unknown> {
    const { id = "" } = input;
    const onError = ({ message }: Error): void => {
      const notice = `The recording of "${id}" has stopped. ${message}`;
      printNotice(notice);
      this.#recordingErrors.set(id, notice);
    };
    const launch = (caller: Caller): Promise<unknown> =>
      this.#service.call(name, input as never, {
        signal,
        host: createCallerHost(caller, { onError }),
      });
    this.#recordingErrors.delete(id);
    try {
      return await launch(caller);
    } catch (error) {
      const { step, errno } = error instanceof ServiceError ? error.details : {};
      if (step !== "system" || (errno !== "EPERM" && errno !== "EACCES")) throw error;
      const { settings, clampedNames } = clampSettings(caller, getHostSettings());
      if (clampedNames.length === 0) throw error;
      const names = clampedNames.join(", ");
      onNotice?.(`The session gets the daemon's lower ${names}, which only root can raise.`);
      return await launch(settings);
    }
  }
}

import { z } from "zod";
import { type BeforeInput, checkBeforeInput } from "../base/before_input.ts";
import { checkOptions, createValueError } from "../base/checks.ts";
import { getConnection } from "../client/connect.ts";
import type { RemoteHost } from "../client/types.ts";
import type { Listener } from "../http/types.ts";
import { getViewerUrl } from "../http/urls.ts";
import { approveInputs, listInputRequests } from "../service/before_input.ts";
import type { CallOperation } from "../service/operations.ts";
import { parseInput } from "../service/parse_input.ts";
import { Service } from "../service/service.ts";
import { ServiceError } from "../service/service_error.ts";
import type { ProcessHost } from "../service/types.ts";
import { formatError, ToolRunner } from "../service/tools/runner.ts";
import { DEFAULT_SHELL_ID, TOOLS } from "../service/tools/table.ts";

/** Options of {@linkcode createTools}. */
export interface ToolsOptions {
  /** Runs the programs: a host such as `localHost` (the default), or the result of `connect`. */
  host?: ProcessHost | RemoteHost;
  /** Inspects every command and input before it is sent, and can reject it. */
  beforeInput?: BeforeInput;
}

/** Options of `Tool.execute`. Other fields are ignored, so a framework's context can be passed. */
export interface ExecuteOptions {
  /** Cancels the call. A command that `exec` is running gets Ctrl+C. */
  signal?: AbortSignal;
  /** The name of `signal` in some frameworks. */
  abortSignal?: AbortSignal;
}

/** One tool for a model. */
export interface Tool {
  /** The tool's name, such as `exec`. */
  name: string;
  /** The instructions for the model. */
  description: string;
  /** The JSON Schema of the arguments. */
  inputSchema: { type: "object"; [keyword: string]: unknown };
  /**
   * Runs the tool. It rejects only with the reason of an aborted signal.
   *
   * @param input The model's arguments, which are validated here.
   * @returns The text for the model. That of a failure starts with `error: `.
   */
  execute(input: unknown, options?: ExecuteOptions): Promise<string>;
}

/** The tools. Disposing of them stops every session that they have started. */
export type Toolset = Tool[] & AsyncDisposable;

/** The sessions on which the tools operate. */
interface Backend {
  call: CallOperation;
  getViewerUrl(id?: string): Promise<string>;
  close(startedIds: string[]): Promise<unknown>;
}

/**
 * Creates the tools of the MCP server as plain objects, for any agent framework.
 *
 * @example
 * ```ts
 * import { createTools } from "@livepty/livepty/tools";
 *
 * await using tools = createTools();
 * const exec = tools.find(({ name }) => name === "exec")!;
 * console.log(await exec.execute({ command: "echo hello" }));
 * ```
 *
 * @param options Where programs run, and which input is allowed.
 * @returns An array of tools, which is also disposable.
 * @throws {TypeError} If an option is unknown or invalid.
 */
export function createTools(options: ToolsOptions = {}): Toolset {
  checkOptions(options, ["host", "beforeInput"]);
  const { host, beforeInput } = options;
  checkBeforeInput(beforeInput);
  if (host !== undefined && typeof host?.openShell !== "function") {
    throw createValueError("host", "a ProcessHost or the result of connect()", host);
  }
  const backend = host && "sessions" in host ? createRemoteBackend(host) : createLocalBackend(host);
  const runner = new ToolRunner(async (name, input, signal) => {
    // The runner's only `send` is the Ctrl+C after an abort, which is not the model's input.
    if (beforeInput && name !== "send") {
      await approveInputs(beforeInput, listInputRequests(name, input));
    }
    return backend.call(name, input, signal);
  });

  const tools = Object.entries(TOOLS).map(([name, definition]): Tool => {
    // Frameworks have no common form for an image, so `screen` offers only text.
    const schema = name === "screen" ? definition.input.omit({ format: true }) : definition.input;
    return {
      name,
      description: definition.description,
      inputSchema: { ...z.toJSONSchema(schema, { target: "draft-7" }), type: "object" },
      async execute(input, { abortSignal, signal = abortSignal } = {}) {
        signal?.throwIfAborted();
        let request;
        try {
          request = parseInput(schema, input ?? {});
        } catch (error) {
          return `error: ${formatError(ServiceError.from(error))}`;
        }
        const { getViewerUrl } = backend;
        const options = { signal, getViewerUrl, interruptsOnAbort: () => true };
        const { content, isError } = await runner.run(definition, request, options);
        if (isError) signal?.throwIfAborted();
        return `${isError ? "error: " : ""}${content}`;
      },
    };
  });
  const dispose = async () => void await backend.close([...runner.startedSessions.keys()]);
  return Object.assign(tools, { [Symbol.asyncDispose]: dispose });
}

function createLocalBackend(host: ProcessHost | undefined): Backend {
  const token = crypto.randomUUID();
  const service = new Service({ host: host ?? defaultHost }, [token]);
  let viewerListener: Promise<Listener> | undefined;

  async function serveViewer(): Promise<Listener> {
    const { createApiForService } = await import("../http/create_api.ts");
    const { listen } = await import("../http/listen.ts");
    const { viewer } = await import("../viewer/mod.ts");
    return listen(createApiForService(service, { token, viewer }));
  }

  return {
    call: (name, input, signal) => service.call(name, input, { signal }),
    getViewerUrl: async (id) =>
      getViewerUrl((await (viewerListener ??= serveViewer())).url, token, id),
    async close() {
      await service.close();
      await (await viewerListener)?.close();
    },
  };
}

function createRemoteBackend(host: RemoteHost): Backend {
  const { api, url } = getConnection(host);
  // Agents that share a server must not share their default shell.
  const shellId = `${DEFAULT_SHELL_ID}-${crypto.randomUUID().slice(0, 8)}`;
  const resolveId = (id: string): string => id === DEFAULT_SHELL_ID ? shellId : id;
  return {
    call(name, input, signal) {
      const { id, ids } = input as { id?: string; ids?: string[] };
      // `launch` has the id in its path.
      const newId = name === "launch" ? crypto.randomUUID().slice(0, 8) : undefined;
      const request = {
        ...input,
        id: id === undefined ? newId : resolveId(id),
        ids: ids?.map(resolveId),
      };
      return api.call(name, request, signal);
    },
    // The server's token stays out of the model's context. The page asks the user for it.
    getViewerUrl: (id) => Promise.resolve(getViewerUrl(url, undefined, id)),
    close: (startedIds) => Promise.allSettled(startedIds.map((id) => api.call("stop", { id }))),
  };
}

/** `localHost`, loaded at the first use, so that tools for a remote host need no FFI. */
const defaultHost: ProcessHost = {
  run: async (...args) => (await import("../../mod.ts")).localHost.run(...args),
  spawn: async (...args) => (await import("../../mod.ts")).localHost.spawn(...args),
  openShell: async (...args) => (await import("../../mod.ts")).localHost.openShell(...args),
};

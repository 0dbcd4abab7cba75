import { localHost } from "../../../mod.ts";
import { VERSION } from "../../base/version.ts";
import { serveMcp } from "../../mcp/serve_mcp.ts";
import type { CallOperation } from "../../service/operations.ts";
import { Service } from "../../service/service.ts";
import { consumeCallerSettings, inheritEnvironment } from "../caller.ts";
import { printNotice } from "../command_error.ts";
import { callDaemon } from "../daemon/client.ts";
import { onTerminationSignal } from "../io/signals.ts";
import type { ViewerPorts } from "./viewer_ports.ts";

/** The sessions that the MCP server operates on. */
interface SessionBackend extends Partial<AsyncDisposable> {
  call: CallOperation;
  getViewerUrl(id?: string): Promise<string>;
}

/** `livepty mcp`. Without `--shared`, every child is terminated when the client disconnects. */
export async function runMcpServer(
  { port, shared }: { port?: number; shared?: boolean },
): Promise<number> {
  const backend = shared ? createDaemonBackend(port) : createPrivateBackend(port);
  const { call, getViewerUrl } = backend;
  const signalled = Promise.withResolvers<unknown>();
  using _signals = onTerminationSignal(signalled.resolve);
  try {
    // The daemon runs only while it has sessions, so there the `view` tool opens the port.
    if (port !== undefined && !shared) printNotice(`The viewer is at ${await getViewerUrl()}`);
    await Promise.race([signalled.promise, serveMcp(call, { version: VERSION, getViewerUrl })]);
  } finally {
    await backend[Symbol.asyncDispose]?.();
  }
  return 0;
}

function createPrivateBackend(port: number | undefined): SessionBackend {
  const token = crypto.randomUUID();
  const service = new Service({ host: localHost }, [token]);
  let ports: Promise<ViewerPorts> | undefined;
  return {
    call: (name, input, signal) => service.call(name, input, { signal }),
    getViewerUrl: async (id) => (await (ports ??= loadViewer(service, token))).getUrl({ port, id }),
    async [Symbol.asyncDispose]() {
      await service.close();
      await (await ports)?.[Symbol.asyncDispose]();
    },
  };
}

/** Uses the named sessions. A program inherits from this process, not from the daemon. */
function createDaemonBackend(port: number | undefined): SessionBackend {
  const caller = consumeCallerSettings();
  return {
    call(name, input, signal) {
      const isLaunch = name === "start" || name === "launch";
      const request = { ...input, ...isLaunch && inheritEnvironment(input as object) };
      const options = { signal, onNotice: printNotice, caller: isLaunch ? caller : undefined };
      return callDaemon(name, request as never, options) as never;
    },
    getViewerUrl: async (id) => (await callDaemon("view", { port, id })).url,
  };
}

/** Loaded on demand, because most servers never open the viewer. */
async function loadViewer(service: Service, token: string): Promise<ViewerPorts> {
  const [{ createApiForService }, { viewer }, { ViewerPorts }] = await Promise.all([
    import("../../http/create_api.ts"),
    import("../../viewer/mod.ts"),
    import("./viewer_ports.ts"),
  ]);
  return new ViewerPorts(createApiForService(service, { token, viewer }), token);
}

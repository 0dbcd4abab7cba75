import { type Context, Hono } from "hono";
import { cors } from "hono/cors";
import { checkOptions } from "../base/checks.ts";
import type { McpEndpoint } from "../mcp/http_endpoint.ts";
import { id as idSchema } from "../service/fields.ts";
import { parseInput } from "../service/parse_input.ts";
import { Service } from "../service/service.ts";
import { ServiceError } from "../service/service_error.ts";
import type { NamedSession } from "../service/sessions/named_session.ts";
import type { Access, ServiceOptions } from "../service/types.ts";
import { attach } from "./attach/attach.ts";
import { createErrorResponse } from "./responses.ts";
import { Guard, LOOPBACK_HOSTS } from "./guard.ts";
import { createOpenApiDocument } from "./openapi_document.ts";
import { addOperationRoutes } from "./operation_routes.ts";
import { renderBody } from "./render_body.ts";
import { bunSocketHandlers, disableIdleTimeout, upgradeWebSocket } from "./runtime_server.ts";
import { streamListEvents, streamOutput, streamScreenEvents } from "./streams.ts";
import type { Api, ApiOptions } from "./types.ts";
import { getViewerUrl } from "./urls.ts";

const OPTIONS: (keyof ApiOptions)[] = [
  "token",
  "readToken",
  "host",
  "beforeInput",
  "viewer",
  "allowedHosts",
  "allowedOrigins",
  "maxSessions",
  "maxFinished",
  "onEmpty",
  "onWatchers",
];

/** xterm.js writes its styles into the page. */
const VIEWER_CONTENT_POLICY =
  "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/**
 * Creates the HTTP API. Without a `host` it serves only `/render` and what you expose.
 *
 * @param options The tokens, the host and the limits.
 * @returns A request handler, to pass to `listen` or to the runtime's server.
 * @throws {TypeError | RangeError} If an option is unknown or invalid.
 *
 * @example
 * ```ts
 * import { localHost } from "@livepty/livepty";
 * import { createApi, listen } from "@livepty/livepty/http";
 *
 * const api = createApi({ token: crypto.randomUUID(), host: localHost });
 * await using server = await listen(api);
 * console.log(server.url);
 * await api.close();
 * ```
 */
export function createApi(options: ApiOptions): Api {
  checkOptions(options, OPTIONS);
  const { token, readToken } = options;
  return createApiForService(
    new Service(options, readToken ? [token, readToken] : [token]),
    options,
  );
}

/** Creates the HTTP API of a service that other adapters may share. */
export function createApiForService(
  service: Service,
  options: Omit<ApiOptions, keyof ServiceOptions>,
): Api {
  const guard = new Guard(options);
  const { sessions } = service;
  const app = new Hono();
  if (guard.origins.length > 0) app.use(cors({ origin: guard.origins, maxAge: 600 }));

  app.get("/healthz", (c) => c.json({ ok: true }));
  for (const [path, { type, body }] of Object.entries(options.viewer ?? {})) {
    const headers = { "content-type": type, "content-security-policy": VIEWER_CONTENT_POLICY };
    app.get(path, () => new Response(body, { headers }));
  }

  addOperationRoutes(app, service, guard);
  app.get("/sessions/:id/attach", (c) => {
    const access = guard.authorizeUpgrade(c.req.raw);
    const named = sessions.get(c.req.param("id"));
    return upgradeWebSocket(
      c.req.raw,
      c.env,
      (socket) => attach(named, socket, access, service.beforeInput),
    );
  });
  const getSession = (c: Context): NamedSession => {
    authorize(c);
    return sessions.get(c.req.param("id")!);
  };
  app.get("/sessions/:id/events", (c) => streamScreenEvents(getSession(c), c));
  app.get("/sessions/:id/output", (c) => streamOutput(getSession(c), c));
  app.get("/events", (c) => streamListEvents(sessions, authorize(c), c));
  app.post("/render", (c) => {
    authorize(c);
    return renderBody(c);
  });
  let document: object | undefined;
  app.get("/openapi.json", (c) => {
    authorize(c);
    return c.json(document ??= createOpenApiDocument());
  });
  let mcpEndpoint: Promise<McpEndpoint> | undefined;
  app.all("/mcp", async (c) => {
    authorize(c, "write");
    return (await (mcpEndpoint ??= loadMcpEndpoint(service))).fetch(c.req.raw);
  });

  app.notFound((c) => {
    authorize(c);
    const message = `There is no route ${c.req.method} ${c.req.path}. See /openapi.json.`;
    return createErrorResponse(new ServiceError("not_found", message));
  });
  app.onError(createErrorResponse);

  /** Checks the token for a route that may take long, and returns its access level. */
  function authorize(c: Context, required: Access = "read"): Access {
    const access = guard.authorize(c.req.raw, required);
    disableIdleTimeout(c.req.raw, c.env);
    return access;
  }

  return {
    fetch(request, env): Response | Promise<Response> {
      const error = guard.checkHostAndOrigin(request);
      return error ? createErrorResponse(error) : app.fetch(request, env);
    },
    websocket: bunSocketHandlers,
    get sessionCount(): number {
      return sessions.size;
    },
    expose(id, source): Disposable {
      const named = sessions.expose(parseInput(idSchema, id), source);
      return { [Symbol.dispose]: () => void sessions.remove(named) };
    },
    async close() {
      await service.close();
      await mcpEndpoint?.then((endpoint) => endpoint.close(), () => {});
    },
  };
}

/** The MCP SDK is large and most servers never use it, so it is loaded at the first request. */
async function loadMcpEndpoint(service: Service): Promise<McpEndpoint> {
  const { createMcpEndpoint } = await import("../mcp/http_endpoint.ts");
  // The `browser` field of package.json removes it from an edge bundle.
  if (!createMcpEndpoint) throw new ServiceError("unsupported", "This bundle has no MCP server.");
  return createMcpEndpoint(
    (name, input, signal) => service.call(name, input, { signal }),
    (request) => {
      const { origin, hostname } = new URL(request.url);
      return {
        // The token stays out of the model's context. The page asks the user for it.
        getViewerUrl: (id) => Promise.resolve(getViewerUrl(origin, undefined, id)),
        isLocal: LOOPBACK_HOSTS.includes(hostname) && !request.headers.has("x-forwarded-for"),
      };
    },
  );
}

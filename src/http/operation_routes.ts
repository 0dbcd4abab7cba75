import type { Context, Hono } from "hono";
import type { Format } from "../formats/formats.ts";
import { operations } from "../service/operations.ts";
import type { Operation, ReplyKind } from "../service/operations/operation.ts";
import type { Service } from "../service/service.ts";
import { ServiceError } from "../service/service_error.ts";
import type { Guard } from "./guard.ts";
import { readJson, readQuery } from "./read_request.ts";
import { listRoutes } from "./routes.ts";
import { createDocumentResponse, createRunResponse } from "./responses.ts";
import { disableIdleTimeout } from "./runtime_server.ts";

/** How each kind of reply is sent. */
const RESPONSES: Record<ReplyKind, (output: never, input: Record<string, unknown>) => Response> = {
  json: (output) => Response.json(output),
  created: (output) => Response.json(output, { status: 201 }),
  document: (output: { formatted?: string | Uint8Array }, { format }) =>
    output.formatted === undefined
      ? Response.json(output)
      : createDocumentResponse(output.formatted, format as Format),
  large: createRunResponse,
};

/** Serves each operation at its route. It uses no middleware, which would halve the throughput. */
export function addOperationRoutes(app: Hono, service: Service, guard: Guard): void {
  for (const [name, [method, path]] of listRoutes()) {
    const { access: requiredAccess, reply = "json", input: schema } = operations[name] as Operation;
    app.on(method, path, async (c) => {
      const request = c.req.raw;
      const access = guard.authorize(request, requiredAccess);
      const input = method === "POST" ? await readBodyOnly(c) : readQuery(c, schema);
      const id = c.req.param("id");
      if (id !== undefined && (input.id ??= id) !== id) {
        throw new ServiceError("invalid", "id: Differs from the id in the path");
      }
      if (method !== "GET") disableIdleTimeout(request, c.env);
      const signal = method === "POST" ? request.signal : undefined;
      const output = await service.call(name, input as never, { signal, access });
      return RESPONSES[reply](output as never, input);
    });
  }
}

function readBodyOnly(c: Context): Promise<Record<string, unknown>> {
  const [parameter] = Object.keys(c.req.query());
  if (parameter === undefined) return readJson(c);
  throw new ServiceError(
    "invalid",
    `${parameter}: A POST takes its fields in the body, not the query`,
  );
}

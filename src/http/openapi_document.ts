import { z } from "zod";
import { CONTENT_TYPES } from "../formats/formats.ts";
import { id, position } from "../service/fields.ts";
import { type OperationName, operations } from "../service/operations.ts";
import type { Operation } from "../service/operations/operation.ts";
import { step } from "../service/replies.ts";
import { renderQuery } from "./render_body.ts";
import { HTTP_STATUS } from "./responses.ts";
import { listRoutes, type Route, ROUTES } from "./routes.ts";
import { eventsQuery } from "./streams.ts";

/** The schema of each media type of a body. */
type Content = Record<string, z.ZodType>;

/** One route of the document. */
interface RouteDescription {
  route: Route;
  operationId: string;
  description: string;
  query?: z.ZodObject;
  body?: Content;
  /** The content of each successful response, by status. */
  responses: Record<number, Content | undefined>;
  isPublic?: true;
}

const errorReply = z.object({
  error: z.object({
    code: z.enum(Object.keys(HTTP_STATUS)).meta({ id: "ErrorCode" }),
    message: z.string(),
    screen: z.array(z.string()).optional(),
    errno: z.string().optional(),
    step: z.enum(["program", "cwd", "system"]).optional(),
    id: z.string().optional(),
    range: z.literal(true).optional(),
    positions: z.array(position).optional(),
    reply: step.optional(),
  }).meta({ id: "ErrorDetails" }),
}).meta({ id: "Error" });

const JSON_TYPE = "application/json";
const DOCUMENTS: Content = Object.fromEntries(
  Object.values(CONTENT_TYPES).map((type) => [type, z.string()]),
);
const EVENTS: Content = { "text/event-stream": z.string() };
const BYTES: Content = { "application/octet-stream": z.string().meta({ format: "binary" }) };

/** The routes that stream or accept raw bytes, and so are not operations. */
const OTHER_ROUTES: RouteDescription[] = [
  {
    route: ["POST", "/render"],
    operationId: "render",
    description: "Render a raw log, a typescript or an asciicast as a terminal would display it.",
    query: renderQuery,
    body: BYTES,
    responses: { 200: { ...DOCUMENTS, [JSON_TYPE]: z.any() } },
  },
  {
    route: ["GET", "/sessions/:id/events"],
    operationId: "events",
    description: "Follow a screen: `screen` events that each contain a diff, then one `exit` " +
      "event. The status is 204 if `Last-Event-ID` is that of the `exit`.",
    query: eventsQuery,
    responses: { 200: EVENTS, 204: undefined },
  },
  {
    route: ["GET", "/events"],
    operationId: "listingEvents",
    description: "Follow all sessions: a `sessions` event, then `session` and `removed` events.",
    responses: { 200: EVENTS },
  },
  {
    route: ["GET", "/sessions/:id/output"],
    operationId: "output",
    description: "Follow a session's raw output from now on.",
    responses: { 200: BYTES },
  },
  {
    route: ["GET", "/sessions/:id/attach"],
    operationId: "attach",
    description: "Watch and type over a WebSocket.",
    responses: { 101: undefined },
  },
  {
    route: ["GET", "/healthz"],
    operationId: "health",
    description: "Report whether the server is up.",
    responses: { 200: { [JSON_TYPE]: z.object({ ok: z.literal(true) }).meta({ id: "Health" }) } },
    isPublic: true,
  },
];

/** Generates the OpenAPI 3.1 document of the API from the operations' schemas. */
export function createOpenApiDocument(): object {
  const schemas = {};
  const paths: Record<string, Record<string, object>> = {};

  /** Converts `schema`, and moves each part that has an `id` to the document's components. */
  function toJsonSchema(schema: z.ZodType): unknown {
    const json = JSON.stringify(z.toJSONSchema(z.object({ schema }), { io: "input" }));
    const { $defs, properties } = JSON.parse(json.replaceAll("#/$defs/", "#/components/schemas/"));
    Object.assign(schemas, $defs);
    return properties.schema;
  }
  const toMediaTypes = (content: Content | undefined) =>
    content && Object.fromEntries(
      Object.entries(content).map(([type, schema]) => [type, { schema: toJsonSchema(schema) }]),
    );
  const toParameter = (location: string, name: string, schema: z.ZodType) => ({
    name,
    in: location,
    required: !schema.safeParse(undefined).success,
    schema: toJsonSchema(schema),
  });

  for (const description of [...listRoutes().map(describeOperation), ...OTHER_ROUTES]) {
    const { route: [method, path], query, body, responses, isPublic, ...fields } = description;
    const successes = Object.entries(responses)
      .map((
        [status, content],
      ) => [status, { description: "Success", content: toMediaTypes(content) }]);
    (paths[path.replace(":id", "{id}")] ??= {})[method.toLowerCase()] = {
      ...fields,
      security: isPublic && [],
      parameters: [
        ...path.includes(":id") ? [toParameter("path", "id", id)] : [],
        ...Object.entries(query?.shape ?? {}).map(([name, schema]) =>
          toParameter("query", name, schema)
        ),
      ],
      requestBody: body && { required: true, content: toMediaTypes(body) },
      responses: {
        ...Object.fromEntries(successes),
        default: { description: "An error", content: toMediaTypes({ [JSON_TYPE]: errorReply }) },
      },
    };
  }
  return {
    openapi: "3.1.0",
    info: { title: "livepty", version: "1" },
    security: [{ bearer: [] }],
    paths,
    components: { schemas, securitySchemes: { bearer: { type: "http", scheme: "bearer" } } },
  };
}

function describeOperation([name, route]: [OperationName, Route]): RouteDescription {
  const { description, input, output, reply } = operations[name] as Operation;
  const [method, path] = route;
  const { id: _id, ...otherFields } = input.shape;
  const fields = z.strictObject(path.includes(":id") ? otherFields : input.shape);
  const operationId = path === ROUTES[name][1] ? name : `${name}Named`;
  // Code generators derive their class names from these ids.
  const prefix = operationId[0].toUpperCase() + operationId.slice(1);
  const response = output.meta()?.id ? output : output.meta({ id: `${prefix}Reply` });
  return {
    route,
    operationId,
    description,
    ...method === "POST"
      ? { body: { [JSON_TYPE]: fields.meta({ id: `${prefix}Request` }) } }
      : { query: fields },
    responses: {
      [reply === "created" ? 201 : 200]: {
        ...reply === "document" && DOCUMENTS,
        [JSON_TYPE]: response,
      },
    },
  };
}

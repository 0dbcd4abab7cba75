import { ROUTES } from "../http/routes.ts";
import type { InputOf, OperationName, OutputOf } from "../service/operations.ts";
import { ServiceError } from "../service/service_error.ts";

/** Sends a request for a path of the API, such as `/sessions`, with the token. */
export type Send = (path: string, init: RequestInit) => Promise<Response>;

/** The service's operations over HTTP. An error response is thrown as a `ServiceError`. */
export class ApiClient {
  readonly #send: Send;

  constructor(send: Send) {
    this.#send = send;
  }

  /** Performs an operation whose reply is JSON. */
  async call<Name extends OperationName>(
    name: Name,
    input: InputOf<Name>,
    signal?: AbortSignal,
  ): Promise<OutputOf<Name>> {
    return await (await this.request(name, input, signal)).json();
  }

  /** Performs an operation, and returns the raw response. */
  async request<Name extends OperationName>(
    name: Name,
    input: InputOf<Name>,
    signal?: AbortSignal,
  ): Promise<Response> {
    const [method, route] = ROUTES[name];
    const { id, ...fields } = input as { id?: string };
    // `start` also has its id in the path, so that a proxy can route by it.
    const path = name === "start" && id !== undefined ? `${route}/:id` : route;
    const resolvedPath = path.includes(":id") ? getSessionPath(path, id!) : path;
    if (method === "POST") {
      return await this.fetch(resolvedPath, { method, body: JSON.stringify(input), signal });
    }
    const defined = Object.entries(fields).filter(([, value]) => value !== undefined);
    const query = new URLSearchParams(defined as string[][]);
    return await this.fetch(query.size > 0 ? `${resolvedPath}?${query}` : resolvedPath, {
      method,
      signal,
    });
  }

  /** Sends a request that is not an operation. */
  async fetch(path: string, init: RequestInit): Promise<Response> {
    const response = await this.#send(path, init);
    if (response.ok) return response;
    const { error } = Object(await response.json().catch(() => {}));
    // A `fetch` that calls the server directly receives its response to the cancellation.
    init.signal?.throwIfAborted();
    if (typeof error?.code === "string") {
      const { code, message, ...details } = error;
      throw new ServiceError(code, message, details);
    }
    const status = `${response.status} ${response.statusText}`.trim();
    throw new ServiceError("unavailable", `The reply, ${status}, is not from livepty's API.`);
  }
}

/** Substitutes `id` for `:id` in `route`. */
export function getSessionPath(route: string, id: string): string {
  // URL parsing would treat these as relative path segments.
  if (/^\.{0,2}$/.test(id)) throw new ServiceError("not_found", `There is no session "${id}".`);
  return route.replace(":id", () => encodeURIComponent(id));
}

import { createYielder } from "../base/timers.ts";
import { CONTENT_TYPES, type Format } from "../formats/formats.ts";
import { ServiceError, type ServiceErrorCode } from "../service/service_error.ts";

const JSON_SLICE_CHARS = 256 * 1024;

/** The status of each error code. */
export const HTTP_STATUS: Record<ServiceErrorCode, number> = {
  invalid: 400,
  spawn_failed: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  exists: 409,
  busy: 409,
  exited: 409,
  ended: 409,
  refused: 409,
  unsupported: 409,
  no_match: 409,
  ambiguous: 409,
  // Browsers and proxies repeat a request that got 408 or 504, which would type its input twice.
  timeout: 409,
  too_large: 413,
  too_many: 429,
  internal: 500,
  unavailable: 503,
};

/** Converts a thrown value to an error response. */
export function createErrorResponse(thrown: unknown): Response {
  const error = ServiceError.fromAndLog(thrown);
  const headers = error.code === "unauthorized" ? { "www-authenticate": "Bearer" } : undefined;
  return Response.json({ error }, { status: HTTP_STATUS[error.code], headers });
}

/** Returns a screen or transcript. It consists of untrusted output, so it may not run scripts. */
export function createDocumentResponse(body: string | Uint8Array, format: Format): Response {
  return new Response(body as BodyInit, {
    headers: {
      "content-type": CONTENT_TYPES[format],
      "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'",
      "x-content-type-options": "nosniff",
    },
  });
}

/** Returns a run's result as JSON. Encoding megabytes at once would block all other requests. */
export function createRunResponse(result: { stdout: string }): Response {
  if (result.stdout.length <= JSON_SLICE_CHARS) return Response.json(result);
  const body = ReadableStream.from(encodeInSlices(result)).pipeThrough(new TextEncoderStream());
  return new Response(body, { headers: { "content-type": "application/json" } });
}

/** A surrogate pair at a slice boundary becomes two escapes, which a JSON parser joins again. */
async function* encodeInSlices({ stdout, ...rest }: { stdout: string }): AsyncGenerator<string> {
  const yieldIfDue = createYielder();
  yield JSON.stringify({ ...rest, stdout: "" }).slice(0, -'"}'.length);
  for (let start = 0; start < stdout.length; start += JSON_SLICE_CHARS) {
    yield JSON.stringify(stdout.slice(start, start + JSON_SLICE_CHARS)).slice(1, -1);
    await yieldIfDue();
  }
  yield '"}';
}

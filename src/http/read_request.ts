import type { Context } from "hono";
import { bodyLimit } from "hono/body-limit";
import { z } from "zod";
import { LIMITS } from "../service/limits.ts";
import { ServiceError } from "../service/service_error.ts";

/** Returns the query with numbers and booleans converted, so that one schema also fits a body. */
export function readQuery(c: Context, { shape }: z.ZodObject): Record<string, unknown> {
  const query: Record<string, unknown> = c.req.query();
  for (const name in query) {
    const text = query[name] as string;
    if (Object.hasOwn(shape, name) && isStringField(shape[name])) continue;
    if (/^-?\d+(\.\d+)?$/.test(text)) query[name] = Number(text);
    else if (/^(true|false)$/i.test(text)) query[name] = text.toLowerCase() === "true";
  }
  return query;
}

function isStringField(field: z.ZodType): boolean {
  return (field instanceof z.ZodOptional ? field.unwrap() : field) instanceof z.ZodString;
}

/** Parses the body as a JSON object whatever its `Content-Type`, since `curl -d` sends a form's. */
export async function readJson(c: Context): Promise<Record<string, unknown>> {
  const bytes = await readBytes(c, LIMITS.bodyBytes);
  let body;
  try {
    body = JSON.parse(utf8.decode(bytes).trim() || "{}");
  } catch (error) {
    throw new ServiceError("invalid", `The body is not JSON in UTF-8: ${(error as Error).message}`);
  }
  if (typeof body === "object" && body !== null && !Array.isArray(body)) return body;
  throw new ServiceError("invalid", "The body must be a JSON object.");
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Reads the body, and throws `too_large` as soon as it is known to exceed `maxBytes`. */
export async function readBytes(c: Context, maxBytes: number): Promise<Uint8Array> {
  try {
    const limit = bodyLimit({ maxSize: maxBytes, onError: () => new Response() });
    const tooLarge = await limit(c, () => Promise.resolve());
    if (!tooLarge) return new Uint8Array(await c.req.raw.arrayBuffer());
  } catch {
    throw new ServiceError("invalid", "The body is incomplete.");
  }
  throw new ServiceError("too_large", `The body is larger than ${maxBytes / 2 ** 20} MiB.`);
}

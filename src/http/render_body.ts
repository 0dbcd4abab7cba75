import type { Context } from "hono";
import { z } from "zod";
import { DEFAULT_SIZE } from "../base/size.ts";
import { FORMATS } from "../formats/formats.ts";
import { render } from "../formats/render.ts";
import { cols, rows } from "../service/fields.ts";
import { LIMITS } from "../service/limits.ts";
import { parseInput } from "../service/parse_input.ts";
import { ServiceError } from "../service/service_error.ts";
import { createDocumentResponse } from "./responses.ts";
import { readBytes, readQuery } from "./read_request.ts";

/** The amount of input to render between checks that the client is still connected. */
const SLICE_BYTES = 4096;

export const renderQuery = z.strictObject({
  rows: rows.optional(),
  cols: cols.optional(),
  format: z.enum(FORMATS).default("text"),
  screen: z.boolean().default(false).describe("Return the last screen instead of the transcript"),
});

/** Handles `/render`. The response is buffered, so that a failure never has the status 200. */
export async function renderBody(c: Context): Promise<Response> {
  const { format, screen, rows, cols } = parseInput(renderQuery, readQuery(c, renderQuery));
  if (/^multipart\//i.test(c.req.header("content-type") ?? "")) {
    throw new ServiceError("invalid", "Send the file itself, not a form: curl --data-binary @FILE");
  }
  const { signal } = c.req.raw;
  const bytes = await readBytes(c, LIMITS.renderInputBytes);
  // Without a size, `render` infers it from the log.
  const size = rows || cols
    ? { rows: rows ?? DEFAULT_SIZE.rows, cols: cols ?? DEFAULT_SIZE.cols }
    : undefined;
  let document = "";
  for await (const part of render(sliceUntilAborted(bytes, signal), { size, format, screen })) {
    if (typeof part !== "string") return createDocumentResponse(part, format);
    document += part;
    if (document.length > LIMITS.renderOutputChars) {
      const limit = `${LIMITS.renderOutputChars / 2 ** 20} Mi characters`;
      throw new ServiceError("too_large", `The result exceeds ${limit}. Use \`livepty render\`.`);
    }
  }
  return createDocumentResponse(document, format);
}

async function* sliceUntilAborted(
  bytes: Uint8Array,
  signal: AbortSignal,
): AsyncGenerator<Uint8Array> {
  for (let start = 0; start < bytes.length; start += SLICE_BYTES) {
    signal.throwIfAborted();
    yield bytes.subarray(start, start + SLICE_BYTES);
  }
}

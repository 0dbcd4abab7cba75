import { Buffer } from "node:buffer";
import { Transform } from "node:stream";

/** The size of each retained end of a rejected message. Clients put its id before or after the params. */
const RETAINED_END_BYTES = 256;
const ID = /"id"\s*:\s*(-?\d+|"[^"\\\p{Cc}]*")/u.source;
const FIELD = /"\w+"\s*:\s*"[^"]*"/.source;
const LEADING_ID = new RegExp(`^\\s*\\{\\s*(?:${FIELD}\\s*,\\s*)*${ID}`, "u");
const TRAILING_ID = new RegExp(`${ID}\\s*(?:,\\s*${FIELD}\\s*)*\\}\\s*$`, "u");

/**
 * Forwards whole lines of at most `maxBytes`, and calls `onOversized` for a longer one. The SDK would
 * close the connection instead, which would end every session.
 */
export function limitMessages(
  maxBytes: number,
  onOversized: (id: string | number | undefined) => void,
): Transform {
  let parts: Buffer[] = [];
  let length = 0;
  return new Transform({
    transform(chunk: Buffer, _, done): void {
      for (let start = 0, end; start < chunk.length; start = end) {
        end = chunk.indexOf(0x0a, start) + 1 || chunk.length;
        parts.push(chunk.subarray(start, end));
        length += end - start;
        if (length > maxBytes) {
          const buffered = Buffer.concat(parts);
          parts = [
            buffered.subarray(0, RETAINED_END_BYTES),
            buffered.subarray(-RETAINED_END_BYTES),
          ];
        }
        if (chunk[end - 1] !== 0x0a) continue;
        if (length <= maxBytes) this.push(Buffer.concat(parts));
        else onOversized(findRequestId(String(parts[0]), String(parts[1])));
        [parts, length] = [[], 0];
      }
      done();
    },
  });
}

function findRequestId(head: string, tail: string): string | number | undefined {
  const [, id] = LEADING_ID.exec(head) ?? TRAILING_ID.exec(tail) ?? [];
  return id?.startsWith('"') ? id.slice(1, -1) : id && Number(id);
}

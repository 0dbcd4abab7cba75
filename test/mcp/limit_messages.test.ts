import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { Readable } from "node:stream";
import { test } from "node:test";
import { limitMessages } from "../../src/mcp/limit_messages.ts";

test("a long message is rejected by its own id, wherever the input is cut", async () => {
  const params = { arguments: { id: "session", paste: "é".repeat(2000) } };
  const lines = [
    { id: 1 },
    { jsonrpc: "2.0", id: 2, method: "tools/call", params },
    { method: "tools/call", params, jsonrpc: "2.0", id: "three" },
    { method: "notice", params: { paste: params.arguments.paste, id: 9 } },
    { id: 5 },
  ].map((message) => `${JSON.stringify(message)}\r\n`);
  const bytes = Buffer.from(lines.join(""));
  for (const size of [1, 7, 999, bytes.length]) {
    const chunks = [];
    for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
    const refused = [];
    const passed = Readable.from(chunks).pipe(limitMessages(1000, (id) => refused.push(id)));
    assert.equal((await passed.toArray()).join(""), lines[0] + lines[4]);
    assert.deepEqual(refused, [2, "three", undefined]);
  }
});

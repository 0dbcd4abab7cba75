import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";
import { QueryFilter } from "../../../src/cli/standalone/query_filter.ts";

const QUERIES = ["[c", "[>0c", "[6n", "[?6n", "[>q", "[?2026$p", "[?u", "[18t", "]11;?\x07"]
  .concat("]4;1;?;2;?\x1b\\", "]52;c;?\x07", "P+q544e\x1b\\", "P$qm\x1b\\", "_Gi=1,a=q;AA\x1b\\")
  .map((query) => `\x1b${query}`);
const NON_QUERIES = [
  "[31mé",
  "[2J",
  "[u",
  "[22;0t",
  "[2 q",
  "[?25l",
  "]0;?\x07",
  "]2;Sure?\x07",
  "7",
]
  .concat("]8;;http://a/?\x1b\\", "]11;#000000\x07", "[>4;2m", "[?6c", "[1")
  .map((sequence) => `\x1b${sequence}`);

test("only queries are removed, for every chunk size", () => {
  const stream = Buffer.from(NON_QUERIES.map((other, index) => QUERIES[index] + other).join(""));
  for (let size = 1; size <= stream.length; size++) {
    const filter = new QueryFilter();
    const parts = [];
    for (let offset = 0; offset < stream.length; offset += size) {
      parts.push(filter.feed(stream.subarray(offset, offset + size)));
    }
    assert.equal(Buffer.concat([...parts, filter.end()]).toString(), NON_QUERIES.join(""));
  }
});

test("an unterminated control string is not buffered", () => {
  const endless = Buffer.from(`\x1b]52;${"a;".repeat(30_000)}`);
  assert.deepEqual(new QueryFilter().feed(endless), endless);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { getCharacterLength, readCharacter } from "../../src/terminal/utf8.ts";

test("a character is read as TextDecoder reads it, at every edge of UTF-8", () => {
  const edges = [0x00, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbe, 0xc0];
  const decoder = new TextDecoder();
  for (let lead = 0x80; lead <= 0xff; lead++) {
    for (const second of edges) {
      for (const third of edges) {
        for (const fourth of [[], [0x7f], [0x80], [0xbf], [0xc0]]) {
          const bytes = Uint8Array.of(lead, second, third, ...fourth);
          const code = decoder.decode(bytes).codePointAt(0);
          assert.equal(readCharacter(bytes, 0), code === 0xfffd ? -1 : code, `${bytes}`);
        }
      }
    }
  }
  assert.deepEqual([0xc2, 0xe0, 0xf0].map(getCharacterLength), [2, 3, 4]);
});

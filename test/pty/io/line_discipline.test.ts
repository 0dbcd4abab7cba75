import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";
import { getSystemConstants } from "../../../ffi/os.ts";
import { decodeTermios } from "../../../src/pty/io/line_discipline.ts";

const [linux, darwin] = ["linux", "darwin"].map(getSystemConstants);

// Linux disables a control character with 0 and macOS with 0xff. The other is a key like any.
for (const [system, off, key] of [[linux, 0, 0xff], [darwin, 0xff, 0]]) {
  test(`a control character of ${off} is disabled where that is the rule`, () => {
    const { cc, lflag, ISIG, ICANON, IEXTEN, VINTR } = system.termios;
    const termios = Buffer.alloc(128).fill(off, cc);
    termios.writeInt32LE(ISIG | ICANON | IEXTEN, lflag);
    termios[cc + VINTR] = key;
    const { signalKeys, lineEnds, eof, literalNext } = decodeTermios(termios, system);
    assert.deepEqual([signalKeys, lineEnds, eof, literalNext], [[key], [0x0a, key], NaN, NaN]);
  });
}

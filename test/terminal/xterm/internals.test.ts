// If a test fails after an upgrade of xterm, its title names the assumption that no longer holds.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Terminal } from "@xterm/headless/lib-headless/xterm-headless.mjs";
import * as declared from "../../../src/terminal/xterm/internals.ts";
import { getProjectPath } from "../../support/runtime.ts";

async function stock(output) {
  const terminal = new Terminal({ rows: 2, cols: 20, scrollback: 0 });
  await new Promise((resolve) => terminal.write(output, resolve));
  const core = terminal._core;
  const { _inputHandler: handler, _bufferService: grid } = core;
  const parse = (text) => {
    const codes = new Uint32Array(text.length);
    handler._parser.parse(codes, handler._stringDecoder.decode(text, codes));
  };
  const text = (y) => handler._activeBuffer.lines.get(y).translateToString(true);
  const line = handler._activeBuffer.lines.get(0);
  return { terminal, core, handler, grid, parser: handler._parser, parse, text, line };
}

/** The paths of an interface's members, such as `buffers.normal`, and their declared types. */
function parseMembers(body) {
  const path = [];
  const members = [];
  const flat = body.replace(/\/\*.*?\*\//gs, "").replace(/\((?:[^()]|\([^()]*\))*\)/g, "()");
  for (const [, name, type] of flat.matchAll(/(\w+)\??(\(\)|: \{|: \w+)|\}/g)) {
    if (!name) path.pop();
    else if (type === ": {") path.push(name);
    else members.push({ path: [...path, name], type: type.replace(": ", "") });
  }
  return members;
}

test("xterm has every private name that is declared for it", async () => {
  const { terminal, core, line } = await stock("\x1b(0\x1b7");
  const handler = core._inputHandler;
  const samples = {
    PublicTerminal: terminal,
    Core: core,
    InputHandler: handler,
    Parser: handler._parser,
    Screen: handler._activeBuffer,
    Line: line,
    Pen: handler._curAttrData,
  };
  const kinds = {
    "()": "function",
    PrintHandler: "function",
    number: "number",
    boolean: "boolean",
  };
  const source = readFileSync(getProjectPath("src/terminal/xterm/internals.ts"), "utf8");
  const moved = [];
  let checked = 0;
  for (const [, name, body] of source.matchAll(/^export interface (\w+)[^{]*\{(.*?)^\}/gms)) {
    if (!(name in samples)) continue;
    for (const { path, type } of parseMembers(body)) {
      const value = path.reduce((owner, key) => owner?.[key], samples[name]);
      const kind = typeof value;
      const isThere = type in kinds ? kind === kinds[type] : kind !== "undefined";
      if (!isThere) moved.push([name, ...path].join("."));
      checked++;
    }
  }
  assert.deepEqual(moved, []);
  assert.ok(checked > 35, `only ${checked} declarations were found`);
});

test("xterm lays a cell out as declared", async () => {
  const { BLANK, CELL, CODE_POINT, COMBINED, WIDTH_SHIFT } = declared;
  const { line } = await stock("a日e\u0301");
  const content = (col) => line._data[col * CELL];
  assert.equal(line._data.length, 20 * CELL);
  assert.deepEqual([0, 1, 2, 3].map((col) => content(col) >> WIDTH_SHIFT), [1, 2, 0, 1]);
  assert.equal(content(1) & CODE_POINT, "日".codePointAt(0));
  assert.deepEqual([content(3) & COMBINED, line._combined[3]], [COMBINED, "e\u0301"]);
  assert.deepEqual([content(2), content(4)], [0, BLANK]);
});

test("xterm stores colours and attributes as declared", async () => {
  const { BG_FLAGS, COLOR, FG_FLAGS, RGB } = declared;
  const words = async (sgr) => [...(await stock(`\x1b[${sgr}mx`)).line._data.subarray(1, 3)];
  const fg = { bold: 1, underline: 4, blink: 5, inverse: 7, invisible: 8, strikethrough: 9 };
  for (const [name, flag] of Object.entries(FG_FLAGS)) {
    assert.equal((await words(fg[name]))[0] | 0, flag, name);
  }
  const bg = { dim: 2, italic: 3, overline: 53 };
  for (const [name, flag] of Object.entries(BG_FLAGS)) {
    assert.equal((await words(bg[name]))[1], flag, name);
  }
  assert.deepEqual(await words("38;2;1;2;3;48;2;255;255;255"), [RGB | 0x010203, COLOR]);
  assert.deepEqual(await words('38;5;200m\x1b[1"q\x1b[49'), [
    declared.PALETTE | 200,
    declared.PROTECTED,
  ]);
});

/** The behaviour that livepty relies on. Each function returns the actual and the expected value. */
const BEHAVIOURS = {
  "parses at once, without its own buffer"({ handler, parse, text }) {
    handler._parseBuffer = undefined;
    parse("a🚀");
    return [text(0), "a🚀"];
  },
  "lets a line's soft wrap be set"({ line }) {
    line.isWrapped = true;
    return [line.clone().isWrapped, true];
  },
  "leaves the cursor past the edge while a wrap is pending"({ handler, parse }) {
    parse("x".repeat(20));
    return [handler._activeBuffer.x, 20];
  },
  "scrolls through the grid, and says if that is for a wrap"({ grid, parse }) {
    const wraps = [];
    grid.scroll = (_, isWrapped = false) => wraps.push(isWrapped);
    parse(`\n\n${"x".repeat(21)}`);
    return [wraps, [false, true]];
  },
  "recycles the first line as the last"({ handler: { _activeBuffer: { lines } }, line }) {
    lines.recycle();
    return [lines.get(1) === line, true];
  },
  "keeps the handler of a control character by its code"({ parser, handler, parse }) {
    parse("ab");
    parser._executeHandlers[0x0d]();
    return [handler._activeBuffer.x, 0];
  },
  "sets a mode from a plain list of parameters"({ core, handler }) {
    handler.setModePrivate({ params: [2004], length: 1 });
    return [core.coreService.decPrivateModes.bracketedPasteMode, true];
  },
  "prints through the handler's print"({ handler, parse }) {
    let printed;
    handler.print = (codes, start, end) => printed = [...codes.subarray(start, end)];
    parse("ab");
    return [printed, [0x61, 0x62]];
  },
  "keeps the join state of the last character"({ parser, parse }) {
    parse("日");
    return [parser.precedingJoinState, 2 << 1];
  },
  "resets the pen, the modes and the margins in a soft reset"({ terminal, handler, parse }) {
    const screen = handler._activeBuffer;
    parse("\x1b[1m\x1b[4h");
    screen.scrollTop = 1;
    handler.softReset();
    return [[handler._curAttrData.fg, terminal.modes.insertMode, screen.scrollTop], [0, false, 0]];
  },
  "resizes a screen that has no lines without making any"({ grid }) {
    grid.buffers.normal.lines.length = 0;
    grid.resize(5, 3);
    return [[grid.buffers.normal.lines.length, grid.buffers.normal.scrollBottom], [0, 2]];
  },
};

for (const [name, observe] of Object.entries(BEHAVIOURS)) {
  test(`xterm ${name}`, async () => assert.deepEqual(...observe(await stock(""))));
}

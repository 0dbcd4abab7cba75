import assert from "node:assert/strict";
import { test } from "node:test";
import xterm from "@xterm/headless";
import { spawn } from "../../../mod.ts";

const size = { rows: 4, cols: 10 };

/** Runs `script`, and returns the buffers of a stock xterm that is fed the serialized session. */
async function restoreSession(script, options?) {
  await using session = await spawn(["bash", "-c", script], { size });
  await session.exited;
  const stock = new xterm.Terminal({ ...size, allowProposedApi: true });
  await new Promise((resolve) => stock.write(session.serialize(options), resolve));
  return stock.buffer;
}

const getRows = (buffer) =>
  Array.from({ length: buffer.length }, (_, y) => buffer.getLine(y).translateToString(true));

test("the scrollback is restored with its colours, above the screen", async () => {
  const script = String.raw`printf '\e[31mred\e[0m\n\n'; seq 5; printf '$ '`;
  const { normal } = await restoreSession(script);
  assert.deepEqual(getRows(normal), ["red", "", "1", "2", "3", "4", "5", "$ "]);
  assert.equal(normal.getLine(0).getCell(0).getFgColor(), 1);
  assert.deepEqual([normal.baseY, normal.cursorY, normal.cursorX], [4, 3, 2]);
  assert.deepEqual(getRows((await restoreSession(script, { scrollback: 1 })).normal)[0], "2");
  assert.equal((await restoreSession(script, { scrollback: 0 })).normal.baseY, 0);
});

test("blank lines and half a wrapped line are kept at the screen's edge", async () => {
  const blanks = await restoreSession(String.raw`printf 'a\n\n\nb\nc\nd\ne'`);
  assert.deepEqual(getRows(blanks.normal), ["a", "", "", "b", "c", "d", "e"]);
  const { normal } = await restoreSession(String.raw`printf '0123456789abc\n1\n2\n3'`);
  assert.deepEqual(getRows(normal), ["0123456789", "abc", "1", "2", "3"]);
  assert.equal(normal.getLine(1).isWrapped, true);
});

test("both screens are restored", async () => {
  const buffers = await restoreSession(String.raw`seq 6; printf '\e[?1049h\e[Heditor'`);
  assert.deepEqual(getRows(buffers.normal), ["1", "2", "3", "4", "5", "6", ""]);
  assert.deepEqual([buffers.active.type, getRows(buffers.active)[0]], ["alternate", "editor"]);
});

test("scrollback returns each line that has left the screen once, with its style", async () => {
  await using session = await spawn(["sh", "-c", String.raw`printf '\033[1m'; seq 5000`], { size });
  const [scrollback, lines] = [session.scrollback(), []];
  await session.exited;
  while (scrollback.behind > 0) lines.push(...scrollback.read().lines);
  assert.deepEqual([lines.length, lines.at(-1)], [4997, [{ text: "4997", width: 4, bold: true }]]);
  assert.deepEqual(scrollback.read(), { lines: [], dropped: false });
});

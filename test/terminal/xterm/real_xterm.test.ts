// The real xterm is the reference where emulators disagree.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { requirePrograms } from "../../support/programs.ts";
import { fed, fuzz } from "../streams.ts";
import { inOurs, inRealXterm } from "./real_xterm.ts";

const FULL_ROW = "0123456789AB";
const ASK_PEN = "\x1bP$qm\x1b\\";

async function assertAsInXterm(outputs) {
  (await inRealXterm(outputs)).forEach((real, index) => {
    assert.deepEqual(inOurs(outputs[index]), real, JSON.stringify(outputs[index]));
  });
}

test(
  "margins, saved cursors and settings are the real xterm's",
  requirePrograms("xterm", "xvfb-run"),
  () =>
    assertAsInXterm([
      "\x1b[2;4r\x1b[?1049h\x1bP$qr\x1b\\1\n2\n3\n4\n5",
      "\x1b[?1049h\x1b[2;4r\x1b[?1049l1\n2\n3\n4\n5",
      "\x1b[2;4r\x1b[?6h\x1b#8\x1bP$qr\x1b\\\x1b[9Hx",
      `${FULL_ROW}\x1b7\x1b[5;5H\x1b8x`,
      `${FULL_ROW}\x1b[?1049hy\x1b[?1049lx`,
      "\x1b[3;9r\x1b[?6h\x1b7\x1b[?6l\x1b8\x1b[Hx",
      "\x1b[3;9r\x1b[?6h\x1b[?1049h\x1b[?6l\x1b[?1049l\x1b[Hx",
      "\x1b[3;9r\x1b[?6h\x1b[Cx\x1b[5Gy\x1b[Bz",
      "\x1b[3g\x1b[4G\x1bH\r\x1b[?1049h\tx",
      "\x1b[?47ha\x1b[?47lb\x1b[?47h",
      `\x1b[4;7;31;42m${ASK_PEN}\x1b7\x1b[m${ASK_PEN}\x1b8${ASK_PEN}`,
      `\x1b[31m\x1b[38;5;256m${ASK_PEN}`,
      "\x1b[4 q\x1bP$q q\x1b\\",
      '\x1b[1"q\x1bP$q"q\x1b\\',
      "\x1b(K{\x1b(Bx",
      "\x1b[?25l\x1b[?25$p\x1b[?1049;7h\x1b[?1049$p\x1b[!p\x1b[?25$p",
      "a\x1b[99I\x1b[Db\x1b[99Zc\x1b[3b",
      "\x1b(0a_\x1b7\x1b(B\x1b8\x1b(B\rxy",
    ]),
);

test(
  "on generated moves, edits and modes, the screen is the real xterm's",
  requirePrograms("xterm", "xvfb-run"),
  async () => {
    const pick = (...choices) => fc.constantFrom(...choices);
    const joined = (...parts) => fc.tuple(...parts).map((parts) => `\x1b${parts.join("")}`);
    const step = fc.oneof(
      pick("a", "bc", FULL_ROW, "\x1b[99Cq", "\r", "\n", "\b", "\t"),
      joined(pick(..."78MDEH", "#8", "[s", "[u", "[g", "[3g", "[4h", "[4l", "[20h", "[r")),
      joined(pick("[?"), pick(6, 47, 1047, 1048, 1049), pick("h", "l")),
      joined(pick("["), pick("", 1, 2, 3, 20), pick(..."@ABCDEFGILMPSTX`de", " @", " A")),
      // We differ on purpose where these follow a full row: the real xterm erases its last cell.
      joined(pick("[D\x1b["), pick("", 1, 2), pick(..."JKZ", "'}", "'~")),
      joined(pick("["), fc.nat(10), pick(";"), fc.nat(12), pick(..."Hrf")),
    );
    const outputs = fc.array(step, { maxLength: 8 }).map((steps) => `${steps.join("")}Z`);
    await assertAsInXterm(await fc.sample(outputs, fuzz(500)));
  },
);

test("a colour may be written with colons, with or without a colour space", () => {
  for (const color of ["2:10:20:30", "2::10:20:30", "2:0:10:20:30"]) {
    assert.deepEqual(fed(`\x1b[38:${color};48:${color};58:${color};1mx`).styledSnapshot()[0], [
      { text: "x", width: 1, fg: "#0a141e", bg: "#0a141e", bold: true },
    ]);
  }
});

test("the line-drawing set has a blank for an underscore", () => {
  assert.deepEqual(fed("\x1b(0q_q\x1b(B_").snapshot(), ["─ ─_"]);
});

import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import * as fc from "fast-check";
import { RenderError } from "../../../src/formats/mod.ts";
import { renderToString } from "../render_to_string.ts";

const V2 = `{"version": 2, "width": 4, "height": 3}`;
const V3 = `{"version": 3, "term": {"cols": 4, "rows": 3}}`;
const cast = (...lines) =>
  lines.map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`).join("");

test("the header's size and each resize are honoured", async () => {
  for (const header of [V2, V3, `{"version": 2.0, "width": 4.0, "height": 3.0}`]) {
    assert.equal(
      await renderToString(cast(header, [0, "o", "abcdef"]), { screen: true }),
      "abcd\nef\n",
    );
    const resized = cast(header, [0, "r", "10x5"], [1, "o", "\x1b[99Cx"]);
    assert.equal(await renderToString(resized), "         x\n");
    assert.equal(await renderToString(resized, { screen: true }), "         x\n");
  }
});

test("a header's fields may come in any order, after any amount of others", async () => {
  const env = { PATH: '/a}b\\":'.repeat(20_000) };
  const files = [
    cast({ env, height: 3, width: 4, version: 2 }, [0, "o", "abcdef"]),
    cast({ env, term: { rows: 3, cols: 4 }, version: 3 }, [0, "o", "abcdef"]),
    ...[0, 2].map((indent) => {
      const v1 = { env, height: 3, stdout: [[0, "abc"], [1, "def"]], version: 1, width: 4 };
      return JSON.stringify(v1, null, indent);
    }),
  ];
  for (const file of files) {
    assert.equal(await renderToString(file, { screen: true, step: 1001 }), "abcd\nef\n");
  }
});

test("input, markers, the exit status and unknown events show nothing", async () => {
  const file = cast(V3, [0, "i", "secret"], [0, "m", ""], [0, "o", "hi"], [0, "z", {}], [
    0,
    "x",
    "0",
  ]);
  assert.equal(await renderToString(file), "hi\n");
});

test("a recorder without a terminal states no size", async () => {
  const file = cast({ version: 2, width: 0, height: 0 }, [0, "o", "a whole line"]);
  assert.equal(await renderToString(file, { screen: true }), "a whole line\n");
});

test("a malformed line is reported with its number", async () => {
  const cases = [
    [cast(V2, [0, "o", "a"], "", `[1, "o", "cut sho`), 4, /event such as .* found: \[1, "o", "cut/],
    [cast(V2, [0, "o", 5]), 2, /event such as/],
    [cast(V2, "null"), 2, /event such as/],
    [cast(V3, "# comment", [0, "r", "wide"]), 3, /size such as "80x24"/],
    [cast(V2, [0, "r", "5000x24"]), 2, /1000/],
    [cast(`{"version": 2, "width": 80, "hei`), 1, /header/],
    [cast({ version: 2, width: "80", height: 24 }), 1, /width and height/],
    [cast({ version: 3, width: 80, height: 24 }), 1, /term\.cols/],
    [cast({ version: 4, width: 80, height: 24 }), 1, /1, 2 or 3/],
    [cast({ version: 1, width: 80, height: 24 }), 1, /frames/],
    [cast("", { version: 1, width: 80, height: 24, stdout: [[0, 5]] }), 2, /frames.*\[0,5\]/],
    [`{\n "stdout": [\n  [0.1, "cut sho`, 1, /header/],
    [cast(JSON.stringify(JSON.parse(V2), null, 2), "null"), 6, /event such as/],
    [cast(V2, [0, "o", "x".repeat(17 << 20)]), 2, /16 MiB/],
  ];
  for (const [file, line, message] of cases) {
    await assert.rejects(renderToString(file), { name: "RenderError", line, message });
  }
});

const fuzz = { seed: 1, numRuns: Number(process.env.LIVEPTY_FUZZ_RUNS ?? 150) };
const output = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.constantFrom("\r\n", "\x1b[2J", "\x1b[31m", "\x1b[?1049h", "\x1b[", "\ud83d", "\ude80"),
);
const event = fc.oneof(
  fc.tuple(fc.nat(), fc.constantFrom("o", "o", "o", "i", "m"), output),
  fc.tuple(fc.nat(40), fc.nat(40)).map(([cols, rows]) => [0, "r", `${cols}x${rows}`]),
);
// The comment takes the events past the start that is read whole to detect the format.
const file = fc.tuple(fc.constantFrom(V2, V3), fc.array(event))
  .map(([header, events]) => cast(header, "#".repeat(4096), ...events));

test("fuzz: chunking never changes the result", () =>
  fc.assert(
    fc.property(
      file,
      fc.integer({ min: 5, max: 64 }),
      fc.boolean(),
      async (text, step, screen) => {
        assert.equal(
          await renderToString(text, { step, screen }),
          await renderToString(text, { screen }),
        );
      },
    ),
    fuzz,
  ));

test("fuzz: a damaged file renders or is rejected at the damaged line", () =>
  fc.assert(
    fc.property(
      file,
      fc.nat(),
      fc.oneof(fc.json(), fc.string()),
      fc.nat(30),
      async (text, at, junk, cut) => {
        const lines = text.split("\n");
        const index = at % lines.length;
        lines[index] = lines[index].slice(0, cut) + junk;
        await renderToString(lines.join("\n")).catch((error) => {
          assert.ok(error instanceof RenderError, error);
          assert.equal(error.line, index + 1);
          assert.doesNotMatch(error.message, /\p{Cc}/u);
        });
      },
    ),
    fuzz,
  ));

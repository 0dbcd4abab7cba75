import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { bytes, chunkLengths, chunks, fed, fuzz, observed, unlooked } from "../streams.ts";

function reports(...payloads) {
  const { terminal, events } = observed();
  for (const payload of payloads) terminal.feed(`\x1b]${payload}\x1b\\`);
  return events;
}

test("the title and the progress are the latest ones, until clearOsc", () => {
  const terminal = fed("\x1b]0;first\x07\x1b]2;a;é\x1b\\\x1b]1;icon\x07\x1b]9;4;1;50\x07");
  terminal.feed("\x1b]2;cancelled\x18");
  assert.deepEqual([terminal.oscTitle, terminal.oscProgress], ["a;é", "4;1;50"]);
  terminal.clearOsc();
  assert.deepEqual([terminal.oscTitle, terminal.oscProgress], ["", ""]);
});

test("the title and the progress are truncated at 4,096 characters, between characters, and hold no controls", () => {
  const terminal = fed(`\x1b]0;x${"🚀".repeat(50_000)}\x07\x1b]9;a\r\n\x7f\x85b\x07`);
  assert.equal(terminal.oscTitle, `x${"🚀".repeat(2047)}`);
  assert.equal(terminal.oscProgress, "ab");
});

test("a status report is parsed", () => {
  const msg = btoa(String.fromCharCode(...bytes("Löschen?\x1b")));
  assert.deepEqual(
    reports(`7501;state=blocked:kind=permission:app=tool:id=a/b:new=1:msg=${msg}`),
    [{
      source: "status",
      state: "blocked",
      kind: "permission",
      id: "a/b",
      app: "tool",
      message: "Löschen? ",
    }],
  );
});

test("an invalid field is omitted, and an invalid or overlong report is ignored", () => {
  assert.deepEqual(
    reports("7501;state=done:kind=odd:msg=%", "7501;state=odd", "7501", "7501;app=x"),
    [{ source: "status", state: "done" }],
  );
  assert.deepEqual(reports(`7501;state=done:app=${"é".repeat(2050)}`), []);
});

test("a running progress bar is reported as working, and any other state clears it", () => {
  const states = reports("9;4;1;5", "9;4;3", "9;4;0", "9;4;2;5", "9;4;4", "9;4", "9;4;9", "9;42")
    .map(({ source, state }) => `${source} ${state}`);
  assert.deepEqual(states, [
    ...Array(2).fill("progress working"),
    ...Array(4).fill("progress clear"),
  ]);
});

test("a prompt marker, a reset and clearOsc void earlier reports", () => {
  const { terminal, events } = observed();
  terminal.feed("\x1b]133;A;aid=1\x07\x1b]133;B\x07\x1bc");
  terminal.clearOsc();
  assert.deepEqual(events, Array(3).fill({ source: "reset" }));
});

test("any control string, cut anywhere, gives clean and bounded results", async () => {
  // deno-fmt-ignore
  const part = fc.oneof(fc.string({ unit: "binary", maxLength: 4 }), fc.constantFrom(
    ";", ":", "=", "?", "4", "1", "A", "state=idle", "state=error", ":kind=auth", ":msg=", "G1sxbQ==",
    ":id=", ":app=", "__proto__", "544e", "\n", "\x7f", "\x9c", "\x18", "\x1b", "🚀".repeat(2100),
  ));
  const start = fc.constantFrom("]0;", "]4;", "]9;", "]10;", "]133;", "]7501;", "]", "P+q", "P$q");
  const string = fc.tuple(start, fc.array(part), fc.constantFrom("\x07", "\x1b\\", ""))
    .map(([start, parts, end]) => `\x1b${start}${parts.join("")}${end}`);
  await fc.assert(
    fc.property(fc.array(string, { maxLength: 4 }), chunkLengths, (strings, lengths) => {
      const [whole, cut] = [observed(), observed()];
      const data = bytes(strings.join(""));
      whole.terminal.feed(data);
      for (const chunk of chunks(data, lengths)) cut.terminal.feed(chunk);
      assert.deepEqual(unlooked(cut), unlooked(whole));

      const { title, progress, events } = unlooked(whole);
      const fields = events.flatMap((event) => event.source ? Object.values(event) : []);
      for (const text of [title, progress, ...fields]) {
        assert.ok(text.length <= 4096 && text.isWellFormed() && !/\p{Cc}/u.test(text));
      }
      for (const reply of events.filter((event) => !event.source)) {
        assert.match(reply.replaceAll("\x1b", "").replaceAll("\x07", ""), /^[ -~]+$/);
      }
    }),
    fuzz(300),
  );
});

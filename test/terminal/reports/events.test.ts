import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";
import { LiveTerminal } from "../../../src/terminal/live_terminal.ts";
import { chunks } from "../streams.ts";

const toBase64 = (text) => Buffer.from(text).toString("base64");

/** Returns the events of `output`, without ever reading the screen. */
function collectEvents(output, chunkLength = Infinity) {
  const terminal = new LiveTerminal();
  const events = [];
  terminal.onEvent((event) => events.push(event));
  for (const chunk of chunks(output, [chunkLength])) terminal.feed(chunk);
  return events;
}

test("notifications and clipboard writes are reported in order, however they are split", () => {
  const output = [
    "9;Build done",
    "9;4;1;50",
    "9;9;/home",
    "9;3 tests failed",
    "777;notify;Title;a;b",
    "777;preexec",
    "99;;Only a title",
    "99;i=1:d=0;Ti",
    "99;i=1:d=0;tle",
    `99;i=1:p=body:e=1;${toBase64("Bödy")}`,
    "99;i=2:p=?;",
    `52;c;${toBase64("日本\nline")}`,
    "52;c;?",
    "52;;!",
  ].map((payload) => `\x1b]${payload}\x07`).join("");
  for (const chunkLength of [1, 7, Infinity]) {
    assert.deepEqual(collectEvents(output, chunkLength), [
      { type: "notification", body: "Build done" },
      { type: "notification", body: "3 tests failed" },
      { type: "notification", title: "Title", body: "a;b" },
      { type: "notification", body: "Only a title" },
      { type: "notification", title: "Title", body: "Bödy" },
      { type: "clipboard", text: "日本\nline" },
      { type: "clipboard", text: "" },
    ]);
  }
});

test("a clipboard write is whole up to its limit, and marked as truncated past it", () => {
  const copy = (text, wrap = "$&") =>
    collectEvents(`\x1b]52;c;${toBase64(text).replace(/.{76}/g, wrap)}\x1b\\`, 4096);
  const text = "x".repeat(768 * 1024);
  assert.deepEqual(copy(text), [{ type: "clipboard", text }]);
  assert.deepEqual(copy(text, "$&\r\n"), [{ type: "clipboard", text }]);
  assert.deepEqual(copy(text.repeat(3)), [{ type: "clipboard", text, truncated: true }]);
});

test("a notification that is never finished stays bounded", () => {
  const chunk = `\x1b]99;d=0;${"x".repeat(2000)}\x07`;
  const [{ body }] = collectEvents(`${chunk.repeat(100)}\x1b]99;;\x07`);
  assert.equal(body.length, 4096);
});

test("every bell is reported at once, even in output that is skipped", () => {
  const lines = "line\r\n".repeat(100);
  const output = `${lines}\x07${lines}a\x06\x07\x1b]0;title\x07\x1b]8;;http://a\x07${lines}`;
  for (const chunkLength of [1, 7, Infinity]) {
    assert.deepEqual(collectEvents(output, chunkLength), [{ type: "bell" }, { type: "bell" }]);
  }
});

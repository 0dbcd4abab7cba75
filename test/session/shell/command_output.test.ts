import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";
import * as fc from "fast-check";
import { Background } from "../../../src/session/shell/background.ts";
import { CommandOutput } from "../../../src/session/shell/command_output.ts";
import { LiveTerminal } from "../../../src/terminal/live_terminal.ts";
import { createOutput } from "../../support/output.ts";
import { fuzz } from "../../terminal/streams.ts";

const terminal = new LiveTerminal({ rows: 5, cols: 20 });

/** The output of a command that has just started. */
function startCommand() {
  const { output } = createOutput({ size: terminal.size, historyBytes: 100_000 });
  const text = new CommandOutput(output.log);
  output.log.beforeEviction.add(() => text.collectBufferedLines());
  text.startRange();
  return {
    feed: (bytes) => (output.feed(bytes), text.recordOutput(bytes)),
    end: () => text.endRange(),
    take: () => text.take(),
  };
}

test("text that moves no cursor is returned exactly, however it is chunked", async () => {
  const piece = fc.constantFrom(..."a\t 漢😀\n\n\n\f\0\ufeff\u0301\u200b", "\r\n", "x".repeat(19));
  const file = fc.array(piece, { maxLength: 30, size: "max" }).map((pieces) => pieces.join(""));
  await fc.assert(
    fc.property(file, fc.integer({ min: 1, max: 12 }), (text, step) => {
      const collector = startCommand();
      const bytes = Buffer.from(text.replaceAll("\n", "\r\n"));
      for (let at = 0; at < bytes.length; at += step) collector.feed(bytes.subarray(at, at + step));
      collector.end();
      assert.equal(collector.take().text, text.replace(/\n$/, ""));
    }),
    fuzz(500),
  );
});

test("the first CR may come after blank lines, anywhere around a batch's end", () => {
  for (let length = 2 ** 16 - 12; length <= 2 ** 16; length++) {
    const text = `${"x".repeat(length)}\n\n\nab\r\n\r\nend`;
    const collector = startCommand();
    const bytes = Buffer.from(text.replaceAll("\n", "\r\n"));
    collector.feed(bytes.subarray(0, 2 ** 16));
    collector.feed(bytes.subarray(2 ** 16));
    assert.ok(collector.take().text === text, `${length}`);
  }
});

test("a job's lines stay whole inside an escape sequence, or with the command's words", () => {
  const background = new Background(terminal);
  background.recordPromptMarker(true);
  background.recordPrompt("me> ");
  background.recordInput("ls\r");
  background.feed(Buffer.from("ls\r\nall false\r\n\x1b[tick 1\r\ntick 2\r\nm\x1b]133;C\x07"));
  background.recordCommandStart();
  assert.equal(background.take().text, "all false\ntick 1\ntick 2");
});

test("a long line keeps its NULs, and so does one that comes in two results", () => {
  const names = "./some/file\0".repeat(200_000);
  for (const parts of [[names], [`${names}\r\nend`], ["a\0b", "\0c\0\r\n"]]) {
    const collector = startCommand();
    for (const part of parts) {
      collector.feed(Buffer.from(part));
      assert.ok(collector.take().text === part.replace("\r", "").replace(/\n$/, ""));
    }
  }
});

test("a redrawn right-hand prompt is not background output", () => {
  const background = new Background(terminal);
  background.recordPromptMarker(true);
  background.recordPrompt("me> ", "      right");
  background.feed(Buffer.from("right\r\n\r\x1b[15Cright\r\x1b[4C"));
  background.flush();
  assert.equal(background.take().text, "right");
});

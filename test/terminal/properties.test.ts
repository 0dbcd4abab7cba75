// deno-lint-ignore-file no-control-regex
import assert from "node:assert/strict";
import { test } from "node:test";
import xterm from "@xterm/headless";
import * as fc from "fast-check";
import { LiveTerminal } from "../../src/terminal/live_terminal.ts";
import { lineText, Transcript, transcript } from "../../src/formats/mod.ts";
import {
  anyBytes,
  chunkLengths,
  chunks,
  clusteredLines,
  everything,
  fed,
  fuzz,
  observed,
  output,
  sgr,
  size,
  word,
} from "./streams.ts";

/** Output in short pieces, with resizes between them. */
const steps = fc.tuple(anyBytes, fc.array(fc.option(size, { freq: 2 }), { minLength: 1 }))
  .map(([data, sizes]) =>
    [...chunks(data, [7, 90, 1, 23, 3])].flatMap((chunk, turn) =>
      turn % 4 === 0 && sizes[turn / 4] ? [chunk, sizes[turn / 4]] : [chunk]
    )
  );
const take = (target, step) => step instanceof Uint8Array ? target.feed(step) : target.resize(step);

test("any bytes, mixed with resizes, leave a screen that fits its grid", async () => {
  await fc.assert(
    fc.property(size, steps, (size, steps) => {
      const terminal = new LiveTerminal(size);
      const log = new Transcript({ size, onLine() {} });
      for (const step of steps) {
        take(terminal, step);
        take(log, step);
        const { rows, cols } = terminal.size;
        const { row, col } = terminal.cursorPosition;
        assert.ok(row >= 0 && row < rows && col >= 0 && col < cols, `cursor at ${row},${col}`);
        const styled = terminal.styledSnapshot();
        assert.equal(styled.length, rows);
        for (const spans of styled) {
          assert.ok(spans.reduce((sum, span) => sum + span.width, 0) <= cols);
        }
        // Spans are read afresh, and rows from a cache.
        assert.deepEqual(terminal.rows().map((row) => lineText([row])), styled.map(lineText));
        assert.deepEqual(fed(terminal.serialize(), terminal.size).cursorPosition, { row, col });
      }
      log.end();
    }),
    fuzz(150),
  );
});

test("on ASCII, where nothing needed correcting, the screen is stock xterm's", async () => {
  // The excluded sequences are compared with the real xterm.
  const corrected =
    /\x1b(?:[\]P_^Xk78]|#8|\[(?:20h|\d*(?:Z|'.)|0?[12](?:;1)?[JK])|\[\?(?:6|47|1049)[hl]|(?![ -~]))/g;
  const uncorrected = output.map((text) =>
    text.replace(/[^\0-~]/g, "?").replaceAll("2147483647", "9").replace(corrected, "")
  );
  await fc.assert(
    fc.property(size, uncorrected, (size, text) => {
      const stock = new xterm.Terminal({ ...size, scrollback: 0, allowProposedApi: true });
      stock.input("", true);
      stock.write(text);
      const { active } = stock.buffer;
      const terminal = new LiveTerminal(size);
      terminal.feed(text);
      terminal.styledSnapshot().forEach((spans, y) => {
        assert.equal(lineText(spans), active.getLine(y).translateToString().trimEnd());
      });
      const col = Math.min(active.cursorX, size.cols - 1);
      assert.deepEqual(terminal.cursorPosition, { row: active.cursorY, col });
    }),
    fuzz(200),
  );
});

test("after a full reset a terminal is as good as new", async () => {
  // Each probe shows a saved cursor with its pen and character set, and the tab stops.
  const probe = "\x1b8q\tq\x1b[?47h\x1b8q\tq";
  await fc.assert(
    fc.property(size, output, fc.boolean(), output, (size, before, inAlt, after) => {
      const [used, fresh] = [observed(size), observed(size)];
      used.terminal.feed(`${before}\x18\x1b[?47h\x1b(0\x1b[44m\x1b7\x1b[3g`);
      if (!inAlt) used.terminal.feed("\x1b[?47l\x1b7\x1b[3g");
      used.terminal.snapshot();
      used.terminal.feed("\x1bc");
      for (const { terminal } of [used, fresh]) terminal.clearOsc();
      used.events.length = fresh.events.length = 0;
      for (const text of ["", ...probe.split(/(?=.\[)/), `\x1b[?47l${after}`]) {
        for (const { terminal } of [used, fresh]) terminal.feed(text);
        assert.deepEqual(everything(used), everything(fresh));
      }
    }),
    fuzz(100),
  );
});

test("where the output is cut changes neither the screen nor the replies", async () => {
  await fc.assert(
    fc.property(size, fc.oneof(anyBytes, output), chunkLengths, (size, data, lengths) => {
      const [whole, cut] = [observed(size), observed(size)];
      whole.terminal.feed(data);
      for (const chunk of chunks(data, lengths)) {
        cut.terminal.feed(chunk);
        cut.terminal.snapshot();
      }
      assert.deepEqual(everything(cut), everything(whole));
    }),
    fuzz(300),
  );
});

test("applying the diffs reproduces the snapshot", async () => {
  await fc.assert(
    fc.property(size, steps, fc.nat(4), fc.nat(6), (size, steps, maxLines, threshold) => {
      const terminal = new LiveTerminal(size);
      let lines;
      for (const step of steps) {
        take(terminal, step);
        const update = terminal.snapshotDiff(maxLines, threshold);
        if (update.kind === "full") lines = update.lines;
        for (const { row, text } of update.changes ?? []) lines[row - 1] = text;
        lines = Array.from(lines, (line) => line ?? "");
        while (lines.at(-1) === "") lines.pop();
        assert.deepEqual(lines, terminal.snapshot(maxLines));
      }
    }),
    fuzz(150),
  );
});

test("the revision grows if and only if something visible changed", async () => {
  await fc.assert(
    fc.property(size, steps, (size, steps) => {
      const terminal = new LiveTerminal(size);
      const look = () => ({
        revision: terminal.revision,
        visible: JSON.stringify([
          terminal.styledSnapshot(),
          terminal.cursorPosition,
          terminal.modes.cursorVisible,
          terminal.size,
          terminal.inAltScreen,
          terminal.oscTitle,
          terminal.oscProgress,
        ]),
      });
      let before = look();
      for (const step of steps) {
        take(terminal, step);
        const after = look();
        assert.equal(after.revision > before.revision, after.visible !== before.visible);
        before = after;
      }
    }),
    fuzz(150),
  );
});

test("a transcript is the same however it is cut, peeked at or styled", async () => {
  await fc.assert(
    fc.property(size, anyBytes, chunkLengths, (size, data, lengths) => {
      const lines = [];
      const log = new Transcript({ size, onLine: (line) => lines.push(lineText(line)) });
      for (const chunk of chunks(data, lengths)) {
        log.feed(chunk);
        log.pending();
      }
      log.end();
      // Only a styled transcript has lines of nothing but background.
      assert.deepEqual(
        lines.filter(Boolean),
        transcript(data, size).map((text) => lineText([{ text }])).filter(Boolean),
      );
    }),
    fuzz(200),
  );
});

test("the shortcut for plain lines changes no line and no width", async () => {
  await fc.assert(
    fc.property(size, fc.oneof(anyBytes, clusteredLines), (size, data) => {
      // No short chunk takes the shortcut.
      const [whole, cut] = [[data], chunks(data, [32])].map((parts) => {
        const lines = [];
        const log = new Transcript({ size, styles: false, onLine: (line) => lines.push(line) });
        for (const part of parts) log.feed(part);
        log.end();
        return lines;
      });
      assert.deepEqual(whole, cut);
    }),
    fuzz(400),
  );
});

test("a transcript loses no text, whatever the sizes that it goes through", async () => {
  const line = fc.array(fc.oneof(word, sgr), { maxLength: 30 });
  await fc.assert(
    fc.property(size, fc.array(fc.tuple(line, size, fc.nat(30))), (size, script) => {
      const lines = [];
      const log = new Transcript({ size, onLine: (line) => lines.push(lineText(line)) });
      for (const [parts, size, resizeAt] of script) {
        log.feed(parts.slice(0, resizeAt).join(""));
        log.resize(size);
        log.feed(`${parts.slice(resizeAt).join("")}|\x1b[m\n`);
      }
      log.end();
      const textOf = (parts) => parts.filter((part) => !part.startsWith("\x1b")).join("");
      assert.deepEqual(lines, script.map(([parts]) => `${textOf(parts)}|`));
    }),
    fuzz(200),
  );
});

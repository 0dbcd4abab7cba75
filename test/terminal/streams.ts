// Generators of terminal output, and what the property tests compare.
import process from "node:process";
import * as fc from "fast-check";
import { LiveTerminal } from "../../src/terminal/live_terminal.ts";

/** Seeded, so that a failure repeats. LIVEPTY_FUZZ_RUNS raises the number of runs. */
export const fuzz = (runs) => ({
  seed: Number(process.env.LIVEPTY_FUZZ_SEED ?? 1),
  numRuns: Math.max(runs, Number(process.env.LIVEPTY_FUZZ_RUNS ?? 0)),
});

export const bytes = (text) => new TextEncoder().encode(text);

const csi = (...bodies) => bodies.map((body) => `\x1b[${body}`);
const pick = (...choices) => fc.constantFrom(...choices.flat());
const joined = (part, maxLength) =>
  fc.array(part, { maxLength, size: "max" }).map((parts) => parts.join(""));

// deno-fmt-ignore
export const word = pick(
  "a", "bc", " ", "  ", "word", "0123456789", "G", "é", "—", "█", "日", "本語", "🚀", "𝒜",
);
// deno-fmt-ignore
const oddText = pick(
  "\u0301", "e\u0301", "❤", "\ufe0f", "\u200d", "👨\u200d👩", "🇩", "🇪", "🏽", "\x7f", "\x85", "\x9b",
  "\x9c", "\ufeff", "\u200b", "\ud83d", "\ude80",
);
// deno-fmt-ignore
export const sgr = pick(csi(
  "m", "0m", "00m", "1m", "2m", "22m", "4m", "4:3m", "24m", "7m", "27m", "31m", "39m", "0;32m",
  ";33m", "0:1m", "01;34m", "44m", "49m", "38;5;0m", "48;5;200m", "38;2;0;10;0m", "38;2;1;2;3m",
  "48;2;100;200;250m", "48;2;100;200;251m", "38:2::9:8:7m", "38m", "1;0m", "53m", "58;5;1m",
  "48:2:10:20:30m", "21m", "4:5m", "38;5;256m", "4:0m", "99999999999;3m", `${"1;".repeat(31)}3;9m`,
));
const erase = pick(csi("K", "0K", "2K"));
// deno-fmt-ignore
const rowControl = pick(
  "\t", "\b", "\x07", "\r", "\n", "\x1b(B", "\x1b\\", "\x1b]8;;http://a/b\x1b\\", "\x1b]8;;\x07",
  "\x1b]8;id=1;http://é/\x07",
  csi("1K", "00K", "3K", "2;1K", "G", "1G", "5G", "C", "3C", "D", "99D"),
);
// deno-fmt-ignore
const active = fc.oneof(
  pick(
    "\x0e", "\x0f", "\v", "\f", "\0", "\x18", "\x1b", "\x1b[", "\x1b[3", "\x1b]", "\x1b]8;;", "\x1bP",
    "\x1b_", "\x1bk", "\x1b7", "\x1b8", "\x1bM", "\x1bD", "\x1bE", "\x1bH", "\x1bc", "\x1b#8",
    "\x1b(0", "\x1b)0", "\x1b]0;title\x07", "\x1b]2;other\x1b\\", "\x1b]9;4;1;50\x07",
    "\x1b]133;A\x07", "\x1b]7501;state=idle\x07", "\x1b]11;?\x07", "\x1bP$qr\x1b\\",
    csi("6n", "c", "H", "J", "1J", "2J", "?2J", "r", "!p", "3g", '1"q', "4h", "4l", "20h", "20l"),
  ),
  fc.tuple(pick(6, 7, 25, 45, 47, 1000, 1006, 1049, 2004, 2026, 2027), pick("h", "l"))
    .map(([mode, final]) => `\x1b[?${mode}${final}`),
  fc.tuple(pick("", 1, 2, 3, 7, 2147483647), pick([..."@ABEFILMPSTXZbd"], " @", " A", "'}", "'~"))
    .map(([count, final]) => `\x1b[${count}${final}`),
  fc.tuple(fc.nat(9), fc.nat(20), pick("H", "r")).map(([a, b, final]) => `\x1b[${a};${b}${final}`),
);

const weighted = (...pairs) =>
  fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const skippable = weighted([10, word], [4, sgr], [1, oddText], [1, erase], [1, rowControl]);
const logLine = joined(skippable, 5).map((line) => `${line}\r\n`);
const plainLine = fc.tuple(
  joined(weighted([10, word], [4, sgr], [1, pick(csi("K"))]), 8),
  pick("\r\n", "\n"),
)
  .map((parts) => parts.join(""));
const frame = joined(weighted([20, word], [8, sgr], [3, erase], [1, skippable]), 4)
  .map((text) => `\r${text}`);

/** Runs of scrolling lines, redrawn lines and arbitrary sequences. */
export const output = joined(
  fc.oneof(
    joined(logLine, 24),
    joined(plainLine, 24),
    joined(frame, 24),
    joined(fc.oneof(active, skippable), 12),
  ),
  6,
);

/** Scrolling or redrawn lines, with moves among them, after modes that change what they do. */
export const outputInModes = fc.tuple(
  joined(
    pick(csi("4h", "?6h", "?7l", "?45h", "20h", "2;3r", "3;5r", "H", "9H", "44m"), "\x1b(0"),
    4,
  ),
  fc.oneof(
    joined(fc.oneof(logLine, pick("\n", "\x1b[G", "\x1b[C", "\b".repeat(30), "w".repeat(30))), 60),
    joined(frame, 24),
  ),
).map((parts) => parts.join(""));

// deno-fmt-ignore
const clusterPart = pick(
  "\u0301", "\u0301".repeat(40), "\u200d👩".repeat(12), "\u{e0061}".repeat(5), "❤", "\ufe0f", "\u200d",
  "👩", "👩\u200d", "🇩", "🏽", "\u1161", "\u200b", "\ufeff", "1", "m",
);

/** Plain lines, with whole, split and unbounded grapheme clusters in some of them. */
export const clusteredLines = joined(
  weighted(
    [3, plainLine],
    [1, joined(weighted([6, clusterPart], [2, word], [1, sgr]), 8).map((line) => `${line}\n`)],
  ),
  100,
).map(bytes);

/** Overlong forms, surrogates, code points past the last, and truncated characters. */
const brokenUtf8 = fc.array(
  pick(0x0d, 0x61, 0x80, 0x90, 0xa0, 0xbf, 0xc0, 0xc2, 0xe0, 0xed, 0xf0, 0xf4),
  { maxLength: 80, size: "max" },
);

/** Output with arbitrary bytes mixed in. */
export const anyBytes = fc.array(
  fc.oneof(output.map(bytes), fc.uint8Array({ maxLength: 60 }), brokenUtf8),
  { maxLength: 3 },
).map((parts) => Uint8Array.from(parts.flatMap((part) => [...part])));

export const size = fc.record({
  rows: fc.integer({ min: 2, max: 7 }),
  cols: fc.integer({ min: 2, max: 24 }),
}, { noNullPrototype: true });

export const chunkLengths = fc.array(
  fc.oneof(fc.integer({ min: 1, max: 8 }), fc.integer({ min: 1, max: 2000 })),
  { minLength: 1, maxLength: 6 },
);

/** Splits bytes or a string into chunks, cycling through `lengths`. */
export function* chunks(data, lengths) {
  for (let start = 0, index = 0; start < data.length; index++) {
    yield data.slice(start, start += lengths[index % lengths.length]);
  }
}

/** A terminal that has been fed `data`. */
export function fed(data, size) {
  const terminal = new LiveTerminal(size);
  terminal.feed(data);
  return terminal;
}

/** A terminal, with the replies and reports that it has emitted. */
export function observed(size, options = {}) {
  const events = [];
  const onReply = (reply) => events.push(new TextDecoder().decode(reply));
  const terminal = new LiveTerminal(size, { ...options, onReply });
  terminal.onStatus((report) => events.push(report));
  return { terminal, events };
}

/** The state that can be read without a flush. */
export const unlooked = ({ terminal, events }) => ({
  events,
  modes: terminal.modes,
  title: terminal.oscTitle,
  progress: terminal.oscProgress,
  inAltScreen: terminal.inAltScreen,
});

/** All readable state. */
export const everything = ({ terminal, events }) => ({
  ...unlooked({ terminal, events }),
  rows: terminal.rows(),
  styled: terminal.styledSnapshot(),
  cursor: terminal.cursorPosition,
});

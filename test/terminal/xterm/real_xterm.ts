// deno-lint-ignore-file no-control-regex
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { promisify } from "node:util";
import { getScriptCommand } from "../../support/runtime.ts";
import { createTempDirectory } from "../../support/temp_directory.ts";
import { observed } from "../streams.ts";

export const SIZE = { rows: 10, cols: 12 };

const cells = Array.from({ length: SIZE.rows * SIZE.cols }, (_, index) => ({
  row: Math.floor(index / SIZE.cols),
  col: index % SIZE.cols,
}));
/** The checksum of one cell is its code point, once XTCHECKSUM has turned off all else. */
const READ_CELLS = "\x1b[?6l\x1b[31#y" +
  cells.map(({ row, col }) => `\x1b[1;1;${row + 1};${col + 1};${row + 1};${col + 1}*y`).join("");
const ASK_CURSOR = "\x1b[6n";

const splitRows = (chars) =>
  chars.join("").match(new RegExp(`.{${SIZE.cols}}`, "gs")).map((row) => row.trimEnd());

/** The rows and the replies that the real xterm gives for each output, on its own X server. */
export async function inRealXterm(outputs) {
  using directory = createTempDirectory();
  const file = `${directory.path}/outputs.json`;
  const fresh = "\x1b[?1049h\x1b8\x1b[?1049l\x1bc\x1b[?47h\x1b7\x1b[2J\x1b[?47l\x1b7";
  writeFileSync(
    file,
    JSON.stringify(outputs.map((text) => fresh + text + ASK_CURSOR + READ_CELLS)),
  );
  await promisify(execFile)("xvfb-run", [
    ...["-a", "xterm", "-u8", "-geometry", `${SIZE.cols}x${SIZE.rows}`],
    ...[
      "-xrm",
      "*allowWindowOps: true",
      "-e",
      ...getScriptCommand("test/terminal/xterm/write_outputs.ts", file),
    ],
  ], { env: { ...process.env, LC_ALL: "C.UTF-8" } });
  return JSON.parse(readFileSync(file, "utf8")).map((reply) => {
    const chars = [];
    const replies = reply.replace(/\x1bP1!~(\w+)\x1b\\/g, (_, hex) => {
      chars.push(String.fromCharCode(parseInt(hex, 16) || 0x20));
      return "";
    });
    return { rows: splitRows(chars), replies };
  });
}

/** The same for a `LiveTerminal`. */
export function inOurs(output) {
  const { terminal, events } = observed(SIZE);
  terminal.feed(output + ASK_CURSOR);
  const replies = events.filter((event) => typeof event === "string").join("");
  return { rows: splitRows(cells.map((position) => terminal.cell(position).text)), replies };
}

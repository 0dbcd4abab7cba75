// `LiveTerminal`, stock xterm and libghostty-vt on recorded output.
import { createTerminal } from "@coder/libghostty-vt-node";
import xterm from "@xterm/headless";
import { LiveTerminal } from "../../src/terminal/live_terminal.ts";
import {
  createRows,
  measureMs,
  measureSideBySide,
  type Row,
  scaleCount,
  type Suite,
} from "../harness.ts";
import { recordWorkloads, repeatBytes, SIZE } from "../workloads/record.ts";

interface Screen {
  feed(chunk: Uint8Array): void;
  snapshot(): unknown;
}

/** Rounds are short, and the JIT compiler may need the first few. */
const ROUND_COUNT = 9;
const CHUNK_BYTES = 4096;
const MEBIBYTE = 2 ** 20;

export default [measureFeeds, measureCellChange] satisfies Suite;

function createStockScreen(): Screen {
  const terminal = new xterm.Terminal({ ...SIZE, scrollback: 0, allowProposedApi: true });
  return {
    feed(chunk) {
      terminal.input("", true); // Makes the next write parse synchronously.
      terminal.write(chunk);
    },
    snapshot() {
      const lines = [];
      const buffer = terminal.buffer.active;
      for (let y = 0; y < SIZE.rows; y++) {
        lines.push(buffer.getLine(y)!.translateToString(true));
      }
      return lines;
    },
  };
}

function createGhosttyScreen(): Screen {
  const terminal = createTerminal({ ...SIZE, scrollbackLimit: 0 });
  // `formatPlain` is the binding's fastest way to read the screen.
  return { feed: (chunk) => terminal.feed(chunk), snapshot: () => terminal.formatPlain() };
}

/** Returns a function that feeds `bytes` in chunks, and returns the rate in MB/s. */
function createSampler(screen: Screen, bytes: Uint8Array, readIntervalBytes: number) {
  return async (): Promise<number> =>
    bytes.length / 1000 / await measureMs(() => {
      for (let offset = 0; offset < bytes.length;) {
        screen.feed(bytes.subarray(offset, offset += CHUNK_BYTES));
        if (offset % readIntervalBytes === 0) screen.snapshot();
      }
    });
}

async function* measureFeeds(): AsyncIterable<Row> {
  const workloads = await recordWorkloads();
  for (const { name, bytes } of workloads) {
    const input = repeatBytes(bytes, scaleCount(MEBIBYTE));
    const rate = await measureSideBySide(ROUND_COUNT, {
      ours: createSampler(new LiveTerminal(SIZE), input, CHUNK_BYTES),
      stock: createSampler(createStockScreen(), input, CHUNK_BYTES),
      ghostty: createSampler(createGhosttyScreen(), input, CHUNK_BYTES),
    });
    yield* createRows(`${name}, read every 4 KiB`, "MB/s", rate.ours, {
      "stock xterm": rate.stock,
      "libghostty-vt": rate.ghostty,
    });
  }
  for (const { name, bytes } of workloads) {
    const input = repeatBytes(bytes, scaleCount(2 * MEBIBYTE));
    const rate = await measureSideBySide(ROUND_COUNT, {
      ours: createSampler(new LiveTerminal(SIZE), input, MEBIBYTE),
      theirs: createSampler(createStockScreen(), input, MEBIBYTE),
    });
    yield { work: `${name}, read every 1 MiB`, against: "stock xterm", unit: "MB/s", ...rate };
  }
}

async function* measureCellChange(): AsyncIterable<Row> {
  const encoder = new TextEncoder();
  const changes = Array.from({ length: scaleCount(3000) }, (_, step) => {
    const position = `${step * 7 % SIZE.rows + 1};${step * 13 % SIZE.cols + 1}`;
    return encoder.encode(`\x1b[${position}H${step % 9}`);
  });
  const [ours, theirs] = [new LiveTerminal(SIZE), createStockScreen()];
  const sample = (screen: Screen, readScreen: () => unknown) => async () => {
    screen.feed(encoder.encode("text ".repeat(SIZE.rows * SIZE.cols / 5)));
    return 1000 / changes.length * await measureMs(() => {
      for (const change of changes) {
        screen.feed(change);
        readScreen();
      }
    });
  };
  yield {
    work: "a one-cell change, then `snapshotDiff`",
    against: "stock xterm, whole screen",
    unit: "µs",
    ...await measureSideBySide(5, {
      ours: sample(ours, () => ours.snapshotDiff()),
      theirs: sample(theirs, () => theirs.snapshot()),
    }),
  };
}

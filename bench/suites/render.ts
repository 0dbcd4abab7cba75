// `render` and stock xterm with a scrollback that contains the whole log.
import { execFileSync } from "node:child_process";
import xterm from "@xterm/headless";
import { render } from "../../src/formats/mod.ts";
import { getScriptCommand } from "../../test/support/runtime.ts";
import { measureMs, measureSideBySide, type Row, scaleCount, type Suite } from "../harness.ts";
import { recordWorkloads, SIZE } from "../workloads/record.ts";

export default [measureLogs, measureRedraws, measurePeakMemory] satisfies Suite;

async function compareRender(work: string, log: Uint8Array, size = SIZE): Promise<Row> {
  const rates = await measureSideBySide(5, {
    ours: async () => log.length / 1000 / await measureMs(() => renderText(log)),
    theirs: async () => log.length / 1000 / await measureMs(() => readScrollback(log, size)),
  });
  return { work, against: "stock xterm", unit: "MB/s", ...rates };
}

async function* measureLogs(): AsyncIterable<Row> {
  for (const { name, bytes } of await recordWorkloads(({ kind }) => kind === "log")) {
    yield await compareRender(`\`render\` ${name}`, bytes);
  }
}

/** The output resembles the progress display of docker compose. */
async function* measureRedraws(): AsyncIterable<Row> {
  const createFrame = (step: number): string =>
    Array.from(
      { length: 57 },
      (_, row) => `\x1b[34m${` layer ${row}`.padEnd(145)}${step}s\x1b[0m\r\n`,
    ).join("");
  const frames = Array.from({ length: 120 }, (_, step) => createFrame(step));
  const log = new TextEncoder().encode(frames.join(`${"\x1b[1A".repeat(57)}\x1b[0G`));
  yield await compareRender("`render` a redrawn 57×150 block", log, { rows: 60, cols: 160 });
}

async function* measurePeakMemory(): AsyncIterable<Row> {
  const [ours, theirs] = [200, 40].map((megabytes) => {
    const script = "bench/render/peak_memory.ts";
    const [program, ...args] = getScriptCommand(script, `${scaleCount(megabytes)}`, "text");
    return Number(execFileSync(program, args, { encoding: "utf8" }));
  });
  const work = "peak memory of `render`, 200 MB log";
  yield { work, against: "a 40 MB log", unit: "MB", ours, theirs };
}

async function renderText(log: Uint8Array): Promise<string> {
  return (await Array.fromAsync(render(new Blob([log.slice()]).stream()))).join("");
}

async function readScrollback(log: Uint8Array, size: typeof SIZE): Promise<string> {
  const terminal = new xterm.Terminal({ ...size, scrollback: 200_000, allowProposedApi: true });
  await new Promise<void>((resolve) => terminal.write(log, resolve));
  const buffer = terminal.buffer.active;
  let text = "";
  for (let y = 0; y < buffer.length; y++) {
    const line = buffer.getLine(y)!;
    text += (line.isWrapped ? "" : "\n") + line.translateToString(true);
  }
  return text;
}

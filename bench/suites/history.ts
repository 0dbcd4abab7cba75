// How the cost of reading a session's output grows with the amount of output.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { type Session, spawn } from "../../mod.ts";
import { getScriptCommand } from "../../test/support/runtime.ts";
import { createTempDirectory } from "../../test/support/temp_directory.ts";
import {
  compareDurations,
  measureSideBySide,
  type Row,
  scaleCount,
  type Suite,
} from "../harness.ts";

/** Each function returns the fragment of an output at `index`. */
const OUTPUTS: Record<string, (index: number) => string> = {
  "coloured lines": (index) =>
    `\x1b[38;2;${index % 256};80;0m✓\x1b[0m\tcase ${index} 通过 in ${index % 97} ms\n`,
  "redraws": (index) =>
    index < 99 ? `line ${index}\n` : `\x1b[2A\x1b[2Kstep ${index}\n\x1b[2K${index % 100}%\n`,
};

const CALLS: Record<string, (session: Session) => unknown> = {
  "`history({ maxLines: 20 })`": (session) => session.history({ maxLines: 20 }),
  "`read({ maxLines: 20 })`": (session) => session.reader().read({ maxLines: 20 }),
  "`serialize({ scrollback: 200 })`": (session) => session.serialize({ scrollback: 200 }),
};

export default [measureReads, measureScaling] satisfies Suite;

async function* measureReads(): AsyncIterable<Row> {
  for (const [kind, getFragment] of Object.entries(OUTPUTS)) {
    await using small = await spawnWithOutput(getFragment, 64_000);
    await using large = await spawnWithOutput(getFragment, scaleCount(4_000_000));
    for (const [name, call] of Object.entries(CALLS)) {
      const work = `${name}, 4 MB of ${kind}`;
      yield await compareDurations(work, () => call(large), "64 KB", () => call(small), 15);
    }
    yield {
      work: `longest event-loop stall in \`next\`, 4 MB of ${kind}`,
      unit: "ms",
      ...await measureSideBySide(3, { ours: () => measureStallMs(() => large.reader().next()) }),
    };
  }
}

async function* measureScaling(): AsyncIterable<Row> {
  for (const job of ["history", "exec", "paste"]) {
    const [smallMs, largeMs] = [100_000, 1_000_000].map((lineCount) => {
      const script = "bench/history/scaled_job.ts";
      const [program, ...args] = getScriptCommand(script, job, `${scaleCount(lineCount)}`);
      return Number(execFileSync(program, args, { encoding: "utf8" }));
    });
    const work = `\`${job}\` of a million lines`;
    yield { work, against: "10 × 100,000 lines", unit: "ms", ours: largeMs, theirs: 10 * smallMs };
  }
}

/** Returns an exited session whose program printed at least `byteCount` bytes. */
async function spawnWithOutput(
  getFragment: (index: number) => string,
  byteCount: number,
): Promise<Session> {
  using directory = createTempDirectory();
  let text = "";
  for (let index = 0; text.length < byteCount; index++) {
    text += getFragment(index);
  }
  writeFileSync(`${directory.path}/output`, text);
  const session = await spawn(["cat", "output"], { cwd: directory.path });
  await session.exited;
  return session;
}

/** Returns the longest interval between two ticks of a 1 ms timer during `work`. */
async function measureStallMs(work: () => Promise<unknown>): Promise<number> {
  let [lastTick, longestMs] = [performance.now(), 0];
  const recordTick = () => {
    longestMs = Math.max(longestMs, performance.now() - lastTick);
    lastTick = performance.now();
  };
  const timer = setInterval(recordTick, 1);
  await work();
  clearInterval(timer);
  recordTick();
  return longestMs;
}

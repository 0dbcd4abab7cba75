// `scaled_job.ts JOB LINE_COUNT`: runs one job in a new process, and prints its duration in ms.
import assert from "node:assert/strict";
import process from "node:process";
import { openShell, spawn } from "../../mod.ts";
import { measureMs } from "../harness.ts";

const JOBS: Record<string, (lineCount: number) => Promise<number>> = {
  async history(lineCount) {
    await using session = await spawn(["seq", `${lineCount}`], { historyBytes: 64 * 1024 * 1024 });
    await session.exited;
    return await measureMs(() => assert.equal(session.history().lines.length, lineCount));
  },
  async exec(lineCount) {
    await using shell = await openShell({ shell: "bash", env: { HOME: "/nonexistent" } });
    return await measureMs(async () => {
      assert.equal((await shell.exec(`seq ${lineCount}`)).output.split("\n").length, lineCount);
    });
  },
  async paste(lineCount) {
    await using session = await spawn(["sh", "-c", `stty -echo; head -n ${lineCount} | wc -l`]);
    const text = "pasted\n".repeat(lineCount);
    await session.settle();
    return await measureMs(async () => {
      await session.paste(text);
      await session.exited;
      assert.equal(Number(session.terminal.snapshot()[0]), lineCount);
    });
  },
};

const [job, lineCount] = process.argv.slice(2);
await JOBS[job](1000); // Warm-up.
console.log(String(await JOBS[job](Number(lineCount))));

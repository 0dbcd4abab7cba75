// Runs shell commands side by side, and prints their lines with colours and a prefix as they come.
// The first task that fails, or asks a question, stops the others.
//
//   bun examples/task_runner.ts 'npm run build' 'npm test'
import process from "node:process";
import { ansiRow, run } from "@livepty/livepty";

const stop = new AbortController();

async function runTask(line: string, index: number): Promise<boolean> {
  const prefix = `\x1b[${32 + index % 5}m[${index + 1}]\x1b[0m `;
  const result = await run(["sh", "-c", line], {
    size: { rows: 24, cols: Math.max(20, (process.stdout.columns || 80) - 4) },
    observer: { onLine: (spans) => console.log(prefix + ansiRow(spans)) },
    output: { captureStdout: false },
    onWaiting: "fail",
    killSignal: "SIGINT",
    signal: stop.signal,
  });
  console.log(prefix + (result.stderr.trimEnd() || `ended: ${result.signal ?? result.exitCode}`));
  if (!result.success) stop.abort();
  return result.success;
}

process.on("SIGINT", () => stop.abort());
const outcomes = await Promise.all(process.argv.slice(2).map(runTask));
process.exit(outcomes.every(Boolean) ? 0 : 1);

// `npm test`: runs each test file in a process of its own, on each runtime, several at a time.
//
//   node scripts/run_tests.ts [--runtime deno|bun|node]... [--jobs COUNT] [FILE|DIRECTORY]...
//
// `deno test --parallel` runs files as threads of one process, where tests that count descriptors
// or children would see each other's.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdtempDisposableSync, readFileSync, statSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import process from "node:process";
import { text } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { getProjectPath, TEST_FLAGS } from "../test/support/runtime.ts";

interface Job {
  runtime: keyof typeof TEST_FLAGS;
  file: string;
}

/** Tests spend most of their time waiting for a child, so one job per core would leave it idle. */
const JOBS_PER_CORE = 2;
/** A file that takes longer has hung. Deno has no timeout of its own. */
const FILE_TIMEOUT_MS = 600_000;
/** Runs its arguments with their output in `$0`, and prints their user and system CPU seconds. */
const TIMED_COMMAND = `TIMEFORMAT="%U %S"; time "$@" >"$0" 2>&1`;
const TEST_ENV = {
  ...process.env,
  PATH: getProjectPath("node_modules/.bin") + delimiter + process.env.PATH,
  // Otherwise each Node process strips the types of every module again.
  NODE_COMPILE_CACHE: getProjectPath("node_modules/.cache/node"),
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runtime: { type: "string", multiple: true, default: Object.keys(TEST_FLAGS) },
    jobs: { type: "string", default: String(JOBS_PER_CORE * availableParallelism()) },
  },
});
const unknownRuntime = values.runtime.find((name) => !Object.hasOwn(TEST_FLAGS, name));
if (unknownRuntime) throw new Error(`--runtime must be deno, bun or node, not ${unknownRuntime}.`);
if (!/^[1-9]\d*$/.test(values.jobs)) throw new Error("--jobs must be a positive integer.");

const files = (positionals.length > 0 ? positionals : ["test"])
  .flatMap((path) => statSync(path).isDirectory() ? globSync(`${path}/**/*.test.ts`) : path)
  // Large files tend to be slow, and a slow one that started last would run alone.
  .sort((a, b) => statSync(b).size - statSync(a).size);
const jobs = files.flatMap((file) => values.runtime.map((runtime) => ({ runtime, file }) as Job));
const failedJobs: Job[] = [];
const runningGroups = new Set<number>();

const logDirectory = mkdtempDisposableSync(join(tmpdir(), "livepty-test-"));
process.on("exit", () => {
  runningGroups.forEach(killGroup);
  logDirectory.remove();
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));

const queue = jobs.values();
await Promise.all(Array.from({ length: Number(values.jobs) }, async (_, workerIndex) => {
  for (const job of queue) await runJob(job, join(logDirectory.path, String(workerIndex)));
}));

for (const { runtime, file } of failedJobs) console.log(`FAILED on ${runtime}: ${file}`);
const passedCount = jobs.length - failedJobs.length;
console.log(`${passedCount} of ${jobs.length} passed in ${process.uptime().toFixed(0)} s.`);
process.exitCode = failedJobs.length > 0 || jobs.length === 0 ? 1 : 0;

/** Runs one file and prints its result, with its output if it fails. */
async function runJob(job: Job, logPath: string): Promise<void> {
  const startTime = performance.now();
  const command = [job.runtime, ...TEST_FLAGS[job.runtime], getProjectPath(job.file)];
  const child = spawn("bash", ["-c", TIMED_COMMAND, logPath, ...command], {
    env: TEST_ENV,
    stdio: ["ignore", "ignore", "pipe"],
    detached: true,
  });
  runningGroups.add(child.pid!);
  const timer = setTimeout(killGroup, FILE_TIMEOUT_MS, child.pid!);
  const [[exitCode], cpuTimes] = await Promise.all([once(child, "exit"), text(child.stderr)]);
  clearTimeout(timer);
  runningGroups.delete(child.pid!);

  const seconds = (performance.now() - startTime) / 1000;
  const cpuSeconds = cpuTimes.split(/\s+/).slice(-3).reduce(
    (sum, time) => sum + parseFloat(time || "0"),
    0,
  );
  const times = `${seconds.toFixed(1).padStart(5)} s, CPU ${cpuSeconds.toFixed(1).padStart(5)} s`;
  console.log(`${exitCode === 0 ? "ok  " : "FAIL"} ${times}  ${job.runtime.padEnd(4)} ${job.file}`);
  const log = readFileSync(logPath, "utf8");
  if (exitCode === 0) {
    return new Set(log.match(/Skipping a test.*/g)).forEach((line) => console.log(line));
  }
  console.log(log);
  failedJobs.push(job);
}

function killGroup(pid: number): void {
  process.kill(-pid, "SIGKILL");
}

// Scores `settle` on the corpus. Run `install_programs.sh` first.
//
//   --only A,B     runs these scenarios, or these files of corpus/ (without the extension)
//   --jobs N       runs N scenarios at a time (default: 1)
//   --load         keeps every core busy
//   --system NAME  hides what another system does not show: `blind` is macOS
//   --save         stores the traces for test/readiness/traces.test.ts
//   --verbose      prints the last reasons of every step, and the last sample of a wrong one
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { availableParallelism } from "node:os";
import process from "node:process";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { spawn } from "../../mod.ts";
import { readTraces, writeTraces } from "../../test/readiness/trace.ts";
import { simulateSystem } from "../../test/support/other_systems.ts";
import { getProjectPath } from "../../test/support/runtime.ts";
import { startSlowServer } from "../../test/support/slow_server.ts";
import { startSshd } from "../../test/support/sshd.ts";
import { quantile } from "../harness.ts";
import { runScenario, type StepRecord } from "./hindsight.ts";
import type { Scenario } from "./scenario.ts";

const TARGET_LAG_MS = 20;
const PREFIX = process.env.LIVEPTY_CORPUS_PREFIX ?? getProjectPath("bench/readiness/.programs");

const { values: options } = parseArgs({
  options: {
    only: { type: "string" },
    jobs: { type: "string", default: "1" },
    load: { type: "boolean" },
    system: { type: "string" },
    save: { type: "boolean" },
    verbose: { type: "boolean" },
  },
});

const selected = options.only?.split(",");
const queue: [string, Scenario][] = [];
for (const file of readdirSync(getProjectPath("bench/readiness/corpus")).sort()) {
  const scenarios: Record<string, Scenario> = (await import(`./corpus/${file}`)).default;
  const isFileSelected = !selected || selected.includes(file.replace(/\.ts$/, ""));
  queue.push(
    ...Object.entries(scenarios).filter(([name]) => isFileSelected || selected.includes(name)),
  );
}

await using stack = new AsyncDisposableStack();
const tcpServer = createServer((socket) => {
  createInterface(socket).on("error", () => {}).on("line", (line) => {
    const [delay, text] = line.split(" ");
    setTimeout(() => socket.write(`${text.toUpperCase()}\n`), Number(delay));
  });
}).listen(0, "127.0.0.1").unref();
await once(tcpServer, "listening");
const directories = ["conda/bin", "debian/usr/bin", "debian/bin", "npm/node_modules/.bin"];
const env = {
  // The programs get none of the caller's settings, such as CI, TMUX or XDG_CONFIG_HOME.
  ...Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined])),
  PATH: [
    getProjectPath(".programs/bin"),
    getProjectPath("node_modules/.bin"),
    process.env.PATH,
    ...directories.map((directory) => `${PREFIX}/${directory}`),
  ].join(":"),
  LD_LIBRARY_PATH: ["usr/lib", "lib"].map((directory) =>
    `${PREFIX}/debian/${directory}/x86_64-linux-gnu`
  ).join(":"),
  TERM: "xterm-256color",
  LANG: "C.UTF-8",
  HISTFILE: "",
  DENO_NO_UPDATE_CHECK: "1",
  NO_UPDATE_NOTIFIER: "1",
  PREFIX_DIRECTORY: PREFIX,
  PROJECT_DIRECTORY: getProjectPath(""),
  SSH: stack.use(await startSshd()).command.join(" "),
  HTTP_URL: stack.use(await startSlowServer()).url,
  TCP_PORT: String((tcpServer.address() as AddressInfo).port),
};
for (let core = 0; options.load && core < availableParallelism(); core++) {
  stack.use(await spawn(["sh", "-c", "while :; do :; done"]));
}
if (options.system) stack.use(simulateSystem(options.system));

const results = new Map<string, StepRecord[]>();
await Promise.all(Array.from({ length: Number(options.jobs) }, async () => {
  for (let entry; (entry = queue.shift());) {
    const [name, scenario] = entry;
    try {
      results.set(name, await runScenario(scenario, { env }));
      printScenario(name, results.get(name)!);
    } catch (error) {
      console.log(`${name} FAILED: ${error}`);
      process.exitCode = 1;
    }
  }
}));
printSummary([...results.values()]);
if (options.save) saveTraces();

function getLagMs({ answerTime, resultTime }: StepRecord): number {
  return Math.round(answerTime - resultTime);
}

function printScenario(name: string, steps: StepRecord[]): void {
  const cells = steps.map((step) =>
    step.verdict === "correct"
      ? `${step.settled.evidence} ${getLagMs(step)}`
      : step.verdict.toUpperCase()
  );
  console.log(`${name.padEnd(24)} ${cells.join(", ")}`);
  for (const { verdict, label, settled, screen, events, reasons, answerTime } of steps) {
    if (verdict === "correct" && !options.verbose) continue;
    console.log(`  ${verdict} after ${JSON.stringify(label)}: ${JSON.stringify(settled)}`);
    for (const { time, reason } of options.verbose ? reasons.slice(-5) : []) {
      console.log(`    ${Math.round(time - answerTime)} ms, ${reason}`);
    }
    if (verdict === "correct") continue;
    for (const row of screen.filter(Boolean).slice(-6)) console.log(`    | ${row}`);
    const last = events.findLast((event) => "sample" in event && event.sample.time <= answerTime);
    if (options.verbose && last && "sample" in last) {
      console.log(
        JSON.stringify(
          last.sample.job.map((
            { name, state, readMode, timers, channels },
          ) => [
            name,
            state,
            readMode,
            timers.map((t) => Math.round(t.timeoutMs) + (t.isAuxiliary ? "a" : "")),
            channels,
          ]),
        ),
      );
    }
  }
}

function printSummary(programs: StepRecord[][]): void {
  const count = (verdict: string) =>
    programs.filter((steps) => steps.some((step) => step.verdict === verdict)).length;
  const answers = programs.flat().filter(({ settled }) => settled.state === "waiting");
  const guessCount = answers.filter(({ settled }) => settled.evidence === "quiet").length;
  const quickCount = programs.filter((steps) => {
    return quantile(steps.map(getLagMs), 0.5) <= TARGET_LAG_MS;
  }).length;
  console.log(
    `${programs.length} programs: ${count("early")} early, ${count("stuck")} stuck, ` +
      `${count("invalid")} invalid. ${guessCount} of ${answers.length} waiting answers are ` +
      `guesses. ${quickCount} programs settle within ${TARGET_LAG_MS} ms of the result (median).`,
  );
  if (count("early") + count("stuck") + count("invalid") > 0) process.exitCode = 1;
}

function saveTraces(): void {
  const traces = readTraces();
  for (const [name, steps] of results) {
    if (steps.some(({ verdict }) => verdict !== "correct")) continue;
    traces[options.system ? `${name} (${options.system})` : name] = steps
      .filter(({ settled }) => settled.state === "waiting")
      .map(({ label, events, resultTime }) => ({ label, events, resultTime }));
  }
  writeTraces(traces);
}

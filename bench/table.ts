// `npm run bench -- [OPTIONS] [SUITE…]`: runs each suite on Deno, Bun and Node, and prints its
// table. Rows are appended to bench/results/ as they are measured, and a failure or timeout does
// not stop the remaining measurements.
//
//   --write          replaces each suite's table in docs/performance.md as soon as it is complete
//   --runtime NAME   runs only this runtime (repeatable); other columns come from bench/results/
//   --scale FACTOR   multiplies iteration counts and input sizes; 0.01 is a smoke test
//   --no-build       reuses lib/ and dist/livepty
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, machine, type } from "node:os";
import process from "node:process";
import { parseArgs } from "node:util";
import { getCurrentRelease } from "../test/support/programs.ts";
import { getProjectPath } from "../test/support/runtime.ts";
import type { Row } from "./harness.ts";
import { RUNTIME_COMMANDS } from "./runtimes.ts";

type Runtime = keyof typeof RUNTIME_COMMANDS;

const SUITES = ["step", "cli", "pty", "flood", "feed", "testing", "render", "history", "service"];
const RUNTIMES = Object.keys(RUNTIME_COMMANDS) as Runtime[];
const SUITE_TIMEOUT_MS = 90_000;
const PAGE_PATH = getProjectPath("docs/performance.md");
const RESULTS_DIRECTORY = getProjectPath("bench/results");

const { values: options, positionals } = parseArgs({
  options: {
    write: { type: "boolean" },
    runtime: { type: "string", multiple: true, default: RUNTIMES },
    scale: { type: "string", default: "1" },
    build: { type: "boolean", default: true },
  },
  allowNegative: true,
  allowPositionals: true,
});
checkChoices("SUITE", positionals, SUITES);
checkChoices("--runtime", options.runtime, RUNTIMES);
if (!(Number(options.scale) > 0)) {
  throw new RangeError(`--scale must be a positive number, but got ${options.scale}.`);
}

if (options.build) {
  runTool("sh", "scripts/prepare.sh");
  runTool("bun", "scripts/compile.ts");
}
mkdirSync(RESULTS_DIRECTORY, { recursive: true });
publishSection("environment", describeEnvironment());
const failures: string[] = [];
for (const suite of positionals.length > 0 ? positionals : SUITES) {
  for (const runtime of options.runtime as Runtime[]) {
    if (!runSuite(suite, runtime)) failures.push(`${suite} on ${runtime}`);
  }
  publishSection(suite, formatTable(suite));
}
console.error(
  `Finished in ${Math.round(process.uptime())} s. Failed: ${failures.join(", ") || "none"}.`,
);
process.exitCode = failures.length > 0 ? 1 : 0;

function checkChoices(name: string, values: string[], choices: string[]): void {
  const invalid = values.find((value) => !choices.includes(value));
  if (invalid !== undefined) {
    throw new TypeError(`${name} must be one of ${choices.join(", ")}, but got ${invalid}.`);
  }
}

/** Runs a command in the project root, and returns its trimmed stdout. */
function runTool(program: string, ...args: string[]): string {
  return execFileSync(program, args, { cwd: getProjectPath(), encoding: "utf8" })
    .trim();
}

function getResultsPath(suite: string, runtime: Runtime): string {
  return `${RESULTS_DIRECTORY}/${suite}.${runtime}.jsonl`;
}

/** Returns whether every measurement of the suite succeeded. */
function runSuite(suite: string, runtime: Runtime): boolean {
  const resultsPath = getResultsPath(suite, runtime);
  writeFileSync(resultsPath, "");
  const [program, ...flags] = RUNTIME_COMMANDS[runtime];
  const start = performance.now();
  const { status, error } = spawnSync(program, [
    ...flags,
    getProjectPath("bench/measure.ts"),
    suite,
    resultsPath,
  ], {
    env: { ...process.env, BENCH_SCALE: options.scale },
    stdio: ["ignore", "inherit", "inherit"],
    timeout: SUITE_TIMEOUT_MS,
    killSignal: "SIGKILL",
  });
  const seconds = Math.round((performance.now() - start) / 1000);
  const outcome = status === 0 ? "ok" : `FAILED (${error?.message ?? `exit code ${status}`})`;
  console.error(`${suite} on ${runtime}: ${outcome}, ${seconds} s`);
  return status === 0;
}

function readRows(suite: string, runtime: Runtime): Row[] {
  const path = getResultsPath(suite, runtime);
  if (!existsSync(path)) return [];
  return readFileSync(path, "utf8").split("\n").filter(Boolean).map((line) => JSON.parse(line));
}

function formatTable(suite: string): string {
  const columns = RUNTIMES.map((runtime) =>
    new Map(readRows(suite, runtime).map((row) => [`${row.work} | ${row.against ?? ""}`, row]))
  );
  const labels = new Set(columns.flatMap((rows) => [...rows.keys()]));
  return [
    "| Operation | Compared with | Deno | Bun | Node |",
    "| --- | --- | --- | --- | --- |",
    ...labels.values().map((label) =>
      `| ${label} | ${columns.map((rows) => formatCell(rows.get(label))).join(" | ")} |`
    ),
  ].join("\n");
}

function formatCell(row: Row | undefined): string {
  if (!row) return "not measured";
  const { ours, theirs, unit } = row;
  if (theirs === undefined) return `${formatNumber(ours, 3)} ${unit}`;
  const ratio = formatNumber(unit.endsWith("/s") ? ours / theirs : theirs / ours, 2);
  const figures = `(${formatNumber(ours, 3)} vs ${formatNumber(theirs, 3)} ${unit})`;
  return Number(ratio) < 1 ? `**${ratio}x** ${figures}` : `${ratio}x ${figures}`;
}

function formatNumber(value: number, maximumSignificantDigits: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits });
}

function describeEnvironment(): string {
  const getVersion = (program: string, flag = "--version") =>
    /\d+\.[\w.]+/.exec(runTool(program, flag))![0];
  const readManifest = (directory: string) =>
    JSON.parse(readFileSync(getProjectPath(`${directory}/package.json`), "utf8"));
  const packages = [
    ...Object.keys(readManifest("bench").dependencies).map((name) => `bench/node_modules/${name}`),
    "node_modules/@xterm/headless",
  ].map(readManifest).map(({ name, version }) => `\`${name}\` ${version}`);
  return [
    `- Machine: ${availableParallelism()} cores, ${type()} ${machine()}.`,
    `- Runtimes: Deno ${getVersion("deno")}, Bun ${getVersion("bun")}, Node ${getVersion("node")}.`,
    `- Peers: tmux ${getVersion(getCurrentRelease("tmux"), "-V")}, ${packages.join(", ")}.`,
  ].join("\n");
}

/** Prints a section. With `--write`, it also replaces the text between the section's markers. */
function publishSection(name: string, markdown: string): void {
  console.log(`\n${markdown}\n`);
  if (!options.write) return;
  const pattern = new RegExp(`(<!-- bench:${name} -->).*?(<!-- /bench -->)`, "s");
  const page = readFileSync(PAGE_PATH, "utf8");
  if (!pattern.test(page)) {
    throw new Error(`${PAGE_PATH} has no <!-- bench:${name} --> marker.`);
  }
  writeFileSync(
    PAGE_PATH,
    page.replace(pattern, (_, start, end) => `${start}\n\n${markdown}\n\n${end}`),
  );
  runTool("deno", "fmt", "--quiet", PAGE_PATH);
}

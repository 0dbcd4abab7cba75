// `npm run soak [-- --short] [-- PART…]`: long runs that look for leaks, losses and starvation.
// Each part runs in a process of its own, on Deno and then on Bun, under a cap on time and memory.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import process from "node:process";
import { parseArgs } from "node:util";
import { getProjectPath } from "../support/runtime.ts";

const MAX_MEGABYTES = 2000;
const { values: { short, runtime: runtimes }, positionals } = parseArgs({
  options: {
    short: { type: "boolean" },
    runtime: { type: "string", multiple: true, default: ["deno", "bun"] },
  },
  allowPositionals: true,
});
const maxSeconds = short ? 180 : 1200;

const RUNNERS = {
  deno: { script: ["run", "-A", "--v8-flags=--expose-gc"], test: ["test", "-A", "--no-check"] },
  bun: { script: [], test: ["test", "--timeout", `${maxSeconds * 1000}`] },
};
const script = (file, ...args) => ({ script }) => [...script, `test/soak/${file}`, ...args];
const PARTS = {
  spawns: script("spawns.ts", "posix_spawn", short ? 3000 : 100_000),
  forks: script("spawns.ts", "forkpty", short ? 300 : 5000),
  crowd: script("crowd.ts", short ? 200 : 1000, short ? 2 : 20),
  features: script("features.ts", short ? 300 : 10_000),
  fuzz: ({ test }) => [...test, ...propertyTests()],
};

const parts = positionals.length > 0 ? positionals : Object.keys(PARTS);
for (const [names, known] of [[parts, PARTS], [runtimes, RUNNERS]]) {
  const unknown = names.find((name) => !Object.hasOwn(known, name));
  if (unknown) throw new Error(`Expected ${Object.keys(known).join(" or ")}, not ${unknown}.`);
}
for (const runtime of runtimes) {
  for (const part of parts) {
    const start = performance.now();
    const { failure, peak, output } = await capped(runtime, PARTS[part](RUNNERS[runtime]));
    const seconds = Math.round((performance.now() - start) / 1000);
    console.log(`${runtime} ${part}: ${failure ?? "ok"} (${seconds} s, ${peak} MB at most)`);
    if (failure || part !== "fuzz") console.log(output.replace(/^(?=.)/gm, "  ").trimEnd());
    if (failure) process.exitCode = 1;
  }
}

function propertyTests() {
  return readdirSync(getProjectPath("test"), { recursive: true })
    .filter((file) => file.endsWith(".test.ts"))
    .map((file) => `./test/${file}`)
    .filter((file) => readFileSync(getProjectPath(file), "utf8").includes('"fast-check"'));
}

async function capped(program, args) {
  const env = { ...process.env, LIVEPTY_FUZZ_RUNS: short ? "300" : "5000" };
  const child = spawn(program, args.map(String), { cwd: getProjectPath(), env });
  const result = { failure: undefined, peak: 0, output: "" };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => result.output += text);
  }
  const deadline = performance.now() + maxSeconds * 1000;
  const guard = setInterval(() => {
    result.peak = Math.max(result.peak, getMegabytes(child.pid));
    if (result.peak > MAX_MEGABYTES) result.failure ??= `FAILED: past ${MAX_MEGABYTES} MB`;
    if (performance.now() > deadline) result.failure ??= `FAILED: past ${maxSeconds} s`;
    if (result.failure) child.kill("SIGKILL");
  }, 250);
  const [code, signal] = await once(child, "close");
  clearInterval(guard);
  if (code !== 0) result.failure ??= `FAILED with ${code ?? signal}`;
  return result;
}

function getMegabytes(pid) {
  try {
    return Math.round(execFileSync("ps", ["-o", "rss=", "-p", `${pid}`]) / 1000);
  } catch {
    return 0;
  }
}

// `deno run -A bench/agent.ts [TASK…] [DRIVER…] [--show]`: does an agent's tasks with livepty's MCP
// server, tuistory and tmux, checks each outcome, and prints what each cost.
import { spawnSync } from "node:child_process";
import process from "node:process";
import { isolateCommand } from "../test/support/coding_agents.ts";
import { CURRENT_RELEASES_PATH } from "../test/support/programs.ts";
import { getScriptCommand } from "../test/support/runtime.ts";
import { createTempDirectory } from "../test/support/temp_directory.ts";
import type { Call } from "./agent/driver.ts";
import { livepty } from "./agent/livepty.ts";
import { tmux, tmuxCleared, tuistory } from "./agent/peers.ts";
import { TASKS } from "./agent/tasks.ts";

const DRIVERS = { livepty, tuistory, tmux, "tmux-cleared": tmuxCleared };
const words = process.argv.slice(2);

// The tasks start servers and a coding agent, and tuistory ends whatever holds its port.
if (!process.env.BENCH_ISOLATED) {
  const [program, ...args] = isolateCommand(getScriptCommand("bench/agent.ts", ...words));
  const env = { ...process.env, BENCH_ISOLATED: "1" };
  process.exit(spawnSync(program, args, { stdio: "inherit", env }).status);
}

/** The entries that the arguments name, or all if they name none. */
function chosen<T>(table: Record<string, T>): [string, T][] {
  const named = Object.entries(table).filter(([name]) => words.includes(name));
  return named.length > 0 ? named : Object.entries(table);
}

function summary(calls: Call[]): string {
  const sum = (of: (call: Call) => number) => calls.reduce((total, call) => total + of(call), 0);
  const characters = sum(({ reply }) => reply.length).toLocaleString("en");
  const seconds = (sum(({ milliseconds }) => milliseconds) / 1000).toFixed(1);
  return `${sum(({ commands }) => commands)} / ${calls.length} / ${characters} / ${seconds}`;
}

const drivers = chosen(DRIVERS);
const totals = drivers.map((): Call[] => []);
console.log("Each cell: calls / round trips with calls chained / characters returned / seconds\n");
console.log(`| Task | ${drivers.map(([name]) => name).join(" | ")} |`);
console.log(`|${" --- |".repeat(drivers.length + 1)}`);
for (const [name, task] of chosen(TASKS)) {
  const cells = [];
  for (const [index, [, open]] of drivers.entries()) {
    using home = createTempDirectory();
    const env = { HOME: home.path, PATH: CURRENT_RELEASES_PATH, LANG: "C.UTF-8", SHELL: "bash" };
    await using driver = await open(home.path, env);
    try {
      await task(driver, home.path);
      cells.push(summary(driver.calls));
      totals[index].push(...driver.calls);
    } catch (error) {
      console.error(error);
      cells.push("**failed**");
      process.exitCode = 1;
    }
    if (!words.includes("--show")) continue;
    for (const { request, reply } of driver.calls) console.log(`\n> ${request}\n${reply}`);
  }
  console.log(`| ${name} | ${cells.join(" | ")} |`);
}
console.log(`| All | ${totals.map(summary).join(" | ")} |`);

import assert from "node:assert/strict";
import { test } from "node:test";
import { run, transcript } from "../../mod.ts";
import { getScriptCommand } from "../support/runtime.ts";
import { createTempDirectory } from "../support/temp_directory.ts";

async function runTasks(...tasks) {
  using directory = createTempDirectory();
  const command = getScriptCommand("examples/task_runner.ts", ...tasks);
  const { stdout, exitCode } = await run(command, {
    cwd: directory.path,
    size: { rows: 9, cols: 200 },
  });
  const linesOf = (n) =>
    transcript(stdout).filter((line) => line.startsWith(`[${n}] `)).map((line) => line.slice(4));
  return { stdout, exitCode, lines: tasks.map((_, index) => linesOf(index + 1)) };
}

const AFTER_OTHER = "until [ -e up ]; do sleep 0.02; done;";

test("the task runner example runs tasks side by side, with their colours", async () => {
  const { stdout, exitCode, lines } = await runTasks(
    String.raw`${AFTER_OTHER} printf '10%%\r100%%\n'`,
    String.raw`test -t 1 && printf '\033[31mred\033[0m\n'; touch up`,
  );
  assert.deepEqual([exitCode, lines], [0, [["100%", "ended: 0"], ["red", "ended: 0"]]]);
  assert.ok(stdout.includes("31mred"));
});

test("a question fails its task, and stops the others", async () => {
  const { exitCode, lines: [asker, server] } = await runTasks(
    `${AFTER_OTHER} printf 'Sure? '; read x`,
    "echo listening; touch up; exec sleep 1000",
  );
  assert.equal(exitCode, 1);
  assert.match(asker.at(-1), /waited for input: Sure\?$/);
  assert.match(server.join("\n"), /^listening\n.*cancelled/);
});

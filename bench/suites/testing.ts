// One suite of 20 tests on the test kit and on its peers, each as a whole process.
import { spawnSync } from "node:child_process";
import process from "node:process";
import { getProjectPath, getScriptCommand } from "../../test/support/runtime.ts";
import { createTempDirectory } from "../../test/support/temp_directory.ts";
import { type Row, scaleCount, type Suite } from "../harness.ts";

const SCENARIO_COUNT = scaleCount(20);
const PEERS = [{ against: "tui-test", script: "tui_test.mjs" }, {
  against: "tuistory",
  script: "tuistory.mjs",
}];

export default [measureScenarios] satisfies Suite;

async function* measureScenarios(): AsyncIterable<Row> {
  const command = getScriptCommand("bench/testing/livepty.ts");
  const ours = measureSeconds(command);
  using home = createTempDirectory();
  for (const { script, ...peer } of PEERS) {
    const theirs = measureSeconds(["node", script], { HOME: home.path });
    yield {
      work: `${SCENARIO_COUNT} tests of Ink, clack, fzf and vim`,
      ...peer,
      unit: "s",
      ours,
      theirs,
    };
  }
}

/** A peer sometimes loses a key. The time of a test that fails for that reason is subtracted. */
function measureSeconds([program, ...args]: string[], env = {}): number {
  // Each contender starts with an empty cache for the programs that run on Bun.
  using cache = createTempDirectory();
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(program, [...args, `${SCENARIO_COUNT}`], {
    cwd: getProjectPath("bench/testing"),
    env: {
      ...process.env,
      CI: undefined,
      LANG: "C.UTF-8",
      BUN_RUNTIME_TRANSPILER_CACHE_PATH: cache.path,
      ...env,
    },
    encoding: "utf8",
  });
  let elapsedMs = performance.now() - start;
  if (status !== 0) throw new Error(stdout + stderr);
  for (const [line, durationMs] of stdout.matchAll(/✘.*\((\d+)ms\)/g)) {
    console.error(`${args[0]}: ${line}`);
    elapsedMs -= Number(durationMs);
  }
  return elapsedMs / 1000;
}

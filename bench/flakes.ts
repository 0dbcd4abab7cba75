// `npm run bench:flakes [RUNS]`: runs the test kit's 20 scenarios 100 times with every core loaded,
// and counts the failures. Several run at once, which is the load.
import { availableParallelism } from "node:os";
import process from "node:process";
import { runScenario } from "../test/testing/run_scenario.ts";
import { SCENARIOS } from "../test/testing/scenarios.mjs";

const runs = Number(process.argv[2] ?? 100);
const queue = Array.from({ length: runs }, () => Object.keys(SCENARIOS)).flat();
const total = queue.length;
let failures = 0;

async function runWorker() {
  for (let title; (title = queue.shift());) {
    await runScenario(title).catch((error) =>
      console.log(`${++failures}. ${title}: ${error.message}\n`)
    );
  }
}

await Promise.all(
  Array.from({ length: 2 * availableParallelism() }, runWorker),
);
console.log(
  `${failures} of ${total} tests failed, in ${Math.round(performance.now() / 1000)} s.`,
);
process.exitCode = failures > 0 ? 1 : 0;

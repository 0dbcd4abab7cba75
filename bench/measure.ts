// `measure.ts SUITE OUTPUT_PATH`: runs one suite on this runtime, and appends each row to
// OUTPUT_PATH as a line of JSON. It exits with 1 if any measurement failed.
import { appendFileSync } from "node:fs";
import process from "node:process";
import type { Suite } from "./harness.ts";

const [suiteName, outputPath] = process.argv.slice(2);
const suite: Suite = (await import(`./suites/${suiteName}.ts`)).default;
let exitCode = 0;
for (const measure of suite) {
  try {
    for await (const row of measure()) {
      appendFileSync(outputPath, `${JSON.stringify(row)}\n`);
    }
  } catch (error) {
    console.error(`${suiteName}: ${measure.name} failed:`, error);
    exitCode = 1;
  }
}
// A failed measurement can leave handles open.
process.exit(exitCode);

import process from "node:process";
import { fileURLToPath } from "node:url";

/** The runtime that the suite is running on. */
export const runtime = process.versions.bun ? "bun" : process.versions.deno ? "deno" : "node";

/** The absolute path of a file of the project. */
export const getProjectPath = (path = "") =>
  fileURLToPath(new URL(`../../${path}`, import.meta.url));

const FLAGS = {
  deno: ["run", "-A", "--config", getProjectPath("deno.json")],
  bun: [],
  // By Bun's condition, the package's own name leads to the source and not to lib/.
  node: ["--conditions=bun", "--disable-warning=ExperimentalWarning"],
};

/** The command that runs a script of the project on this runtime. */
export const getScriptCommand = (path, ...args) => [
  process.execPath,
  ...FLAGS[runtime],
  getProjectPath(path),
  ...args,
];

/** The arguments that make each runtime run a test file. */
export const TEST_FLAGS = {
  deno: ["test", "-A", "--no-check", "--config", getProjectPath("deno.json")],
  bun: ["test", "--timeout", "120000"],
  node: [...FLAGS.node, "--test-reporter=spec"],
};

/** The command that runs a test file of the project under this runtime's runner. */
export const getTestCommand = (
  path,
) => [process.execPath, ...TEST_FLAGS[runtime], getProjectPath(path)];

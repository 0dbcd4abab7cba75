import { getProjectPath, runtime } from "../test/support/runtime.ts";

/** The command that runs a script on each runtime. */
export const RUNTIME_COMMANDS = {
  deno: ["deno", "run", "-A", "--config", getProjectPath("deno.json")],
  bun: ["bun"],
  node: ["node", "--conditions=bun", "--disable-warning=ExperimentalWarning"],
};

/**
 * Returns the path of the file that a user on this runtime loads for a module. On Node that is the
 * compiled JavaScript, whose load time does not include type stripping.
 *
 * @param sourcePath The module's path from the project root.
 */
export function getPublishedPath(sourcePath: string): string {
  return getProjectPath(
    runtime === "node" ? `lib/${sourcePath.replace(/\.ts$/, ".js")}` : sourcePath,
  );
}

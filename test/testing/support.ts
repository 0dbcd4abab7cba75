import process from "node:process";
import { launch } from "../../src/testing/mod.ts";
import { createTempDirectory } from "../support/temp_directory.ts";

/** For an assertion that is meant to fail, about a screen that is already drawn. */
export const SHORT_TIMEOUT = { timeout: 50 };

/**
 * Launches a bash launchScript, with a timeout for a loaded machine and a `directory` for its
 * reports.
 */
export async function launchScript(text, options = {}) {
  const directory = createTempDirectory();
  const app = await launch(["bash", "-c", text], {
    timeout: 30_000,
    reports: directory.path,
    ...options,
  });
  return Object.assign(app, {
    directory: directory.path,
    [Symbol.asyncDispose]: () => app.close().then(directory[Symbol.dispose]),
  });
}

/** Like `launchScript`, but waits until the script has settled. */
export async function launchSettled(text, options) {
  const app = await launchScript(text, options);
  await app.settle();
  return app;
}

/** Sets variables of the host until the end of a `using` scope. */
export function setHostEnv(variables) {
  const apply = (values) => {
    for (const [name, value] of Object.entries(values)) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  };
  const before = Object.fromEntries(
    Object.keys(variables).map((name) => [name, process.env[name]]),
  );
  apply(variables);
  return { [Symbol.dispose]: () => apply(before) };
}

import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { keepNoLibraryOpen } from "../../ffi/deno.ts";
import { checkObject, checkString } from "../base/checks.ts";
import type { Command } from "../pty/types.ts";
import { SessionCore } from "../session/session.ts";
import { launchForSession } from "../session/spawn.ts";
import { createApp } from "./app.ts";
import { isRunnerVariable, useRealClock } from "./runner.ts";
import type { App, LaunchOptions } from "./types.ts";

type Environment = Record<string, string | undefined>;

/** Shorter than the 5 s that Bun, vitest and jest allow a test. */
const DEFAULT_TIMEOUT_MS = 3500;

/** Variables that reveal CI or a user's preferences to a program. */
const HOST_VARIABLE = new RegExp(
  "^(?:(?:CI|CONTINUOUS_INTEGRATION|BUILD_ID|BUILD_NUMBER|RUN_ID|GITHUB_ACTIONS|GITLAB_CI|" +
    "CIRCLECI|TRAVIS|BUILDKITE|TF_BUILD|JENKINS_URL|TEAMCITY_VERSION|NO_COLOR|FORCE_COLOR|" +
    "LANGUAGE|ZDOTDIR|INPUTRC|HISTFILE|EDITOR|VISUAL|PAGER|LESS|LS_COLORS)$|" +
    "CI_|CLICOLOR|LC_|XDG_(?!RUNTIME)|FZF_)",
);

/**
 * Node writes no coverage if a signal kills it, as `close` does with SIGHUP. This preloaded module
 * writes it, then raises the signal again unless the program has its own handler.
 */
const COVERAGE_MODULE = `process.once("SIGHUP", () => {
  process.getBuiltinModule("node:v8").takeCoverage();
  if (process.listenerCount("SIGHUP") === 0) process.kill(process.pid, "SIGHUP");
});`;

/**
 * Starts a program for a test, in an environment that is the same on every machine: 24×80, a UTF-8
 * locale, UTC, an empty `HOME`, and no variables of CI or of the test runner.
 *
 * @example
 * ```ts
 * import { expect, launch } from "@livepty/livepty/testing";
 *
 * await using app = await launch(["date", "+%Z"]);
 * await expect(app.getByText("UTC")).toBeVisible();
 * ```
 *
 * @param command The program and its arguments.
 * @param options The options of `spawn`, and `reports`. `size` and `env` override the defaults.
 * @returns The running program. Close it, or declare it with `await using`.
 * @throws {SpawnError} If the program cannot be started.
 */
export async function launch(command: Command, options: LaunchOptions = {}): Promise<App> {
  checkObject("options", options);
  const {
    env = {},
    timeout = Number(process.env.LIVEPTY_TIMEOUT) || DEFAULT_TIMEOUT_MS,
    reports = process.env.LIVEPTY_REPORTS,
  } = options;
  checkObject("env", env);
  if (reports !== undefined) checkString("reports", reports);

  keepNoLibraryOpen();
  useRealClock();
  const home = env.HOME ?? realpathSync(mkdtempSync(join(tmpdir(), "livepty-home-")));
  const removeHome = () => {
    if (home !== env.HOME) rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  };
  const overrides = { ...getFixedEnvironment(), ...env, HOME: home };
  const coverage = getCoverageEnvironment({
    ...(options.clearEnv ? {} : process.env),
    ...overrides,
  });
  const spawnOptions = { ...options, timeout, env: { ...overrides, ...coverage } };
  try {
    const launched = await launchForSession(command, spawnOptions, ["reports"]);
    const core = new SessionCore(launched, spawnOptions);
    return createApp(core, { command, home, reportDirectory: reports, removeHome });
  } catch (error) {
    removeHome();
    throw error;
  }
}

function getFixedEnvironment(): Environment {
  const isMac = process.platform === "darwin";
  const removed = Object.entries(process.env)
    .filter(([name, value]) => HOST_VARIABLE.test(name) || isRunnerVariable(name, value));
  const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), isMac ? "Library/Caches" : ".cache");
  return {
    ...Object.fromEntries(removed.map(([name]) => [name, undefined])),
    LANG: isMac ? "en_US.UTF-8" : "C.UTF-8",
    TZ: "UTC",
    // The default is 1 s, which each negative assertion would wait for as if it were a debounce.
    BUN_GC_TIMER_INTERVAL: "60000",
    // Otherwise each new home would make Deno download its modules, and Bun transpile them, again.
    BUN_RUNTIME_TRANSPILER_CACHE_PATH: process.env.BUN_RUNTIME_TRANSPILER_CACHE_PATH ??
      join(cache, "bun/@t@"),
    DENO_DIR: process.env.DENO_DIR ?? join(cache, "deno"),
  };
}

function getCoverageEnvironment({ NODE_V8_COVERAGE, NODE_OPTIONS = "" }: Environment): Environment {
  if (!NODE_V8_COVERAGE) return {};
  const preload = `--import=data:text/javascript,${encodeURIComponent(COVERAGE_MODULE)}`;
  return { NODE_OPTIONS: `${NODE_OPTIONS} ${preload}`.trimStart() };
}

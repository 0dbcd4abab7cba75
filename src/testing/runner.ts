// Integration with the test runner that is in use. It is found through its globals, so that none is
// a dependency and a test needs no setup. If a runner changes them, only these extras are lost.
import { performance } from "node:perf_hooks";
import process from "node:process";
import { clearTimeout, setTimeout } from "node:timers";
import { libc } from "../../ffi/libc.ts";
import { clock } from "../base/clock.ts";

type AsyncHook = () => Promise<void>;
type BunTest = { onTestFinished(hook: AsyncHook): void };
type JestEventHandler = (event: { name: string; test: { errors: unknown[] } }) => Promise<void>;

interface RunnerGlobals {
  __vitest_worker__?: {
    config?: { snapshotOptions?: { updateSnapshot?: string } };
    current?: { context?: { onTestFailed?(hook: AsyncHook): void } };
  };
  [JEST_MATCHERS]?: { state?: { snapshotState?: { _updateSnapshot?: string } } };
  [JEST_EVENT_HANDLERS]?: JestEventHandler[];
}

const JEST_MATCHERS: unique symbol = Symbol.for("$$jest-matchers-object");
const JEST_EVENT_HANDLERS: unique symbol = Symbol.for("EVENT_HANDLERS");
const globals = globalThis as RunnerGlobals;

const RUNNER_VARIABLE =
  /^(?:VITEST(?:_|$)|(?:JEST|NODE_TEST|BUN_TEST)_WORKER_ID$|NODE_TEST_CONTEXT$)/;
/** vitest copies `import.meta.env` into the environment, under names that others use too. */
const VITEST_VARIABLE = /^(?:TEST|MODE|DEV|PROD|SSR|FORCE_TTY)$/;

const CLOCK_MONOTONIC = process.platform === "darwin" ? 6 : 1;
let usesRealClock = false;

/** Whether the test runner, and not the user, set this environment variable. */
export function isRunnerVariable(name: string, value: string | undefined): boolean {
  if (RUNNER_VARIABLE.test(name) || (name === "NODE_ENV" && value === "test")) return true;
  return "VITEST" in process.env &&
    (VITEST_VARIABLE.test(name) || (name === "BASE_URL" && value === "/"));
}

/** Whether the runner was started with its flag for updating snapshots. */
export function isUpdatingSnapshots(): boolean {
  const mode = globals.__vitest_worker__?.config?.snapshotOptions?.updateSnapshot ??
    globals[JEST_MATCHERS]?.state?.snapshotState?._updateSnapshot;
  return mode === "all" || process.execArgv.includes("--test-update-snapshots");
}

/**
 * Points `clock` at sources that stay real even if fake timers were installed before this library
 * was loaded. Bun's fake timers freeze every JavaScript clock, so there it reads libc's.
 */
export function useRealClock(): void {
  if (usesRealClock) return;
  usesRealClock = true;
  const now = process.versions.bun ? createLibcClock() : performance.now.bind(performance);
  Object.assign(clock, { now, setTimeout, clearTimeout });
}

function createLibcClock(): () => number {
  const time = new BigInt64Array(2);
  const read = () => {
    libc.clock_gettime(CLOCK_MONOTONIC, time);
    return Number(time[0]) * 1e3 + Number(time[1]) / 1e6;
  };
  // Sessions that are already running have timestamps from the previous source.
  const origin = read() - clock.now();
  return () => read() - origin;
}

/**
 * Adds an error to the runner's output if the current test ends before the result is disposed,
 * which is what happens when the runner's timeout expires during one of our waits.
 *
 * @param createError Describes the pending wait.
 */
export function reportIfTestEnds(createError: () => Promise<Error>): Disposable {
  let isPending = true;
  const createHook = (report: (error: Error) => void): AsyncHook => async () => {
    if (!isPending) return;
    isPending = false;
    report(await createError());
  };
  // Printed and not thrown, because these hooks also run after a test that has passed.
  const printError = createHook((error) => console.error(error.message));
  const onJestEvent: JestEventHandler = async ({ name, test }) => {
    if (name === "test_fn_failure") await createHook((error) => test.errors.push(error))();
  };

  const jestHandlers = globals[JEST_EVENT_HANDLERS];
  try {
    if (jestHandlers) jestHandlers.push(onJestEvent);
    else if (globals.__vitest_worker__) {
      globals.__vitest_worker__.current?.context?.onTestFailed?.(createHook((error) => {
        throw error;
      }));
    } else if (process.versions.bun) {
      (process.getBuiltinModule("bun:test") as BunTest).onTestFinished(printError);
    } else if (process.env.NODE_TEST_CONTEXT) {
      const context = process.getBuiltinModule("node:test").getTestContext();
      if (context && "after" in context) context.after(printError);
    }
  } catch {
    // No test is running, or tests run concurrently and the runner cannot tell which is ours.
  }
  return {
    [Symbol.dispose]() {
      isPending = false;
      jestHandlers?.splice(jestHandlers.indexOf(onJestEvent), 1);
    },
  };
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { createInterface } from "node:readline";
import { getProjectPath, runtime } from "../../test/support/runtime.ts";

const FLAGS = {
  deno: ["run", "-A", "--v8-flags=--expose-gc"],
  bun: [],
  node: ["--expose-gc", "--conditions=bun", "--disable-warning=ExperimentalWarning"],
};

const RUNTIMES = {
  livepty: [process.execPath, ...FLAGS[runtime]],
  livepty_node_pty: [process.execPath, ...FLAGS[runtime]],
  node_pty: ["node"],
  zigpty: ["node"],
  bun_terminal: ["bun"],
};

/** A running `contender.js`. */
export interface Contender extends AsyncDisposable {
  /** Resolves with the result of one of its jobs. */
  runJob<Result = number>(job: string, ...args: unknown[]): Promise<Result>;
}

/** Starts a library on its runtime. livepty runs on the current one. */
export function startContender(library: keyof typeof RUNTIMES): Contender {
  const [program, ...flags] = RUNTIMES[library];
  const child = spawn(program, [...flags, getProjectPath("bench/pty/contender.js"), library], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const results = createInterface({ input: child.stdout })
    [Symbol.asyncIterator]();
  return {
    async runJob(...job) {
      child.stdin.write(`${JSON.stringify(job)}\n`);
      const { done, value } = await results.next();
      if (done) throw new Error(`${library} exited during the job ${job[0]}.`);
      return JSON.parse(value);
    },
    async [Symbol.asyncDispose]() {
      child.stdin.end();
      await exited;
    },
  };
}

// The command line: the single-file executable, and the package's entry point on this runtime.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import process from "node:process";
import { connect } from "../../test/mcp/connect.ts";
import { findFreePort } from "../../test/support/api_server.ts";
import { getProjectPath, runtime } from "../../test/support/runtime.ts";
import { createTempDirectory } from "../../test/support/temp_directory.ts";
import { waitUntil } from "../../test/support/wait_until.ts";
import { compareDurations, type Row, scaleCount, type Suite } from "../harness.ts";
import { getPublishedPath, RUNTIME_COMMANDS } from "../runtimes.ts";
import { BASH, compareStep } from "../step/compare_step.ts";

/** Runs a program with these arguments, and returns its stdout. */
type RunProgram = (...args: string[]) => string;

const EXECUTABLE_PATH = getProjectPath("dist/livepty");
const ROUND_COUNT = 40;

export default [
  measureSend,
  measureMcp,
  measurePackageSend,
  measureStartup,
  measureScreen,
  measureLargeInputs,
] satisfies Suite;

function bindProgram([program, ...leadingArgs]: string[], env = {}): RunProgram {
  const options = { env: { ...process.env, ...env }, encoding: "utf8" } as const;
  return (...args) => execFileSync(program, [...leadingArgs, ...args], options);
}

/** Starts a private daemon with a bash session `sh`. Disposal stops every session in `ids`. */
function startDaemon(command = [EXECUTABLE_PATH]): Disposable & { run: RunProgram; ids: string[] } {
  const directory = createTempDirectory();
  const run = bindProgram(command, { XDG_RUNTIME_DIR: directory.path });
  const ids = ["sh"];
  run("start", "sh", "--", ...BASH.command);
  return {
    run,
    ids,
    [Symbol.dispose]() {
      run("stop", ...ids);
      directory[Symbol.dispose]();
    },
  };
}

async function compareSend(work: string, command?: string[]): Promise<Row> {
  using daemon = startDaemon(command);
  return await compareStep(work, (line) => daemon.run("send", "sh", "--submit", line));
}

async function* measureSend(): AsyncIterable<Row> {
  yield await compareSend("a step by `livepty send`");
}

async function* measurePackageSend(): AsyncIterable<Row> {
  const command = [...RUNTIME_COMMANDS[runtime], getPublishedPath("src/cli/main.ts")];
  yield await compareSend("a step by `livepty send`, from the package", command);
}

async function* measureMcp(): AsyncIterable<Row> {
  await using mcp = await connect({ program: [EXECUTABLE_PATH] });
  await mcp.call("start", { id: "sh", command: BASH.command });
  yield await compareStep(
    "a step through `livepty mcp`",
    (submit) => mcp.call("send", { id: "sh", actions: [{ submit }] }),
  );
}

async function* measureStartup(): AsyncIterable<Row> {
  const runLivepty = bindProgram([EXECUTABLE_PATH]);
  yield await compareDurations(
    "`livepty run -- true`",
    () => runLivepty("run", "--", "true"),
    "`script -qec true`",
    bindProgram(["script", "-qec", "true", "/dev/null"]),
    ROUND_COUNT,
  );
  using directory = createTempDirectory();
  const emptyPath = `${directory.path}/empty`;
  writeFileSync(`${emptyPath}.ts`, "");
  execFileSync("bun", [getProjectPath("scripts/compile.ts"), emptyPath, `${emptyPath}.ts`]);
  yield await compareDurations(
    "`livepty --version`",
    () => runLivepty("--version"),
    "an empty Bun executable",
    bindProgram([emptyPath]),
    ROUND_COUNT,
  );
}

async function* measureScreen(): AsyncIterable<Row> {
  using daemon = startDaemon();
  await using cleanup = new AsyncDisposableStack();
  const runTuistory = await startTuistory(cleanup);
  runTuistory("launch", BASH.command.join(" "), "-s", "sh", "--background");
  yield await compareDurations(
    "`livepty screen`",
    () => daemon.run("screen", "sh"),
    "`tuistory snapshot --immediate`",
    () => runTuistory("snapshot", "-s", "sh", "--immediate"),
    10,
  );
}

async function* measureLargeInputs(): AsyncIterable<Row> {
  using daemon = startDaemon();
  const { run, ids } = daemon;
  run("start", "log", "--wait", "end", "--", "sh", "-c", `seq ${scaleCount(1e6)}; echo end; cat`);
  ids.push("log");
  while (ids.length < scaleCount(50)) {
    const id = `cat${ids.length}`;
    run("start", id, "--", "cat");
    ids.push(id);
  }
  for (const line of ["history log -n 20", "ls", "wait --any"]) {
    yield await compareDurations(
      `\`livepty ${line}\`, with 50 sessions and a million lines`,
      () => run(...line.split(" ")),
      "`livepty screen`",
      () => run("screen", "sh"),
      15,
    );
  }
}

/** Starts a private daemon on a free port, since tuistory kills any process on its default port. */
async function startTuistory(cleanup: AsyncDisposableStack): Promise<RunProgram> {
  const directory = cleanup.use(createTempDirectory());
  const port = await findFreePort();
  const cliPath = getProjectPath("bench/node_modules/tuistory/dist/cli.js");
  const env = { TUISTORY_PORT: `${port}`, TUISTORY_LOG_FILE_PATH: `${directory.path}/log` };
  const daemon = spawn("bun", [cliPath], {
    env: { ...process.env, ...env, TUISTORY_RELAY: "1" },
    stdio: "ignore",
  });
  const exited = once(daemon, "exit");
  cleanup.defer(async () => void (daemon.kill() && await exited));
  await waitUntil(() => fetch(`http://127.0.0.1:${port}/version`).then((r) => r.text(), () => ""));
  // It starts faster on Bun than on Node.
  return bindProgram(["bun", cliPath], env);
}

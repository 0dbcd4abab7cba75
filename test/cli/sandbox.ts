import { spawn as spawnProcess } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import process from "node:process";
import { spawn } from "../../mod.ts";
import { getScriptCommand } from "../support/runtime.ts";
import { createTempDirectory } from "../support/temp_directory.ts";
import { waitUntil } from "../support/wait_until.ts";

/** The command that runs livepty from source on this runtime. */
export const FROM_SOURCE = getScriptCommand("src/cli/main.ts");

/** Creates a working directory and a private daemon for livepty. Disposal removes both. */
export function createSandbox({ program = FROM_SOURCE, env: extra = {} } = {}) {
  const root = createTempDirectory();
  const path = `${root.path}/work`;
  mkdirSync(path);
  const cache = process.env.XDG_CACHE_HOME ?? `${homedir()}/.cache`;
  const home = { HOME: root.path, XDG_CACHE_HOME: cache };
  const env = { ...process.env, ...home, XDG_RUNTIME_DIR: root.path, SHELL: "bash", ...extra };
  const runtimeDirectory = `${root.path}/livepty`;

  /** Starts livepty on pipes. `ended` has its exit code and all that it wrote. */
  function start(args, options = {}) {
    const child = spawnProcess(program[0], [...program.slice(1), ...args], {
      cwd: options.cwd ?? path,
      env: { ...env, ...options.env },
    });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => output[name] += text);
    }
    child.stdin.on("error", () => {});
    const ended = once(child, "close").then(([code]) => ({ code, ...output }));
    // After `child.kill`, Deno reports that signal in place of the exit code.
    const signal = (name) => process.kill(child.pid, name);
    return { child, output, ended, signal, [Symbol.dispose]: () => child.kill() };
  }

  /** Runs livepty until it exits. */
  function livepty(args, options = {}) {
    const { child, ended } = start(args, options);
    child.stdin.end(options.input);
    return ended;
  }

  /** Runs a script on a terminal, in which `livepty` is the program under test. */
  function onTerminal(script, options = {}) {
    const words = program.map((word) => `'${word}'`).join(" ");
    const command = [
      "bash",
      "-c",
      `LIVEPTY=(${words}); livepty() { "\${LIVEPTY[@]}" "$@"; }\n${script}`,
    ];
    return spawn(command, { cwd: path, env, ...options });
  }

  const daemons = () =>
    existsSync(runtimeDirectory)
      ? readdirSync(runtimeDirectory).filter((name) => !["log", "sessions"].includes(name))
      : [];

  const daemonPid = () => JSON.parse(readFileSync(`${runtimeDirectory}/current/about`, "utf8")).pid;

  async function close() {
    using _root = root;
    if (daemons().length === 0) return;
    await livepty(["stop", "--all"]);
    // It would keep running for a minute after a viewer has connected.
    try {
      process.kill(daemonPid());
    } catch {
      // It has already exited.
    }
    await waitUntil(() => daemons().length === 0);
  }

  return {
    path,
    env,
    runtimeDirectory,
    daemons,
    daemonPid,
    start,
    livepty,
    onTerminal,
    [Symbol.asyncDispose]: close,
  };
}

/** Whether a process still runs. A zombie that nobody reaps does not. */
export async function isRunning(pid) {
  const ps = spawnProcess("ps", ["-o", "stat=", "-p", String(pid)]);
  let state = "";
  ps.stdout.on("data", (text) => state += text);
  await once(ps, "close");
  return /^\s*[^Z\s]/.test(state);
}

/** Resolves once the process has ended. */
export const waitForExit = (pid) => waitUntil(async () => !await isRunning(pid));

// Inspects processes and descriptors, independently of livepty.
import { execFile, execFileSync } from "node:child_process";
import { readdirSync, readlinkSync, statSync } from "node:fs";
import process from "node:process";
import { requirePrograms } from "../support/programs.ts";
import { getScriptCommand } from "../support/runtime.ts";
import { waitUntil } from "../support/wait_until.ts";

export const LAUNCHERS = ["posix_spawn", "forkpty"];

/** Test options for what only Linux has. */
export const linuxOnly = process.platform === "linux" ? {} : { skip: "needs Linux" };

export const withStrace = process.platform === "linux" ? requirePrograms("strace") : linuxOnly;

/** Returns a command prefix that injects `fault` into the system call `call`, such as `error=EPERM`. */
export function injectFault(call, fault) {
  return `strace -f --seccomp-bpf -o /dev/null -e trace=${call} -e inject=${call}:${fault}`.split(
    " ",
  );
}

/** Returns every process, as `{ pid, parent, state, name }`. */
export function listProcesses() {
  return execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat=,comm="], { encoding: "utf8" })
    .trim().split("\n")
    .map((line) => line.trim().split(/\s+/))
    .map(([pid, parent, [state], name]) => ({ pid: +pid, parent: +parent, state, name }));
}

/** Returns the state letter of a process, or `undefined` if it has exited. */
export const getProcessState = (pid) =>
  listProcesses().find((entry) => entry.pid === pid && entry.state !== "Z")?.state;

/** Returns this process's children, zombies included. */
export const listChildren = () =>
  listProcesses().filter(({ parent, name }) => parent === process.pid && name !== "ps");

/** Returns this process's open files, except sockets, which the runtimes open at any time. */
export function listDescriptors() {
  return readdirSync("/dev/fd").flatMap((fd) => {
    try {
      return statSync(`/dev/fd/${fd}`).isSocket() ? [] : getDescriptorTarget(fd);
    } catch {
      return [];
    }
  });
}

const getDescriptorTarget = (fd) =>
  process.platform === "linux" ? readlinkSync(`/dev/fd/${fd}`) : fd;

/** Returns the open files that are not in `before`. */
export function listOpenedSince(before) {
  const known = [...before];
  return listDescriptors().filter((name) =>
    !known.includes(name) || !known.splice(known.indexOf(name), 1)
  );
}

/** Creates an observer that stores the output, and can wait for a pattern in it. */
export function createCollector() {
  const decoder = new TextDecoder();
  return {
    text: "",
    onStdoutBytes(chunk) {
      this.text += decoder.decode(chunk, { stream: true });
    },
    match(pattern) {
      return waitUntil(() => this.text.match(pattern));
    },
  };
}

/** Runs a command on pipes, and resolves with `{ code, stdout, stderr }`. */
export function execute([program, ...args], options = {}) {
  return new Promise((resolve) => {
    const env = { ...process.env, NO_COLOR: "1" };
    execFile(
      program,
      args,
      { timeout: 300_000, killSignal: "SIGKILL", env, ...options },
      (error, stdout, stderr) => resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
  });
}

/** Returns the command that runs a scenario of `hosts/scenarios.ts` in a process of its own. */
export const getScenarioCommand = (...args) =>
  getScriptCommand("test/pty/hosts/scenarios.ts", ...args);

/** Prefixes `command` with the shell commands `setup`, such as `ulimit`. */
export const withShellSetup = (
  setup,
  command,
) => ["bash", "-c", `${setup} && exec "$@"`, "-", ...command];

/** Returns a scenario's JSON output. Throws unless it exits with 0. */
export async function getReport(command, options = {}) {
  const { code, stdout, stderr } = await execute(command, options);
  if (code !== 0) {
    throw new Error(`${command.join(" ")} ended with ${code}: ${stdout}${stderr}`);
  }
  return JSON.parse(stdout);
}

import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import process from "node:process";
import { fileURLToPath, pathToFileURL } from "node:url";
import { preventDescriptorInheritance } from "../../pty/io/host_terminal.ts";
import { CommandError } from "../command_error.ts";
import { createAccessError } from "./directory.ts";

/** Starts a daemon. Resolves once it is the active one, or has found that another is. */
export function startDaemon(directory: string): Promise<void> {
  // An inherited pipe or lock would stay open for as long as the daemon runs.
  preventDescriptorInheritance();
  const logPath = `${directory}/log`;
  const logFd = openLog(logPath);
  const child = spawn(process.execPath, [...getRuntimeArguments(), "daemon", directory], {
    cwd: "/",
    detached: true,
    stdio: ["pipe", "pipe", logFd],
  });
  closeSync(logFd);
  return new Promise((resolve, reject) => {
    child.stdout!.once("data", () => resolve());
    child.on("error", reject).on("exit", (exitCode) => {
      if (exitCode === 0) return resolve();
      const lastLine = readFileSync(logPath, "utf8").trim().split("\n").at(-1)!;
      const cause = lastLine.replace(/^livepty: /, "");
      reject(new CommandError(`The daemon did not start. ${logPath} ends with: ${cause}`));
    });
  });
}

function openLog(path: string): number {
  try {
    return openSync(path, "a", 0o600);
  } catch (error) {
    throw createAccessError(path, error);
  }
}

/** Returns the arguments that make this runtime run livepty without any project's configuration. */
function getRuntimeArguments(): string[] {
  const moduleUrl = import.meta.url;
  if (moduleUrl.includes("/$bunfs/") || globalThis.Deno?.build.standalone) return [];
  // In the npm package this module is JavaScript. In a bundle it is part of the running script.
  const [, extension] = /\/daemon\/start_daemon\.([jt]s)$/.exec(moduleUrl) ?? [];
  const entry = extension
    ? new URL(`../main.${extension}`, moduleUrl)
    : pathToFileURL(process.argv[1]);
  if (process.versions.bun) return ["--no-env-file", "--config=/dev/null", fileURLToPath(entry)];
  if (!globalThis.Deno) return [fileURLToPath(entry)];
  const isFromNpm = moduleUrl.startsWith("file:") && moduleUrl.endsWith(".js");
  const resolution = isFromNpm ? ["--no-config", "--node-modules-dir=manual"] : [];
  return ["run", "--allow-all", "--unstable-no-legacy-abort", ...resolution, entry.href];
}

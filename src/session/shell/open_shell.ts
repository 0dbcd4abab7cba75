import process from "node:process";
import { checkObject, createValueError } from "../../base/checks.ts";
import { getShellName } from "../../base/shell_name.ts";
import { getChildEnvironment } from "../../pty/launch/environment.ts";
import { SpawnError } from "../../pty/launch/spawn_error.ts";
import { DEFAULT_TIMEOUT_MS } from "../../base/limits.ts";
import { SessionError, type SessionErrorCode } from "../session_error.ts";
import { launchForSession } from "../spawn.ts";
import { getPromptRole } from "./adopt.ts";
import { bash } from "./shells/bash.ts";
import { fish } from "./shells/fish.ts";
import {
  type StartableShell,
  type StartupOptions,
  UNSUPPORTED_VERSION_EXIT_CODE,
} from "./shells/shell_kind.ts";
import { zsh } from "./shells/zsh.ts";
import type { Shell, ShellOptions } from "./types.ts";

const SHELLS: Record<string, StartableShell | undefined> = { bash, zsh, fish };

/**
 * Starts bash, zsh or fish with the user's configuration, and resolves at its first prompt. It writes
 * none of the user's files, the history included.
 *
 * @param options The options of `spawn`, and which shell to start.
 * @returns A session that also runs commands.
 * @throws {SpawnError} If the shell cannot be started.
 * @throws {SessionError} If it is too old, or its startup files exit, hang, or start a program
 * that is not a shell.
 *
 * @example
 * ```ts
 * import { openShell } from "@livepty/livepty";
 *
 * await using shell = await openShell({ shell: "bash" });
 * await shell.exec("cd /tmp");
 * const { exitCode, output, cwd } = await shell.exec("echo hello");
 * console.log(exitCode, output, cwd); // 0 hello /tmp
 * ```
 */
export async function openShell(options: ShellOptions = {}): Promise<Shell> {
  checkObject("options", options);
  const { shell, startupFiles = true, login = process.platform === "darwin" } = options;
  const startup = { startupFiles, login };
  for (const [name, value] of Object.entries(startup)) {
    if (typeof value !== "boolean") throw createValueError(name, "a boolean", value);
  }
  if (shell !== undefined) return await startShell(shell, options, startup);

  // macOS has bash 3.2, and some systems have no bash.
  const preferred = getChildEnvironment(options).get("SHELL") ?? "";
  let firstError: unknown;
  for (const path of new Set([preferred, "bash", "zsh"].filter(findShellKind))) {
    try {
      return await startShell(path, options, startup);
    } catch (error) {
      if (!(error instanceof SpawnError || error instanceof ShellVersionError)) throw error;
      firstError ??= error;
    }
  }
  throw firstError;
}

class ShellVersionError extends SessionError {}

function findShellKind(path: string): StartableShell | undefined {
  return SHELLS[getShellName(path) ?? ""];
}

async function startShell(
  path: string,
  options: ShellOptions,
  startup: StartupOptions,
): Promise<Shell> {
  const kind = typeof path === "string" && findShellKind(path);
  if (!kind) throw createValueError("shell", "the name or path of bash, zsh or fish", path);
  // Loaded on first use, so that a program that only calls `run` does not load the emulator.
  const { createSession, SessionCore } = await import("../session.ts");
  const { createShell, createTrackedShell } = await import("./shell.ts");
  const tracked = createTrackedShell(kind);
  const { command, cleanUp } = kind.prepareLaunch(path, tracked.prefix, startup);
  try {
    const launched = launchForSession(command, options, ["shell", "startupFiles", "login"]);
    const core = new SessionCore(launched, options);
    const shell = createShell(createSession(core), core, tracked);
    const failure = await waitForFirstPrompt(shell);
    if (!failure) return shell;

    await shell.close();
    options.signal?.throwIfAborted();
    const screen = shell.terminal.snapshot();
    if ((await shell.exited).exitCode === UNSUPPORTED_VERSION_EXIT_CODE) {
      const summary = `${path} is too old. Set shell to zsh or to a newer bash.`;
      throw new ShellVersionError("unsupported", summary, screen);
    }
    const hint = startup.startupFiles ? " With startupFiles: false, it reads no startup file." : "";
    throw new SessionError(failure.code, `${path} ${failure.reason}${hint}`, screen);
  } finally {
    cleanUp?.();
  }
}

/** Resolves `undefined` at the first prompt or at a startup file's question, else the failure. */
async function waitForFirstPrompt(
  shell: Shell,
): Promise<{ code: SessionErrorCode; reason: string } | undefined> {
  const { state, asks } = await shell.result({ timeout: DEFAULT_TIMEOUT_MS });
  if (state === "done") return undefined;
  if (state === "exited") return { code: "exited", reason: "ended before its first prompt." };
  if (state === "busy") {
    return { code: "timeout", reason: `showed no prompt within ${DEFAULT_TIMEOUT_MS} ms.` };
  }

  // A startup file may ask a question, which the caller can answer, or start another program.
  const role = getPromptRole(shell.terminal);
  const { pid, name = "" } = shell.foreground() ?? {};
  const isReplaced = shell.terminal.inAltScreen || (pid === shell.pid && !getShellName(name));
  if (asks || role === "question" || (role === "other" && !isReplaced)) return undefined;
  try {
    await shell.adopt();
  } catch (error) {
    if (!(error instanceof SessionError)) throw error;
    const reason = `has a startup file that starts another program. ${error.summary}`;
    return { code: "unsupported", reason };
  }
}

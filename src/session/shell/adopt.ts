// Installs the hooks in a shell that is already running, locally or behind ssh.
import { clock } from "../../base/clock.ts";
import { getShellName } from "../../base/shell_name.ts";
import type { LiveTerminal } from "../../terminal/live_terminal.ts";
import { classifyPrompt } from "../../terminal/prompt/classify_prompt.ts";
import { getCursorLine } from "../../terminal/prompt/cursor_line.ts";
import { encodePaste } from "../input/paste.ts";
import { SessionError, type SessionErrorCode } from "../session_error.ts";
import type { Settled, SettleOptions } from "../types.ts";
import { sendScript, type ShellConnection } from "./send_command.ts";
import { bash, UNSUPPORTED_BASH_VERSION } from "./shells/bash.ts";
import { fish } from "./shells/fish.ts";
import { sh } from "./shells/sh.ts";
import { KILL_LINE, type ShellKind } from "./shells/shell_kind.ts";
import { zsh } from "./shells/zsh.ts";

/** The time without a reply after which a program that cannot be inspected counts as no shell. */
const REPLY_TIMEOUT_MS = 2000;

/** Installs the hooks in the shell that is at its prompt inside the running command. */
export async function adoptShell(
  connection: ShellConnection,
  options: SettleOptions,
): Promise<void> {
  const { pty, readiness, terminal, commands } = connection;
  const createError = (code: SessionErrorCode, reason: string) =>
    new SessionError(code, `Cannot adopt a shell: ${reason}.`, terminal.snapshot());
  const blocker = findBlocker(connection, await readiness.getStatus());
  if (blocker) throw createError(...blocker);
  if (!commands.running) return;

  /** A program that waits for input again without having replied is no shell. */
  async function waitForReply(hasReplied: () => boolean, failureReason: string): Promise<void> {
    const deadline = clock.now() + REPLY_TIMEOUT_MS;
    // Behind ssh, a prompt that is redrawn before the echo looks like the end of a command.
    const isWaiting = () => {
      const evidence = readiness.checkWaiting(REPLY_TIMEOUT_MS)?.evidence;
      return evidence === "kernel" || (evidence && clock.now() > deadline);
    };
    const isFinished = await readiness.waiter.poll(
      () => !pty.running || isWaiting() || hasReplied() || undefined,
      options,
    );
    if (hasReplied()) return;
    if (!isFinished) throw createError("timeout", "it did not reply before the timeout");
    if (!pty.running) throw createError("exited", "the session has ended");
    throw createError("unsupported", failureReason);
  }

  using _ = commands.pushShell(sh);
  const { shell } = commands;
  shell.foregroundGroup = pty.device.getForegroundGroup();
  // The space keeps the line out of fish's history. A paste triggers no key binding.
  const probe = createProbe(shell.prefix);
  const keys = terminal.modes.bracketedPaste ? encodePaste(probe) : probe;
  await connection.send(`${KILL_LINE} ${keys}\r`, ` ${probe}\r`);
  await waitForReply(
    () => shell.readerName !== undefined,
    "the program is not bash, zsh, fish or sh",
  );
  shell.kind = identifyShell(shell.readerName!);
  await sendScript(connection, shell.kind.createHookScript(shell.prefix));
  await waitForReply(() => shell.lastPrompt !== undefined, "its configuration disables the hooks");
}

/**
 * Whether the screen shows a prompt that may be a shell's, a prompt for an answer, or neither. For a
 * remote shell there is no other evidence.
 */
export function getPromptRole(terminal: LiveTerminal): "shell" | "question" | "other" {
  const { kind, text } = classifyPrompt(getCursorLine(terminal));
  if (terminal.inAltScreen || !text || text.endsWith(">>>")) return "other";
  if (["question", "field", "password", "continuation"].includes(kind)) return "question";
  const mayBeShell = kind === "shell" || terminal.modes.bracketedPaste || text.endsWith(">");
  return mayBeShell ? "shell" : "other";
}

/** Returns the error code and the reason if the probe must not be sent, else `undefined`. */
function findBlocker(
  { readiness, terminal, commands }: ShellConnection,
  { state, asks, evidence, reason }: Settled,
): [SessionErrorCode, string] | undefined {
  if (state === "exited") return ["exited", "the session has ended"];
  if (!commands.running) return undefined;
  if (state === "busy") return ["busy", reason ?? "the program is busy"];
  const role = getPromptRole(terminal);
  // A relay such as ssh never yields `kernel` evidence, so the reader is the program itself. A
  // prompt that ends in $ or # still counts, because busybox's shell does not have a shell's name.
  const activity = readiness.getActivity();
  const isOtherProgram = evidence === "kernel" && activity.state === "reading" && !activity.shell;
  if (isOtherProgram && role === "shell" && !/[$#]\s*$/.test(getCursorLine(terminal).text)) {
    return ["unsupported", "the program is not a shell"];
  }
  const isIncompleteLine = commands.shell.lastPrompt && !commands.running.hasStarted;
  if (asks || role === "question" || isIncompleteLine) {
    return ["busy", "the program is waiting for an answer"];
  }
  return role === "shell" ? undefined : ["unsupported", "the screen shows no shell prompt"];
}

/**
 * Returns a line that is valid in sh, bash, zsh and fish. It prints the shell's name, reads a script
 * from the terminal without echo, and runs it. The quoted command names bypass aliases.
 */
function createProbe(prefix: string): string {
  const reader = `stty -echo; printf "${prefix}1;R;%s\\007" "$1" >&2; cat; stty echo`;
  return `'eval' "$('sh' -c '${reader}' - "$0;$('echo' $BASH_VERSION)")"`;
}

/** Returns the kind of the shell that replied `$0;$BASH_VERSION` to the probe. */
function identifyShell(reply: string): ShellKind {
  const [name, bashVersion] = reply.split(";");
  if (bashVersion) return UNSUPPORTED_BASH_VERSION.test(bashVersion) ? sh : bash;
  return name === "" ? fish : getShellName(name) === "zsh" ? zsh : sh;
}

import { checkInteger } from "../../base/checks.ts";
import { clock } from "../../base/clock.ts";
import { shortenResult } from "../../base/truncate.ts";
import { withoutTrailingSpaces } from "../../terminal/transcript/line_text.ts";
import type { SessionCore, SessionHooks } from "../core.ts";
import { SessionError, type SessionErrorCode } from "../session_error.ts";
import type { Session, Settled, SettleOptions } from "../types.ts";
import { checkSettleOptions, checkWait } from "../wait/check_wait.ts";
import { adoptShell } from "./adopt.ts";
import { CommandTracker, createTrackedShell, type TrackedShell } from "./command_tracker.ts";
import { normalizeCommandLine, sendCommand, type ShellConnection } from "./send_command.ts";
import type { ShellCommand } from "./shell_command.ts";
import { sh } from "./shells/sh.ts";
import type { ExecOptions, ExecResult, Shell } from "./types.ts";

export { createTrackedShell };

/** The idle time after which a shell that cannot be inspected counts as waiting for more of a line. */
const CONTINUATION_IDLE_MS = 2000;
/** The maximum time to wait for a prompt that is expected. */
const PROMPT_TIMEOUT_MS = 5000;
const CTRL_C = 0x03;

const decoder = new TextDecoder();
const controllers = new WeakMap<SessionCore, ShellController>();

/** Adds commands to a session that has just started `shell` with its hooks. */
export function createShell(session: Session, core: SessionCore, shell: TrackedShell): Shell {
  return new ShellController(session, core, shell).shell;
}

/** Implements `Session.adopt`. */
export async function adoptSession(
  session: Session,
  core: SessionCore,
  options: SettleOptions,
): Promise<Shell> {
  // The session's program counts as a shell that is still starting, and never prints a marker.
  const controller = controllers.get(core) ??
    new ShellController(session, core, createTrackedShell(sh), true);
  return await controller.adopt(options);
}

/** Sends commands to a session's shell, and waits for their results. */
class ShellController {
  /** The public API, which the `Shell` interface documents. */
  readonly shell: Shell;
  readonly #core: SessionCore;
  readonly #commands: CommandTracker;
  /** The session's own hooks, to restore as long as it has no shell. */
  #originalHooks: SessionHooks | undefined;
  #adoptCallCount = 0;
  /** Whether the shell has drawn its prompt, and there has been no input since. */
  #isPromptDrawn = false;
  /** Whether there has been input since the last `exec`, which may be in the line editor. */
  #isEditorDirty = false;
  /** Whether the last key was Ctrl+C, so that a running command may be about to end. */
  #wasLastKeyInterrupt = false;
  /** Whether `exec` or `adopt` is sending keys. */
  #isSending = false;
  #lastActivityTime = clock.now();

  /** @param isTentative Whether to detach from the session if `adopt` fails. */
  constructor(session: Session, core: SessionCore, shell: TrackedShell, isTentative = false) {
    const { hooks } = this.#core = core;
    const commands = this.#commands = new CommandTracker(core.output, shell, {
      onPromptMarker: () => {
        this.#isPromptDrawn = false;
        // Even if no caller waits, because what is printed after the prompt is background output.
        queueMicrotask(() => this.#waitForPrompt(() => this.#isRunning));
      },
      onReply: (reply) => core.pty.reply(reply),
    });
    controllers.set(core, this);
    if (isTentative) this.#originalHooks = hooks;
    core.hooks = {
      ...hooks,
      feedOutput: (chunk) => {
        commands.feed(chunk);
        this.#lastActivityTime = clock.now();
      },
      onInput: (bytes) => {
        hooks.onInput?.(bytes);
        this.#recordInput(bytes);
      },
      // A reply that its program does not read goes to the line editor. fish reads its own.
      onReply: () => this.#isEditorDirty ||= !!commands.running?.isPrinting,
      watchCommand: () => this.#watchCommand(),
    };
    const finishRecord = () => commands.records.finish(core.exitStatus!.exitCode);
    core.exited.then(finishRecord, finishRecord);

    const isRunning = () => this.#isRunning;
    this.shell = core.guardInput<Shell>({
      ...session,
      get running() {
        return isRunning();
      },
      get finished() {
        return commands.finishedCount;
      },
      get lastExitCode() {
        return commands.lastExitCode;
      },
      exec: (commandLine, options = {}) => this.#exec(commandLine, options),
      result: async (options = {}) => await this.#waitForResult(checkExecOptions(options)),
      skipOutput() {
        commands.current.take();
        commands.background.flush();
        commands.background.take();
      },
      getCommands: () => commands.records.list(),
      getCommandOutput: (index) => commands.records.getOutput(index),
    });
  }

  async adopt(options: SettleOptions): Promise<Shell> {
    this.#adoptCallCount++;
    try {
      checkSettleOptions(options);
      await this.#core.waits.settle(options);
      await this.#runExclusively(options, (connection) => adoptShell(connection, options));
      this.#originalHooks = undefined;
    } finally {
      if (--this.#adoptCallCount === 0 && this.#originalHooks) this.#detach(this.#originalHooks);
    }
    await this.#waitForPrompt(() => this.#isRunning, options.signal);
    return this.shell;
  }

  get #isRunning(): boolean {
    return this.#commands.running !== undefined && !this.#core.exitStatus;
  }

  #detach(originalHooks: SessionHooks): void {
    this.#core.hooks = originalHooks;
    this.#commands[Symbol.dispose]();
    controllers.delete(this.#core);
  }

  async #exec(commandLine: string, options: ExecOptions): Promise<ExecResult> {
    const line = normalizeCommandLine(commandLine);
    checkExecOptions(options);
    let command: ShellCommand | undefined;
    await this.#runExclusively(options, async (connection) => {
      // An adopted shell may have ended since its prompt was seen.
      if (this.#commands.isNested) this.#isPromptDrawn = false;
      // Earlier keys may still cause a prompt or a command, which would be mistaken for this one's.
      await this.#waitForPrompt(
        () => this.#isRunning && !this.#wasLastKeyInterrupt,
        options.signal,
      );
      this.#checkReady();
      if (!this.#core.exitStatus) command = this.#commands.beginCommand(line);
      await sendCommand(connection, line, this.#isEditorDirty);
    });
    return await this.#waitForResult(options, command);
  }

  /** Runs `task` with no other input before or during it. It must leave the line editor empty. */
  async #runExclusively(
    { signal }: SettleOptions,
    task: (connection: ShellConnection) => Promise<void>,
  ): Promise<void> {
    const { pty, readiness, terminal, input, exitStatus } = this.#core;
    signal?.throwIfAborted();
    if (input.pending && !exitStatus) throw this.#createBusyError();
    await input.exclusively((sendKeys) => {
      const send = async (keys: string, echo?: string) => {
        this.#isSending = true;
        const sent = sendKeys(keys, echo);
        this.#isSending = this.#isEditorDirty = false;
        await sent;
      };
      return task({ pty, readiness, terminal, commands: this.#commands, send });
    });
  }

  /** Throws unless the shell for which a command is meant is at its prompt. */
  #checkReady(): void {
    if (this.#isRunning) throw this.#createBusyError();
    const { pty } = this.#core;
    const commands = this.#commands;
    // If the outer program has no hooks, no marker reports the end of an adopted shell.
    const group = this.#isPromptDrawn && commands.shell.foregroundGroup;
    if (group && pty.running && group !== pty.device.getForegroundGroup()) commands.popShell();
    if (!commands.hasLostShell) return;
    commands.hasLostShell = false;
    throw this.#createError(
      "ended",
      "The command was not sent, because the adopted shell that it was meant for has ended. " +
        "The session is back in the program that started that shell.",
    );
  }

  /** @param sent The command to wait for. Default: the current one, once pending input is sent. */
  async #waitForResult(options: ExecOptions, sent?: ShellCommand): Promise<ExecResult> {
    const commands = this.#commands;
    const settled = await this.#core.waits.settle(options, (checkWaiting): Settled | undefined => {
      const command = sent ?? commands.current;
      const waiting = command.exitCode === undefined ? checkWaiting() : undefined;
      // Checked again, because `checkWaiting` reads pending output, which may end the command.
      if (command.exitCode === undefined) {
        const isCertain = command.hasStarted || waiting?.evidence === "kernel" ||
          clock.now() - this.#lastActivityTime > CONTINUATION_IDLE_MS;
        return isCertain ? waiting : undefined;
      }
      const isComplete = this.#isAtPrompt() || (sent && sent !== commands.current);
      return isComplete ? { state: "waiting", evidence: "status" } : undefined;
    });

    const command = sent ?? commands.current;
    if (settled.state === "waiting" && command === commands.running && command.isDiscarded) {
      commands.abandonCommand();
      this.#isEditorDirty = true;
      throw this.#createError(
        "unsupported",
        "The shell showed a new prompt without starting the command. A plugin or a key binding " +
          "may have intercepted it. With startupFiles: false, the shell loads none.",
      );
    }
    return this.#createResult(command, settled, options);
  }

  #createResult(command: ShellCommand, settled: Settled, { maxChars }: ExecOptions): ExecResult {
    const { background, cwd } = this.#commands;
    const isAsking = settled.state === "waiting" && command.exitCode === undefined;
    if (isAsking) command.startWithShellResponse();
    if (command.isReported) background.flush();
    command.isReported = command.exitCode !== undefined;

    const { index } = command;
    const [newOutput, newBackground] = [command.take(), background.take()];
    // The spaces after a question only make room for the answer.
    const text = isAsking ? withoutTrailingSpaces(newOutput.text) : newOutput.text;
    const truncated = newOutput.truncated || newBackground.truncated;
    const texts = { output: text, background: newBackground.text, truncated };
    const fields = { ...shortenResult(texts, maxChars, index), cwd };
    const { exitCode = null } = settled.state === "exited" ? this.#core.exitStatus! : command;
    if (settled.state === "exited" || exitCode === null) return { ...settled, ...fields, exitCode };
    return { state: "done", evidence: "status", ...fields, exitCode };
  }

  #recordInput(bytes: Uint8Array): void {
    this.#lastActivityTime = clock.now();
    this.#isEditorDirty = true;
    this.#isPromptDrawn = false;
    this.#wasLastKeyInterrupt = bytes.at(-1) === CTRL_C;
    this.#commands.recordInput(decoder.decode(bytes), !this.#isSending);
  }

  /** Implements `SessionHooks.watchCommand`. */
  #watchCommand(): () => string | undefined {
    const { current, running, hasInput } = this.#commands;
    if (current.isReported || (!running && hasInput)) return () => undefined;
    return () => {
      const { exitCode, hasNewJob } = this.#commands.current;
      const mayPrintMore = current.hasNewJob || hasNewJob || this.#core.input.pending;
      if (mayPrintMore || !this.#isAtPrompt()) return undefined;
      return `The command ended with code ${exitCode}`;
    };
  }

  /** Waits until the shell is at its prompt or has ended, or until `shouldStop` returns true. */
  async #waitForPrompt(shouldStop: () => boolean, signal?: AbortSignal): Promise<void> {
    const { pty, readiness } = this.#core;
    const check = () => !pty.running || this.#isAtPrompt() || shouldStop() || undefined;
    await readiness.waiter.poll(check, { signal, timeout: PROMPT_TIMEOUT_MS });
  }

  /**
   * Whether no command is running, and the shell has drawn its prompt and reads input. The kernel
   * would echo a command that is sent between the prompt marker and that moment.
   */
  #isAtPrompt(): boolean {
    const commands = this.#commands;
    if (commands.running) return false;
    // `#isReading` reads pending output, which may start a command.
    if (this.#isPromptDrawn || !this.#isReading() || commands.running) return this.#isPromptDrawn;
    commands.recordPrompt();
    this.#core.readiness.waiter.notify();
    return this.#isPromptDrawn = true;
  }

  #isReading(): boolean {
    const { pty, readiness, terminal } = this.#core;
    const commands = this.#commands;
    const activity = readiness.getActivity();
    if (activity.state === "running") return false;
    const hasPromptText = () => terminal.cursorPosition.col > 0 && !commands.hasInput;
    // Without job control, the shell's background jobs sleep in the foreground group.
    if (activity.state === "occupied") return terminal.modes.bracketedPaste && hasPromptText();
    if (!commands.isNested) {
      return activity.state === "reading" || pty.getDiscipline()?.canonical === false;
    }
    if (activity.state === "reading" && activity.shell) return true;
    // ssh always reads, and another user's shell cannot be inspected, so only the screen is evidence.
    const hasEditor = terminal.modes.bracketedPaste || commands.shell.kind.readCommand;
    return (hasEditor && hasPromptText()) || readiness.checkWaiting() !== undefined;
  }

  #createBusyError(): SessionError {
    return this.#createError(
      "busy",
      "Cannot run a command while another is unfinished: answer it, wait for its result, or " +
        "press Ctrl+C. If it is a shell, adopt it.",
    );
  }

  #createError(code: SessionErrorCode, summary: string): SessionError {
    return new SessionError(code, summary, this.#core.terminal.snapshot());
  }
}

function checkExecOptions(options: ExecOptions): ExecOptions {
  checkWait(options, ["quiet", "maxChars"]);
  const { maxChars = 0 } = options;
  if (maxChars !== Infinity) checkInteger("maxChars", maxChars, 0);
  return options;
}

// deno-lint-ignore-file no-control-regex
import { Buffer } from "node:buffer";
import { getCursorLine } from "../../terminal/prompt/cursor_line.ts";
import { getEndCursor } from "../../terminal/log/read_cursor.ts";
import type { Output } from "../output/output.ts";
import { Background } from "./background.ts";
import { CommandRecords } from "./command_records.ts";
import {
  createKey,
  formatMarkerPrefix,
  type Marker,
  MarkerScanner,
  type PromptEvent,
} from "./markers.ts";
import { ShellCommand } from "./shell_command.ts";
import type { ShellKind } from "./shells/shell_kind.ts";

const MAX_TYPED_CHARS = 1024 * 1024;
/** Input that is its own command line: one printable line, or one paste, and then Enter. */
const LITERAL_INPUT = /^(?:(\P{Cc}+)|\x1b\[200~([^\x1b]*)\x1b\[201~)[\r\n]$/u;

/** The state of a shell that prints markers: the one that was started, or an adopted one. */
export interface TrackedShell {
  kind: ShellKind;
  readonly sessionKey: string;
  readonly key: string;
  /** The start of its markers. */
  readonly prefix: string;
  /** Its last prompt marker, or `undefined` before the first. */
  lastPrompt?: PromptEvent & { count: number };
  /** While it reads a script from the terminal, the name that it has reported for itself. */
  readerName?: string;
  /** For an adopted shell, the terminal's foreground process group while it is at its prompt. */
  foregroundGroup?: number;
}

/** Returns the state of a shell whose hooks have not run yet. */
export function createTrackedShell(kind: ShellKind, sessionKey = createKey()): TrackedShell {
  const key = createKey();
  return { kind, sessionKey, key, prefix: formatMarkerPrefix(sessionKey, key) };
}

/** The callbacks of a {@linkcode CommandTracker}. */
export interface TrackerListener {
  /** The prompt on the screen is stale, and a shell is about to draw one. */
  onPromptMarker(): void;
  /** A shell waits for `reply` as its input. */
  onReply(reply: Uint8Array): void;
}

/** Derives the state of each command from a session's markers and input. It does no I/O. */
export class CommandTracker implements Disposable {
  /** The latest command. A shell's startup counts as one. */
  current: ShellCommand;
  finishedCount = 0;
  lastExitCode: number | null = null;
  cwd = "";
  /** Whether an adopted shell has ended without a command, as when its connection is lost. */
  hasLostShell = false;
  /** Whether there has been input since the last prompt marker. */
  hasInput = false;
  readonly background: Background;
  readonly records: CommandRecords = new CommandRecords();
  readonly #output: Output;
  readonly #scanner: MarkerScanner;
  readonly #listener: TrackerListener;
  readonly #evictionListener: Disposable;
  /** From the outermost shell to the one that receives commands. */
  readonly #shells: TrackedShell[];
  /** A command of `exec` whose result is unread, and which a typed line has followed. */
  #unreadCommand: ShellCommand | undefined;
  /** The caller's input to the line editor for the next command. */
  #typed = "";
  /** The text before and after the cursor at the last prompt. */
  #prompt = { text: "", textAfter: "" };

  constructor(output: Output, shell: TrackedShell, listener: TrackerListener) {
    this.#output = output;
    this.#shells = [shell];
    this.#listener = listener;
    this.current = this.#createCommand();
    this.background = new Background(output.terminal);
    this.#evictionListener = output.log.beforeEviction.add(() =>
      this.running?.collectBufferedLines()
    );
    this.#scanner = new MarkerScanner(shell.sessionKey, {
      onText: (bytes) => {
        if (!this.running?.isPrinting) this.background.feed(bytes);
      },
      onMarker: (marker) => this.#handleMarker(marker),
    });
  }

  /** The unfinished command, or `undefined`. */
  get running(): ShellCommand | undefined {
    return this.current.exitCode === undefined ? this.current : undefined;
  }

  /** The shell that receives commands. */
  get shell(): TrackedShell {
    return this.#shells.at(-1)!;
  }

  /** Whether that shell was adopted. */
  get isNested(): boolean {
    return this.#shells.length > 1;
  }

  /** Feeds `chunk` to the screen in parts, so that each marker is handled at its position. */
  feed(chunk: Uint8Array): void {
    for (let rest = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length); rest.length > 0;) {
      const toMarker = rest.subarray(0, this.#scanner.findMarkerEnd(rest));
      const part = toMarker.subarray(0, this.running?.findPossibleStart(toMarker));
      rest = rest.subarray(part.length);
      this.#output.feed(part);
      this.running?.recordOutput(part);
      this.#scanner.feed(part);
    }
  }

  /** Call this just before `exec` sends `line`. */
  beginCommand(line: string): ShellCommand {
    const command = this.current = this.#createCommand();
    command.isFromExec = true;
    command.isEmpty = line.split("\n").every((part) => /^\s*(#|$)/.test(part));
    this.#typed = "";
    this.#startRecord(command, line);
    return command;
  }

  /**
   * Call this just before any input is sent.
   *
   * @param isTyped False for the keys that `exec` and `adopt` send.
   */
  recordInput(text: string, isTyped: boolean): void {
    const { running, hasInput } = this;
    this.hasInput = true;
    if (running && text.includes("\x03")) running.isInterrupted = true;
    if (!running?.hasStarted) this.background.recordInput(text);
    if (!running?.hasStarted && isTyped) this.#typed = (this.#typed + text).slice(-MAX_TYPED_CHARS);
    // A typed line is a command from its Enter, and not only from its start marker.
    if (running || !/[\r\n]/.test(text)) return;
    this.#beginTypedCommand().isEmpty = !hasInput && !text.trim();
    if (this.shell.kind.readCommand) this.current.startAfterEcho();
  }

  /** Call this once the shell has drawn its prompt and reads input. */
  recordPrompt(): void {
    const line = getCursorLine(this.#output.terminal);
    if (!this.hasInput) this.#prompt = line;
    this.background.recordPrompt(line.text, line.textAfter);
  }

  /** Ends the running command, which the shell has discarded, without an exit code in its record. */
  abandonCommand(): void {
    this.records.finish(null);
    this.#resetCurrent();
  }

  /** Expects markers from a shell inside the current one. Disposing before its first prompt undoes it. */
  pushShell(kind: ShellKind): Disposable {
    const shell = createTrackedShell(kind, this.shell.sessionKey);
    this.#shells.push(shell);
    return {
      [Symbol.dispose]: () => {
        if (!shell.lastPrompt && this.shell === shell) this.#shells.pop();
      },
    };
  }

  /** Records that the adopted shell has ended, and that a program without hooks has taken over. */
  popShell(): void {
    this.#shells.pop();
    this.hasLostShell = true;
    this.current = this.#createCommand();
    this.current.start();
  }

  [Symbol.dispose](): void {
    this.#evictionListener[Symbol.dispose]();
  }

  #createCommand(): ShellCommand {
    return new ShellCommand(this.#output, this.shell.kind.echoedHook);
  }

  /** Replaces the current command with a finished one that has no output. */
  #resetCurrent(): void {
    this.current = Object.assign(this.#createCommand(), { exitCode: 0, isReported: true });
  }

  #beginTypedCommand(): ShellCommand {
    const { current } = this;
    this.#unreadCommand = current.isFromExec && !current.isReported ? current : undefined;
    return this.current = this.#createCommand();
  }

  #handleMarker(marker: Marker): void {
    const index = this.#shells.findIndex(({ key }) => key === marker.key);
    const shell = this.#shells[index];
    if (!shell || !(marker.count > (shell.lastPrompt?.count ?? 0))) return;
    // A marker from an outer shell means that the shells inside it have ended.
    if (this.#shells.splice(index + 1).length > 0) {
      this.hasLostShell = !this.hasInput;
      this.#listener.onPromptMarker();
    }

    switch (marker.type) {
      case "read":
        shell.readerName = marker.name;
        return;
      case "interruptQuery":
        return this.#listener.onReply(Buffer.from(this.running?.isInterrupted ? "y\x07" : "n\x07"));
      case "start":
      case "syntaxError":
        if (marker.type === "start") this.background.recordCommandStart();
        return this.#startCommand(this.running ?? this.#beginTypedCommand());
      case "end":
        return this.running?.end();
      case "padding":
        return this.running?.endBeforePadding(marker.mark);
      case "prompt":
        return this.#handlePromptMarker(shell, marker);
    }
  }

  #startCommand(command: ShellCommand): void {
    if (!command.hasStartMarker) this.#recordTypedLine(command);
    command.hasStartMarker = true;
    command.isInterrupted = command.isDiscarded = false;
    command.start();
  }

  #handlePromptMarker(shell: TrackedShell, marker: PromptEvent & { count: number }): void {
    const { running: command, background } = this;
    const previous = shell.lastPrompt;
    const hasNewJob = previous !== undefined && marker.lastJobId !== previous.lastJobId;
    background.recordPromptMarker(hasNewJob);
    [shell.lastPrompt, this.hasInput] = [marker, false];
    if (command && previous) {
      command.hasNewJob = hasNewJob;
      this.#finishCommand(command, marker.exitCode, previous.exitCode);
    } else if (command) {
      // What a shell prints before its first prompt is not in any result.
      command.finish(0);
      this.records.finish(0);
      this.#resetCurrent();
    }
    [this.cwd, this.#typed] = [marker.cwd, ""];
    // A program that was killed has not restored the terminal.
    this.#output.log.keepAltScreen();
    if (command?.hasStartMarker) this.#output.terminal.resetKeyboardModes();
    this.#listener.onPromptMarker();
  }

  #finishCommand(command: ShellCommand, exitCode: number, previousExitCode: number): void {
    if (command.isEmpty && (command.isFromExec || !command.hasStarted)) exitCode = 0;
    else if (command.isFromExec && !command.hasStartMarker) {
      // The status may be that of an earlier command. A syntax error changes it, or is printed.
      if (command.isInterrupted) exitCode ||= 130;
      if (exitCode !== 0) command.startWithShellResponse();
      const hasFailed = command.isInterrupted || command.hasStarted ||
        exitCode !== previousExitCode;
      command.isDiscarded = exitCode === 0 || !hasFailed;
      if (command.isDiscarded) return;
    }
    command.finish(exitCode);
    if (command.hasStarted) this.#recordTypedLine(command);
    this.records.finish(exitCode);

    const unread = this.#unreadCommand;
    this.#unreadCommand = undefined;
    // An extra Enter, or the rest of a long answer, may reach the prompt. The unread result is kept.
    if (unread && !command.hasStarted) return void (this.current = unread);
    if (unread) this.background.append(unread.take());
    this.finishedCount++;
    this.lastExitCode = exitCode;
  }

  /** Records the line that was typed for `command`, or that has completed the line of `exec`. */
  #recordTypedLine(command: ShellCommand): void {
    const [, line, paste] = LITERAL_INPUT.exec(this.#typed) ?? [];
    const typed = line ?? paste?.replaceAll("\r", "\n");
    this.#typed = "";
    if (command.index === undefined) this.#startRecord(command, typed ?? this.#readEchoedLine());
    else if (typed) this.records.appendLine(typed);
  }

  /** Reads the command line after the last prompt from the screen, as the editor has left it. */
  #readEchoedLine(): string {
    const { linesAbove } = getCursorLine(this.#output.terminal);
    const prompt = this.#prompt.text.trim();
    const index = prompt ? linesAbove.findLastIndex((line) => line.startsWith(prompt)) : -1;
    if (index < 0) return linesAbove.at(-1) ?? "";
    const [first, ...rest] = linesAbove.slice(index);
    const rightPrompt = this.#prompt.textAfter.trim();
    const end = rightPrompt && first.endsWith(rightPrompt) ? -rightPrompt.length : undefined;
    return [first.slice(prompt.length, end).trim(), ...rest].join("\n").trimEnd();
  }

  #startRecord(command: ShellCommand, line: string): void {
    const { main } = getEndCursor(this.#output.log);
    const record = { command: line, cwd: this.cwd, line: main.line + main.openIndex };
    command.index = this.records.start(record, () => command.getWholeOutput());
  }
}

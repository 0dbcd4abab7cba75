import type { BeforeInput, InputRequest } from "../base/before_input.ts";
import type { ExitStatus, ForegroundProgram, ProcessOptions } from "../pty/types.ts";
import type { LiveTerminal } from "../terminal/live_terminal.ts";
import type { Position, PtySize, Theme } from "../terminal/types.ts";
import type { Settled, SettleOptions, WaitOptions } from "../readiness/types.ts";
import type { CommandRunner } from "./shell/command_types.ts";
import type {
  History,
  HistoryOptions,
  Scrollback,
  ScrollbackOptions,
  SerializeOptions,
} from "./output/types.ts";
import type {
  ChangeOptions,
  Match,
  OutputReader,
  ReaderOptions,
  WaitForOptions,
  WaitTarget,
} from "./wait/types.ts";

export type { Settled, SettleOptions, WaitOptions };
export type * from "./output/types.ts";
export type { BeforeInput, InputRequest };
export type * from "./wait/types.ts";

/**
 * A program on a pseudoterminal. A method that returns a promise rejects instead of throwing, and
 * with the signal's reason if its `signal` aborts. A call with an invalid argument sends no input.
 */
export interface Session extends AsyncDisposable {
  /** The program's process id. */
  readonly pid: number;
  /** The program's screen. */
  readonly terminal: LiveTerminal;
  /**
   * Resolves once the program has ended and its last output is on the screen. It rejects with
   * the error of an `observer` callback that has thrown.
   */
  readonly exited: Promise<ExitStatus>;
  /**
   * Sends bytes unchanged, and resolves when the kernel has accepted them.
   *
   * @param data The bytes, or a string to encode as UTF-8.
   * @throws {SessionError} `exited` if the program has exited.
   * @throws {RangeError} If a line is so long that the kernel would truncate it.
   * @throws {TypeError} If `data` is neither a string nor bytes.
   */
  write(data: string | Uint8Array): Promise<void>;
  /**
   * Types text.
   *
   * @param text The text. Each line break is sent as the Enter key.
   * @throws {SessionError} `exited` if the program has exited.
   * @throws {TypeError} If `text` is not a string.
   */
  type(text: string): Promise<void>;
  /**
   * Presses keys, encoded for the program's keyboard protocol.
   *
   * @param keys Key names such as `Enter`, `Ctrl+C` or `Up`.
   * @throws {SessionError} `unsupported` if that protocol cannot encode a key, or `exited`.
   * @throws {TypeError} If a key's name is unknown.
   */
  press(...keys: string[]): Promise<void>;
  /**
   * Pastes text, as a bracketed paste if the program has enabled that mode.
   *
   * @param text The text, which may have several lines.
   * @throws {SessionError} `exited` if the program has exited.
   * @throws {TypeError} If `text` is not a string.
   */
  paste(text: string): Promise<void>;
  /**
   * Clears the title and status, types a line, and presses Enter once the program has read it.
   *
   * @param line The text, without the final line break.
   * @throws {SessionError} `exited` if the program has exited.
   * @throws {TypeError} If `line` is not a string.
   */
  submit(line: string): Promise<void>;
  /**
   * Waits for the program to settle, then submits a password. The session retains no copy of it.
   *
   * @param line The password.
   * @param options The options of `settle`, and `force`.
   * @returns The evidence that the program asked for a password.
   * @throws {SessionError} `refused` if the program does not ask for a password or would echo it,
   * or `exited`.
   * @throws {TypeError | RangeError} If `line` has a control character, or an option is invalid.
   */
  submitSecret(line: string, options?: SecretOptions): Promise<SecretReceipt>;
  /**
   * Clicks a cell.
   *
   * @param position The cell, with `row` and `col` counted from 0.
   * @param options The button, the click count and the modifier keys.
   * @throws {SessionError} `unsupported` if the program has not enabled mouse tracking, or
   * `exited`.
   * @throws {TypeError | RangeError} If a cell is outside the screen, or an option is invalid.
   */
  click(position: Position, options?: ClickOptions): Promise<void>;
  /**
   * Moves the pointer to a cell, with no button pressed.
   *
   * @param position The cell, with `row` and `col` counted from 0.
   * @param options The modifier keys.
   * @throws {SessionError} `unsupported` if the program does not track such motion, or `exited`.
   * @throws {TypeError | RangeError} If a cell is outside the screen, or an option is invalid.
   */
  hover(position: Position, options?: MouseOptions): Promise<void>;
  /**
   * Drags the pointer in a straight line.
   *
   * @param from The cell at which the button is pressed.
   * @param to The cell at which it is released.
   * @param options The button and the modifier keys.
   * @throws {SessionError} `unsupported` if the program does not track button releases, or
   * `exited`.
   * @throws {TypeError | RangeError} If a cell is outside the screen, or an option is invalid.
   */
  drag(from: Position, to: Position, options?: DragOptions): Promise<void>;
  /**
   * Sends a focus event to the program.
   *
   * @param focused Whether the terminal has gained the focus, or lost it.
   * @throws {SessionError} `unsupported` if the program has not enabled focus reporting, or
   * `exited`.
   * @throws {TypeError} If `focused` is not a boolean.
   */
  setFocus(focused: boolean): Promise<void>;
  /**
   * Sends mouse wheel events.
   *
   * @param direction The direction of the wheel.
   * @param options The number of events, the position and the modifier keys.
   * @throws {SessionError} `unsupported` if the program cannot receive wheel events, or `exited`.
   * @throws {TypeError | RangeError} If `direction` or an option is invalid.
   */
  scroll(direction: "up" | "down", options?: ScrollOptions): Promise<void>;
  /**
   * Waits until the program waits for input or has exited.
   *
   * @param options The `timeout`, the `signal` and the `quiet` period.
   * @returns The program's state and the evidence for it. After the timeout, the state is `busy`.
   * @throws {TypeError | RangeError} If an option is invalid.
   */
  settle(options?: SettleOptions): Promise<Settled>;
  /**
   * Checks whether the program waits for input now. It never rejects.
   *
   * @returns The same result as `settle`, without waiting for a busy program.
   */
  status(): Promise<Settled>;
  /**
   * Identifies the foreground program, such as a command that a shell runs. It never throws.
   *
   * @returns The program, or `undefined` after the session's program has exited.
   */
  foreground(): ForegroundProgram | undefined;
  /**
   * Waits for text on the screen, or among the lines that have left it since the last input. If a
   * predicate throws, it rejects with that error.
   *
   * @param what Literal text, a pattern, a predicate, or an array of alternatives.
   * @param options `fresh`, `gone`, `timeout` and `signal`.
   * @returns The first match.
   * @throws {SessionError} `timeout`, `exited` if the program exits first, or `ended` if a shell
   * command ends first.
   * @throws {TypeError | RangeError} If `what` or an option is invalid.
   */
  waitFor(what: WaitTarget | readonly WaitTarget[], options?: WaitForOptions): Promise<Match>;
  /**
   * Waits until the screen's text, styles, cursor or title change.
   *
   * @param options `since`, `timeout` and `signal`.
   * @throws {SessionError} As `waitFor` does.
   * @throws {TypeError | RangeError} If an option is invalid.
   */
  waitForChange(options?: ChangeOptions): Promise<void>;
  /**
   * Creates an independent cursor in the output.
   *
   * @param options `from` is the cursor's initial position.
   * @returns A reader of the lines after the cursor.
   * @throws {TypeError} If an option is invalid.
   */
  reader(options?: ReaderOptions): OutputReader;
  /**
   * Serializes the styled scrollback, both screens, the cursor and the modes, to restore them in a
   * new terminal of the same size.
   *
   * @param options `scrollback` is the maximum number of lines above the screen.
   * @returns Terminal output, to which later output of the program can be appended.
   * @throws {TypeError | RangeError} If an option is invalid.
   */
  serialize(options?: SerializeOptions): string;
  /**
   * Like `serialize`, but it yields to the event loop during a long read.
   *
   * @param options `scrollback` is the maximum number of lines above the screen.
   * @returns Terminal output, to which later output of the program can be appended.
   * @throws {TypeError | RangeError} If an option is invalid.
   */
  serializeAsync(options?: SerializeOptions): Promise<string>;
  /**
   * Creates a reader of the styled lines that leave the main screen.
   *
   * @param options `from` and `finalOnly`.
   * @returns A reader with its own position.
   * @throws {TypeError | RangeError} If an option is invalid.
   */
  scrollback(options?: ScrollbackOptions): Scrollback;
  /**
   * Reads the retained lines, both scrolled off and on the screen.
   *
   * @param options `maxLines` limits the result to the last lines.
   * @returns The lines, and whether earlier ones were evicted.
   * @throws {TypeError | RangeError} If an option is invalid.
   */
  history(options?: HistoryOptions): History;
  /**
   * Like `history`, but it yields to the event loop during a long read.
   *
   * @param options `maxLines` limits the result to the last lines.
   * @returns The lines, and whether earlier ones were evicted.
   * @throws {TypeError | RangeError} If an option is invalid.
   */
  historyAsync(options?: HistoryOptions): Promise<History>;
  /**
   * Subscribes to the raw output from now on. It never throws.
   *
   * @returns A stream, which errors with a `RangeError` if its reader falls 16 MiB behind.
   */
  output(): ReadableStream<Uint8Array>;
  /**
   * Resizes the pseudoterminal and the screen.
   *
   * @param size The new number of rows and columns.
   * @throws {TypeError | RangeError} Unless each dimension is an integer from 1 to 1,000.
   */
  resize(size: PtySize): void;
  /**
   * Sends a signal to the program. It has no effect after the exit.
   *
   * @param signal The name of the signal. Default: `SIGTERM`.
   * @throws {TypeError} If no signal has that name.
   */
  kill(signal?: string): void;
  /**
   * Makes `exec` run commands in the shell that is now at its prompt, until that shell exits. It may
   * be the session's program, or be reached through ssh, `su` or a container.
   *
   * @param options The options of `settle`, for which it waits first.
   * @returns The `Shell` of this session, which is the same object on every call.
   * @throws {SessionError} `busy`, with no input sent, if the program is busy or asks a question.
   * `unsupported` if it is not a shell.
   *
   * @example
   * ```ts
   * import { spawn } from "@livepty/livepty";
   *
   * await using session = await spawn(["sh"], { env: { HISTFILE: "" } });
   * const shell = await session.adopt();
   * console.log((await shell.exec("cd /; false")).exitCode); // 1
   * ```
   */
  adopt(options?: SettleOptions): Promise<Session & CommandRunner>;
  /**
   * Ends every process on the terminal, background jobs too. The screen stays readable. It never
   * rejects.
   */
  close(): Promise<void>;
}

/** Options of `spawn`. Its `signal` closes the session. */
export interface SpawnOptions extends ProcessOptions {
  /** The bytes of lines that are retained after they have scrolled off. Default: 4 MiB. */
  historyBytes?: number;
  /** Whether to reply to terminal queries. Set it to false if another terminal does. Default: true. */
  answerQueries?: boolean;
  /** The minimum time in ms between the keys of `type`, `submit` and `press`. Default: 0. */
  keyDelay?: number;
  /** Inspects each command and input before it is sent, and can reject it. It is not a sandbox. */
  beforeInput?: BeforeInput;
  /** The colours that the terminal reports and is rendered in. Default: `dark`. */
  theme?: Theme;
  /** The default timeout in ms of this session's waits. Default: 30,000. */
  timeout?: number;
}

/** Options of every mouse action. */
export interface MouseOptions {
  /** The modifier keys that are pressed. Default: none. */
  modifiers?: readonly ("Shift" | "Alt" | "Ctrl")[];
}

/** Options of `Session.drag`. */
export interface DragOptions extends MouseOptions {
  /** The mouse button. Default: `left`. */
  button?: "left" | "middle" | "right";
}

/** Options of `Session.click`. */
export interface ClickOptions extends DragOptions {
  /** 2 for a double click and 3 for a triple click. Default: 1. */
  clickCount?: number;
}

/** Options of `Session.scroll`. */
export interface ScrollOptions extends MouseOptions {
  /** The number of wheel events, at most 1,000. Default: 1. */
  count?: number;
  /** The cell under the pointer. The default is the middle of the screen. */
  position?: Position;
}

/** Options of `Session.submitSecret`. */
export interface SecretOptions extends SettleOptions {
  /** Accepts a prompt with any label. The secret is still not sent if it would be displayed. */
  force?: boolean;
}

/** The evidence on which `Session.submitSecret` has sent a secret. */
export interface SecretReceipt {
  /**
   * `terminal` is proof: the terminal reads a line without echo. `status` is the program's own
   * report. `prompt` is a guess from the prompt's text, where ssh or `sudo` hides the terminal.
   */
  evidence: "terminal" | "status" | "prompt";
}

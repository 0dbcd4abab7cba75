import { LiveptyError } from "../base/livepty_error.ts";

/**
 * Why a call failed.
 *
 * - `timeout`: the timeout of a wait has expired.
 * - `exited`: the program has exited.
 * - `ended`: the shell command has ended, or an adopted shell has exited.
 * - `busy`: a command is unfinished, or the program is not at a shell's prompt.
 * - `unsupported`: the program cannot receive this input, or is not a shell.
 * - `refused`: a secret was not sent, because the program is not at a password prompt.
 */
export type SessionErrorCode = "timeout" | "exited" | "ended" | "busy" | "unsupported" | "refused";

/** A wait failed, or the program's state does not allow the call. The message shows the screen. */
export class SessionError extends LiveptyError<SessionErrorCode> {
  /** Always `"SessionError"`. */
  override readonly name = "SessionError";
  /** The message without the screen. */
  readonly summary: string;
  /** The lines of the screen at the time of the failure. */
  readonly screen: string[];

  /** Creates an error whose message is `summary` followed by the screen. */
  constructor(code: SessionErrorCode, summary: string, screen: string[]) {
    const screenText = screen.map((line) => `\n  | ${line}`).join("");
    super(code, `${summary} The screen${screenText ? `:${screenText}` : " is blank."}`);
    this.summary = summary;
    this.screen = screen;
  }
}

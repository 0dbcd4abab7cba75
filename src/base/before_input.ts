import { createValueError } from "./checks.ts";

/** A command or an input that a caller is about to send. */
export interface InputRequest {
  /**
   * The operation. `spawn` starts a program and `shell` a shell, `exec` is a command line, `mouse`
   * covers clicks, the wheel, hover, drag and focus, and the others are the methods of a session.
   */
  kind:
    | "spawn"
    | "shell"
    | "exec"
    | "submit"
    | "type"
    | "paste"
    | "write"
    | "press"
    | "secret"
    | "mouse"
    | "signal";
  /**
   * The text, with bytes decoded as UTF-8, and key names or arguments joined by spaces. Empty for
   * `secret` and `mouse`.
   */
  text: string;
  /** For `spawn`, the program and its arguments. */
  command?: readonly string[];
  /** For `spawn` and `shell`, the working directory, if the caller specified one. */
  cwd?: string;
  /** For `spawn` and `shell`, the environment variables that the caller specified. */
  env?: Record<string, string | null>;
  /** The session's name, if it has one. */
  id?: string;
}

/**
 * Inspects a command or an input before it is sent. It is not a sandbox: a program that is allowed
 * to run can do anything that its user can.
 *
 * @param request What the caller is about to send.
 * @returns `false` to reject the request. Throwing rejects it too, with that error's message.
 */
export type BeforeInput = (request: InputRequest) => unknown;

/** Returns `data` as the `text` of an {@linkcode InputRequest}. */
export function decodeInput(data: string | Uint8Array): string {
  return typeof data === "string" ? data : new TextDecoder().decode(data);
}

/** Throws unless `beforeInput` is a function or `undefined`. */
export function checkBeforeInput(beforeInput: unknown): void {
  if (beforeInput === undefined || typeof beforeInput === "function") return;
  throw createValueError("beforeInput", "a function", beforeInput);
}

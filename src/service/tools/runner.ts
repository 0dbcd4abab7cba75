import { resolvesWithin } from "../../base/timers.ts";
import type { CallOperation, InputOf, OperationName, OutputOf } from "../operations.ts";
import { escapeControls, formatBrief, quoteLines } from "../reply_text.ts";
import { ServiceError } from "../service_error.ts";
import {
  DEFAULT_SHELL_ID,
  getReadHint,
  type ImageReply,
  type SessionReply,
  type ToolContext,
  type ToolDefinition,
} from "./table.ts";

/**
 * The outcome of asking a person for a password. `answered` means that the program has left the
 * prompt, and `pending` that the person has not typed it yet.
 */
export type PasswordOutcome = "answered" | "pending" | "declined" | "failed";

/** Options of `ToolRunner.run`. */
export interface ToolCallOptions extends Pick<ToolContext, "getViewerUrl"> {
  signal?: AbortSignal;
  /** Evaluated when `signal` aborts. If it returns true, a running command gets Ctrl+C. */
  interruptsOnAbort?(): boolean;
  /** The default timeout of `exec` and of a `wait` for a prompt. */
  settleTimeout?: number;
  /** Asks a person to answer the password prompt of the session `id`. */
  requestPassword?(id: string, timeout: number | undefined): Promise<PasswordOutcome>;
}

/** The result of a tool call. A failure is a result too, because the model should read it. */
export interface ToolResult {
  content: string | ImageReply;
  isError?: true;
}

/** The number of screen rows that an error shows. */
const ERROR_SCREEN_ROWS = 15;
const INTERRUPT_TIMEOUT_MS = 2000;
/** The number of password prompts that one call answers before it returns to the model. */
const MAX_PASSWORD_PROMPTS = 6;
const NOTES = {
  replaced:
    "[The shell had exited, so this ran in a new one, with the initial directory and variables.]",
  answered: "[The user answered this prompt.]",
  pending: '[The user was asked for the password and has not entered it yet. Call "wait".]',
  declined: "[The user declined to enter the password.]",
  failed: '[The user\'s password could not be sent. Call "wait" to ask again.]',
};

/** Runs the tools on one set of sessions, and holds the state that their calls share. */
export class ToolRunner {
  /** The settings of each session that the tools have started and not stopped, by id. */
  readonly startedSessions = new Map<string, Pick<InputOf<"start">, "cwd" | "env" | "size">>();
  readonly #call: CallOperation;
  /** The last queued command of each shell. */
  readonly #queues = new Map<string, Promise<unknown>>();
  /** Output that was read before a password prompt, until a reply about its session delivers it. */
  readonly #undelivered = new Map<string, string>();

  constructor(call: CallOperation) {
    this.#call = call;
  }

  /**
   * Runs one tool. It never rejects.
   *
   * @param input Arguments that have passed the tool's schema.
   */
  async run(
    tool: ToolDefinition,
    input: Record<string, unknown>,
    options: ToolCallOptions,
  ): Promise<ToolResult> {
    const { signal, getViewerUrl, settleTimeout } = options;
    const call: CallOperation = (name, input) => this.#callAndTrack(name, input, options);
    const exec = (request: InputOf<"exec">) => this.#enqueue(request, call, signal);
    try {
      const result = await tool.perform(input, { call, exec, getViewerUrl, settleTimeout });
      if (typeof result !== "string" && "type" in result) return { content: result };
      const timeout = input.timeout as number | undefined ?? settleTimeout;
      // `read`, `screen` and `resize` return at once, so they never ask a person.
      const requestPassword = "timeout" in tool.input.shape ? options.requestPassword : undefined;
      const text = typeof result === "string"
        ? result
        : await this.#completeReply(result, call, timeout, requestPassword);
      return { content: text.replace(/\n$/, "") };
    } catch (error) {
      const message = signal?.aborted
        ? "The call was cancelled."
        : formatError(ServiceError.fromAndLog(error));
      return { content: message, isError: true };
    }
  }

  /** Has a person answer any password prompts, and returns the final state and all output. */
  async #completeReply(
    { id, reply, note }: SessionReply,
    call: CallOperation,
    timeout: number | undefined,
    requestPassword: ToolCallOptions["requestPassword"],
  ): Promise<string> {
    for (let promptCount = 0;; promptCount++) {
      const text = formatBrief(reply, getReadHint);
      const stateLength = text.indexOf("\n") + 1;
      let body = (this.#undelivered.get(id) ?? "") + text.slice(stateLength);
      if (reply.asks === "password" && requestPassword && promptCount < MAX_PASSWORD_PROMPTS) {
        this.#undelivered.set(id, body);
        const outcome = await requestPassword(id, timeout);
        body = `${this.#undelivered.get(id) ?? ""}${NOTES[outcome]}\n`;
        if (outcome === "answered") {
          this.#undelivered.set(id, body);
          reply = await call("exitCode" in reply ? "result" : "wait", {
            id,
            timeout,
            brief: "lines",
          });
          continue;
        }
      }
      this.#undelivered.delete(id);
      return (note ? `${note}\n` : "") + text.slice(0, stateLength) + body;
    }
  }

  /** Performs an operation, maintains `startedSessions`, and interrupts an aborted command. */
  async #callAndTrack<Name extends OperationName>(
    name: Name,
    input: InputOf<Name>,
    { signal, interruptsOnAbort }: ToolCallOptions,
  ): Promise<OutputOf<Name>> {
    const { id, cwd, env, size } = input as InputOf<"start">;
    const isStart = name === "start" || name === "launch";
    try {
      const reply = await this.#call(name, input, signal);
      if (isStart) this.startedSessions.set((reply as { id: string }).id, { cwd, env, size });
      if (name === "stop") this.startedSessions.delete(id!);
      if (name === "stop" || isStart) this.#undelivered.delete(id!);
      return reply;
    } catch (error) {
      // A launch whose wait has failed leaves its session running.
      const startedId = error instanceof ServiceError && error.details.id;
      if (startedId) this.startedSessions.set(startedId, { cwd, env, size });
      const isCommand = name === "exec" || name === "result";
      if (isCommand && signal?.aborted && interruptsOnAbort?.()) await this.#interrupt(id!);
      throw error;
    }
  }

  async #interrupt(id: string): Promise<void> {
    const timeout = INTERRUPT_TIMEOUT_MS;
    if (!(await this.#call("inspect", { id })).running) return;
    await this.#call("send", { id, keys: ["Ctrl+C"], timeout });
    await this.#call("settle", { id, timeout });
  }

  #enqueue(
    request: InputOf<"exec">,
    call: CallOperation,
    signal: AbortSignal | undefined,
  ): Promise<SessionReply> {
    const { id } = request;
    const previous = this.#queues.get(id) ?? Promise.resolve();
    const result = resolvesWithin(previous, Infinity, signal).then(() => {
      signal?.throwIfAborted();
      return this.#exec(request, call);
    });
    const tail = Promise.allSettled([previous, result]).then(() => {
      if (this.#queues.get(id) === tail) this.#queues.delete(id);
    });
    this.#queues.set(id, tail);
    return result;
  }

  /** Runs a command, and first starts the default shell or replaces an exited one if necessary. */
  async #exec(request: InputOf<"exec">, call: CallOperation): Promise<SessionReply> {
    const { id } = request;
    try {
      return { id, reply: await call("exec", request) };
    } catch (error) {
      const { code } = error as ServiceError;
      const isDefault = id === DEFAULT_SHELL_ID;
      // Any other unknown id may be a typo, and its command meant for another directory or machine.
      const isMissing = code === "not_found" && isDefault;
      const replace = code === "exited" && (isDefault || this.startedSessions.has(id)) &&
        // A command for an adopted program, such as ssh, must not run in a local shell instead.
        (await call("inspect", { id })).kind === "shell";
      if (!isMissing && !replace) throw error;
      await call("start", { ...this.startedSessions.get(id), id, replace })
        // Another client of the same sessions may have started it meanwhile.
        .catch((error) => error.code === "exists" || Promise.reject(error));
      return { id, reply: await call("exec", request), note: replace ? NOTES.replaced : undefined };
    }
  }
}

/** Returns the text of a failed tool call. */
export function formatError({ message, details }: ServiceError): string {
  const { id, reply, screen = [] } = details;
  return [
    ...id ? [`id: ${id}`] : [],
    escapeControls(message),
    ...reply
      ? [formatBrief(reply, getReadHint).replace(/\n$/, "")]
      : quoteLines(screen.slice(-ERROR_SCREEN_ROWS), "screen"),
  ].join("\n");
}

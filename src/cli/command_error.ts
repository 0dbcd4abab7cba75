import { ServiceError } from "../service/service_error.ts";

/** The exit codes of docs/cli.md. */
export const EXIT_CODES = {
  failure: 1,
  usage: 2,
  waiting: 123,
  timeout: 124,
  internal: 125,
  notExecutable: 126,
  notFound: 127,
  brokenPipe: 141,
} as const;

/** These exit with their program's code, so their own failures get one that programs rarely use. */
const PASS_THROUGH_COMMANDS = ["run", "exec"];

/** An error that ends the command. An empty message is not printed. */
export class CommandError extends Error {
  readonly exitCode: number | undefined;

  constructor(message: string, exitCode?: number) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** Creates the error for invalid arguments. */
export function createUsageError(message: string): CommandError {
  return new CommandError(message, EXIT_CODES.usage);
}

/**
 * Prints any thrown value as one line, and returns its exit code.
 *
 * @param commandName The command that failed, which determines the default exit code.
 * @param printLine Prints to stderr.
 */
export function reportError(thrown: unknown, commandName = "", printLine = console.error): number {
  const { message, exitCode } = toCommandError(thrown);
  if (message) printLine(formatNotice(message));
  return exitCode ??
    (PASS_THROUGH_COMMANDS.includes(commandName) ? EXIT_CODES.internal : EXIT_CODES.failure);
}

/** Formats a message for stderr, on one line. */
export function formatNotice(message: string): string {
  return `livepty: ${message.trim().replace(/\s*\n\s*/g, " ")}`;
}

/** Prints a message to this process's stderr, on one line. */
export function printNotice(message: string): void {
  console.error(formatNotice(message));
}

/** Returns the `code` of a system error, such as `ENOENT`. */
export function getErrorCode(error: unknown): string | undefined {
  return (error as { code?: string }).code;
}

function toCommandError(thrown: unknown): CommandError {
  if (thrown instanceof CommandError) return thrown;
  // Cleanup after a failure often fails too. The first error is the cause.
  if (thrown instanceof SuppressedError) return toCommandError(thrown.suppressed);
  const { code, message, details } = ServiceError.from(thrown);
  if (code === "spawn_failed" && details.step === "program") {
    const { notFound, notExecutable } = EXIT_CODES;
    return new CommandError(message, details.errno === "ENOENT" ? notFound : notExecutable);
  }
  if (code === "timeout") return new CommandError(message, EXIT_CODES.timeout);
  return code === "invalid" ? createUsageError(message) : new CommandError(message);
}

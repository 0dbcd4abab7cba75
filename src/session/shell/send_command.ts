// Delivers a command line to a shell at its prompt, so that it runs exactly as written.
import { checkString, createArgumentError, createValueError } from "../../base/checks.ts";
import type { Pty } from "../../pty/pty.ts";
import type { Readiness } from "../../readiness/readiness.ts";
import type { LiveTerminal } from "../../terminal/live_terminal.ts";
import { encodePaste, UNPASTABLE } from "../input/paste.ts";
import { SessionError } from "../session_error.ts";
import type { CommandTracker } from "./command_tracker.ts";
import { KILL_LINE } from "./shells/shell_kind.ts";

/** The maximum time for a shell to process a few keys, or to start reading a script. */
const READ_TIMEOUT_MS = 10_000;
const END_OF_FILE = "\x04";
/** A chunk of a long line, within the 1,024 bytes that every terminal accepts in canonical mode. */
const LINE_CHUNK = /[^\n]{250}(?=[^\n])/gu;
/** Shell syntax in which a CR is not a line break. */
const LITERAL_TEXT = new RegExp(
  [
    // Skipped: an escaped character, and a comment.
    /\\./,
    /(?<!\S)#[^\r\n]*/,
    // A heredoc, or a substitution that may contain quotes, extends to the end of the input.
    /(<<.*|"[^"]*\$\(.*)/,
    /(\$'[^'\\]*(?:\\.[^'\\]*)*'?|'[^']*'?|"[^"\\]*(?:\\.[^"\\]*)*"?)/,
  ].map(({ source }) => source).join("|"),
  "gs",
);

/** Exclusive access to a session's shell: no other input is sent while it is in use. */
export interface ShellConnection {
  pty: Pty;
  readiness: Readiness;
  terminal: LiveTerminal;
  commands: CommandTracker;
  /** Sends `keys` immediately. `echo` is the text that the shell will echo for them. */
  send(keys: string, echo?: string): Promise<void>;
}

/**
 * Validates a command line, converts its line breaks to LF and removes the trailing ones.
 *
 * @throws {TypeError} If it contains a character that a line editor would drop or replace.
 */
export function normalizeCommandLine(commandLine: string): string {
  checkString("commandLine", commandLine);
  const [control] = commandLine.match(UNPASTABLE) ?? [];
  if (control) {
    const expected = "free of control characters (let printf write them)";
    throw createValueError("commandLine", expected, control);
  }
  const text = commandLine.replace(/(?<![\r\n])[\r\n]+$/, "");
  if (!text.includes("\r")) return text;
  for (const [, rest, quoted] of text.matchAll(LITERAL_TEXT)) {
    if (!(rest ?? quoted)?.includes("\r")) continue;
    throw createArgumentError(
      "commandLine has a carriage return in a heredoc or in quotes, which the shell would turn " +
        "into a line feed. Use LF line endings, and let printf write \\r.",
    );
  }
  return text.replace(/\r\n?/g, "\n");
}

/**
 * Makes a shell at its prompt run a command line.
 *
 * @param line The result of `normalizeCommandLine`.
 * @param erase Whether to clear the line editor first.
 */
export async function sendCommand(
  connection: ShellConnection,
  line: string,
  erase: boolean,
): Promise<void> {
  const { pty, readiness, terminal, commands: { shell } } = connection;
  const { eraseKeys, keysAfterPaste = "", multilineAcceptKeys = "\r", readCommand } = shell.kind;
  // Detected by raw mode, because a shell whose output is redirected cannot announce bracketed paste.
  const hasEditor = pty.getDiscipline()?.canonical === false;
  if (erase) {
    // Twice, because a pending vi command consumes the first as its argument.
    await connection.send(hasEditor ? eraseKeys.repeat(2) : KILL_LINE);
    await readiness.waitUntilAcceptsInput({ timeout: READ_TIMEOUT_MS });
  }
  terminal.clearOsc();
  if (readCommand) return await sendThroughReader(connection, readCommand(shell.prefix), line);

  const typed = line.replaceAll("\n", "\r");
  const isMultiline = line.includes("\n");
  if (hasEditor) {
    // A paste triggers no key binding.
    const acceptKeys = isMultiline ? multilineAcceptKeys : "\r";
    return await connection.send(encodePaste(typed) + keysAfterPaste + acceptKeys, `${typed}\r`);
  }
  // Without a line editor, each line would get its own prompt.
  const keys = isMultiline ? `{ ${typed}\r}\r` : `${typed}\r`;
  await connection.send(keys, keys);
}

/** Sends a script to a shell that has printed its `read` marker. */
export async function sendScript(connection: ShellConnection, script: string): Promise<void> {
  connection.commands.shell.readerName = undefined;
  // In the middle of a line, the end-of-file character only flushes the terminal's line buffer.
  const keys = `${script.replace(LINE_CHUNK, `$&${END_OF_FILE}`)}\n${END_OF_FILE}`;
  await connection.send(keys, `${script}\r`);
}

async function sendThroughReader(
  connection: ShellConnection,
  readLine: string,
  line: string,
): Promise<void> {
  const { pty, readiness, terminal, commands } = connection;
  const { shell } = commands;
  await connection.send(`${readLine}\r`, `${readLine}\r`);
  await readiness.waiter.poll(
    () => !pty.running || !commands.running || shell.readerName !== undefined || undefined,
    { timeout: READ_TIMEOUT_MS },
  );
  if (shell.readerName !== undefined) return await sendScript(connection, line);
  const summary = "The command was not sent, because the adopted shell did not start to read it.";
  throw new SessionError(commands.running ? "timeout" : "ended", summary, terminal.snapshot());
}

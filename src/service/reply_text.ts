// The parts of a reply's text. This module loads no library, so that a client can import it.
import { formatExitStatus } from "../base/exit_status.ts";
import type { CommandRecord } from "../session/shell/types.ts";
import type { Annotations, Diff, ExecReply, OutputReply, SessionInfo } from "./replies.ts";

/** Describes how to call `read` with `from`, in the syntax of one adapter. */
export type ReadHint = (from: number) => string;

const MAX_COMMAND_CHARS = 200;

/** The wording of each value of `asks`. */
export const ASKS = { password: "a password", permission: "permission", question: "an answer" };

/** Characters that a consumer could interpret as a line break or an escape sequence. */
// deno-lint-ignore no-control-regex -- matching them is the purpose
const CONTROL_CHARACTERS = /[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]/g;

/** Matches the start of every line that a reply generates, which a program must not forge. */
const RESERVED_LINE = new RegExp(
  "^(?:(?:id|session|state|cwd|exit code|matched|secret|screen|changed|output|background|" +
    "highlighted|cursor|status|notification|link|style)[:,]|\\[(?:\\d+ characters|A person) )",
  "m",
);

/** Returns the text of a reply that was requested with `brief`. */
export function formatBrief({ brief }: { brief?: OutputReply }, hint: ReadHint): string {
  return formatOutput(brief!, hint);
}

/** Joins the lines, with a note wherever output was dropped or omitted. */
export function formatOutput({ lines, dropped, omitted }: OutputReply, hint: ReadHint): string {
  const text = (dropped ? "[Older output is no longer retained.]\n" : "") +
    joinLines(lines.slice(0, omitted?.after));
  if (!omitted) return text;
  const { after, characters, lines: lineCount, from } = omitted;
  const note = `[${characters} characters in ${lineCount} lines omitted. Get them with: ${
    hint(from)
  }]`;
  // The gap may end inside a line, directly before text that looks like a reserved line.
  const prefix = RESERVED_LINE.test(lines[after] ?? "") ? "…" : "";
  return `${text}${note}\n${prefix}${joinLines(lines.slice(after))}`;
}

/** Returns, for example, "waiting for a password", "busy: sleep (pid 8)…" or "done, exit code 0". */
export function formatState(
  { state, asks, evidence, reason, exitCode, exit }:
    & Partial<Pick<ExecReply, "state" | "asks" | "evidence" | "reason" | "exitCode">>
    & { exit?: ExecReply["exit"] | null },
): string {
  if (exit) return formatExitStatus(exit) + (exit.heldOpen ? ", leaving a background job" : "");
  if (state === "done") return `done, exit code ${exitCode}`;
  const detail = reason ? `: ${escapeControls(reason)}` : "";
  if (state !== "waiting") return (state ?? "exposed") + detail;
  const guess = evidence === "quiet" ? ` (a guess${detail})` : "";
  return `waiting for ${asks ? ASKS[asks] : "input"}${guess}`;
}

/** Returns one line for each highlight. */
export function formatHighlights(highlighted: Diff["highlighted"]): string[] {
  return highlighted.map(({ row, text }) => `highlighted: row ${row}: ${escapeControls(text)}`);
}

/** Returns one line for each annotation of an update. */
export function formatAnnotations(annotations: Annotations): string[] {
  const { statusMessage, notifications = [], links = [], styles = [] } = annotations;
  const stylesByRow = Map.groupBy(styles, ({ row }) => row);
  return keepStrings([
    annotations.personTyped && "[A person typed in this session since your last reply.]",
    annotations.mayHaveScrolled &&
    "[Lines may have scrolled off unseen, into the program's own scrollback.]",
    statusMessage && `status: ${statusMessage}`,
    ...notifications.map((text) => `notification: ${text}`),
    ...links.map(({ text, url }) => `link: ${JSON.stringify(text)} -> ${url}`),
    ...Array.from(stylesByRow, ([row, spans]) => {
      const descriptions = spans.map(({ text, style }) => `${JSON.stringify(text)} is ${style}`);
      return `style: row ${row}: ${descriptions.join(", ")}`;
    }),
  ]).map(escapeControls);
}

/** Returns a table with each session's name, state, size, command and notes. */
export function formatSessions(sessions: SessionInfo[]): string {
  const table = sessions.map((info) => [
    info.id,
    formatState({ ...info, reason: undefined }),
    `${info.size.rows}x${info.size.cols}`,
    info.command?.map(quoteWord).join(" ") ?? `(${info.kind})`,
    listNotes(info).join("; "),
  ]);
  const widths = [0, 1, 2].map((column) => Math.max(...table.map((row) => row[column].length)));
  const padCells = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column]));
  return joinLines(table.map((row) => escapeControls(padCells(row).join("  ").trimEnd())));
}

/** Returns a line for each command, after a `cwd:` line wherever the directory differs. */
export function formatCommands(commands: CommandRecord[]): string[] {
  return commands.flatMap(({ index, command, cwd, exitCode, duration }, position) => [
    ...cwd === commands[position - 1]?.cwd ? [] : [`cwd: ${cwd}`],
    `${index}  ${exitCode === null ? "unfinished" : `exit ${exitCode}`}  ${
      (duration / 1000).toFixed(1)
    } s  ${truncateText(command, MAX_COMMAND_CHARS)}`,
  ]).map(escapeControls);
}

function listNotes(info: SessionInfo): string[] {
  const { program, command, idle, line, state, reason, lastExitCode, unread } = info;
  const isCommand = command?.[0].split("/").at(-1) === program;
  return keepStrings([
    idle ? "at its prompt" : !!program && !isCommand && `runs ${quoteWord(program)}`,
    line && `asks ${JSON.stringify(line)}`,
    state === "busy" && reason,
    lastExitCode !== null && `last exit code ${lastExitCode}`,
    unread && "unread output",
  ]);
}

function quoteWord(word: string): string {
  return /^[!#-~]+$/.test(word) ? word : JSON.stringify(word);
}

/**
 * Returns a program's `lines`, under `heading` if one is specified. If any line looks like a
 * reserved line, all are prefixed with "| ".
 */
export function quoteLines(lines: string[], heading?: string): string[] {
  if (lines.length === 0) return [];
  if (!lines.some((line) => RESERVED_LINE.test(line))) {
    return heading ? [`${heading}:`].concat(lines) : lines;
  }
  const quoted = lines.map((line) => `| ${escapeControls(line)}`);
  return [`${heading || "output"}, each line after "| ":`].concat(quoted);
}

/** Escapes untrusted text, such as a directory name, so that it stays on one line. */
export function escapeControls(text: string): string {
  return text.replace(
    CONTROL_CHARACTERS,
    (control) =>
      control === "\n" ? "\\n" : `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Joins `lines`, with a line break after each. */
export function joinLines(lines: string[]): string {
  return lines.length > 0 ? `${lines.join("\n")}\n` : "";
}

/** Returns the non-empty strings among `values`. */
export function keepStrings(values: (string | false | undefined)[]): string[] {
  return values.filter((value): value is string => !!value);
}

/** Returns `text`, or its first `maxChars` characters and an ellipsis. */
export function truncateText(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : `${text.slice(0, maxChars).toWellFormed()}…`;
}

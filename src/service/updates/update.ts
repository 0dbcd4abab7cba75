import type { ExitStatus } from "../../base/exit_status.ts";
import type { ExecResult } from "../../session/shell/types.ts";
import type { NewLines } from "../../session/types.ts";
import type { Position, TerminalModes } from "../../terminal/types.ts";
import type { ActionResult } from "../actions.ts";
import type { Annotations, Diff } from "../replies.ts";
import type { NamedSession } from "../sessions/named_session.ts";
import type { ScreenSnapshot } from "../sessions/screen_log.ts";
import { findNewLinks, findStyleChanges, mayHaveScrolled } from "./compare_screens.ts";
import type { CallerCursor } from "./cursor.ts";

/** The result of a shell command. `unread` means that an earlier command's output is unread. */
export type CommandResult = Omit<ExecResult, "omitted"> & { unread: boolean };

/**
 * Everything that is new to one caller after an operation. It is plain data and does not depend on
 * any presentation option; the JSON replies and the text are pure functions of it.
 */
export interface Update<Result = ActionResult | CommandResult> {
  /** The state of the program, and what the operation returned. */
  result: Result;
  exit: ExitStatus | undefined;
  /** The new lines of the main screen. Empty if the `output` of a command covers them. */
  output: NewLines;
  screen: ScreenSnapshot;
  cursor: Position;
  modes: TerminalModes;
  highlighted: Diff["highlighted"];
  /** What the caller's previous reply reported. */
  previous: { screen?: ScreenSnapshot; highlighted: Diff["highlighted"]; cwd?: string };
  /** The exit code of a shell command that finished since the previous reply. */
  commandExitCode: number | undefined;
  annotations: Annotations;
  /** The line that the operation submitted first, if any. */
  submittedLine?: string;
  /** The screen before the operation's first input. */
  screenBeforeInput?: ScreenSnapshot;
}

/** Options of {@linkcode readUpdate}. */
export interface ReadUpdateOptions extends Pick<Update, "submittedLine" | "screenBeforeInput"> {
  signal?: AbortSignal;
}

/** Whether `result` is that of `exec` or `result`. */
export function isCommandResult(result: Update["result"]): result is CommandResult {
  return "output" in result;
}

/** Whether a shell command has finished, so that its `cwd` is current. */
export function isFinished({ state }: CommandResult): boolean {
  return state === "done" || state === "exited";
}

/** Whether the command's `output` is the new text. A full-screen program is reported by its rows. */
export function isLineOutput(
  result: Update["result"],
  altScreen: boolean,
): result is CommandResult {
  return isCommandResult(result) && (result.state === "done" || !altScreen);
}

/**
 * Reads everything after `cursor`, and advances it.
 *
 * @param result The outcome of the operation that has just ended.
 */
export async function readUpdate<Result extends Update["result"]>(
  named: NamedSession,
  cursor: CallerCursor,
  result: Result,
  { signal, submittedLine, screenBeforeInput }: ReadUpdateOptions,
): Promise<Update<Result>> {
  const { terminal, shell, typing } = named;
  const exit = result.state === "exited" ? await named.exited : named.exit;
  // The reply to a cancelled request is never delivered, so the cursor must not advance.
  signal?.throwIfAborted();
  const previous = { ...cursor };
  const hasLineOutput = isLineOutput(result, terminal.inAltScreen);
  const skipsOutput = hasLineOutput && result.unread;
  let output: NewLines = { lines: [], dropped: false, onScreen: 0 };
  if (skipsOutput) cursor.markViewed();
  else if (hasLineOutput) cursor.skipToEnd();
  else output = await named.readLines(cursor, { altScreen: false, signal });

  const screen = named.screens.capture();
  const spans = skipsOutput ? terminal.styledSnapshot() : cursor.spans;
  const highlighted = result.state === "done" ? [] : named.getHighlights(spans);
  const { cursorPosition, modes } = terminal;
  const current = { screen, spans, highlighted };
  // An inline menu hides the cursor.
  const isPromptRow = (index: number): boolean =>
    index === cursorPosition.row || (!modes.cursorVisible && !screen.altScreen);
  const annotations = omitEmpty({
    personTyped: typing.inputCount > cursor.personInputCount || undefined,
    mayHaveScrolled: mayHaveScrolled(previous.screen, screen, named) || undefined,
    statusMessage: named.statusMessage === cursor.statusMessage ? undefined : named.statusMessage,
    notifications: named.getNotifications(cursor.notificationCount),
    links: findNewLinks(previous.spans, spans),
    styles: result.state === "waiting" && !named.isAtShellPrompt
      ? findStyleChanges(previous, current, isPromptRow)
      : undefined,
  });
  const hasNewExitCode = shell && !shell.running && shell.finished > cursor.commandCount;

  if (!skipsOutput) cursor.markState(result, shell?.finished);
  if (isCommandResult(result) && isFinished(result)) cursor.cwd = result.cwd;
  cursor.highlighted = highlighted;
  cursor.statusMessage = named.statusMessage;
  cursor.notificationCount = named.notificationCount;
  cursor.personInputCount = typing.inputCount;
  return {
    result,
    exit: exit ?? undefined,
    output,
    screen,
    cursor: cursorPosition,
    modes,
    highlighted,
    previous,
    commandExitCode: hasNewExitCode ? shell.lastExitCode ?? undefined : undefined,
    annotations,
    submittedLine,
    screenBeforeInput,
  };
}

function omitEmpty(annotations: Annotations): Annotations {
  const isPresent = (value: unknown): boolean => Array.isArray(value) ? value.length > 0 : !!value;
  return Object.fromEntries(Object.entries(annotations).filter(([, value]) => isPresent(value)));
}

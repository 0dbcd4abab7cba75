// The commands on existing named sessions. They normally run in the daemon, so all their output
// goes through the context. Each returns its exit code.
import { formatExitStatus } from "../../base/exit_status.ts";
import type { PtySize } from "../../base/size.ts";
import {
  formatAnnotations,
  formatBrief,
  formatCommands,
  formatHighlights,
  formatOutput,
  formatSessions,
  formatState,
  joinLines,
} from "../../service/reply_text.ts";
import { ServiceError } from "../../service/service_error.ts";
import type { ActionFlags, FormatFlags, UpdateFlags } from "../arguments/options.ts";
import {
  CommandError,
  createUsageError,
  EXIT_CODES,
  formatNotice,
  reportError,
} from "../command_error.ts";
import type { CommandContext } from "../context.ts";
import { getRuntimeDirectory } from "../daemon/directory.ts";
import { listMarkers, removeMarker } from "../daemon/session_markers.ts";
import { checkSettled, toExitCode } from "../exit_code.ts";
import { formatJson } from "../io/print.ts";
import { readSecrets } from "../io/secrets.ts";
import { createReadHint, getUpdateFields, printUpdate } from "./print_update.ts";

interface ReadFlags {
  lines?: number;
  from?: number;
  maxChars?: number;
  json?: boolean;
}

interface WaitFlags extends UpdateFlags {
  any?: boolean;
  regex?: boolean;
  gone?: boolean;
  fresh?: boolean;
  change?: boolean;
  full?: boolean;
}

/** `livepty send`. */
export async function sendInput(
  id: string,
  options: ActionFlags & UpdateFlags & { full?: boolean },
  context: CommandContext,
): Promise<number> {
  const actions = await readSecrets(options);
  if (!actions) throw createUsageError("An action is required, such as --submit LINE.");
  const input = { id, actions, full: options.full, ...getUpdateFields(options) };
  checkSettled(await printUpdate(id, context.call("input", input), options, context), options);
  return 0;
}

/** `livepty wait`. Like the shell's `wait`, it returns the code of a program that has exited. */
export async function waitForSession(
  id: string | undefined,
  texts: string[],
  options: WaitFlags,
  context: CommandContext,
): Promise<number> {
  const { any, regex, gone, fresh, change, full, json } = options;
  const fields = { fresh, ...getUpdateFields(options) };
  if (any) {
    const ids = id === undefined ? undefined : [id, ...texts];
    const reply = await context.call("waitAny", { ids, ...fields });
    await context.print(
      json
        ? formatJson(reply)
        : `session: ${reply.id}\n${formatBrief(reply, createReadHint(reply.id))}`,
    );
    return 0;
  }
  if (id === undefined) throw createUsageError("A session name, or --any, is required.");
  if (texts.length === 0 && (regex || gone)) {
    throw createUsageError(`${regex ? "--regex" : "--gone"} requires a text.`);
  }
  const text = texts.length > 0 ? texts.map((text) => regex ? { regex: text } : text) : undefined;
  const input = { id, text, gone, change, full, ...fields };
  const reply = await printUpdate(id, context.call("wait", input), options, context);
  if (text || change) return 0;
  if (reply.exit) return toExitCode(reply.exit);
  // Unlike `send`, `wait --timeout 0` fails if the program is busy.
  checkSettled(reply);
  return 0;
}

/** `livepty exec`. Only the command's own output goes to stdout. */
export async function execCommand(
  id: string,
  command: string | undefined,
  { timeout, quiet, maxChars, json }: UpdateFlags,
  { call, print, printError }: CommandContext,
): Promise<number> {
  const printNotice = (message: string): void => printError(formatNotice(message));
  const result = command === undefined
    ? await call("result", { id, timeout, quiet, maxChars })
    : await call("exec", { id, command, timeout, quiet, maxChars });
  if (result.background && !json) {
    printError(`livepty: Printed since the last command:\n${result.background.trimEnd()}`);
  }
  const lines = result.output ? result.output.replace(/\n$/, "").split("\n") : [];
  const output = { lines, omitted: result.omitted, dropped: false };
  await print(json ? formatJson(result) : formatOutput(output, createReadHint(id)));
  if (result.truncated) printNotice("The start of the output was dropped.");
  if (result.unread) {
    printNotice(`An earlier command's output is unread: see "livepty read ${id}".`);
  }
  if (!json) formatHighlights(result.highlighted ?? []).forEach((line) => printNotice(line));
  if (!json) formatAnnotations(result).forEach((line) => printNotice(line));
  const state = `The command is ${formatState(result)}.`;
  const hint = `"livepty exec ${id}" prints the rest.`;
  if (result.state === "waiting") {
    const message = `${state} Answer with "livepty send ${id}"; ${hint}`;
    throw new CommandError(message, EXIT_CODES.waiting);
  }
  if (result.state === "busy") throw new CommandError(`${state} ${hint}`, EXIT_CODES.timeout);
  if (result.exit) {
    const message = `The shell has ended: ${formatExitStatus(result.exit)}.`;
    throw new CommandError(message, toExitCode(result.exit));
  }
  return result.exitCode ?? EXIT_CODES.internal;
}

/** `livepty commands`. */
export async function printCommands(
  id: string,
  index: number | undefined,
  { maxChars, json }: ReadFlags,
  { call, print }: CommandContext,
): Promise<number> {
  if (index === undefined) {
    const reply = await call("commands", { id });
    await print(json ? formatJson(reply) : joinLines(formatCommands(reply.commands)));
  } else {
    const output = await call("commandOutput", { id, index, maxChars });
    await print(json ? formatJson(output) : formatOutput(output, createReadHint(id)));
  }
  return 0;
}

/** `livepty adopt`. */
export async function adoptShell(
  id: string,
  { timeout, json }: UpdateFlags,
  { call, print }: CommandContext,
): Promise<number> {
  const session = await call("adopt", { id, timeout });
  if (json) await print(formatJson(session));
  return 0;
}

/** `livepty screen`. With `seen`, a later `wait --fresh` ignores what it has printed. */
export async function printScreen(
  id: string,
  { lines: maxLines, format }: ReadFlags & FormatFlags,
  { call, print }: CommandContext,
): Promise<number> {
  const { formatted } = await call("snapshot", { id, maxLines, format, seen: true });
  await print(format === "json" ? `${formatted}\n` : formatted!);
  return 0;
}

/** `livepty read`. */
export async function printNewLines(
  id: string,
  { lines: maxLines, from, maxChars, json }: ReadFlags,
  { call, print, printError }: CommandContext,
): Promise<number> {
  const output = await call("read", { id, maxLines, from, maxChars });
  const isLimited = output.dropped && output.lines.length === maxLines;
  const text = formatOutput(
    { ...output, dropped: output.dropped && !isLimited },
    createReadHint(id),
  );
  await print(json ? formatJson(output) : text);
  if (isLimited && !json) {
    printError(formatNotice(`Earlier lines were skipped: see "livepty history ${id}".`));
  }
  return 0;
}

/** `livepty history`. */
export async function printHistory(
  id: string,
  { lines: maxLines, json }: ReadFlags,
  { call, print, printError }: CommandContext,
): Promise<number> {
  const reply = await call("history", { id, maxLines, seen: true });
  await print(json ? formatJson(reply) : joinLines(reply.lines));
  if (reply.dropped && reply.lines.length !== maxLines) {
    printError(formatNotice("Older output is no longer retained."));
  }
  return 0;
}

/** `livepty resize`. */
export async function resizeSession(
  id: string,
  size: PtySize,
  _options: object,
  { call }: CommandContext,
): Promise<number> {
  await call("resize", { id, ...size });
  return 0;
}

/** `livepty view`. */
export async function printViewerUrl(
  id: string | undefined,
  { port }: { port?: number },
  { call, print }: CommandContext,
): Promise<number> {
  if (id !== undefined) await call("inspect", { id });
  await print(`${(await call("view", { port, id })).url}\n`);
  return 0;
}

/** `livepty ls`. */
export async function listSessions(
  { json }: ReadFlags,
  { call, print, printError }: CommandContext,
): Promise<number> {
  const directory = await getRuntimeDirectory();
  const markedIds = new Set(listMarkers(directory));
  const { sessions } = await call("list", {});
  await print(json ? formatJson({ sessions }) : formatSessions(sessions));
  // A session that starts or stops during the call is marked only before it, or only after it.
  const lostIds = listMarkers(directory)
    .filter((id) => markedIds.has(id) && !sessions.some((session) => session.id === id));
  if (lostIds.length > 0) {
    const names = lostIds.join(" ");
    printError(formatNotice(
      `Lost when a daemon was killed or crashed: ${names}. "livepty stop ${names}" clears this.`,
    ));
  }
  return 0;
}

/** `livepty stop`. It stops the other sessions even if one name is unknown. */
export async function stopSessions(
  names: string[],
  { all }: { all?: boolean },
  { call, printError }: CommandContext,
): Promise<number> {
  if (Boolean(all) === names.length > 0) {
    throw createUsageError("Either session names or --all is required.");
  }
  const directory = await getRuntimeDirectory();
  const markedIds = listMarkers(directory);
  const ids = all
    ? [...(await call("list", {})).sessions.map(({ id }) => id), ...markedIds]
    : names;
  const exitCodes = [...new Set(ids)].map(async (id) => {
    try {
      await call("stop", { id });
    } catch (error) {
      const isMissing = error instanceof ServiceError && error.code === "not_found";
      if (!isMissing || !markedIds.includes(id)) return reportError(error, "stop", printError);
      removeMarker(directory, id);
    }
    return 0;
  });
  return Math.max(0, ...await Promise.all(exitCodes));
}

// Converts an update to the JSON reply of a step or of a shell command.
import type { ActionResult } from "../actions.ts";
import type { StepRequest } from "../fields.ts";
import type { OperationContext } from "../operations/operation.ts";
import type { ExecReply, OutputReply, StepReply } from "../replies.ts";
import { ServiceError } from "../service_error.ts";
import type { NamedSession } from "../sessions/named_session.ts";
import { diffScreens } from "../sessions/screen_log.ts";
import type { CallerCursor } from "./cursor.ts";
import { formatUpdate, type FormatUpdateOptions } from "./format_update.ts";
import type { Omissions } from "./omissions.ts";
import {
  type CommandResult,
  isFinished,
  readUpdate,
  type ReadUpdateOptions,
  type Update,
} from "./update.ts";

/**
 * Calls `act`, and replies with everything that is new to the caller. With `brief`, an error that
 * depends on the program's state carries such a reply too.
 */
export async function performStep(
  named: NamedSession,
  request: StepRequest & ReadUpdateOptions,
  { access, signal }: OperationContext,
  act: (cursor: CallerCursor) => ActionResult | Promise<ActionResult>,
): Promise<StepReply> {
  const { since, full, threshold, maxChars, brief } = request;
  const cursor = named.getCursor(access, request.reader);
  const omissions = named.omissions[access];

  async function createReply(result: ActionResult, isFailure = false): Promise<StepReply> {
    const sinceScreen = named.screens.find(since);
    const update = await readUpdate(named, cursor, result, { ...request, signal });
    const { screen, previous, output, annotations } = update;
    const isFull = full || (since !== undefined && !sinceScreen);
    const baseline = sinceScreen ?? previous.screen;
    const reply: StepReply = {
      ...result,
      update: diffScreens(
        isFull ? undefined : baseline ?? update.screenBeforeInput,
        screen,
        threshold,
      ),
      cursor: update.cursor,
      highlighted: update.highlighted,
      revision: screen.revision,
      exit: update.exit,
      commandExitCode: update.commandExitCode,
      ...annotations,
    };
    if (brief) {
      const options = { baseline, isFull, isFailure, prefersLines: brief === "lines" };
      reply.brief = await createBrief(update, options, omissions, maxChars);
    } else {
      reply.output = {
        ...await omissions.truncate(output.lines, maxChars),
        dropped: output.dropped,
      };
    }
    return reply;
  }

  let result;
  try {
    result = await act(cursor);
  } catch (thrown) {
    if (!brief || signal?.aborted) throw thrown;
    const error = ServiceError.from(thrown);
    if (error.details.screen) {
      error.details.reply = await createReply(await named.readable.status(), true);
    }
    throw error;
  }
  return createReply(result);
}

/** Returns the reply of `exec` or `result`. */
export async function createExecReply(
  update: Update<CommandResult>,
  { brief, maxChars }: StepRequest,
  omissions: Omissions,
): Promise<ExecReply> {
  const { result, exit, highlighted, annotations, previous } = update;
  const { cwd, unread, ...fields } = result;
  const reply: ExecReply = {
    ...fields,
    ...isFinished(result) ? { cwd } : { startCwd: cwd },
    ...result.state === "waiting" && { highlighted },
    ...unread && { unread },
    ...annotations,
    exit,
  };
  if (brief) {
    const options = { baseline: previous.screen, prefersLines: brief === "lines" };
    reply.brief = await createBrief(update, options, omissions, maxChars);
  }
  if (brief || !maxChars) return reply;
  const { lines, omitted } = await omissions.truncate(result.output.split("\n"), maxChars);
  return { ...reply, output: lines.join("\n"), omitted };
}

async function createBrief(
  update: Update,
  options: FormatUpdateOptions,
  omissions: Omissions,
  maxChars: number | undefined,
): Promise<OutputReply> {
  const { header, body } = formatUpdate(update, options);
  const { lines, omitted } = await omissions.truncate(body, maxChars);
  return {
    lines: header.concat(lines),
    dropped: false,
    omitted: omitted && { ...omitted, after: header.length + omitted.after },
  };
}

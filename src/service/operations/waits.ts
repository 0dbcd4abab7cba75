// Operations that send nothing, and return what is new to the caller.
import { z } from "zod";
import type { Settled, SettleOptions, WaitOptions } from "../../session/types.ts";
import { performActions, settleAfterMatch } from "../actions.ts";
import {
  createListSchema,
  id,
  matchFields,
  maxChars,
  maxLines,
  patterns,
  reader,
  stepFields,
} from "../fields.ts";
import * as replies from "../replies.ts";
import { ServiceError } from "../service_error.ts";
import type { NamedSession } from "../sessions/named_session.ts";
import type { CallerCursor } from "../updates/cursor.ts";
import { performStep } from "../updates/reply.ts";
import { defineOperation } from "./operation.ts";

type SettledSession = { named: NamedSession; settled: Settled };

export const wait = defineOperation({
  description: "Wait until a session's program needs input or exits; after the timeout the state " +
    "is `busy`. With `text` or `change`, wait for that instead, and fail at the timeout or when " +
    "the program or a shell command ends. Return the state and what is new.",
  access: "read",
  input: z.strictObject({
    id,
    text: patterns.optional().describe("Literal text, a regular expression, or alternatives"),
    ...matchFields,
    change: z.boolean().optional().describe("Wait for any change since your last reply"),
    ...stepFields,
  }).refine(({ text, change }) => !(text && change), "`text` and `change` cannot be combined")
    .refine(({ text, gone }) => text || !gone, "`text` is required when `gone` is true"),
  output: replies.step,
  perform({ id, text, fresh, gone, change, ...input }, context) {
    const named = context.sessions.get(id);
    const session = named.readable;
    const { timeout, quiet, since, reader, brief } = input;
    const options = { timeout, quiet, signal: context.signal };
    const full = input.full ?? (since === undefined && reader === undefined && !brief);
    return performStep(named, { ...input, full }, context, async (cursor) => {
      if (text) return performActions(named, cursor, [{ wait: text, fresh, gone }], options);
      if (!change) return session.settle(options);
      await waitForAnyChange(named, cursor, since, options);
      return settleAfterMatch(session, options);
    });
  },
});

export const waitAny = defineOperation({
  description: "Wait until one of several sessions needs input or exits, and return its id, its " +
    "state and what is new. Fail if all are still busy at the timeout.",
  access: "read",
  input: z.strictObject({
    ids: createListSchema(id).optional().describe("The sessions' names. Default: all"),
    fresh: z.boolean().optional().describe("Skip sessions whose state was already reported to you"),
    ...stepFields,
  }).omit({ since: true }),
  output: replies.namedStep,
  async perform({ ids, fresh, ...input }, context) {
    const { sessions, access, signal } = context;
    const candidates = ids
      ? Array.from(new Set(ids), (id) => sessions.get(id))
      : sessions.list().filter(({ session }) => session);
    const { named, settled } = await findFirstSettled(
      candidates,
      (named) => named.getCursor(access, input.reader),
      { fresh, timeout: input.timeout, quiet: input.quiet, signal },
    );
    return { id: named.id, ...await performStep(named, input, context, () => settled) };
  },
});

export const read = defineOperation({
  description: "Read the lines that a session has written since your last reply, without " +
    "waiting. With `from`, read the text that a reply omitted instead.",
  access: "read",
  input: z.strictObject({
    id,
    reader,
    maxLines,
    maxChars,
    from: z.int().min(1).optional().describe("The `omitted.from` of an earlier reply"),
  }),
  output: replies.output,
  async perform({ id, reader, maxLines, maxChars, from }, { sessions, access, signal }) {
    const named = sessions.get(id);
    const omissions = named.omissions[access];
    if (from) return { ...omissions.read(from, maxChars), dropped: false };
    const { lines, dropped } = await named.readLines(named.getCursor(access, reader), {
      maxLines,
      signal,
    });
    return { ...await omissions.truncate(lines, maxChars), dropped };
  },
});

/** Waits for a different screen or, without `since`, for new output that redraws the same one. */
async function waitForAnyChange(
  named: NamedSession,
  { lastViewed: { reader, screen } }: CallerCursor,
  since: number | undefined,
  { timeout, signal }: WaitOptions,
): Promise<void> {
  const race = new AbortController();
  const options = { timeout, signal: AbortSignal.any([race.signal, ...signal ? [signal] : []]) };
  await Promise.any([
    named.waitForChange(since ?? screen?.revision, options),
    ...since === undefined ? [reader.waitFor(/\S/, { ...options, peek: true })] : [],
  ]).catch(({ errors }) => Promise.reject(errors[0])).finally(() => race.abort());
}

/**
 * Finds the first session that needs input or has exited. In order of priority: a new state, a
 * question with new output, any other new output, and an unanswered question. An exit or a shell
 * prompt that was already reported qualifies only if no session is busy.
 *
 * @throws {ServiceError} `timeout` if all stay busy, and `not_found` if no session qualifies.
 */
async function findFirstSettled(
  candidates: NamedSession[],
  getCursor: (named: NamedSession) => CallerCursor,
  { fresh, ...options }: SettleOptions & { fresh?: boolean },
): Promise<SettledSession> {
  const busy: NamedSession[] = [];
  const changed: SettledSession[] = [];
  const unchanged: SettledSession[] = [];
  for (const named of candidates) {
    const settled = await named.readable.status();
    const cursor = getCursor(named);
    if (settled.state === "busy") busy.push(named);
    else if (!cursor.hasSeenState(settled, named.shell?.finished)) return { named, settled };
    else if (cursor.reader.hasUnread || cursor.screen !== named.screens.capture()) {
      changed.push({ named, settled });
    } else if (!fresh) unchanged.push({ named, settled });
  }
  // Questions come first, so that a shell's noisy background job cannot starve them.
  const isAsking = ({ named, settled }: SettledSession): boolean =>
    settled.state === "waiting" && !named.isAtShellPrompt;
  const first = changed.find(isAsking) ?? changed[0] ?? unchanged.find(isAsking) ??
    (busy.length === 0 ? unchanged[0] : await raceSettle(busy, options));
  if (first) return first;
  throw new ServiceError("not_found", "There is no session to wait for.");
}

async function raceSettle(busy: NamedSession[], options: SettleOptions): Promise<SettledSession> {
  const race = new AbortController();
  const signals = options.signal ? [race.signal, options.signal] : [race.signal];
  try {
    return await Promise.any(busy.map(async (named) => {
      // One signal per session, because runtimes warn about a signal with hundreds of listeners.
      const settled = await named.readable.settle({ ...options, signal: AbortSignal.any(signals) });
      return settled.state === "busy" ? Promise.reject(settled) : { named, settled };
    }));
  } catch {
    options.signal?.throwIfAborted();
    const ids = busy.map(({ id }) => id).join(", ");
    throw new ServiceError("timeout", `Timed out. Still busy: ${ids}.`);
  } finally {
    race.abort();
  }
}

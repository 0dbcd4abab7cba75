// Operations that each call one method of a session, for the remote sessions of `connect`.
import { z } from "zod";
import { DEFAULT_TIMEOUT_MS } from "../../base/limits.ts";
import { resolvesWithin } from "../../base/timers.ts";
import { checkInput, hasExactlyOne, INPUT_NAMES, inputFields, sendInput } from "../actions.ts";
import { compilePattern, compilePatterns } from "../compile_pattern.ts";
import { diffFields, id, matchFields, pattern, patterns, reader, settleFields } from "../fields.ts";
import * as replies from "../replies.ts";
import { getSessionInfo } from "../sessions/session_info.ts";
import { defineOperation } from "./operation.ts";

const { timeout } = settleFields;

export const send = defineOperation({
  description: "Send one input, and return as soon as it is written to the terminal.",
  access: "write",
  input: z.strictObject({ id, timeout, ...inputFields }).refine(
    (input) => hasExactlyOne(input, INPUT_NAMES),
    `Exactly one of ${INPUT_NAMES.join(", ")} is required`,
  ),
  output: replies.inputReceipt,
  async perform({ id, timeout, ...action }, { sessions, signal }) {
    const named = sessions.get(id);
    checkInput(named.writable, action);
    return await sendInput(named, action, { timeout, signal }) ?? {};
  },
});

export const settle = defineOperation({
  description: "Wait until the program needs input or exits, and return only its state.",
  access: "read",
  input: z.strictObject({ id, ...settleFields }),
  output: replies.settled,
  perform: ({ id, ...options }, { sessions, signal }) =>
    sessions.get(id).readable.settle({ ...options, signal }),
});

export const waitFor = defineOperation({
  description: "Wait for text, and return only the match. With `reader`, the match must follow " +
    "that cursor, which then advances past it.",
  access: "read",
  input: z.strictObject({
    id,
    text: patterns,
    ...matchFields,
    reader,
    timeout,
    peek: z.boolean().optional().describe("With `reader`: do not advance the cursor"),
  }),
  output: replies.match,
  async perform({ id, text, reader, ...options }, { sessions, signal, access }) {
    const named = sessions.get(id);
    const source = reader ? named.getCursor(access, reader).reader : named.readable;
    return source.waitFor(await compilePatterns(text), { ...options, signal });
  },
});

export const waitForChange = defineOperation({
  description: "Wait until the screen differs from that of a revision, by default the current one.",
  access: "read",
  input: z.strictObject({ id, since: diffFields.since, timeout }),
  output: z.object({}),
  async perform({ id, since, timeout }, { sessions, signal }) {
    await sessions.get(id).waitForChange(since, { timeout, signal });
    return {};
  },
});

export const openReader = defineOperation({
  description: "Create a cursor in a session's output, and return its name, to pass as `reader`.",
  access: "read",
  input: z.strictObject({ id, from: z.enum(["start", "now"]).optional() }),
  output: z.object({ reader: z.string() }),
  perform({ id, from }, { sessions, access }) {
    const reader = crypto.randomUUID();
    sessions.get(id).getCursor(access, reader, from);
    return { reader };
  },
});

export const find = defineOperation({
  description: "Find text on the current screen.",
  access: "read",
  input: z.strictObject({
    id,
    text: pattern,
    region: z.partialRecord(z.enum(["row", "col", "rows", "cols"]), z.int().min(0)).optional(),
    style: z.record(z.string(), z.union([z.boolean(), z.int(), z.string()])).optional()
      .describe('The style that the text must have, such as { "inverse": true }'),
  }),
  output: z.object({ matches: z.array(replies.screenMatch) }),
  perform: async ({ id, text, ...options }, { sessions }) => ({
    matches: sessions.get(id).terminal.find(await compilePattern(text), options),
  }),
});

export const serialize = defineOperation({
  description: "Return the sequences that reproduce this terminal in a new one of the same size.",
  access: "read",
  input: z.strictObject({
    id,
    scrollback: z.int().min(0).optional().describe("Maximum lines above the screen. Default: 1000"),
  }),
  output: z.object({ data: z.string() }),
  perform: async ({ id, scrollback }, { sessions }) => ({
    data: await sessions.get(id).readable.serializeAsync({ scrollback }),
  }),
});

export const exited = defineOperation({
  description: "Wait until the program has exited. After the timeout, `exit` is null.",
  access: "read",
  input: z.strictObject({ id, timeout }),
  output: z.object({ exit: replies.sessionInfo.shape.exit }),
  async perform({ id, timeout = DEFAULT_TIMEOUT_MS }, { sessions, signal }) {
    const named = sessions.get(id);
    if (named.exited && !named.endSignal.aborted) {
      const signals = signal ? [named.endSignal, signal] : [named.endSignal];
      await resolvesWithin(named.exited, timeout, AbortSignal.any(signals));
    }
    return { exit: named.exit };
  },
});

export const close = defineOperation({
  description: "Terminate every process of a session, but retain its output until `stop`.",
  access: "write",
  input: z.strictObject({ id }),
  output: replies.sessionInfo,
  async perform({ id }, { sessions, access }) {
    const named = sessions.get(id);
    await named.writable.close();
    return getSessionInfo(named, access);
  },
});

// Operations that neither wait nor advance the caller's cursor.
import { z } from "zod";
import { formatScreen } from "../../formats/format_screen.ts";
import { FORMATS } from "../../formats/formats.ts";
import { diffFields, id, maxChars, maxLines, patternText, reader } from "../fields.ts";
import * as replies from "../replies.ts";
import { getSessionInfo } from "../sessions/session_info.ts";
import { defineOperation } from "./operation.ts";

const seen = z.boolean().optional()
  .describe("Count this as a reply, so that a `fresh` wait ignores its content");

export const list = defineOperation({
  description: "List the sessions, oldest first, each with its state, its prompt, its " +
    "foreground program and whether it has unread output.",
  access: "read",
  input: z.strictObject({ reader }),
  output: z.object({ sessions: z.array(replies.sessionInfo) }),
  perform: async ({ reader }, { sessions, access }) => ({
    sessions: await Promise.all(
      sessions.list().map((named) => getSessionInfo(named, access, reader)),
    ),
  }),
});

export const inspect = defineOperation({
  description: "Describe one session, as `list` does.",
  access: "read",
  input: z.strictObject({ id, reader }),
  output: replies.sessionInfo,
  perform: ({ id, reader }, { sessions, access }) =>
    getSessionInfo(sessions.get(id), access, reader),
});

export const status = defineOperation({
  description: "Report immediately whether a session's program waits for input, and if not, why.",
  access: "read",
  input: z.strictObject({ id }),
  output: replies.settled,
  perform: ({ id }, { sessions }) => sessions.get(id).readable.status(),
});

export const snapshot = defineOperation({
  description: "Read a session's current screen, without waiting.",
  access: "read",
  reply: "document",
  input: z.strictObject({
    id,
    maxLines,
    seen,
    reader,
    format: z.enum(FORMATS).optional().describe("Also return the screen in this format"),
  }),
  output: replies.snapshot,
  async perform({ id, maxLines = 0, format, seen, reader }, { sessions, access }) {
    const named = sessions.get(id);
    const { terminal } = named;
    if (seen) named.getCursor(access, reader).markViewed();
    const { lines, size, revision, altScreen } = named.screens.capture();
    const reply = {
      lines: lines.slice(-maxLines),
      cursor: terminal.cursorPosition,
      size,
      title: terminal.oscTitle,
      progress: terminal.oscProgress,
      altScreen,
      revision,
    };
    if (!format) return reply;
    const formatted = await formatScreen(terminal, format, { maxLines });
    if (format === "json") return { ...reply, spans: JSON.parse(formatted as string).spans };
    return { ...reply, formatted };
  },
});

export const diff = defineOperation({
  description: "Read the changes to a session's screen since a revision, without waiting.",
  access: "read",
  input: z.strictObject({ id, ...diffFields }),
  output: replies.diff,
  perform({ id, since, threshold }, { sessions }) {
    const named = sessions.get(id);
    return named.getDiff(named.screens.find(since), threshold);
  },
});

export const history = defineOperation({
  description: "Read a session's recent output, including the lines that scrolled off the screen.",
  access: "read",
  input: z.strictObject({
    id,
    maxLines,
    maxChars,
    seen,
    reader,
    containing: patternText.optional()
      .describe("Return only lines that contain this literal text, ignoring case"),
  }),
  output: replies.output,
  async perform(input, { sessions, access }) {
    const { id, maxLines = 0, maxChars = 0, seen, reader } = input;
    const substring = input.containing?.toLowerCase();
    const named = sessions.get(id);
    const history = await named.readable.historyAsync({ maxLines: substring ? 0 : maxLines });
    if (seen) named.getCursor(access, reader).markViewed();
    const lines = substring
      ? history.lines.filter((line) => line.toLowerCase().includes(substring))
      : history.lines;
    const excerpt = await named.omissions[access].truncate(lines.slice(-maxLines), maxChars);
    return { ...excerpt, dropped: history.dropped };
  },
});

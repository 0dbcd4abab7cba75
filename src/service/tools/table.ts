// The tools for models. The MCP server and `createTools` both serve this table.
import { z } from "zod";
import {
  cols,
  command,
  createListSchema,
  keyDelay,
  launchFields,
  matchFields,
  patternText,
  rows,
} from "../fields.ts";
import { LIMITS } from "../limits.ts";
import type { CallOperation, InputOf } from "../operations.ts";
import type { ExecReply, OutputReply, StepReply } from "../replies.ts";
import {
  formatCommands,
  formatOutput,
  formatSessions,
  quoteLines,
  truncateText,
} from "../reply_text.ts";
import { ServiceError } from "../service_error.ts";
import { actions, id, regex, texts, timeout, toAction, toPatterns } from "./fields.ts";

/** The environment of one tool call. */
export interface ToolContext {
  /** Performs an operation. It is cancelled with the tool call. */
  call: CallOperation;
  /** Runs a command in a shell session, after the earlier commands for that session. */
  exec(request: InputOf<"exec">): Promise<SessionReply>;
  /** Returns the address at which a person can watch the sessions. */
  getViewerUrl(id?: string): Promise<string>;
  /** The default timeout of a wait that ends at a prompt or an exit. */
  settleTimeout: number | undefined;
}

/** An update of the session `id`. `note` is a line to print before it. */
export interface SessionReply {
  id: string;
  reply: StepReply | ExecReply;
  note?: string;
}

/** A PNG image, in the form of MCP's image content. */
export interface ImageReply {
  type: "image";
  mimeType: "image/png";
  data: string;
}

/** The definition of one tool. */
export interface ToolDefinition<Input extends z.ZodObject = z.ZodObject> {
  title: string;
  description: string;
  input: Input;
  /**
   * What a call can change: nothing, only livepty's own state, the existence of a session, or
   * anything that a program can.
   */
  effect: "none" | "settings" | "stop" | "any";
  perform(
    input: z.output<Input>,
    context: ToolContext,
  ): Promise<string | ImageReply | SessionReply>;
}

/** The session in which `exec` runs by default. */
export const DEFAULT_SHELL_ID = "shell";
const REDRAW_TIMEOUT_MS = 300;
/** The largest `maxChars` that a model can request. */
const MAX_REPLY_CHARS = 100_000;
const MAX_LISTED_COMMANDS = 60;
const brief = "lines";

/** The tools, by name. */
export const TOOLS = {
  start: defineTool({
    title: "Start a program",
    description: "Start a program on a terminal and return its first screen. With no command it " +
      "is a shell, for `exec`. The session lasts until `stop`.",
    effect: "any",
    input: z.strictObject({
      id: id.optional().describe("A name for the session. Default: a random one"),
      command: command.optional().describe('Such as ["vim", "a.txt"]. No shell expands it'),
      cwd: launchFields.cwd,
      env: z.record(z.string(), z.string()).optional(),
      size: z.strictObject({ rows, cols }).optional().describe("Default: 24 rows by 80 columns"),
      replace: z.boolean().optional().describe("First stop any session with this `id`"),
      keyDelay,
      wait: texts.describe("Wait for this text, or one of these, instead of a prompt"),
      regex,
      timeout: timeout.describe("Time to wait, in ms. Default: 2000, or 30000 with `wait`"),
    }),
    async perform({ wait, regex, ...rest }, { call }) {
      const actions = wait ? [toAction({ wait, regex })] : undefined;
      const reply = await call("launch", { ...rest, actions, brief });
      return { id: reply.id, reply, note: `id: ${reply.id}` };
    },
  }),
  send: defineTool({
    title: "Send input",
    description: "Send input, wait until the program needs more or exits, and return its state " +
      "and what is new. Each action has one field, as in " +
      '[{"text": "ihello"}, {"keys": ["Escape"]}, {"submit": ":wq"}]. The state `busy` means ' +
      "that the timeout expired: call `wait`, or press Ctrl+C.",
    effect: "any",
    input: z.strictObject({ id, actions, timeout }),
    perform: async ({ id, actions, timeout }, { call }) => ({
      id,
      reply: await call("input", { id, actions: actions.map(toAction), timeout, brief }),
    }),
  }),
  exec: defineTool({
    title: "Run a command",
    description: "Run a command line in a shell session, and return its output and exit code. " +
      "The directory and variables persist. If it waits for input, answer with `send`. While it " +
      "is busy, call this with no command to get the rest. For a server, use `start`.",
    effect: "any",
    input: z.strictObject({
      id: id.optional().describe(`The default, "${DEFAULT_SHELL_ID}", needs no \`start\``),
      command: z.string().optional(),
      timeout,
      maxChars: z.int().min(1).max(MAX_REPLY_CHARS).optional()
        .describe("Return only the start and the end of longer output. Default: 16000"),
    }),
    async perform({ id = DEFAULT_SHELL_ID, command, ...rest }, { call, exec, settleTimeout }) {
      const request = { id, ...rest, timeout: rest.timeout ?? settleTimeout, brief } as const;
      if (command !== undefined) return exec({ ...request, command });
      return { id, reply: await call("result", request) };
    },
  }),
  wait: defineTool({
    title: "Wait for a program",
    description: "Wait until the program needs input or exits, or for a text, and return its " +
      "state and what is new. With no `id`, wait for the first of several sessions.",
    effect: "none",
    input: z.strictObject({
      id: id.optional(),
      ids: createListSchema(id).optional().describe("With no `id`: which sessions. Default: all"),
      text: texts.describe("Wait for this text, or one of these"),
      regex,
      ...matchFields,
      fresh: matchFields.fresh.describe(
        "Ignore what earlier replies reported, such as a watcher's last build",
      ),
      change: z.boolean().optional().describe("Wait for any new output"),
      timeout,
    }),
    async perform({ id, ids, text, regex, gone, change, fresh, timeout }, context) {
      if (!text && !change) timeout ??= context.settleTimeout;
      if (id !== undefined && !ids) {
        const request = { id, text: toPatterns(text, regex), gone, change, fresh, timeout };
        return { id, reply: await context.call("wait", { ...request, brief }) };
      }
      if (id !== undefined || text || gone || change) {
        const message = "`text`, `gone` and `change` require `id`, which excludes `ids`.";
        throw new ServiceError("invalid", message);
      }
      const reply = await context.call("waitAny", { ids, fresh, timeout, brief });
      return { id: reply.id, reply, note: `id: ${reply.id}` };
    },
  }),
  read: defineTool({
    title: "Read output",
    description: "Return what is new since the last reply, without waiting. With `lastLines` " +
      "or `containing`, read the history, which includes the lines that scrolled off.",
    effect: "none",
    input: z.strictObject({
      id,
      lastLines: z.int().min(1).optional(),
      containing: patternText.optional().describe("Only lines with this literal text, in any case"),
      from: z.int().min(1).optional().describe("Get what a reply omitted, by the number it gave"),
    }),
    async perform({ id, lastLines: maxLines, containing, from }, { call }) {
      if (from) return formatLines(await call("read", { id, from }));
      if (!maxLines && !containing) {
        return { id, reply: await call("wait", { id, timeout: 0, brief }) };
      }
      const request = { id, maxLines, containing, maxChars: LIMITS.replyChars, seen: !containing };
      const history = await call("history", request);
      return formatLines({
        ...history,
        dropped: history.dropped && history.lines.length !== maxLines,
      });
    },
  }),
  screen: defineTool({
    title: "Show the screen",
    description: "Return the whole screen as it is now.",
    effect: "none",
    input: z.strictObject({ id, format: z.enum(["text", "png"]).optional() }),
    async perform({ id, format }, { call }) {
      if (format !== "png") {
        return { id, reply: await call("wait", { id, timeout: 0, full: true, brief }) };
      }
      const { formatted } = await call("snapshot", { id, format, seen: true });
      return { type: "image", mimeType: "image/png", data: (formatted as Uint8Array).toBase64() };
    },
  }),
  commands: defineTool({
    title: "List commands",
    description: "List a shell's recent commands with their exit codes or, with `index`, return " +
      "the output of one.",
    effect: "none",
    input: z.strictObject({ id: id.optional(), index: z.int().min(0).optional() }),
    async perform({ id = DEFAULT_SHELL_ID, index }, { call }) {
      if (index !== undefined) {
        return formatLines(await call("commandOutput", { id, index, maxChars: LIMITS.replyChars }));
      }
      const { commands } = await call("commands", { id });
      const omittedCount = commands.length - MAX_LISTED_COMMANDS;
      const note = omittedCount > 0 ? [`[${omittedCount} earlier commands omitted.]`] : [];
      return [...note, ...formatCommands(commands.slice(-MAX_LISTED_COMMANDS))].join("\n") ||
        "No commands.";
    },
  }),
  adopt: defineTool({
    title: "Adopt an inner shell",
    description: "After ssh, su or a container has reached a shell's prompt in a session, make " +
      "`exec` run in that shell, with exit codes, until it exits.",
    effect: "any",
    input: z.strictObject({
      id,
      command: z.string().optional().describe("Then `exec` this there"),
      timeout,
    }),
    async perform({ command, ...rest }, { call, exec }) {
      await call("adopt", rest);
      return command === undefined ? "Adopted." : exec({ ...rest, command, brief });
    },
  }),
  resize: defineTool({
    title: "Resize the terminal",
    description: "Resize the terminal, and return the screen.",
    effect: "settings",
    input: z.strictObject({ id, rows, cols }),
    async perform({ id, ...size }, { call }) {
      await call("resize", { id, ...size });
      return {
        id,
        reply: await call("wait", { id, timeout: REDRAW_TIMEOUT_MS, full: true, brief }),
      };
    },
  }),
  list: defineTool({
    title: "List sessions",
    description: "List the sessions, with each one's state, what it asks, and any unread output.",
    effect: "none",
    input: z.strictObject({}),
    async perform(_, { call }) {
      const { sessions } = await call("list", {});
      // Every session keeps its line, however long the commands are.
      const maxChars = Math.floor(LIMITS.replyChars / sessions.length);
      const lines = formatSessions(sessions).split("\n").map((line) =>
        truncateText(line, maxChars)
      );
      return lines.join("\n") || "No sessions.";
    },
  }),
  view: defineTool({
    title: "Open the viewer",
    description: "Return an address at which the user can watch the sessions in a browser and " +
      "take over, such as to type a password. Show it to the user only.",
    effect: "settings",
    input: z.strictObject({ id: id.optional() }),
    async perform({ id }, { call, getViewerUrl }) {
      return getViewerUrl(id && (await call("inspect", { id })).id);
    },
  }),
  stop: defineTool({
    title: "Stop a session",
    description: "Terminate every process of a session, including background jobs, and delete it.",
    effect: "stop",
    input: z.strictObject({ id }),
    async perform({ id }, { call }) {
      await call("stop", { id });
      return `Stopped ${id}.`;
    },
  }),
};

/** Describes how a model gets the text that a reply omitted. */
export function getReadHint(from: number): string {
  return `the tool "read" and "from": ${from}`;
}

function formatLines({ lines, dropped, omitted }: OutputReply): string {
  const quoted = quoteLines(lines);
  const gap = omitted && { ...omitted, after: omitted.after + quoted.length - lines.length };
  return formatOutput({ lines: quoted, dropped, omitted: gap }, getReadHint) || "No lines.";
}

/** Infers the parameter type of `perform` from the schema. */
function defineTool<Input extends z.ZodObject>(definition: ToolDefinition<Input>): ToolDefinition {
  return definition;
}

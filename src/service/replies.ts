// The replies of operations. The schemas document them; replies are not validated at run time.
// The `id` of a schema is its name in the OpenAPI document.
import { z } from "zod";
import type { ExitStatus } from "../base/exit_status.ts";
import type { Highlight } from "../formats/highlighted.ts";
import type { RunResult } from "../run/types.ts";
import type { CommandRecord, ExecResult } from "../session/shell/types.ts";
import type { History, Match, Settled } from "../session/types.ts";
import type { ScreenMatch, ScreenUpdate, Span } from "../terminal/types.ts";
import { position, size } from "./fields.ts";

/** A schema for each field of `T`, so that a missing or extra field is a compile error. */
type Shape<T> = {
  -readonly [Key in keyof T]-?: undefined extends T[Key]
    ? z.ZodOptional<z.ZodType<Exclude<T[Key], undefined>>>
    : z.ZodType<T[Key]>;
};

/** Returns the schema of the library type `T`. */
function createSchema<T>(shape: NoInfer<Shape<T>>): z.ZodObject<Shape<T>> {
  return z.object(shape);
}

const lines = z.array(z.string());
const revision = z.int().describe("Identifies this screen. Pass it as `since` to get a diff");
const spans: z.ZodType<Span[]> = z.array(
  z.object({ text: z.string(), width: z.int() })
    .meta({ id: "Span", description: "A run of text, with additional fields for its style" }),
);
const groups = z.array(z.string().optional().meta({ type: ["string", "null"] }))
  .describe("The capture groups. A group that did not participate is null");
const row = z.int().describe("Counted from 1");

export const exitStatus = createSchema<ExitStatus>({
  exitCode: z.int().nullable().describe("null if a signal terminated the program"),
  signal: z.string().nullable(),
  heldOpen: z.literal(true).optional().describe("A background job still had the terminal open"),
}).meta({ id: "ExitStatus" });

export const settled = createSchema<Settled>({
  state: z.enum(["waiting", "busy", "exited"])
    .meta({ id: "State", description: "`waiting` means that the program waits for input" }),
  evidence: z.enum(["exit", "status", "kernel", "prompt", "quiet", "timeout"])
    .meta({ id: "Evidence", description: "How the state is known. `quiet` is a guess" }),
  asks: z.enum(["password", "permission", "question"]).meta({ id: "Asks" }).optional(),
  reason: z.string().optional().describe("With `busy` or `quiet`: what the program is blocked on"),
}).meta({ id: "Settled" });

export const sessionInfo = z.object({
  id: z.string(),
  pid: z.int().nullable().describe("null for an exposed terminal, which also has no state"),
  kind: z.enum(["program", "shell", "exposed"]),
  command: z.array(z.string()).nullable().describe("null unless `kind` is `program`"),
  size,
  title: z.string(),
  startedAt: z.string().describe("ISO 8601"),
  exit: z.union([exitStatus, z.null()]).describe("null while the program runs"),
  ...settled.partial().shape,
  idle: z.boolean().describe("The session is a shell at its own prompt"),
  line: z.string().describe("The prompt or question at which the program waits, or empty"),
  needsAnswer: z.boolean().describe(
    "The program waits at a question, and not as a REPL or server does",
  ),
  program: z.string().nullable().describe("The name of the foreground process"),
  lastExitCode: z.int().nullable().describe("The exit code of a shell's last command"),
  running: z.boolean().describe("A shell's command is unfinished"),
  finished: z.int().describe("The number of finished shell commands"),
  unread: z.boolean().describe("There is output after this reader's cursor"),
  revision,
}).meta({ id: "SessionInfo" });
export type SessionInfo = z.output<typeof sessionInfo>;

export const snapshot = z.object({
  lines,
  cursor: position,
  size,
  title: z.string(),
  progress: z.string(),
  altScreen: z.boolean(),
  revision,
  spans: z.array(spans).optional().describe("With the format `json`: the spans of each row"),
  formatted: (z.string() as z.ZodType<string | Uint8Array>).optional()
    .describe("With another format: the document, which HTTP sends as the whole response"),
}).meta({ id: "Snapshot" });

const rowText = z.object({ row, text: z.string() }).meta({ id: "RowText" });

const screenUpdate: z.ZodType<ScreenUpdate> = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("full"), lines }).meta({ id: "FullScreen" }),
  z.object({ kind: z.literal("diff"), changes: z.array(rowText) }).meta({ id: "ChangedRows" }),
  z.object({ kind: z.literal("unchanged") }).meta({ id: "UnchangedScreen" }),
]).meta({ id: "ScreenUpdate" });

const highlighted = z.array(
  createSchema<Highlight>({ row, text: z.string(), position }).meta({ id: "Highlight" }),
).describe("The highlighted text, such as a menu's selection");

export const diff = z.object({
  update: screenUpdate,
  cursor: position,
  highlighted,
  revision,
  exit: exitStatus.optional().describe("Present once the program has exited"),
}).meta({ id: "Diff" });
export type Diff = z.output<typeof diff>;

export const output = createSchema<History>({
  lines,
  dropped: z.boolean().describe("Older output is no longer retained"),
}).extend({
  omitted: z.object({
    after: z.int().describe("The number of lines before the gap"),
    lines: z.int(),
    characters: z.int(),
    from: z.int().describe("Pass it to `read` to get the omitted text"),
  }).meta({ id: "Omission", description: "The text omitted because of `maxChars`" }).optional(),
}).meta({ id: "Output" });
export type OutputReply = z.output<typeof output>;

export const match = createSchema<Match>({
  text: z.string(),
  groups,
  position: position.optional().describe("The start of the match, if it is on the screen"),
  index: z.int().describe("The index of the alternative that matched"),
  line: z.string().describe("The whole line that matched"),
}).meta({ id: "Match" });

export const screenMatch = createSchema<ScreenMatch>({
  text: z.string(),
  groups,
  position,
  end: position.describe("The cell of the last character"),
  spans,
}).meta({ id: "ScreenMatch" });

export const inputReceipt = z.object({
  secret: z.enum(["terminal", "status", "prompt"]).optional()
    .describe("The evidence that the program asked for a `secret`. `prompt` is a guess"),
}).meta({ id: "InputReceipt" });
export type InputReceipt = z.output<typeof inputReceipt>;

/** What an update reports besides text. A field is absent if there is nothing new. */
const annotations = z.object({
  personTyped: z.literal(true).optional().describe("A person typed since your last reply"),
  mayHaveScrolled: z.literal(true).optional()
    .describe("Lines may have scrolled off inside a full-screen program, and are in no reply"),
  statusMessage: z.string().optional().describe("The message of the program's status report"),
  notifications: lines.optional().describe("The program's desktop notifications"),
  links: z.array(z.object({ text: z.string(), url: z.string() }).meta({ id: "Link" })).optional()
    .describe("New hyperlinks on the screen whose target differs from their text"),
  styles: z.array(rowText.extend({ style: z.string() }).meta({ id: "StyledText" })).optional()
    .describe("Text whose style changed or marks a choice, with that style in words"),
});
export type Annotations = z.output<typeof annotations>;

const brief = output.optional().describe("With `brief`: the reply as lines of short text");

export const step = z.object({
  ...settled.shape,
  ...diff.shape,
  ...inputReceipt.shape,
  ...annotations.shape,
  match: match.optional(),
  output: output.optional().describe("Without `brief`: the lines written since your last reply"),
  commandExitCode: z.int().optional()
    .describe("The exit code of a shell command that finished since your last reply"),
  brief,
}).meta({ id: "Step" });
export type StepReply = z.output<typeof step>;

export const namedStep = step.extend({ id: z.string() }).meta({ id: "NamedStep" });

export const execResult = createSchema<Omit<ExecResult, "cwd" | "omitted">>({
  ...settled.shape,
  state: z.enum(["done", "waiting", "busy", "exited"]).meta({
    id: "CommandState",
    description: "`done`: the command has finished. `exited`: the shell has",
  }),
  exitCode: z.int().nullable(),
  output: z.string(),
  background: z.string().optional().describe("Output printed since the previous command"),
  truncated: z.boolean().describe("The start of the output is no longer retained"),
}).extend({
  ...annotations.shape,
  cwd: z.string().optional().describe("The working directory, once the command has finished"),
  startCwd: z.string().optional().describe("Until then, the directory in which it started"),
  omitted: output.shape.omitted,
  highlighted: highlighted.optional(),
  exit: diff.shape.exit,
  unread: z.boolean().optional().describe("An earlier command's output is in no reply yet"),
  brief,
}).meta({ id: "ExecResult" });
export type ExecReply = z.output<typeof execResult>;

export const commandRecord = createSchema<CommandRecord>({
  index: z.int(),
  command: z.string(),
  cwd: z.string().describe("The directory in which it started"),
  exitCode: z.int().nullable().describe("null while it is unfinished"),
  startedAt: z.number().describe("In ms since the Unix epoch"),
  duration: z.number().describe("In ms"),
  line: z.int().describe("The number of the output line at which it started, from 0"),
}).meta({ id: "CommandRecord" });

export const runResult = createSchema<Omit<RunResult, "stdoutBytes">>({
  ...exitStatus.shape,
  success: z.boolean(),
  stdout: z.string().describe("All output as written, including escape sequences"),
  stderr: z.string().describe("The reason why the program was killed, or empty"),
  truncated: z.boolean(),
  timedOut: z.boolean(),
  cancelled: z.boolean(),
  question: z.string().optional().describe("The program's prompt, if `onWaiting` terminated it"),
  duration: z.number(),
}).meta({ id: "RunResult" });

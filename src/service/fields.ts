// The request schemas that several operations share.
import { z } from "zod";
import { MAX_VIEWPORT, MIN_SIZE } from "../base/size.ts";
import type { ProcessOptions } from "../pty/types.ts";
import { LIMITS } from "./limits.ts";

/** A string that is passed to the operating system, which would truncate it at a NUL. */
const osString = z.string().refine((text) => !text.includes("\0"), "Must not contain NUL");

/** Returns the schema of an array of 1 to `maxLength` items. */
export function createListSchema<Item extends z.ZodType>(
  item: Item,
  maxLength: number = LIMITS.valueCount,
): z.ZodArray<Item> {
  return z.array(item).min(1).max(maxLength);
}

export const id = z.string().regex(
  /^[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}$/,
  "Must be 1 to 64 letters, digits, _, . or -, and not start with . or -",
).describe("The session's name");

export const rows = z.int().min(MIN_SIZE).max(MAX_VIEWPORT).describe("Height in rows");
export const cols = z.int().min(MIN_SIZE).max(MAX_VIEWPORT).describe("Width in columns");
export const size = z.strictObject({ rows, cols }).meta({ id: "Size" });

export const position = z.strictObject({
  row: z.int().min(0).max(MAX_VIEWPORT - 1).describe("Row, counted from 0"),
  col: z.int().min(0).max(MAX_VIEWPORT - 1).describe("Column, counted from 0"),
}).meta({ id: "Position" });

export const command = createListSchema(osString)
  .describe("The program and its arguments. No shell expands them");

export const timeout = z.number().min(0).max(LIMITS.waitMs, {
  error: ({ input }) => `Must be at most ${LIMITS.waitMs} ms, but got ${input}`,
});

export const maxLines = z.int().min(0).optional()
  .describe("Return only this many of the last lines. Default: 0, which returns all");

export const signalName = z.string().regex(
  /^SIG[A-Z0-9+-]{1,12}$/,
  "Must be a signal name such as SIGINT",
);

export const patternText = z.string().min(1).max(LIMITS.patternChars);

/** Literal text, or a regular expression. */
export const pattern = z.union([
  patternText,
  z.strictObject({
    regex: patternText.describe("RE2 syntax. `^` and `$` match at each line"),
    flags: z.string().regex(/^[gimsu]*$/, "Must consist of the letters gimsu").optional(),
  }).meta({ id: "Regex" }),
], `Must be a string of 1 to ${LIMITS.patternChars} characters, or { regex, flags }`);
export type ClientPattern = z.output<typeof pattern>;

/** One pattern, or a list of alternatives. */
export const patterns = z.union(
  [pattern, createListSchema(pattern, LIMITS.patternCount)],
  `Must be a string, { regex, flags }, or an array of at most ${LIMITS.patternCount} of those`,
);

/** The options of a wait for text. */
export const matchFields = {
  fresh: z.boolean().optional().describe("Match only text newer than the last input and reply"),
  gone: z.boolean().optional().describe("Wait until the text is not on the screen"),
};

/** Exact bytes, or text to send as UTF-8. */
export const bytes = z.union([
  z.string(),
  z.strictObject({ base64: z.base64() }).meta({ id: "Base64" }),
]);

/** Converts the value of a `bytes` field to the library's argument type. */
export function decodeBytes(value: z.output<typeof bytes>): string | Uint8Array {
  return typeof value === "string" ? value : Uint8Array.fromBase64(value.base64);
}

export const keyDelay = z.int().min(0).max(60_000).optional()
  .describe("Time in ms between keys, for a program that drops fast input");

export const reader = id.optional()
  .describe("The name of your cursor in the session's output. Callers that omit it share one");

export const maxChars = z.int().min(0).optional()
  .describe("Return only the start and the end of longer output. 0 disables the limit");

export const brief = z.union([z.boolean(), z.literal("lines")]).optional().describe(
  "Add `brief`, the reply as short text. With `lines`, rows are numbered only for a program that " +
    "draws on its screen",
);

/** The options for starting a program. */
export const launchFields = {
  size: size.optional().describe("The terminal's size. Default: 24 rows by 80 columns"),
  cwd: osString.min(1).optional().describe("The working directory"),
  env: z.record(z.string().regex(/^[^=\0]+$/), osString.nullable()).optional()
    .describe("Variables that override the server's environment. null removes one"),
  clearEnv: z.boolean().optional().describe("Start from an empty environment, not the server's"),
  answerQueries: z.boolean().optional()
    .describe("Answer the program's terminal queries. Default: true in a session, false in a run"),
  gracePeriod: z.number().min(0).max(LIMITS.gracePeriodMs).optional()
    .describe("Time in ms between the termination signal and SIGKILL. Default: 2000"),
};

/** Converts the launch fields of a request to the library's options. */
export function getLaunchOptions(
  request: z.output<z.ZodObject<typeof launchFields>>,
): ProcessOptions & { answerQueries?: boolean } {
  const { size, cwd, env, clearEnv, answerQueries, gracePeriod } = request;
  const variables = Object.entries(env ?? {}).map(([name, value]) => [name, value ?? undefined]);
  return { size, cwd, env: Object.fromEntries(variables), clearEnv, answerQueries, gracePeriod };
}

/** The options for waiting until a program settles. */
export const settleFields = {
  timeout: timeout.optional().describe("Maximum time to wait, in ms. Default: 30000"),
  quiet: z.number().min(0).max(LIMITS.quietMs).optional().describe(
    "Time in ms without a screen change before the heuristic reports `waiting`. Default: 200",
  ),
};

/** The options of a screen diff. */
export const diffFields = {
  since: z.int().min(0).optional()
    .describe("The revision to compare with. An unknown revision returns the full screen"),
  threshold: z.int().min(0).optional()
    .describe("Return the full screen if more rows than this changed. Default: 10"),
};

/** The options of an operation that waits and then replies with an update. */
export const stepFields = {
  ...settleFields,
  ...diffFields,
  full: z.boolean().optional().describe("Return the full screen"),
  reader,
  maxChars,
  brief,
};
export type StepRequest = z.output<z.ZodObject<typeof stepFields>>;

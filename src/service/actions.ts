// The inputs and text waits that a request can list, and their execution.
import { z } from "zod";
import { decodeInput, type InputRequest } from "../base/before_input.ts";
import { createArgumentError } from "../base/checks.ts";
import { DEFAULT_TIMEOUT_MS } from "../base/limits.ts";
import { resolvesWithin } from "../base/timers.ts";
import type {
  Match,
  SecretOptions,
  Session,
  Settled,
  SettleOptions,
  WaitOptions,
} from "../session/types.ts";
import { parseKey } from "../terminal/input/encode_key.ts";
import { MAX_NOTCHES } from "../terminal/input/encode_mouse.ts";
import { classifyPrompt } from "../terminal/prompt/classify_prompt.ts";
import { getCursorLine } from "../terminal/prompt/cursor_line.ts";
import type { Position } from "../terminal/types.ts";
import { compilePatterns } from "./compile_pattern.ts";
import {
  bytes,
  createListSchema,
  decodeBytes,
  matchFields,
  patterns,
  patternText,
  position,
} from "./fields.ts";
import { LIMITS } from "./limits.ts";
import type { InputReceipt } from "./replies.ts";
import { ServiceError } from "./service_error.ts";
import type { NamedSession } from "./sessions/named_session.ts";
import type { CallerCursor } from "./updates/cursor.ts";

/** The definition of one kind of input. */
interface InputKind<Value = unknown> {
  schema: z.ZodType<Value, Value>;
  /** Describes the input to `beforeInput`. The default is the kind `mouse`. */
  describe?(value: Value): InputRequest;
  /** Throws if `value` is invalid. All actions of a request are checked before the first is sent. */
  check?(session: Session, value: Value): void;
  send(
    session: Session,
    value: Value,
    options: SecretOptions,
  ): Promise<InputReceipt | void>;
}

/** A program's state after a list of actions, and their results. */
export type ActionResult = Settled & InputReceipt & { match?: Match };

/** Default time that a secret waits for its prompt. */
const SECRET_PROMPT_TIMEOUT_MS = 2000;
/** Time added to the timeout for writing the input, so that `timeout: 0` still sends it. */
const DELIVERY_MARGIN_MS = 2000;
/** Time that a program gets to start reading, if a match is a prompt or more input follows it. */
const PROMPT_SETTLE_TIMEOUT_MS = 300;
/** Time that a program gets to finish its current burst of output after any other match. */
const MATCH_SETTLE_TIMEOUT_MS = 20;
const MAX_LISTED_MATCHES = 10;

const modifiers = z.array(z.enum(["Shift", "Alt", "Ctrl"])).max(3).optional();
const button = z.enum(["left", "middle", "right"]).optional();
const target = createTargetSchema("Target", {});

/** A mouse wheel event, without its position. */
export const scroll = z.strictObject({
  direction: z.enum(["up", "down"]),
  count: z.int().min(1).max(MAX_NOTCHES).optional(),
  modifiers,
});

/** The options of a click. */
export const clickFields = { button, clickCount: z.int().min(1).max(3).optional(), modifiers };

/** Every kind of input, by the name of its field in an action. */
export const INPUTS = {
  text: defineInput(z.string().describe("Type this text, without Enter"), {
    describe: (text) => ({ kind: "type", text }),
    send: (session, text) => session.type(text),
  }),
  keys: defineInput(
    createListSchema(z.string().max(64))
      .describe('Press these keys, such as "Enter", "Ctrl+C", "Escape", "Up", "Shift+Tab" or "F5"'),
    {
      describe: (keys) => ({ kind: "press", text: keys.join(" ") }),
      check: (_session, keys) => keys.forEach((key: string) => parseKey(key)),
      send: (session, keys) => session.press(...keys),
    },
  ),
  paste: defineInput(z.string().describe("Paste this text, so that an editor does not indent it"), {
    describe: (text) => ({ kind: "paste", text }),
    send: (session, text) => session.paste(text),
  }),
  submit: defineInput(z.string().describe("Type this line, then press Enter"), {
    describe: (text) => ({ kind: "submit", text }),
    send: (session, line) => session.submit(line),
  }),
  secret: defineInput(z.string().describe("Submit this line, but only at a password prompt"), {
    describe: () => ({ kind: "secret", text: "" }),
    async send(session, line, { timeout = SECRET_PROMPT_TIMEOUT_MS, ...options }) {
      return { secret: (await session.submitSecret(line, { timeout, ...options })).evidence };
    },
  }),
  write: defineInput(bytes.describe("Send exactly these bytes"), {
    describe: (data) => ({ kind: "write", text: decodeInput(decodeBytes(data)) }),
    send: (session, data) => session.write(decodeBytes(data)),
  }),
  click: defineInput(createTargetSchema("Click", clickFields), {
    check: checkTarget,
    send: (session, { button, clickCount, modifiers, ...target }) =>
      session.click(locateTarget(session, target), { button, clickCount, modifiers }),
  }),
  hover: defineInput(createTargetSchema("Hover", { modifiers }), {
    check: checkTarget,
    send: (session, { modifiers, ...target }) =>
      session.hover(locateTarget(session, target), { modifiers }),
  }),
  drag: defineInput(
    z.strictObject({ from: target, to: target, button, modifiers })
      .meta({ id: "Drag", description: "Drag from one cell or text to another" }),
    {
      check: (session, { from, to }) => [from, to].forEach((end) => checkTarget(session, end)),
      send: (session, { from, to, ...options }) =>
        session.drag(locateTarget(session, from), locateTarget(session, to), options),
    },
  ),
  focus: defineInput(z.boolean().describe("Report that the terminal gained or lost the focus"), {
    send: (session, focused) => session.setFocus(focused),
  }),
  scroll: defineInput(
    scroll.extend({ position: position.optional() })
      .meta({ id: "Scroll", description: "Scroll the mouse wheel" }),
    {
      check: (session, { position }) => position && checkTarget(session, position),
      send: (session, { direction, ...options }) => session.scroll(direction, options),
    },
  ),
};

export type InputName = keyof typeof INPUTS;
export type ActionName = InputName | "wait";
export const INPUT_NAMES = Object.keys(INPUTS) as InputName[];

/** The fields of an action that describe an input. */
export const inputFields = {
  ...Object.fromEntries(INPUT_NAMES.map((name) => [name, INPUTS[name].schema.optional()])) as {
    [Name in InputName]: z.ZodOptional<(typeof INPUTS)[Name]["schema"]>;
  },
  force: z.boolean().optional().describe("With `secret`: accept a hidden field with any label"),
};

/** One item of `actions`: an input, or a wait for text. */
export const action = z.strictObject({
  ...inputFields,
  wait: patterns.optional().describe("Wait for this text. After `submit`, `fresh` is the default"),
  ...matchFields,
}).refine(
  (action) => hasExactlyOne(action, [...INPUT_NAMES, "wait"]),
  `Exactly one of ${INPUT_NAMES.join(", ")} and wait is required`,
).meta({ id: "Action" });
export type Action = z.output<typeof action>;

export const actions = createListSchema(action, LIMITS.actionCount)
  .describe("Inputs and waits, performed in order. The program settles after each");

/** Whether exactly one of the fields `names` is defined in `request`. */
export function hasExactlyOne(request: Record<string, unknown>, names: string[]): boolean {
  return names.filter((name) => request[name] !== undefined).length === 1;
}

/** Performs `actions` in order, and settles after each. If any is invalid, nothing is sent. */
export async function performActions(
  named: NamedSession,
  cursor: CallerCursor,
  actions: Action[],
  options: SettleOptions,
): Promise<ActionResult> {
  const { timeout, signal } = options;
  const awaitedPatterns = [];
  for (const action of actions) {
    if (action.wait === undefined) checkInput(named.writable, action);
    awaitedPatterns.push(action.wait && await compilePatterns(action.wait));
  }
  const session = named.readable;
  const result: Partial<ActionResult> = {};
  for (let index = 0;; index++) {
    signal?.throwIfAborted();
    const patterns = awaitedPatterns[index];
    // The echo of a submitted line must not satisfy the wait for its response.
    const { gone, fresh = actions[index - 1]?.submit !== undefined } = actions[index];
    if (!patterns) {
      named.lastWriter = cursor;
      Object.assign(result, await sendInput(named, actions[index], options));
    } else if (fresh && !gone) {
      const { reader } = cursor.lastViewed;
      result.match = await reader.waitFor(patterns, { fresh, peek: true, timeout, signal });
    } else {
      const isFresh = fresh ||
        (!gone && actions[index].fresh !== false && isAwaitingCommand(named, cursor));
      result.match = await session.waitFor(patterns, { fresh: isFresh, gone, timeout, signal });
    }
    // A server never settles, so a following text wait replaces the settle.
    if (awaitedPatterns[index + 1]) continue;
    const isLast = index === actions.length - 1;
    const settled =
      await (patterns ? settleAfterMatch(session, options, isLast) : session.settle(options));
    if (isLast) return { ...settled, ...result };
  }
}

/** Whether the last input was a shell command line whose end has not been reported to the caller. */
function isAwaitingCommand({ shell, lastInput }: NamedSession, cursor: CallerCursor): boolean {
  return !!shell && !!lastInput.isCommandLine &&
    (shell.running || shell.finished > cursor.commandCount);
}

/**
 * Returns the state after an awaited output, without waiting for a program that stays busy.
 *
 * @param isLast Whether the reply follows, as opposed to more input.
 */
export function settleAfterMatch(
  session: Session,
  options: SettleOptions,
  isLast = true,
): Promise<Settled> {
  const { isPrompt } = classifyPrompt(getCursorLine(session.terminal));
  const limit = isLast && !isPrompt ? MATCH_SETTLE_TIMEOUT_MS : PROMPT_SETTLE_TIMEOUT_MS;
  return session.settle({ ...options, timeout: Math.min(limit, options.timeout ?? Infinity) });
}

/** Throws if the input of `action` is invalid. The message starts with the field's name. */
export function checkInput(session: Session, action: Action): void {
  const { name, kind, value } = getInput(action);
  try {
    kind.check?.(session, value);
  } catch (thrown) {
    const error = ServiceError.from(thrown);
    error.message = `${name}: ${error.message}`;
    throw error;
  }
}

/** Describes the input of `action` to `beforeInput`. */
export function describeInput(action: Action): InputRequest {
  const { kind, value } = getInput(action);
  return kind.describe?.(value) ?? { kind: "mouse", text: "" };
}

/**
 * Sends the input of `action`, once no person is typing.
 *
 * @throws {ServiceError} `timeout` if the program does not read it, and `busy` if a person is still
 * typing at the timeout.
 */
export async function sendInput(
  named: NamedSession,
  action: Action,
  { timeout, signal }: WaitOptions,
): Promise<InputReceipt | void> {
  await named.typing.waitUntilIdle({ timeout, signal });
  const { kind, value } = getInput(action);
  const { length } = typeof value === "string" ? value : JSON.stringify(value);
  const sent = named.send(length, (session) => {
    named.recordInput(describeInput(action));
    return kind.send(session, value, { timeout, signal, force: action.force });
  });
  const deadline = (timeout ?? DEFAULT_TIMEOUT_MS) + DELIVERY_MARGIN_MS;
  if (await resolvesWithin(sent, deadline, signal)) return sent;
  throw new ServiceError("timeout", "The program has not read all input. The rest is queued.");
}

function getInput(action: Action): { name: InputName; kind: InputKind; value: unknown } {
  const name = INPUT_NAMES.find((name) => action[name] !== undefined)!;
  return { name, kind: INPUTS[name], value: action[name] };
}

/** Returns the schema of a cell or a text with the options `fields`. `name` is for OpenAPI. */
function createTargetSchema<Fields extends z.ZodRawShape>(name: string, fields: Fields) {
  return z.union([
    z.strictObject({ ...position.shape, ...fields }).meta({ id: `Cell${name}` }),
    z.strictObject({ text: patternText, ...fields }).meta({ id: `Text${name}` }),
  ], "Must be { row, col } or { text }")
    .describe("A cell, or the only occurrence of a text on the screen");
}

/** Infers the parameter types of `methods` from `schema`. */
function defineInput<Value>(
  schema: z.ZodType<Value, Value>,
  methods: NoInfer<Omit<InputKind<Value>, "schema">>,
): InputKind<Value> {
  return { schema, ...methods };
}

/** The message omits the position, because the CLI and MCP count from 1 and the API from 0. */
function checkTarget({ terminal: { size } }: Session, target: Position | { text: string }): void {
  if ("text" in target || (target.row < size.rows && target.col < size.cols)) return;
  const message = `The position is outside the screen of ${size.rows} rows by ${size.cols} columns`;
  throw createArgumentError(message, RangeError);
}

function locateTarget({ terminal }: Session, target: Position | { text: string }): Position {
  if (!("text" in target)) return target;
  const positions = terminal.find(target.text).map(({ position }) => position);
  if (positions.length === 1) return positions[0];
  const screen = terminal.snapshot();
  const subject = `The text ${JSON.stringify(target.text.slice(0, 200))}`;
  if (positions.length === 0) {
    throw new ServiceError("no_match", `${subject} is not on the screen.`, { screen });
  }
  const listed = positions.slice(0, MAX_LISTED_MATCHES);
  const locations = listed.map(({ row, col }) =>
    `row ${row + 1}, column ${col + 1}, in ${JSON.stringify(screen[row]?.trim().slice(0, 80))}`
  );
  throw new ServiceError(
    "ambiguous",
    `${subject} occurs ${positions.length} times. Counted from 1: ${locations.join("; ")}.`,
    { screen, positions: listed },
  );
}

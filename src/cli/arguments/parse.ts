// Parsers of option and argument values. They reject an invalid one before anything has started.
// commander puts the option's name and the value before each message.
import { InvalidArgumentError } from "commander";
import { MAX_VIEWPORT, MIN_VIEWPORT, type PtySize } from "../../base/size.ts";
import { normalizeHostName, normalizeOrigin } from "../../http/urls.ts";
import type { Action } from "../../service/actions.ts";
import { LIMITS } from "../../service/limits.ts";
import { parseKey } from "../../terminal/input/encode_key.ts";
import { MAX_NOTCHES } from "../../terminal/input/encode_mouse.ts";

type Parser<Value> = (text: string) => Value;

const UNITS_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** The longest delay that a timer accepts is 596 hours. */
export const parseRunTimeout = createDurationParser(500 * UNITS_MS.h);
export const parseTimeout = createDurationParser(LIMITS.waitMs);
export const parseShortDuration = createDurationParser(LIMITS.quietMs);

export const parseCount = createIntegerParser(0);
export const parsePositiveCount = createIntegerParser(1);
export const parsePort = createIntegerParser(0, 65_535);

/** Makes a parser for an option that can be repeated, or for a variadic argument. */
export function createListParser<Value>(parse: Parser<Value>) {
  return (text: string, values: Value[] = []): Value[] => [...values, parse(text)];
}

export function parseSize(text: string): PtySize {
  const [rows, cols] = /^(\d+)[x×](\d+)$/i.exec(text)?.slice(1).map(Number) ?? [];
  if ([rows, cols].every((count) => count >= MIN_VIEWPORT && count <= MAX_VIEWPORT)) {
    return { rows, cols };
  }
  throwExpected(`ROWSxCOLS, such as 40x120, each from ${MIN_VIEWPORT} to ${MAX_VIEWPORT}`);
}

/** An empty path usually comes from an unset shell variable. */
export function parsePath(text: string): string {
  return text || throwExpected("a non-empty path");
}

/** Appends in place, because a command may have 100,000 arguments. */
export function parseCommandWord(word: string, words: string[] = []): string[] {
  if (words.length === 0 && !word) throwExpected("the name of a program");
  words.push(word);
  return words;
}

export function parseVariable(text: string, variables?: object): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? throwExpected("NAME=VALUE");
  return { ...variables, [name]: value };
}

export function parseAddress(text: string): string {
  if (text !== "*" && normalizeHostName(text)) return text;
  throwExpected("an IP address or a host name, such as 0.0.0.0");
}

export function parseHostName(text: string): string {
  return normalizeHostName(text) ?? throwExpected("a host name, such as pty.example, or *");
}

export function parseOrigin(text: string): string {
  return normalizeOrigin(text) ?? throwExpected("an origin, such as https://app.example");
}

export function parseWaitText(text: string): string {
  if (text && text.length <= LIMITS.patternChars) return text;
  throwExpected(`a text of 1 to ${LIMITS.patternChars} characters`);
}

export function parseKeyName(name: string): string {
  try {
    parseKey(name);
    return name;
  } catch (error) {
    throw new InvalidArgumentError((error as Error).message);
  }
}

export function parseKeys(text: string): string[] {
  return (text.match(/\S+/g) ?? [text]).map(parseKeyName);
}

/** Parses a 1-based `ROW,COL` into a 0-based position. Anything else is a text to find. */
export function parseTarget(text: string): { text: string } | { row: number; col: number } {
  const match = /^(\d+), ?(\d+)$/.exec(text);
  if (!match) return { text: parseWaitText(text) };
  const [row, col] = match.slice(1).map((digits) => Number(digits) - 1);
  if ([row, col].every((index) => index >= 0 && index < MAX_VIEWPORT)) return { row, col };
  throwExpected(`ROW,COL, such as 3,10, each from 1 to ${MAX_VIEWPORT}`);
}

export function parseDrag(text: string): Action["drag"] {
  const ends = text.split("..");
  if (ends.length !== 2) throwExpected("two targets with one .. between them, such as 3,5..3,20");
  return { from: parseTarget(ends[0]), to: parseTarget(ends[1]) };
}

export const parseButton = createChoiceParser(["left", "middle", "right"]);

export function parseModifiers(text: string): ("Shift" | "Alt" | "Ctrl")[] {
  return text.split("+").map(createChoiceParser(["Shift", "Alt", "Ctrl"]));
}

export function parseScroll(text: string): Action["scroll"] {
  const [, direction, count = "1"] = /^(up|down)(?:, ?(\d+))?$/.exec(text.toLowerCase()) ?? [];
  if (direction !== "up" && direction !== "down") {
    throwExpected("up or down, with an optional count, such as down,5");
  }
  return { direction, count: createIntegerParser(1, MAX_NOTCHES)(count) };
}

/** The parser returns milliseconds. It requires a unit, because a bare number is ambiguous. */
function createDurationParser(maxMs: number): Parser<number> {
  return (text) => {
    if (text === "0") return 0;
    const [, amount, unit] = /^(\d*\.?\d+) ?(ms|s|m|h)$/.exec(text.toLowerCase()) ??
      throwExpected("a duration with its unit, such as 500ms, 30s, 5m or 1h");
    const durationMs = Math.round(Number(amount) * UNITS_MS[unit as keyof typeof UNITS_MS]);
    if (durationMs <= maxMs) return durationMs;
    const [maxUnit, unitMs] = Object.entries(UNITS_MS).findLast(([, ms]) => maxMs % ms === 0)!;
    throwExpected(`at most ${maxMs / unitMs}${maxUnit}`);
  };
}

/** The parser ignores case. */
function createChoiceParser<Choice extends string>(choices: Choice[]): Parser<Choice> {
  return (text) =>
    choices.find((choice) => choice.toLowerCase() === text.toLowerCase()) ??
      throwExpected(`one of ${choices.join(", ")}`);
}

function createIntegerParser(min: number, max = Infinity): Parser<number> {
  return (text) => {
    if (/^\d{1,9}$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throwExpected(
      `an integer ${max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`}`,
    );
  };
}

/** Rejects the value that is being parsed. */
export function throwExpected(description: string): never {
  throw new InvalidArgumentError(`Expected ${description}.`);
}

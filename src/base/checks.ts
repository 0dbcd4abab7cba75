// Validation of arguments. Every error has the code `invalid`, and names the parameter.
import { findClosestName } from "./closest_name.ts";

/** The longest delay that a timer accepts. */
const MAX_DELAY_MS = 2 ** 31 - 1;

/**
 * Throws unless `options` is an object whose keys are all in `knownNames`. An ignored option could
 * be one that the caller relies on, such as `uid`.
 *
 * @param hints The sentence to add to the error, for particular unknown names.
 */
export function checkOptions(
  options: object,
  knownNames: readonly string[],
  hints: Record<string, string> = {},
): void {
  checkObject("options", options);
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || knownNames.includes(name)) continue;
    const closestName = findClosestName(name, knownNames);
    const suggestion = closestName
      ? `Did you mean "${closestName}"?`
      : `The options are: ${knownNames.join(", ") || "none"}.`;
    const hint = Object.hasOwn(hints, name) ? hints[name] : suggestion;
    throw createArgumentError(`Unknown option ${JSON.stringify(name.slice(0, 100))}. ${hint}`);
  }
}

/** Throws unless the value is an integer within the bounds. */
export function checkInteger(name: string, value: number, min: number, max = Infinity): void {
  if (Number.isInteger(value) && value >= min && value <= max) return;
  const range = max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`;
  throw createValueError(name, `an integer ${range}`, value, getNumberErrorClass(value));
}

/** Throws unless the value is `undefined`, `Infinity` or a number of milliseconds that a timer accepts. */
export function checkDuration(name: string, value: number | undefined): void {
  if (value === undefined || value === Infinity) return;
  if (typeof value === "number" && value >= 0 && value <= MAX_DELAY_MS) return;
  throw createValueError(
    name,
    `from 0 to ${MAX_DELAY_MS} milliseconds`,
    value,
    getNumberErrorClass(value),
  );
}

/** Throws unless the value is `undefined` or one of the choices. */
export function checkChoice(name: string, value: string | undefined, choices: string[]): void {
  if (value === undefined || choices.includes(value)) return;
  throw createValueError(name, choices.map((choice) => `"${choice}"`).join(" or "), value);
}

/** Throws unless the value is `undefined` or an `AbortSignal`. */
export function checkSignal(signal: AbortSignal | undefined): void {
  if (signal === undefined || signal instanceof AbortSignal) return;
  throw createValueError("signal", "an AbortSignal", signal);
}

/** Throws unless the value is a string. */
export function checkString(name: string, value: string): void {
  if (typeof value !== "string") throw createValueError(name, "a string", value);
}

/** Throws unless the value is an object. */
export function checkObject(name: string, value: object): void {
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return;
  throw createValueError(name, "an object", value);
}

/** Creates the error "`name` must be `expected`, not `value`." */
export function createValueError(
  name: string,
  expected: string,
  value: unknown,
  ErrorClass = TypeError,
): Error {
  const formattedValue = typeof value === "string" || Array.isArray(value)
    ? JSON.stringify(value)
    : String(value);
  return createArgumentError(
    `${name} must be ${expected}, not ${formattedValue.slice(0, 100)}.`,
    ErrorClass,
  );
}

/** Creates the error for an invalid argument. Its `code` distinguishes it from a bug's `TypeError`. */
export function createArgumentError(message: string, ErrorClass = TypeError): Error {
  return Object.assign(new ErrorClass(message), { code: "invalid" });
}

function getNumberErrorClass(value: unknown): typeof TypeError {
  return typeof value === "number" ? RangeError : TypeError;
}

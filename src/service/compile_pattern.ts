import type { Pattern } from "../session/types.ts";
import type { ClientPattern } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { ServiceError } from "./service_error.ts";

/**
 * Converts a client's pattern to the library's type. A `RegExp` can take exponential time and would
 * block every session, so a regular expression runs on RE2.
 *
 * @throws {ServiceError} `invalid`, if RE2 cannot compile it.
 */
export async function compilePattern(pattern: ClientPattern): Promise<string | Pattern> {
  if (typeof pattern === "string") return pattern;
  const { RE2JS } = await import("re2js");
  const { regex, flags = "" } = pattern;
  const reject = (message: string): never => {
    throw new ServiceError("invalid", `regex: ${message.slice(0, 200)}`);
  };
  const options = RE2JS.MULTILINE | (flags.includes("i") ? RE2JS.CASE_INSENSITIVE : 0) |
    (flags.includes("s") ? RE2JS.DOTALL : 0);
  let compiled;
  try {
    compiled = RE2JS.compile(RE2JS.translateRegExp(regex), options);
  } catch (error) {
    return reject(`${(error as Error).message}. RE2 has no lookaround and no back-references.`);
  }
  if (compiled.programSize() > LIMITS.regexInstructions) {
    reject(`Exceeds ${LIMITS.regexInstructions} instructions. Reduce its repetition counts.`);
  }
  const linear: Pattern = {
    lastIndex: 0,
    exec(text) {
      const matcher = compiled.matcher(text);
      if (this.lastIndex > text.length || !matcher.find(this.lastIndex)) return null;
      this.lastIndex = matcher.end();
      const length = matcher.groupCount() + 1;
      const groups = Array.from({ length }, (_, index) => matcher.group(index) ?? undefined);
      return Object.assign(groups, { index: matcher.start() });
    },
    toString: () => `/${regex}/${flags}`,
  };
  return linear;
}

/** Compiles each alternative of a wait. */
export function compilePatterns(
  patterns: ClientPattern | ClientPattern[],
): Promise<(string | Pattern)[]> {
  return Promise.all([patterns].flat().map(compilePattern));
}

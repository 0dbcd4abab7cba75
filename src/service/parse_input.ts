import type { z } from "zod";
import { LIMITS } from "./limits.ts";
import { ServiceError } from "./service_error.ts";

const MAX_REPORTED_ISSUES = 3;
const MAX_ISSUE_CHARS = 300;

/** Validates a client's `value` against `schema`. The error names the invalid fields. */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
): z.output<Schema> {
  checkValueCount(value);
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const messages = result.error.issues.slice(0, MAX_REPORTED_ISSUES).map(({ path, message }) =>
    (path.length > 0 ? `${path.join(".")}: ${message}` : message).slice(0, MAX_ISSUE_CHARS)
  );
  throw new ServiceError("invalid", messages.join("; "));
}

/** Validation creates an issue per invalid value, so a million of them would block the server. */
function checkValueCount(root: unknown): void {
  const values = [root];
  for (const value of values) {
    if (typeof value !== "object" || value === null) continue;
    const children = Object.values(value);
    if (values.length + children.length > LIMITS.valueCount) {
      throw new ServiceError("too_large", `The request has more than ${LIMITS.valueCount} values.`);
    }
    for (const item of children) values.push(item);
  }
}

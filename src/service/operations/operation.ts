import type { z } from "zod";
import type { SessionTable } from "../sessions/session_table.ts";
import type { Access, ProcessHost } from "../types.ts";

/** The environment of one call of an operation. */
export interface OperationContext {
  sessions: SessionTable;
  /** Aborts when the caller disconnects or cancels. */
  signal: AbortSignal | undefined;
  /** The caller's permission level. */
  access: Access;
  /** Returns the host that runs programs. Throws `forbidden` if the service has none. */
  getHost(): ProcessHost;
}

/**
 * How an adapter delivers the output. `created` describes a new session. `document` is the
 * `formatted` field, if a format was requested. `large` has a `stdout` of many megabytes.
 */
export type ReplyKind = "json" | "created" | "document" | "large";

/** One request that a client can make. HTTP, the command line and MCP are adapters over these. */
export interface Operation<
  Input extends z.ZodObject = z.ZodObject,
  Output = unknown,
> {
  description: string;
  /** The required permission. `read` changes nothing but the caller's own cursor. */
  access: Access;
  /** Default: `json`. */
  reply?: ReplyKind;
  input: Input;
  output: z.ZodType<Output>;
  perform(input: z.output<Input>, context: OperationContext): NoInfer<Output | Promise<Output>>;
}

/** Infers the types of `perform` from the schemas. */
export function defineOperation<Input extends z.ZodObject, Output>(
  definition: Operation<Input, Output>,
): Operation<Input, Output> {
  return definition;
}

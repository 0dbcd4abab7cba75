import type { z } from "zod";
import * as input from "./operations/input.ts";
import * as lifecycle from "./operations/lifecycle.ts";
import * as queries from "./operations/queries.ts";
import * as sessionMethods from "./operations/session_methods.ts";
import * as shell from "./operations/shell.ts";
import * as waits from "./operations/waits.ts";

/** Every operation, by name. Each export of these modules is an operation. */
export const operations = {
  ...lifecycle,
  ...queries,
  ...input,
  ...waits,
  ...shell,
  ...sessionMethods,
};

export type OperationName = keyof typeof operations;
/** The operations for the command line and for models. The others mirror a session's methods. */
export type TaskOperationName = Exclude<OperationName, keyof typeof sessionMethods>;
export type InputOf<Name extends OperationName> = z.input<(typeof operations)[Name]["input"]>;
export type OutputOf<Name extends OperationName> = z.output<(typeof operations)[Name]["output"]>;

/** Performs an operation, in this process or over HTTP. It rejects with a `ServiceError`. */
export type CallOperation = <Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  signal?: AbortSignal,
) => Promise<OutputOf<Name>>;

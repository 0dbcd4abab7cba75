import { type BeforeInput, checkBeforeInput } from "../base/before_input.ts";
import { approveInputs, listInputRequests } from "./before_input.ts";
import { type InputOf, type OperationName, operations, type OutputOf } from "./operations.ts";
import type { Operation, OperationContext } from "./operations/operation.ts";
import { parseInput } from "./parse_input.ts";
import { ServiceError } from "./service_error.ts";
import { SessionTable } from "./sessions/session_table.ts";
import type { Access, ProcessHost, ServiceOptions } from "./types.ts";
import { withoutSecrets } from "./without_secrets.ts";

/** Options of `Service.call`. */
export interface ServiceCallOptions {
  /** Aborts when the caller disconnects or cancels. */
  signal?: AbortSignal;
  /** The caller's permission level. Each level has its own cursors. Default: `write`. */
  access?: Access;
  /** Runs this call's program, instead of the service's host. */
  host?: ProcessHost;
}

/** Named sessions and the operations on them. */
export class Service {
  readonly sessions: SessionTable;
  readonly beforeInput: BeforeInput | undefined;
  readonly #host: ProcessHost | undefined;
  readonly #secrets: string[];

  /** @param secrets No child process inherits a variable that contains one of these. */
  constructor(options: ServiceOptions, secrets: string[] = []) {
    const { host, beforeInput } = options;
    checkBeforeInput(beforeInput);
    this.sessions = new SessionTable(options);
    this.beforeInput = beforeInput;
    this.#host = host;
    this.#secrets = secrets;
  }

  /**
   * Validates `input`, and performs the operation `name`.
   *
   * @throws {ServiceError} For every failure.
   */
  async call<Name extends OperationName>(
    name: Name,
    input: InputOf<Name>,
    { signal, access = "write", host = this.#host }: ServiceCallOptions = {},
  ): Promise<OutputOf<Name>> {
    const operation = operations[name] as Operation;
    const context: OperationContext = {
      sessions: this.sessions,
      signal,
      access,
      getHost: () => {
        if (host) return withoutSecrets(host, this.#secrets);
        throw new ServiceError("forbidden", "This server has no host to run programs on.");
      },
    };
    try {
      const request = parseInput(operation.input, input);
      if (this.beforeInput) {
        await approveInputs(this.beforeInput, listInputRequests(name, request));
        signal?.throwIfAborted();
      }
      return await operation.perform(request, context) as OutputOf<Name>;
    } catch (error) {
      const isCancelled = signal?.aborted && error === signal.reason;
      throw isCancelled
        ? new ServiceError("unavailable", "The request was cancelled.")
        : ServiceError.from(error);
    }
  }

  /** Terminates every session and run. */
  close(): Promise<void> {
    return this.sessions.close();
  }
}

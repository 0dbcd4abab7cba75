import { DEFAULT_TIMEOUT_MS } from "../base/limits.ts";
import { resolvesWithin } from "../base/timers.ts";
import type { InputOf, OperationName, OutputOf } from "../service/operations.ts";
import { type ApiClient, getSessionPath } from "./api_client.ts";
import { rethrowAsLocal } from "./wire.ts";

/** An operation's input without the session's name. */
export type Fields<Name extends OperationName> = Omit<InputOf<Name>, "id">;

/** Sends one session's requests. HTTP requests can overtake each other, so it orders them. */
export class SessionChannel {
  readonly id: string;
  /** The default timeout of its waits, in ms. */
  readonly timeout: number | undefined;
  readonly #api: ApiClient;
  #barrier: Promise<unknown> = Promise.resolve();
  #lastInput: Promise<unknown> = Promise.resolve();

  constructor(api: ApiClient, id: string, timeout?: number) {
    this.#api = api;
    this.id = id;
    this.timeout = timeout;
  }

  async call<Name extends OperationName>(
    name: Name,
    fields: Fields<Name>,
    signal?: AbortSignal,
  ): Promise<OutputOf<Name>> {
    return await (await this.request(name, fields, signal)).json();
  }

  request<Name extends OperationName>(
    name: Name,
    fields: Fields<Name>,
    signal?: AbortSignal,
  ): Promise<Response> {
    const input = { ...fields, id: this.id } as InputOf<Name>;
    return this.#barrier.then(() => this.#api.request(name, input, signal)).catch(rethrowAsLocal);
  }

  /** Inputs arrive in the order of the calls, even if the caller awaits none of them. */
  send(fields: Fields<"send">): Promise<OutputOf<"send">> {
    const sent = this.#lastInput.then(() => this.call("send", fields));
    this.#lastInput = sent.catch(() => {});
    return sent;
  }

  /** Starts a wait once earlier input has arrived. Blocked input counts against the timeout. */
  async wait<Name extends OperationName>(
    name: Name,
    fields: Fields<Name> & { timeout?: number },
    signal: AbortSignal | undefined,
  ): Promise<OutputOf<Name>> {
    signal?.throwIfAborted();
    const { timeout = DEFAULT_TIMEOUT_MS } = fields;
    const hasArrived = await resolvesWithin(this.#lastInput, timeout, signal);
    return this.call(name, { ...fields, timeout: hasArrived ? timeout : 0 }, signal);
  }

  /** Opens the stream of raw output. */
  openOutput(): Promise<Response> {
    const path = getSessionPath("/sessions/:id/output", this.id);
    return this.#barrier.then(() => this.#api.fetch(path, {})).catch(rethrowAsLocal);
  }

  /** Delays later requests until `request` settles, for calls that are synchronous locally. */
  setBarrier<T>(request: Promise<T>): Promise<T> {
    this.#barrier = request.catch(() => {});
    return request;
  }
}

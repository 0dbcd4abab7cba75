import { createArgumentError } from "../../base/checks.ts";
import type { Session } from "../../session/types.ts";
import type { LiveTerminal } from "../../terminal/live_terminal.ts";
import { LIMITS } from "../limits.ts";
import { ServiceError } from "../service_error.ts";
import type { ServiceOptions } from "../types.ts";
import { NamedSession, type SessionOrigin } from "./named_session.ts";

/** The sessions of a service by id, and the limits on their number. */
export class SessionTable {
  readonly #options: ServiceOptions;
  readonly #sessions = new Map<string, NamedSession>();
  /** In the order in which they finished. */
  readonly #finished = new Set<NamedSession>();
  readonly #startingIds = new Set<string>();
  /** The pending launches, runs and closes, each with the controller that cancels it. */
  readonly #jobs = new Map<Promise<unknown>, AbortController>();
  #runningCount = 0;
  #subscriberCount = 0;
  #isClosed = false;

  constructor(options: ServiceOptions) {
    for (const name of ["maxSessions", "maxFinished"] as const) {
      const value = options[name] ?? 1;
      if (!(value >= 1)) {
        throw createArgumentError(`${name} must be at least 1, not ${value}.`, RangeError);
      }
    }
    this.#options = options;
  }

  /** The number of sessions, including finished and starting ones. */
  get size(): number {
    return this.#sessions.size + this.#startingIds.size;
  }

  /** Whether `close` has been called. */
  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** Counts a subscriber of the session list, until `signal` aborts. */
  addSubscriber(signal: AbortSignal): void {
    if (this.#subscriberCount >= LIMITS.subscriberCount) {
      const message = `${LIMITS.subscriberCount} streams are open, which is the limit.`;
      throw new ServiceError("too_many", message);
    }
    const addToCount = (change: number): void => {
      this.#subscriberCount += change;
      this.#options.onWatchers?.(this.#subscriberCount);
    };
    addToCount(1);
    signal.addEventListener("abort", () => addToCount(-1));
  }

  list(): NamedSession[] {
    return [...this.#sessions.values()];
  }

  get(id: string): NamedSession {
    const named = this.#sessions.get(id);
    if (named) return named;
    throw new ServiceError("not_found", `There is no session "${id}".`);
  }

  /** Adds a session or terminal that the embedding code owns. */
  expose(id: string, source: Session | LiveTerminal): NamedSession {
    this.#checkUnused(id);
    return this.#add(source, { id, kind: "exposed" });
  }

  /**
   * Reserves the id synchronously, and adds the session that `spawn` returns.
   *
   * @param replace Stop any existing session with this id first, so that it releases its ports.
   */
  async start(
    origin: SessionOrigin,
    spawn: () => Promise<Session>,
    replace = false,
  ): Promise<NamedSession> {
    const replaced = replace ? this.#sessions.get(origin.id) : undefined;
    if (replaced) replaced.checkWritable();
    else this.#checkUnused(origin.id);
    this.#startingIds.add(origin.id);
    try {
      if (replaced) await this.remove(replaced);
      return await this.runInSlot(async () => {
        const named = this.#add(await spawn(), origin);
        this.#startingIds.delete(origin.id);
        this.#runningCount++;
        named.endSignal.addEventListener("abort", () => this.#runningCount--);
        return named;
      });
    } catch (error) {
      this.#startingIds.delete(origin.id);
      this.#notifyIfEmpty();
      throw error;
    }
  }

  /** Runs `job`, which counts as one running session. `close` aborts its signal and awaits it. */
  runInSlot<T>(job: (closeSignal: AbortSignal) => Promise<T>): Promise<T> {
    const { maxSessions = LIMITS.sessionCount } = this.#options;
    if (this.#isClosed) throw new ServiceError("unavailable", "The server is closing.");
    if (this.#runningCount >= maxSessions) {
      const message = `${maxSessions} programs are running, which is the limit.`;
      throw new ServiceError("too_many", message);
    }
    this.#runningCount++;
    return this.#trackJob((signal) => job(signal).finally(() => this.#runningCount--));
  }

  /** Frees the id synchronously, and terminates the program unless it is exposed. */
  async remove(named: NamedSession): Promise<void> {
    if (this.#sessions.get(named.id) !== named) return;
    this.#sessions.delete(named.id);
    this.#finished.delete(named);
    await this.#trackJob(() => named.close());
    this.#notifyIfEmpty();
  }

  /** Terminates every session and run. Nothing can be started afterwards. */
  async close(): Promise<void> {
    this.#isClosed = true;
    // A pending launch adds its session later, hence the loop.
    while (this.#sessions.size + this.#jobs.size > 0) {
      for (const controller of this.#jobs.values()) controller.abort();
      const removals = this.list().map((named) => this.remove(named));
      await Promise.allSettled([...removals, ...this.#jobs.keys()]);
    }
  }

  #trackJob<T>(job: (closeSignal: AbortSignal) => Promise<T>): Promise<T> {
    const controller = new AbortController();
    const promise: Promise<T> = job(controller.signal).finally(() => this.#jobs.delete(promise));
    this.#jobs.set(promise, controller);
    return promise;
  }

  #checkUnused(id: string): void {
    if (!this.#sessions.has(id) && !this.#startingIds.has(id)) return;
    const state = this.#sessions.get(id)?.exit ? "has finished but is retained" : "already exists";
    const message = `The session "${id}" ${state}. Stop it, replace it, or choose another id.`;
    throw new ServiceError("exists", message);
  }

  #add(source: Session | LiveTerminal, origin: SessionOrigin): NamedSession {
    const named = new NamedSession(source, origin);
    this.#sessions.set(named.id, named);
    named.endSignal.addEventListener("abort", () => {
      if (this.#sessions.get(named.id) !== named) return;
      this.#finished.add(named);
      if (this.#finished.size <= (this.#options.maxFinished ?? LIMITS.finishedCount)) return;
      const [oldest] = this.#finished;
      this.remove(oldest).catch(console.error);
    });
    return named;
  }

  #notifyIfEmpty(): void {
    if (this.size === 0 && !this.#isClosed) this.#options.onEmpty?.();
  }
}

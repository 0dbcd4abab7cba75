// One event queue serves every terminal. All I/O happens on this thread. A waiter thread only blocks
// until the queue is readable.
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { host } from "../../../ffi/host.ts";
import { bindBlocking, isWorker, libc } from "../../../ffi/libc.ts";
import { POSIX } from "../../../ffi/os.ts";
import { clock } from "../../base/clock.ts";
import { onHostExit } from "../host_exit.ts";
import { platform } from "../platform.ts";
import type { EventQueue, Interest } from "../platform_types.ts";
import { openPipe } from "./descriptors.ts";

/** Time in handlers after which the reactor yields to the host's timers and sockets. */
const DISPATCH_BUDGET_MS = 4;
/** Time for which this thread itself waits for the response to a write. */
const RESPONSE_WAIT_MS = 0.2;
/** Time within which a small program prints something or exits. */
export const QUICK_COMMAND_MS = 1;
/** The polling interval while the waiter thread cannot be started. */
const FALLBACK_POLL_INTERVAL_MS = 20;
/**
 * Time for which a new reactor polls with a timer. Except on Deno the waiter thread is a Worker,
 * which takes longer to start than a quick command takes to run.
 */
const WAITER_DELAY_MS = host.runtime === "deno" ? 0 : 15;
/** The waiter's timeout inside a Worker. A thread in a system call cannot be terminated. */
const WORKER_POLL_TIMEOUT_MS = 250;
/** The longest interval between checks for an exit that the system cannot report. */
const MAX_EXIT_POLL_INTERVAL_MS = 50;

/** A descriptor's registration with the reactor. */
export interface Watch {
  /** Sets the events to report. Set it to 0 before closing the descriptor. */
  setInterest(interest: Interest): void;
}

let instance: Reactor | undefined;

/** Returns this thread's reactor, which it creates on the first call. */
export function getReactor(): Reactor {
  return instance ??= new Reactor();
}

/** Calls handlers when their descriptors are ready. A handler must tolerate spurious calls. */
export class Reactor {
  readonly #queue: EventQueue;
  readonly #wakePipe = openPipe();
  readonly #waitOnWaiterThread: () => Promise<unknown>;
  readonly #handlers = new Map<number, () => void>();
  readonly #exitWatches = new Set<() => void>();
  readonly #waiterStartTime = clock.now() + WAITER_DELAY_MS;
  #readyKeys: number[] = [];
  #hostTimer: Promise<unknown> | undefined;
  #hasNewChild = false;
  #isLooping = false;
  #isWaiting = false;
  #isWoken = false;
  #isInlineWaitQueued = false;
  #inlineWaitDeadline: number | undefined;

  constructor() {
    try {
      this.#queue = platform.openEventQueue();
    } catch (error) {
      for (const fd of this.#wakePipe) libc.close(fd);
      throw error;
    }
    const pollfds = new Int32Array(new SharedArrayBuffer(16));
    pollfds.set([this.#queue.fd, POSIX.POLLIN, this.#wakePipe[0], POSIX.POLLIN]);
    const timeoutMs = isWorker() ? WORKER_POLL_TIMEOUT_MS : -1;
    this.#waitOnWaiterThread = bindBlocking("poll", pollfds, 2, timeoutMs);
    onHostExit(() => this.#close());
  }

  /** Registers `fd` with no interest. Any interest keeps the host alive. */
  watch(fd: number, handler: () => void): Watch {
    let current = 0;
    return {
      setInterest: (interest) => {
        if (interest === current) return;
        this.#queue.watch(fd, current, interest);
        current = interest;
        if (interest === 0) this.#removeHandler(fd);
        else this.#addHandler(fd, handler);
      },
    };
  }

  /** Calls `hasExited` whenever the child `pid` may have exited, until it returns true. */
  watchExit(pid: number, hasExited: () => boolean): void {
    const key = this.#queue.watchExit(pid);
    if (key === undefined) return pollUntil(hasExited);
    const stopWatching = () => {
      this.#exitWatches.delete(stopWatching);
      this.#queue.unwatchExit(key);
      this.#removeHandler(key);
    };
    this.#exitWatches.add(stopWatching);
    this.#hasNewChild = true;
    this.#addHandler(key, () => {
      stopWatching();
      // The event can precede the status: on macOS, and while a debugger traces the child.
      if (!hasExited()) pollUntil(hasExited);
    });
  }

  /**
   * Declares that an event is likely within `timeoutMs`. This thread then waits for it in a
   * microtask, which saves the two context switches of the waiter thread.
   */
  expectEvent(timeoutMs = RESPONSE_WAIT_MS): void {
    if (this.#isInlineWaitQueued) return;
    this.#isInlineWaitQueued = true;
    Promise.resolve().then(() => this.#waitInline(timeoutMs));
  }

  #waitInline(timeoutMs: number): void {
    this.#isInlineWaitQueued = false;
    const now = clock.now();
    // Inline waits chain through microtasks, so they share one budget per event-loop iteration.
    if (this.#inlineWaitDeadline === undefined) {
      this.#inlineWaitDeadline = now + DISPATCH_BUDGET_MS;
      setImmediate().then(() => this.#inlineWaitDeadline = undefined);
    }
    const deadline = this.#inlineWaitDeadline;
    if (now < deadline) this.#dispatch(deadline, Math.min(timeoutMs, deadline - now));
  }

  #addHandler(key: number, handler: () => void): void {
    this.#handlers.set(key, handler);
    if (!this.#isLooping) this.#runLoop();
  }

  #removeHandler(key: number): void {
    this.#handlers.delete(key);
    // The key may be reused before the rest of the batch is dispatched.
    this.#readyKeys = this.#readyKeys.filter((readyKey) => readyKey !== key);
    // A pending wait would keep the host alive.
    if (this.#handlers.size === 0) this.#wakeWaiter();
  }

  #wakeWaiter(): void {
    if (!this.#isWaiting || this.#isWoken) return;
    this.#isWoken = true;
    libc.write(this.#wakePipe[1], new Uint8Array(1), 1);
  }

  /** Required at exit: Node waits for the waiter thread, and `--watch` reuses the process. */
  #close(): void {
    this.#wakeWaiter();
    for (const stopWatching of this.#exitWatches) stopWatching();
    for (const fd of [this.#queue.fd, ...this.#wakePipe]) libc.close(fd);
    instance = undefined;
  }

  async #runLoop(): Promise<void> {
    this.#isLooping = true;
    // The caller may be about to watch a new child.
    await undefined;
    while (this.#handlers.size > 0) {
      // The inline wait for a new child comes first. After a quick command the waiter is not needed.
      if (this.#hasNewChild) {
        this.#hasNewChild = false;
        await setImmediate().then(setImmediate);
      } else await this.#waitForEvents();
      const deadline = clock.now() + DISPATCH_BUDGET_MS;
      while (this.#dispatch(deadline) && clock.now() < deadline);
      if (clock.now() >= deadline) await this.#yieldToHost();
    }
    this.#isLooping = false;
  }

  async #waitForEvents(): Promise<void> {
    this.#isWaiting = true;
    if (clock.now() < this.#waiterStartTime) await sleep(1);
    else await this.#waitOnWaiterThread().catch(() => sleep(FALLBACK_POLL_INTERVAL_MS));
    this.#isWaiting = false;
    if (this.#isWoken) libc.read(this.#wakePipe[0], new Uint8Array(1), 1);
    this.#isWoken = false;
  }

  /**
   * Under a flood every wait returns at once, and Deno then skips polling its sockets for dozens of
   * iterations. It does poll them before a timer fires, so one must fire between two full budgets.
   */
  async #yieldToHost(): Promise<void> {
    await this.#hostTimer;
    this.#hostTimer = sleep(1);
  }

  /** Dispatches one batch. Keys that miss `deadline` go first in the next call, so none starves. */
  #dispatch(deadline: number, timeoutMs = 0): boolean {
    if (this.#readyKeys.length === 0) this.#readyKeys = this.#queue.poll(timeoutMs);
    if (this.#readyKeys.length === 0) return false;
    do {
      this.#handlers.get(this.#readyKeys.shift()!)?.();
    } while (this.#readyKeys.length > 0 && clock.now() < deadline);
    return true;
  }
}

function pollUntil(isDone: () => boolean, delayMs = 1): void {
  const nextDelayMs = Math.min(delayMs * 1.5, MAX_EXIT_POLL_INTERVAL_MS);
  clock.setTimeout(() => isDone() || pollUntil(isDone, nextDelayMs), delayMs);
}

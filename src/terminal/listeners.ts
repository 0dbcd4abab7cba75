import { createValueError } from "../base/checks.ts";

/** A set of listeners. The same function may be in it twice. */
export class Listeners<Args extends unknown[]> {
  #entries: { listener?: (...args: Args) => void }[] = [];

  add(listener: (...args: Args) => void): Disposable {
    if (typeof listener !== "function") throw createValueError("listener", "a function", listener);
    const entry: { listener?: (...args: Args) => void } = { listener };
    this.#entries = [...this.#entries, entry];
    return {
      [Symbol.dispose]: () => {
        entry.listener = undefined;
        this.#entries = this.#entries.filter((other) => other !== entry);
      },
    };
  }

  /** The number of listeners. */
  get size(): number {
    return this.#entries.length;
  }

  emit(...args: Args): void {
    for (const { listener } of this.#entries) listener?.(...args);
  }
}

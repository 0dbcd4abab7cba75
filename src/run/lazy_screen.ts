import { Buffer } from "node:buffer";
import { createYielder, resolvesWithin } from "../base/timers.ts";
import type { Pty } from "../pty/pty.ts";
import type { RunScreen, RunScreenOptions } from "./run_screen.ts";

/** Any sequence other than SGR and EL may be a query, or set a mode. */
// deno-lint-ignore no-control-regex
const REQUIRES_EMULATOR = /\x1b(?!\[[\d;:]*[mK])/;
/** Other output is buffered up to this size. */
const MAX_BACKLOG_BYTES = 16 * 1024;
/** A child that ends within this time does not cause the emulator to load. */
const LOAD_DELAY_MS = 10;

/** Loads a {@link RunScreen} on demand, since that takes longer than a short command runs. */
export class LazyScreen {
  /** The screen, once it has processed all output so far. */
  loaded: RunScreen | undefined;
  readonly #pty: Pty;
  readonly #options: RunScreenOptions;
  readonly #backlog: Uint8Array[] = [];
  #backlogBytes = 0;
  #loading: Promise<RunScreen> | undefined;

  constructor(pty: Pty, options: RunScreenOptions) {
    this.#pty = pty;
    this.#options = options;
  }

  /** The load in progress, or `undefined`. */
  get loading(): Promise<unknown> | undefined {
    return this.loaded ? undefined : this.#loading;
  }

  /** Processes the child's output. */
  feed(chunk: Uint8Array): void {
    if (this.loaded) return this.loaded.feed(chunk);
    const copy = Buffer.from(chunk);
    this.#backlog.push(copy);
    this.#backlogBytes += copy.length;
    if (this.#backlogBytes > MAX_BACKLOG_BYTES || REQUIRES_EMULATOR.test(copy.toString("latin1"))) {
      this.load();
    }
  }

  /** Loads the screen, once. */
  load(): Promise<RunScreen> {
    return this.#loading ??= this.#load();
  }

  /** Loads the screen, or resolves `undefined` if the child ends within `LOAD_DELAY_MS`. */
  async loadUnlessQuick(): Promise<RunScreen | undefined> {
    await resolvesWithin(this.#pty.exited, LOAD_DELAY_MS);
    return this.#pty.running ? this.load() : undefined;
  }

  async #load(): Promise<RunScreen> {
    const screen = new (await import("./run_screen.ts")).RunScreen(this.#pty, this.#options);
    const yieldIfDue = createYielder();
    for (let chunk; !this.#pty.shouldSkipEmulation && (chunk = this.#backlog.shift());) {
      screen.feed(chunk);
      await yieldIfDue();
    }
    return this.loaded = screen;
  }
}

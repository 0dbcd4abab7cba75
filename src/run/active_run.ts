import type { PtySize } from "../base/size.ts";
import { getReactor, QUICK_COMMAND_MS } from "../pty/io/reactor.ts";
import type { Stdin } from "../pty/io/stdin.ts";
import { launch, type Launched } from "../pty/launch/launch.ts";
import { Pty } from "../pty/pty.ts";
import type { Command, OutputObserver } from "../pty/types.ts";
import type { Span } from "../terminal/types.ts";
import type { Readiness } from "../readiness/readiness.ts";
import { LazyScreen } from "./lazy_screen.ts";
import { getInputBytes, resolveOutputPolicy } from "./pty_io.ts";
import { createRunResult, OutputCapture, type Termination } from "./run_result.ts";
import type { InputPlan } from "./input/supply_input.ts";
import type { RunOptions, RunResult } from "./types.ts";

/** Tells whether a child waits for input. Only a run with a timeout or a signal loads it. */
let ReadinessClass: typeof Readiness | undefined;

/** What the command line adds to the options of `run`. */
export interface ActiveRunOptions extends Omit<RunOptions, "stdin">, Pick<InputPlan, "typed"> {
  stdin?: Stdin;
  /** Gets the answer to each query, in place of the child. */
  onReply?(bytes: Uint8Array): void;
}

/** A command on its way to completion. */
export class ActiveRun {
  /** Resolves as `run` does. */
  readonly result: Promise<RunResult>;
  /** The child's screen, if an option needs one. */
  readonly screen: LazyScreen | undefined;
  readonly #options: ActiveRunOptions;
  readonly #pty: Pty;
  readonly #capture: OutputCapture;
  /** The calls of an asynchronous `onLine` that have not finished. */
  readonly #pendingLines = new Set<Promise<unknown>>();
  #screenlessReadiness: Readiness | undefined;
  #termination: Termination | undefined;
  #failure: { error: unknown } | undefined;

  /** Starts the child. The arguments must have been checked. */
  static async start(
    command: Command,
    options: ActiveRunOptions,
  ): Promise<ActiveRun> {
    const { timeout, signal } = options;
    const start = performance.now();
    if (timeout || signal) {
      ReadinessClass ??= (await import("../readiness/readiness.ts")).Readiness;
    }
    return new ActiveRun(launch(command, options), options, start);
  }

  private constructor(
    launched: Launched,
    options: ActiveRunOptions,
    start: number,
  ) {
    const {
      input = "closed",
      answerQueries,
      onWaiting = "wait",
      onReply,
      size,
    } = options;
    this.#options = options;
    this.#capture = new OutputCapture(resolveOutputPolicy(options.output));
    const bytes = getInputBytes(input);
    const suppliesInput = onWaiting !== "wait" || options.typed !== undefined ||
      !!bytes?.length;
    // Nobody else can read the pages of a pager whose keys the run supplies.
    const lines = options.observer?.onLine &&
      { onLine: this.#onLine.bind(this), includesAltScreen: suppliesInput };
    const needsScreen = suppliesInput || answerQueries || lines;
    const observer = needsScreen ? this.#pausingObserver(options.observer) : options.observer;
    const pty = this.#pty = new Pty(launched, { ...options, observer }, {
      onOutput: (chunk) => this.#onOutput(chunk),
      awaitsObserver: true,
      hasReader: () => this.#readiness?.isReading() ?? false,
    });
    if (needsScreen) {
      const reply = onReply ??
        ((bytes: Uint8Array) => answerQueries && pty.reply(bytes));
      this.screen = new LazyScreen(pty, { size, onReply: reply, lines });
      if (lines) this.screen.load();
    }
    if (suppliesInput) {
      this.#supplyInput({ ...options, inputBytes: bytes }).catch((error) => this.#fail(error));
    }
    getReactor().expectEvent(QUICK_COMMAND_MS);
    this.result = this.#finish(start);
  }

  /** Sends keys at once. */
  write(keys: Uint8Array): void {
    this.#pty.write(keys, "split");
  }

  /** Changes the terminal's size. */
  resize(size: PtySize): void {
    if (!this.#pty.running) return;
    this.#pty.resize(size);
    this.screen?.load().then((screen) => screen.resize(size));
  }

  /** Signals the child's group, as a terminal does. A shell alone would wait for its command. */
  signalGroup(signal: string): void {
    this.#pty.signalGroup(signal);
  }

  /** Tells whether the child reads the terminal, with or without a screen. */
  get #readiness(): Readiness | undefined {
    return this.screen?.loaded?.readiness ??
      (this.#screenlessReadiness ??= ReadinessClass &&
        new ReadinessClass(this.#pty));
  }

  #onOutput(chunk: Uint8Array): void {
    this.#capture.push(chunk);
    if (!this.#pty.shouldSkipEmulation) this.screen?.feed(chunk);
  }

  #onLine(spans: Span[], continues: boolean): void {
    if (this.#failure || this.#pty.failure) return;
    try {
      const result = this.#options.observer!.onLine!(spans, continues);
      if (!(result instanceof Promise)) return;
      const call = result.catch((error) => this.#fail(error));
      this.#pendingLines.add(call);
      call.then(() => this.#pendingLines.delete(call));
    } catch (error) {
      this.#failure = { error };
      // Ending the child reads its output, which must not happen inside this delivery.
      queueMicrotask(() => this.#end());
    }
  }

  /** The same observer, which also holds output back while the emulator is being loaded. */
  #pausingObserver(observer: OutputObserver = {}): OutputObserver {
    return {
      onStdoutLine: observer.onStdoutLine?.bind(observer),
      onResize: observer.onResize?.bind(observer),
      onStdoutBytes: (chunk) => {
        const observed = observer.onStdoutBytes?.(chunk);
        const { loading } = this.screen!;
        return loading ? Promise.all([loading, observed]).then(() => {}) : observed;
      },
    };
  }

  async #supplyInput(plan: InputPlan): Promise<void> {
    const screen = await this.screen!.loadUnlessQuick();
    if (!screen) return;
    const { supplyInput } = await import("./input/supply_input.ts");
    const settled = await supplyInput(screen, plan);
    if (settled?.state !== "waiting") return;
    const { question } = screen;
    const waited = settled.evidence === "quiet" ? "seemed to wait" : "waited";
    const asked = question ? `:${question.includes("\n") ? "\n" : " "}${question}` : ".";
    const message = `the program was killed because it ${waited} for input${asked}`;
    this.#end({ cause: "waiting", message, question });
  }

  #interrupt(cause: Termination["cause"], reason: string): void {
    const waiting = this.#readiness?.getActivity().state === "reading"
      ? " It was waiting for input."
      : "";
    this.#end({ cause, message: `the program was killed ${reason}.${waiting}` });
  }

  #end(termination?: Termination): void {
    // The host may have been blocked or stopped while the child ended by itself.
    this.#pty.pollEvents();
    if (this.#pty.running) this.#termination ??= termination;
    this.#pty.end(this.#options.killSignal ?? "SIGTERM");
  }

  #fail(error: unknown): void {
    this.#failure ??= { error };
    this.#end();
  }

  async #finish(start: number): Promise<RunResult> {
    const { signal, timeout } = this.#options;
    const pty = this.#pty;
    const cancel = () => this.#interrupt("cancel", "because the run was cancelled");
    const timeOut = () => this.#interrupt("timeout", `after a timeout of ${timeout} ms`);
    const timer = timeout && timeout !== Infinity ? setTimeout(timeOut, timeout) : undefined;
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);

    const status = await pty.exited;
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
    await pty.ending;
    if (this.#options.observer?.onLine) (await this.screen!.load()).lines!.end();
    await Promise.all(this.#pendingLines);
    const failure = pty.failure ?? this.#failure;
    if (failure) throw failure.error;
    const duration = performance.now() - start;
    return createRunResult(status, {
      capture: this.#capture,
      termination: this.#termination,
      duration,
    });
  }
}

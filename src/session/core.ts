import type { ExitStatus } from "../base/exit_status.ts";
import { checkSize, type PtySize } from "../base/size.ts";
import type { Launched } from "../pty/launch/launch.ts";
import { Pty } from "../pty/pty.ts";
import { Readiness } from "../readiness/readiness.ts";
import { createInputGuard } from "./input/before_input.ts";
import { Input } from "./input/input.ts";
import { Output } from "./output/output.ts";
import { OutputStreams } from "./output/output_streams.ts";
import { SessionTerminal } from "./session_terminal.ts";
import type { SpawnOptions } from "./types.ts";
import { Waits } from "./wait/waits.ts";

const [LF, CR] = [0x0a, 0x0d];
const DEFAULT_HISTORY_BYTES = 4 * 1024 * 1024;

/** Callbacks of the code that composes a session, such as a shell or the test kit. */
export interface SessionHooks {
  /** Called instead of `output.feed`, to feed a chunk in parts. */
  feedOutput?(chunk: Uint8Array): void;
  /** Receives each chunk of output, once it is on the screen. */
  onOutput?(chunk: Uint8Array): void;
  /** Receives the bytes of each input, just before they are sent. */
  onInput?(bytes: Uint8Array): void;
  /** Called after the terminal has replied to one of the child's queries. */
  onReply?(): void;
  /** For a wait that starts now, returns a function that describes the end of the shell command. */
  watchCommand?(): () => string | undefined;
}

/** Options of a {@linkcode SessionCore}. */
export interface SessionCoreOptions extends SpawnOptions {
  /** Receives the reply to each query, instead of the child. */
  onReply?(bytes: Uint8Array): void;
}

/** The components of a session, connected to each other. `createSession` adds the public API. */
export class SessionCore {
  readonly pty: Pty;
  readonly terminal: SessionTerminal;
  readonly output: Output;
  readonly streams = new OutputStreams();
  readonly readiness: Readiness;
  readonly input: Input;
  readonly waits: Waits;
  /** Makes the input methods of an API object call the option `beforeInput` first. */
  readonly guardInput: ReturnType<typeof createInputGuard>;
  /** Resolves once the last output is on the screen. */
  readonly exited: Promise<ExitStatus>;
  /** The value of `exited`, or `undefined` until it resolves. */
  exitStatus: ExitStatus | undefined;
  /** Assign these in the tick of the constructor call, before any output arrives. */
  hooks: SessionHooks = {};
  readonly #signal: AbortSignal | undefined;
  readonly #onAbort = (): void => void this.close();

  /** @param source A new child, or a `Pty` whose owner passes its output to `receiveOutput`. */
  constructor(source: Launched | Pty, options: SessionCoreOptions) {
    const {
      size,
      signal,
      historyBytes = DEFAULT_HISTORY_BYTES,
      answerQueries = true,
    } = options;
    const onReply = options.onReply ??
      (answerQueries ? (bytes: Uint8Array) => this.#onReply(bytes) : undefined);
    const terminal = this.terminal = new SessionTerminal(size, {
      onReply,
      theme: options.theme,
    });
    terminal.resizeSession = (size) => this.resize(size);
    const output = this.output = new Output(terminal, historyBytes);
    this.#signal = signal;
    this.pty = source instanceof Pty ? source : new Pty(source, options, {
      onOutput: (chunk) => this.receiveOutput(chunk),
      ownsOrphans: true,
      hasReader: () => this.readiness.isReading(),
    });
    this.readiness = new Readiness(this.pty, this.terminal);
    this.input = new Input(
      this.pty,
      this.readiness,
      output,
      (bytes) => this.recordInput(bytes),
      options.keyDelay,
    );
    this.guardInput = createInputGuard(options.beforeInput, terminal);
    this.waits = new Waits({
      pty: this.pty,
      readiness: this.readiness,
      output,
      input: this.input,
      getExitStatus: () => this.exitStatus,
      watchCommand: () => this.hooks.watchCommand?.() ?? (() => undefined),
    }, options.timeout);

    signal?.addEventListener("abort", this.#onAbort);
    this.exited = this.pty.exited.then((status) => this.#finish(status));
    // An observer's error must not end the host as an unhandled rejection.
    this.exited.catch(() => {});
    if (signal?.aborted) this.#onAbort();
  }

  /** Resizes the screen and the pseudoterminal. */
  resize(size: PtySize): void {
    checkSize(size);
    // Output that the child has already written assumes the old size.
    this.pty.isDrained();
    this.terminal.resizeScreen(size);
    this.readiness.recordInput();
    this.pty.resize(this.terminal.size);
    this.readiness.waiter.notify();
  }

  /** Ends every process on the terminal. */
  async close(): Promise<void> {
    this.#stopListening();
    await this.pty.end("SIGHUP");
    await this.exited.catch(() => {});
  }

  /** Processes a chunk of the child's output. */
  receiveOutput(chunk: Uint8Array): void {
    this.input.secrets.redactOutput(chunk);
    if (this.pty.shouldSkipEmulation) this.output.log.hasGap = true;
    else if (this.hooks.feedOutput) this.hooks.feedOutput(chunk);
    else this.output.feed(chunk);
    this.hooks.onOutput?.(chunk);
    this.streams.push(chunk);
    this.readiness.recordOutput(chunk);
  }

  /** Call this just before `bytes` are sent to the child. */
  recordInput(bytes: Uint8Array): void {
    if (bytes.includes(CR) || bytes.includes(LF)) this.output.log.recordSubmit();
    this.readiness.recordInput(bytes);
    this.hooks.onInput?.(bytes);
  }

  #onReply(bytes: Uint8Array): void {
    this.pty.reply(bytes);
    this.hooks.onReply?.();
  }

  #finish(status: ExitStatus): ExitStatus {
    this.exitStatus = status;
    this.streams.end();
    this.readiness.waiter.notify();
    if (!this.pty.hasOrphans) this.#stopListening();
    if (this.pty.failure) throw this.pty.failure.error;
    return status;
  }

  #stopListening(): void {
    this.#signal?.removeEventListener("abort", this.#onAbort);
  }
}

import { setImmediate } from "node:timers/promises";
import type { ProcessOptions, WindowSize } from "../types.ts";
import { READABLE, WRITABLE } from "../platform_types.ts";
import { type InputOwner, InputQueue, type LongLinePolicy } from "./input_queue.ts";
import { type OutputOwner, OutputReader } from "./output_reader.ts";
import { getReactor, QUICK_COMMAND_MS, type Watch } from "./reactor.ts";
import type { TerminalDevice } from "./terminal_device.ts";

/** The callbacks of a {@link TerminalIo}. */
export interface IoOwner extends Omit<OutputOwner, "onPauseChange"> {
  hasReader?: InputOwner["hasReader"];
}

/** Connects the input queue and the output reader of a terminal to the reactor. */
export class TerminalIo {
  readonly input: InputQueue;
  readonly output: OutputReader;
  readonly device: TerminalDevice;
  readonly #watch: Watch;
  #isInputBlocked = false;
  #pause: PromiseWithResolvers<void> | undefined;
  #closed: Promise<void> | undefined;

  constructor(device: TerminalDevice, options: ProcessOptions, owner: IoOwner) {
    this.device = device;
    this.input = new InputQueue(device, {
      setBlocked: (isBlocked) => {
        this.#isInputBlocked = isBlocked;
        this.#updateWatch();
      },
      hasReader: () => owner.hasReader?.() ?? false,
      onEofEcho: () => this.output.discardEofEcho(),
    });
    this.output = new OutputReader(device.master, options, {
      ...owner,
      onPauseChange: () => this.#updateWatch(),
    });
    this.#watch = getReactor().watch(device.master, () => {
      if (this.#isInputBlocked) this.input.flush();
      this.output.read();
    });
    this.#updateWatch();
  }

  /** False once `close` has been called. */
  get isOpen(): boolean {
    return !this.#closed;
  }

  /** Resolves true when the kernel has accepted `bytes`, or false if the input closed first. */
  write(bytes: Uint8Array, longLines: LongLinePolicy): Promise<boolean> {
    getReactor().expectEvent();
    return this.input.push(bytes, longLines);
  }

  /** Pauses output until `resume`. */
  pause(): void {
    if (!this.#pause) this.output.pauseUntil((this.#pause = Promise.withResolvers()).promise);
  }

  /** Undoes `pause`. */
  resume(): void {
    this.#pause?.resolve();
    this.#pause = undefined;
  }

  /** Pauses output until the next event-loop iteration, so that a caller can subscribe to it. */
  deferOutput(): void {
    const deferral = setImmediate();
    this.output.pauseUntil(deferral);
    deferral.then(() => this.isOpen && getReactor().expectEvent(QUICK_COMMAND_MS));
  }

  /** Sets the terminal's size, and reports it to the observer. */
  resize(size: WindowSize): void {
    if (!this.isOpen) return;
    this.device.resize(size);
    this.output.reportResize(size);
  }

  /** Closes the terminal synchronously, and resolves when its last output is delivered. */
  close(): Promise<void> {
    if (this.#closed) return this.#closed;
    // Set first, because the observer may call back when it receives the last output.
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#closed = promise;
    this.input.close();
    this.#watch.setInterest(0);
    this.output.finish().then(resolve);
    this.device.close();
    return promise;
  }

  #updateWatch(): void {
    if (this.#closed) return;
    this.#watch.setInterest(
      (this.output.isPaused ? 0 : READABLE) | (this.#isInputBlocked ? WRITABLE : 0),
    );
  }
}

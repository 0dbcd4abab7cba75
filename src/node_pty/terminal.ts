import { Buffer } from "node:buffer";
import { Duplex } from "node:stream";
import { setImmediate } from "node:timers";
import { toBytes } from "../pty/io/input_queue.ts";
import { getReactor } from "../pty/io/reactor.ts";
import type { TerminalDevice } from "../pty/io/terminal_device.ts";
import { TerminalIo } from "../pty/io/terminal_io.ts";
import type { Launched } from "../pty/launch/spec.ts";
import { platform } from "../pty/platform.ts";
import { getSignalName, getSignalNumber } from "../pty/process/signals.ts";
import { Pty } from "../pty/pty.ts";
import type { IBasePtyForkOptions, IEvent, IPty } from "./types.ts";

/** The options of a {@link UnixTerminal}, with the defaults applied. */
export interface UnixTerminalOptions extends IBasePtyForkOptions {
  /** The value of `process` when there is no foreground process. */
  file: string;
  cols: number;
  rows: number;
  encoding: BufferEncoding | null;
}

/**
 * One end of a pseudoterminal as a stream, with its child if it has one. node-pty's undeclared
 * methods, such as `on`, `pipe`, `setEncoding` and `destroy`, are those of the stream.
 */
export class UnixTerminal extends Duplex implements IPty {
  readonly pid: number;
  readonly fd: number;
  readonly ptsName: string;
  cols: number;
  rows: number;
  handleFlowControl: boolean;
  readonly #options: UnixTerminalOptions;
  readonly #pty: Pty | undefined;
  readonly #io: TerminalIo;

  constructor(source: Launched | { device: TerminalDevice }, options: UnixTerminalOptions) {
    super({ encoding: options.encoding ?? undefined, defaultEncoding: options.encoding ?? "utf8" });
    const ioOptions = { observer: { onStdoutBytes: (chunk: Uint8Array) => this.#emitData(chunk) } };
    this.#options = options;
    this.#pty = "pid" in source ? new Pty(source, ioOptions, { outlivesHost: true }) : undefined;
    this.#io = this.#pty?.io ?? new TerminalIo(source.device, ioOptions, { onError() {} });
    this.pid = this.#pty?.pid ?? -1;
    this.fd = source.device.master;
    this.ptsName = source.device.path;
    this.cols = options.cols;
    this.rows = options.rows;
    this.handleFlowControl = !!options.handleFlowControl;
    this.#io.deferOutput();
    this.resume();
    this.#pty?.exited.then(({ exitCode, signal }) => {
      const emitExit = () => this.emit("exit", exitCode ?? 0, signal ? getSignalNumber(signal) : 0);
      if (this.closed) return void process.nextTick(emitExit);
      this.once("close", emitExit).once("end", () => this.destroy()).push(null);
    });
  }

  readonly onData: IEvent<string> = (listener) => this.#subscribe("data", listener);

  readonly onExit: IPty["onExit"] = (listener) =>
    this.#subscribe("exit", (exitCode: number, signal: number) => listener({ exitCode, signal }));

  get process(): string {
    const group = this.#io.isOpen ? this.#io.device.getForegroundGroup() : -1;
    return group > 0 && platform.getProcessTitle(group) || this.#options.file;
  }

  // deno-lint-ignore no-explicit-any -- The overloads of `Duplex.write`.
  override write(data: unknown, ...rest: any[]): boolean {
    const { flowControlPause, flowControlResume } = this.#options;
    if (this.handleFlowControl && data === (flowControlPause || "\x13")) this.pause();
    else if (this.handleFlowControl && data === (flowControlResume || "\x11")) this.resume();
    else if (this.writable) {
      super.write(typeof data === "string" ? data : Buffer.from(data as Uint8Array), ...rest);
    }
    return true;
  }

  resize(cols: number, rows: number, pixelSize?: { width: number; height: number }): void {
    if (![cols, rows].every((value) => value > 0 && value < Infinity)) {
      throw new Error(`resizing must be done using positive cols and rows, not ${cols}×${rows}`);
    }
    this.#io.resize({ cols, rows, pixelWidth: pixelSize?.width, pixelHeight: pixelSize?.height });
    this.cols = cols;
    this.rows = rows;
  }

  kill(signal?: string | number): void {
    const name = typeof signal === "number" && signal ? getSignalName(signal) : signal || "SIGHUP";
    try {
      this.#pty?.kill(name as string);
    } catch {
      // node-pty ignores an invalid signal.
    }
    // The exit event follows the last output, which a paused stream would never deliver.
    if (/^SIG(HUP|TERM|KILL)$/.test(name as string)) this.resume();
  }

  clear(): void {}

  setParentWindow(): boolean {
    return false;
  }

  override _read(): void {
    this.#io.resume();
  }

  override _write(chunk: Uint8Array, _encoding: string, callback: () => void): void {
    this.#io.input.push(toBytes("data", chunk), "unchecked");
    // Not at once: the response must not be emitted before the caller's microtasks have run.
    setImmediate(() => this.#io.isOpen && getReactor().expectEvent());
    callback();
  }

  override _destroy(error: Error | null, callback: (error: Error | null) => void): void {
    this.#io.resume();
    this.#io.close();
    this.#pty?.kill("SIGHUP");
    callback(error);
  }

  #emitData(chunk: Uint8Array): void {
    try {
      if (!this.destroyed && !this.push(chunk)) this.#io.pause();
    } catch (error) {
      // As in node-pty, a listener's error is an uncaught exception and the child continues.
      process.nextTick(() => {
        throw error;
      });
    }
  }

  // deno-lint-ignore no-explicit-any -- The type of an `EventEmitter`'s listener.
  #subscribe(eventName: string, listener: (...args: any[]) => void): { dispose(): void } {
    this.on(eventName, listener);
    return { dispose: () => void this.off(eventName, listener) };
  }
}

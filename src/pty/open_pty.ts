import {
  checkInteger,
  checkOptions,
  createArgumentError,
  createValueError,
} from "../base/checks.ts";
import { checkSize, DEFAULT_SIZE } from "../base/size.ts";
import { toBytes } from "./io/input_queue.ts";
import { TerminalDevice } from "./io/terminal_device.ts";
import { TerminalIo } from "./io/terminal_io.ts";
import { checkProcessArguments, checkProcessOptions } from "./launch/check_arguments.ts";
import { launch, prepareLaunches } from "./launch/launch.ts";
import { getSignalNumber } from "./process/signals.ts";
import { Pty } from "./pty.ts";
import type {
  Command,
  ExitStatus,
  ForegroundProgram,
  ProcessOptions,
  WindowSize,
} from "./types.ts";

/** The options of {@linkcode openPty}. */
export interface OpenPtyOptions extends Omit<ProcessOptions, "observer"> {
  /** The terminal's size, at most 1000×1000. Default: 24×80. */
  size?: WindowSize;
  /**
   * Receives every chunk of output, and may retain it. A chunk can end inside a character. A
   * returned promise pauses reading. If it throws or rejects, the terminal is closed and `exited`
   * rejects.
   */
  onData?(bytes: Uint8Array): unknown;
}

/** How the kernel processes input. */
export interface PtyModes {
  /** Input is echoed. A password prompt disables this. */
  echo: boolean;
  /** Input is line-buffered. A line editor or a full-screen program disables this. */
  canonical: boolean;
}

/** A pseudoterminal without an emulator. Once it is closed, its methods have no effect. */
export interface RawPty extends AsyncDisposable {
  /** The child's process id, or `undefined` if there is no child. */
  readonly pid: number | undefined;
  /** The path of the slave device, such as `/dev/pts/3`. */
  readonly path: string;
  /**
   * Resolves when the child has exited and its last output is delivered. Without a child it resolves
   * at `close`, with both fields null.
   */
  readonly exited: Promise<ExitStatus>;
  /** The current size, which a program can also set. `undefined` once the terminal is closed. */
  readonly size: Required<WindowSize> | undefined;
  /** The current modes. `undefined` once the terminal is closed. */
  readonly modes: PtyModes | undefined;
  /**
   * Writes input unchanged and in order, as a terminal emulator does.
   *
   * @param data Text, which is encoded as UTF-8, or bytes.
   * @returns True when the kernel has accepted `data`, or false if the terminal closed first.
   * @throws {TypeError} If `data` is neither a string nor a `Uint8Array`.
   */
  write(data: string | Uint8Array): Promise<boolean>;
  /**
   * Sets the size. The foreground job receives SIGWINCH.
   *
   * @param size The new size.
   * @throws {RangeError} If a dimension is out of range.
   */
  resize(size: WindowSize): void;
  /**
   * Changes the terminal's modes.
   *
   * @param modes The modes to change. The others keep their values.
   * @throws {TypeError} For an unknown mode.
   */
  setModes(modes: Partial<PtyModes>): void;
  /** Pauses `onData`. The child blocks when the kernel's buffer is full, and no output is lost. */
  pause(): void;
  /** Undoes `pause`. */
  resume(): void;
  /** Returns the foreground process, or `undefined` if there is none. */
  foreground(): ForegroundProgram | undefined;
  /**
   * Sends a signal to the child only.
   *
   * @param signal The signal's name. Default: `SIGTERM`.
   * @throws {TypeError} If there is no such signal.
   */
  kill(signal?: string): void;
  /** Undoes `pause`, hangs up, and resolves when every process on the terminal has exited. */
  close(): Promise<void>;
}

const MODE_FLAGS = { echo: "ECHO", canonical: "ICANON" } as const;

/** The members of `Pty` that a terminal without a child also has. */
type Backend =
  & Pick<Pty, "io" | "exited" | "failure" | "write" | "kill" | "end">
  & Partial<Pick<Pty, "pid" | "hasOrphans">>;

/**
 * Starts a program on a new pseudoterminal, with raw bytes as input and output.
 *
 * @param command The program and its arguments. With `null` there is no child, and other programs
 * can open the terminal by its `path`.
 * @param options The process options, and `onData`.
 * @returns The terminal. `onData` is not called before it is returned.
 * @throws {SpawnError} If the program cannot be started.
 * @throws {TypeError} For an invalid or unknown option.
 *
 * @example
 * ```ts
 * import process from "node:process";
 * import { openPty } from "@livepty/livepty/pty";
 *
 * await using pty = await openPty(["sh"], { onData: (bytes) => process.stdout.write(bytes) });
 * pty.write("tty; exit\r");
 * await pty.exited;
 * ```
 */
// deno-lint-ignore require-await -- An invalid argument must reject, not throw.
export async function openPty(
  command: Command | null,
  options: OpenPtyOptions = {},
): Promise<RawPty> {
  if (command === null) checkProcessOptions(options, ["onData"]);
  else checkProcessArguments(command, options, ["onData"]);
  const { onData, size = DEFAULT_SIZE, signal } = options;
  if (onData !== undefined && typeof onData !== "function") {
    throw createValueError("onData", "a function", onData);
  }
  if ((options as ProcessOptions).observer) {
    throw createArgumentError('Unknown option "observer". Use "onData".');
  }
  checkWindowSize(size);
  signal?.throwIfAborted();

  const processOptions = { ...options, observer: { onStdoutBytes: onData as () => void } };
  const backend = command
    ? new Pty(launch(command, processOptions), processOptions, { ownsOrphans: true })
    : openWithoutChild(processOptions);
  backend.io.deferOutput();
  return new RawPtyHandle(backend, signal);
}

function openWithoutChild(options: ProcessOptions): Backend {
  prepareLaunches();
  const { promise, resolve } = Promise.withResolvers<ExitStatus>();
  const io = new TerminalIo(TerminalDevice.open(options.size ?? DEFAULT_SIZE), options, {
    onError(error) {
      backend.failure ??= { error };
      backend.end("SIGHUP");
    },
  });
  const backend: Backend = {
    io,
    exited: promise,
    failure: undefined,
    write: io.write.bind(io),
    kill: (signal) => void getSignalNumber(signal),
    async end() {
      io.output.disableBackpressure();
      await io.close();
      resolve({ exitCode: null, signal: null });
    },
  };
  return backend;
}

function checkWindowSize(size: WindowSize): void {
  checkSize(size);
  checkOptions(size, ["rows", "cols", "pixelWidth", "pixelHeight"]);
  checkInteger("size.pixelWidth", size.pixelWidth ?? 0, 0, 0xffff);
  checkInteger("size.pixelHeight", size.pixelHeight ?? 0, 0, 0xffff);
}

class RawPtyHandle implements RawPty {
  readonly pid: number | undefined;
  readonly path: string;
  readonly exited: Promise<ExitStatus>;
  readonly #backend: Backend;
  readonly #signal: AbortSignal | undefined;
  readonly #onAbort = (): void => void this.close();
  #isClosing = false;

  constructor(backend: Backend, signal: AbortSignal | undefined) {
    this.#backend = backend;
    this.#signal = signal;
    this.pid = backend.pid;
    this.path = backend.io.device.path;
    this.exited = backend.exited.then((status) => {
      if (!backend.hasOrphans) signal?.removeEventListener("abort", this.#onAbort);
      if (backend.failure) throw backend.failure.error;
      return status;
    });
    // An error of `onData` must not crash a host that does not await `exited`.
    this.exited.catch(() => {});
    signal?.addEventListener("abort", this.#onAbort);
  }

  get size(): Required<WindowSize> | undefined {
    return this.#device?.getSize();
  }

  get modes(): PtyModes | undefined {
    const discipline = this.#device?.getDiscipline();
    return discipline && { echo: discipline.echo, canonical: discipline.canonical };
  }

  write(data: string | Uint8Array): Promise<boolean> {
    return this.#backend.write(toBytes("data", data), "unchecked");
  }

  resize(size: WindowSize): void {
    checkWindowSize(size);
    this.#backend.io.resize(size);
  }

  setModes(modes: Partial<PtyModes>): void {
    checkOptions(modes, Object.keys(MODE_FLAGS));
    for (const mode of ["echo", "canonical"] as const) {
      if (modes[mode] !== undefined) this.#device?.setFlag("lflag", MODE_FLAGS[mode], modes[mode]);
    }
  }

  pause(): void {
    if (!this.#isClosing) this.#backend.io.pause();
  }

  resume(): void {
    this.#backend.io.resume();
  }

  foreground(): ForegroundProgram | undefined {
    return this.#device?.getForegroundProgram();
  }

  kill(signal = "SIGTERM"): void {
    this.#backend.kill(signal);
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    this.#signal?.removeEventListener("abort", this.#onAbort);
    this.resume();
    await this.#backend.end("SIGHUP");
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** `undefined` once the terminal is closed, because its descriptors may have been reused. */
  get #device(): TerminalDevice | undefined {
    const { io } = this.#backend;
    return io.isOpen ? io.device : undefined;
  }
}

// The names are node-pty's, so that code written against its declarations compiles unchanged.
import type { Buffer } from "node:buffer";

/** The options of `spawn` on every system. */
export interface IBasePtyForkOptions {
  /** The value of `TERM`. Default: `env.TERM`, or `xterm`. */
  name?: string;
  /** The width. Default: 80. */
  cols?: number;
  /** The height. Default: 24. */
  rows?: number;
  /** The working directory. Default: the host's. */
  cwd?: string;
  /** The child's whole environment. Default: the host's. `undefined` values are omitted. */
  env?: { [key: string]: string | undefined };
  /** The encoding of input and output. With `null`, output is a `Buffer`. Default: `utf8`. */
  encoding?: string | null;
  /** If true, writing `flowControlPause` or `flowControlResume` pauses or resumes the output. */
  handleFlowControl?: boolean;
  /** Default: `\x13` (XOFF). */
  flowControlPause?: string;
  /** Default: `\x11` (XON). */
  flowControlResume?: string;
}

/** The options of `spawn` on Unix. */
export interface IPtyForkOptions extends IBasePtyForkOptions {
  /** The child's user id. */
  uid?: number;
  /** The child's group id. */
  gid?: number;
}

/** node-pty's options for Windows. They are accepted and ignored. */
export interface IWindowsPtyForkOptions extends IBasePtyForkOptions {
  /** Ignored. */
  useConpty?: boolean;
  /** Ignored. */
  useConptyDll?: boolean;
  /** Ignored. */
  conptyInheritCursor?: boolean;
}

/** The options of `open`. */
export type IPtyOpenOptions = Pick<IBasePtyForkOptions, "cols" | "rows" | "encoding">;

/** A subscription to an {@linkcode IEvent}. */
export interface IDisposable {
  /** Removes the listener. */
  dispose(): void;
}

/** Adds `listener` to an event, and returns the subscription. */
export type IEvent<T> = (listener: (event: T) => unknown) => IDisposable;

/** A pseudoterminal and its child. */
export interface IPty {
  /** The child's process id, or -1 after `open`. */
  readonly pid: number;
  /** The path of the slave device, such as `/dev/pts/3`. */
  readonly ptsName?: string;
  /** The width. */
  readonly cols: number;
  /** The height. */
  readonly rows: number;
  /** The name of the foreground process. */
  readonly process: string;
  /** The option of the same name. It can be changed at any time. */
  handleFlowControl: boolean;
  /** Emits the output. */
  readonly onData: IEvent<string>;
  /** Emits once, after the last output. `signal` is a number, or 0 after a normal exit. */
  readonly onExit: IEvent<{ exitCode: number; signal?: number }>;
  /** Sets the size in cells and, with `pixelSize`, in pixels. */
  resize(columns: number, rows: number, pixelSize?: { width: number; height: number }): void;
  /** Has no effect on Unix. */
  clear(): void;
  /** Has no effect on Unix, and returns false. */
  setParentWindow?(handle: Buffer): boolean;
  /** Writes `data` to the child's input. */
  write(data: string | Buffer): void;
  /** Sends `signal` to the child. Default: `SIGHUP`. */
  kill(signal?: string): void;
  /** Pauses `onData`. The child blocks when the buffers are full. */
  pause(): void;
  /** Undoes `pause`. */
  resume(): void;
}

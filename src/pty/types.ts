import type { PtySize } from "../base/size.ts";

export type { ExitStatus } from "../base/exit_status.ts";

/** A program and its arguments. It never passes through a shell. */
export type Command = readonly string[];

/** Receives all of a child's output. If a method throws or rejects, the child is terminated. */
export interface OutputObserver {
  /** Receives every `chunk`, and may retain it. A returned promise pauses reading. */
  onStdoutBytes?(chunk: Uint8Array): void | Promise<void>;
  /** Receives every `line`, without its LF, CR or CRLF. A line over 1 MiB arrives in pieces. */
  onStdoutLine?(line: string): void;
  /** Receives the terminal's new `size`, in order with the chunks. */
  onResize?(size: PtySize): void;
}

/** The size of a terminal, in cells and in pixels. */
export interface WindowSize extends PtySize {
  /** The width in pixels, for programs that draw images. Default: 0, which means unknown. */
  pixelWidth?: number;
  /** The height in pixels. Default: 0. */
  pixelHeight?: number;
}

/** The foreground process of a terminal, such as the command that a shell is running. */
export interface ForegroundProgram {
  /** Its process id. */
  pid: number;
  /** Its name, such as `vim`, which the kernel truncates to about 15 bytes. */
  name: string;
}

/** A resource limit, as for `setrlimit`. */
export interface ResourceLimit {
  /** The enforced limit. */
  soft: number | "unlimited";
  /** The maximum of `soft`. Only a privileged process can raise it. */
  hard: number | "unlimited";
}

/** Settings that a child inherits from the host by default. The host's own never change. */
export interface ProcessSettings {
  /** The file mode creation mask, such as `0o077`. */
  umask?: number;
  /** The nice value, from -20 to 20. A value below the host's requires privilege. */
  nice?: number;
  /** Limits by `setrlimit`'s names and units, such as `nofile`, `core`, `cpu` and `as`. */
  limits?: Readonly<Record<string, ResourceLimit>>;
}

/** The options of every child process. */
export interface ProcessOptions extends ProcessSettings {
  /** The terminal's size, at most 1000×1000. Default: 24×80. */
  size?: PtySize;
  /** The working directory. Default: the host's. */
  cwd?: string;
  /** Overrides the host's environment variables. `undefined` removes a variable. */
  env?: Readonly<Record<string, string | undefined>>;
  /** If true, the child inherits none of the host's environment variables. */
  clearEnv?: boolean;
  /** Receives every byte of output. */
  observer?: OutputObserver;
  /** Terminates the child when it aborts. */
  signal?: AbortSignal;
  /** Time in ms between the first termination signal and SIGKILL. Default: 2,000. */
  gracePeriod?: number;
  /** How the child is created. Default: `posix_spawn`. */
  launcher?: "posix_spawn" | "forkpty";
}

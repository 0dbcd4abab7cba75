import type { PtySize } from "../../base/size.ts";
import type { TerminalDevice } from "../io/terminal_device.ts";
import type { Command, ProcessSettings } from "../types.ts";

/** The resolved parameters of a launch. */
export interface LaunchSpec {
  /** The executable's path, absolute or relative to `cwd`. */
  file: string;
  argv: Command;
  /** `NAME=value` entries. */
  env: string[];
  cwd?: string;
  size: PtySize;
  /** The initial `struct termios`. */
  termios: Uint8Array;
  /** A host descriptor that replaces the terminal as standard input. */
  stdin?: number;
  /** Only the settings that differ from the host's. */
  settings: ProcessSettings & { uid?: number; gid?: number };
  /** Linux: whether a separate process leads the session. */
  hasLeader: boolean;
}

/** A process whose only job is to lead a session. */
export interface SessionLeader {
  pid: number;
  /** Terminates the leader. The kernel then sends SIGHUP to the foreground job. Idempotent. */
  end(): void;
  /** Terminates the leader and frees its pid. */
  reap(): void;
}

/** A child in the foreground of a new session, on its controlling terminal. */
export interface Launched {
  pid: number;
  device: TerminalDevice;
  /** `undefined` if the child itself leads the session. */
  leader?: SessionLeader;
  /** The write end of the pipe that is the child's standard input. */
  stdinPipe?: number;
}

/** The child, or the errno of its `execve`. A failure leaves no descriptor open. */
export type LaunchResult = Launched | number;

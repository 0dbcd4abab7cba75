import type { ExitStatus } from "../base/exit_status.ts";
import type { FormatScreenOptions } from "../formats/format_screen.ts";
import type { TextFormat } from "../formats/formats.ts";
import type { Command } from "../pty/types.ts";
import type { OutputPolicy, RunOptions, RunResult } from "../run/types.ts";
import type { Shell, ShellOptions } from "../session/shell/types.ts";
import type {
  Match,
  OutputReader,
  ReaderOptions,
  ReaderWaitOptions,
  Session,
  Settled,
  SettleOptions,
  SpawnOptions,
  WaitForOptions,
} from "../session/types.ts";
import type { LiveTerminal } from "../terminal/live_terminal.ts";
import type { FindOptions, ScreenMatch } from "../terminal/types.ts";

/** Options of `connect`. */
export interface ConnectOptions {
  /** The API's base URL, including any prefix that a proxy adds. */
  url: string | URL;
  /** The bearer token. The read token allows only reading and waiting. */
  token: string;
  /** Sends the requests, such as a service binding's `fetch`. The default is the global one. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

/**
 * A machine that runs programs. Each method rejects with a `TypeError` or `RangeError` for an
 * invalid argument, and with a `ServiceError` if the server rejects the request or cannot be reached.
 */
export interface RemoteHost {
  /**
   * As the library's `run`. If its `signal` aborts, the result has no output.
   *
   * @throws {SpawnError} If the program cannot be started.
   */
  run(command: Command, options?: RemoteRunOptions): Promise<RunResult>;
  /**
   * As the library's `spawn`.
   *
   * @throws {SpawnError} If the program cannot be started.
   * @throws {ServiceError} `exists` if the `id` is in use, and `too_many` at the server's limit.
   */
  spawn(command: Command, options?: RemoteSpawnOptions): Promise<RemoteSession>;
  /**
   * As the library's `openShell`.
   *
   * @throws {SpawnError | ServiceError} As `spawn` does.
   */
  openShell(options?: RemoteShellOptions): Promise<RemoteShell>;
  /** Lists the sessions, oldest first, including those of other clients. */
  sessions(): Promise<RemoteSessionInfo[]>;
  /**
   * Returns the existing session `id`. If it is not a shell, the shell methods are `unsupported`.
   *
   * @throws {ServiceError} `not_found`.
   */
  session(id: string): Promise<RemoteShell>;
}

/** The options that make sense only in the process that starts the program. */
export type LocalOption = "observer" | "beforeInput" | "launcher" | "umask" | "nice" | "limits";

/** Options of `RemoteHost.run`. */
export interface RemoteRunOptions extends Omit<RunOptions, LocalOption | "output"> {
  /** Which output is retained. The server retains at most 16 MiB, and then sets `truncated`. */
  output?: OutputPolicy;
}

/** Options of `RemoteHost.spawn`. */
export interface RemoteSpawnOptions extends Omit<SpawnOptions, LocalOption> {
  /** The session's name. The default is a random one. */
  id?: string;
}

/** Options of `RemoteHost.openShell`. */
export interface RemoteShellOptions
  extends RemoteSpawnOptions, Pick<ShellOptions, "shell" | "startupFiles" | "login"> {}

/**
 * A session in a listing. An exposed terminal is a `LiveTerminal` that the server's own code feeds.
 * It has no process, and so no state.
 */
export interface RemoteSessionInfo extends Partial<Settled> {
  /** The session's name. */
  id: string;
  /** What the session runs. */
  kind: "program" | "shell" | "exposed";
  /** A program's command. */
  command: string[] | null;
  /** The name of the foreground process. */
  program: string | null;
  /** The prompt or question at which it waits, or empty. */
  line: string;
  /** The exit status, or null while the program runs. */
  exit: ExitStatus | null;
}

/** The target of a remote wait: literal text, or a regular expression that RE2 can run. */
export type RemoteTarget = string | RegExp;

/** Members of a local type, each made asynchronous. They keep their arguments and their errors. */
export type Remote<Local, Keys extends keyof Local> = {
  readonly [Key in Keys]: Local[Key] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : Promise<Awaited<Local[Key]>>;
};

/**
 * A `Session` on another machine. Each method rejects as the local one does, and with a
 * `ServiceError` if the server rejects the request or cannot be reached. Disposing of it also frees its name.
 */
export interface RemoteSession extends
  AsyncDisposable,
  Pick<Session, "output">,
  Remote<
    Session,
    | "write"
    | "type"
    | "press"
    | "paste"
    | "submit"
    | "submitSecret"
    | "click"
    | "hover"
    | "drag"
    | "scroll"
    | "setFocus"
    | "settle"
    | "status"
    | "waitForChange"
    | "history"
    | "serialize"
    | "resize"
    | "kill"
    | "exited"
    | "close"
  > {
  /** Its name on the server. */
  readonly id: string;
  /** The program's process id on the server. An exposed terminal has none. */
  readonly pid: number | null;
  /** The session's screen. */
  readonly terminal: RemoteTerminal;
  /**
   * As `Session.waitFor`. A predicate receives only the lines, and cannot have alternatives.
   *
   * @throws {SessionError} On `timeout`, or if the program or a shell's command ends first.
   * @throws {TypeError} For a regular expression that RE2 cannot run.
   */
  waitFor(
    what: RemoteTarget | readonly RemoteTarget[] | ((lines: string[]) => boolean),
    options?: WaitForOptions,
  ): Promise<Match>;
  /** As `Session.reader`. If the server rejects the request, the reader's first use rejects. */
  reader(options?: ReaderOptions): RemoteReader;
  /** As `Session.adopt`. */
  adopt(options?: SettleOptions): Promise<RemoteShell>;
}

/** A `Shell` on another machine. */
export interface RemoteShell extends
  RemoteSession,
  Remote<
    Shell,
    | "exec"
    | "result"
    | "running"
    | "finished"
    | "lastExitCode"
    | "getCommands"
    | "getCommandOutput"
  > {}

/** An `OutputReader` whose cursor is on the server. It rejects as a `RemoteSession` does. */
export interface RemoteReader extends Remote<OutputReader, "hasUnread" | "read"> {
  /**
   * Waits for the first match after the cursor, and advances the cursor past it.
   *
   * @throws {SessionError | TypeError} As `RemoteSession.waitFor` does.
   */
  waitFor(
    what: RemoteTarget | readonly RemoteTarget[],
    options?: ReaderWaitOptions,
  ): Promise<Match>;
}

/**
 * A `LiveTerminal` on another machine. Each call, and each read of a property, is a request, and
 * rejects with a `ServiceError` if the server rejects the request or cannot be reached.
 */
export interface RemoteTerminal extends
  Remote<
    LiveTerminal,
    | "size"
    | "cursorPosition"
    | "oscTitle"
    | "oscProgress"
    | "inAltScreen"
    | "revision"
    | "snapshot"
    | "snapshotDiff"
    | "styledSnapshot"
  > {
  /**
   * Finds text on the screen.
   *
   * @throws {TypeError} For an invalid option, or a regular expression that RE2 cannot run.
   */
  find(what: RemoteTarget, options?: FindOptions): Promise<ScreenMatch[]>;
  /** The screen as a document, as `formatScreen` returns it. */
  format(format: TextFormat, options?: FormatScreenOptions): Promise<string>;
  /** The screen as a PNG. */
  format(format: "png", options?: FormatScreenOptions): Promise<Uint8Array<ArrayBuffer>>;
}

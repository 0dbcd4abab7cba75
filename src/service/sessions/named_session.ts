import type { InputRequest } from "../../base/before_input.ts";
import { getShellName } from "../../base/shell_name.ts";
import { highlighted } from "../../formats/highlighted.ts";
import type { Command, ExitStatus } from "../../pty/types.ts";
import type { Shell } from "../../session/shell/types.ts";
import type { NewLines, NextOptions, Session, WaitOptions } from "../../session/types.ts";
import type { LiveTerminal } from "../../terminal/live_terminal.ts";
import { LIMITS } from "../limits.ts";
import type { Diff, SessionInfo } from "../replies.ts";
import { truncateText } from "../reply_text.ts";
import { ServiceError } from "../service_error.ts";
import type { Access } from "../types.ts";
import { CallerCursor } from "../updates/cursor.ts";
import { Omissions } from "../updates/omissions.ts";
import { diffScreens, type ScreenConsumer, ScreenLog, type ScreenSnapshot } from "./screen_log.ts";
import { TypingLock } from "./typing_lock.ts";

/** The name of a session, and how it was added to the service. */
export interface SessionOrigin {
  id: string;
  kind: SessionInfo["kind"];
  command?: Command;
}

/** The backlog cost of a pending write beyond its length, which bounds a flood of empty writes. */
const WRITE_OVERHEAD_CHARS = 256;
const MAX_NOTIFICATIONS = 10;
const MAX_MESSAGE_CHARS = 500;

/** A session or an exposed terminal, with the state that the service keeps about it. */
export class NamedSession {
  readonly id: string;
  readonly origin: SessionOrigin;
  /** Whether the embedding code owns it. Clients can then neither write to it nor close it. */
  readonly isExposed: boolean;
  /** `undefined` for an exposed terminal, which has no program. */
  readonly session?: Session;
  /** Set if the session was started as a shell, or has adopted one. */
  shell: Shell | undefined;
  readonly terminal: LiveTerminal;
  readonly screens: ScreenLog;
  readonly typing: TypingLock;
  /** The text that replies omitted. The read token cannot evict that of the write token. */
  readonly omissions: Record<Access, Omissions> = { read: new Omissions(), write: new Omissions() };
  readonly startedAt = new Date().toISOString();
  /** The exit status, or null while the program runs. */
  exit: ExitStatus | null = null;
  /** Resolves with `exit`. Null for an exposed terminal. */
  readonly exited: Promise<ExitStatus> | null;
  /** The number of inputs. One that is not echoed changes the state but not the screen. */
  inputCount = 0;
  /** The last input: text typed without Enter, or a submitted line and whether a shell runs it. */
  lastInput: { typedText?: string; line?: string; isCommandLine?: boolean } = {};
  /** The cursor of the caller that last ran a command or performed actions. */
  lastWriter: CallerCursor | undefined;
  /** The message of the program's current status report. */
  statusMessage: string | undefined;
  notificationCount = 0;
  readonly #notifications: string[] = [];
  /** For each access level, the shared cursor and the named ones, least recently used first. */
  readonly #cursors: Partial<
    Record<Access, { shared: CallerCursor; named: Map<string, CallerCursor> }>
  > = {};
  readonly #subscribers = new Set<() => void>();
  readonly #endController = new AbortController();
  #backlogChars = 0;

  constructor(source: Session | LiveTerminal, origin: SessionOrigin) {
    this.id = origin.id;
    this.origin = origin;
    this.isExposed = origin.kind === "exposed";
    this.session = "terminal" in source ? source : undefined;
    this.terminal = "terminal" in source ? source.terminal : source;
    this.shell = "exec" in source ? source as Shell : undefined;
    this.screens = new ScreenLog(this.terminal);
    this.typing = new TypingLock(this.session);
    const subscriptions = this.#recordMessages();
    this.endSignal.addEventListener("abort", () => {
      for (const subscription of subscriptions) subscription[Symbol.dispose]();
      for (const listener of this.#subscribers) listener();
    });
    // An observer's error is reported to the owner of an exposed session. Clients see only an exit.
    this.exited = this.session?.exited.catch(() => ({ exitCode: null, signal: null })) ?? null;
    this.exited?.then((exit) => {
      this.exit = exit;
      this.#endController.abort();
    });
  }

  /** Aborts when the program has exited, or the session was removed from the service. */
  get endSignal(): AbortSignal {
    return this.#endController.signal;
  }

  /** The session. Throws `unsupported` for an exposed terminal. */
  get readable(): Session {
    if (this.session) return this.session;
    throw new ServiceError("unsupported", `"${this.id}" is a terminal without a program.`);
  }

  /** The session. Throws `forbidden` if it is exposed. */
  get writable(): Session {
    this.checkWritable();
    return this.readable;
  }

  /** Returns `shell`, and throws `unsupported` if there is none. */
  requireShell(): Shell {
    if (this.shell) return this.shell;
    throw new ServiceError(
      "unsupported",
      `"${this.id}" is not a shell session. If it is at a shell's prompt, adopt it. Otherwise submit the line as input.`,
    );
  }

  /** Whether a waiting shell is at its own prompt, as opposed to in a command such as `read`. */
  get isAtShellPrompt(): boolean {
    if (this.shell?.running === false) return true;
    // A shell without our hooks still enables bracketed paste only in its line editor.
    return this.terminal.modes.bracketedPaste &&
      !!getShellName(this.session?.foreground()?.name ?? "");
  }

  /** Throws `forbidden` if the session is exposed. */
  checkWritable(): void {
    if (!this.isExposed) return;
    throw new ServiceError("forbidden", `"${this.id}" is exposed for reading only.`);
  }

  /**
   * Calls `write`, which sends an input of `length` characters.
   *
   * @throws {ServiceError} `too_many`, if the program's unread input would exceed the limit.
   */
  async send<T>(length: number, write: (session: Session) => Promise<T>): Promise<T> {
    const cost = length + WRITE_OVERHEAD_CHARS;
    if (this.#backlogChars + cost > LIMITS.backlogChars) {
      throw new ServiceError("too_many", `"${this.id}" has not read its earlier input yet.`);
    }
    this.#backlogChars += cost;
    try {
      return await write(this.writable);
    } finally {
      this.#backlogChars -= cost;
    }
  }

  /** Updates `lastInput` and `inputCount`. Call it directly before the input is sent. */
  recordInput({ kind, text }: InputRequest): void {
    this.inputCount++;
    if (kind === "submit" || kind === "exec") {
      this.lastInput = { line: text, isCommandLine: this.shell?.running === false };
    } else if (kind === "type" || kind === "paste") this.lastInput = { typedText: text };
    else this.lastInput = { line: text === "Enter" ? this.lastInput.typedText : undefined };
  }

  /** Throws `too_many` if the session has the maximum number of subscribers. */
  checkSubscriberLimit(): void {
    if (this.#subscribers.size < LIMITS.subscriberCount) return;
    throw new ServiceError(
      "too_many",
      `"${this.id}" has ${LIMITS.subscriberCount} viewers and event streams, which is the limit.`,
    );
  }

  /**
   * Calls `listener` at each screen change and when `endSignal` aborts.
   *
   * @returns A function that unsubscribes.
   */
  subscribe(listener: () => void): () => void {
    this.checkSubscriberLimit();
    const subscription = this.terminal.onChange(listener);
    this.#subscribers.add(listener);
    return () => {
      subscription[Symbol.dispose]();
      this.#subscribers.delete(listener);
    };
  }

  /**
   * Returns a caller's cursor. An evicted cursor restarts, so it may repeat output but never skips.
   *
   * @param name The cursor's name. Callers without one share a cursor.
   * @param from The position of a cursor that does not exist yet.
   */
  getCursor(access: Access, name?: string, from: "start" | "now" = "start"): CallerCursor {
    const { shared, named } = this.#cursors[access] ??= {
      shared: new CallerCursor(this.readable, this.screens, "start"),
      named: new Map(),
    };
    if (name === undefined) return shared;
    const cursor = named.get(name) ?? new CallerCursor(this.readable, this.screens, from);
    named.delete(name);
    const [oldestName] = named.set(name, cursor).keys();
    if (named.size > LIMITS.cursorCount) named.delete(oldestName);
    return cursor;
  }

  /** Returns the lines after `cursor`, and advances it. A shell's next result omits them too. */
  async readLines(cursor: CallerCursor, options: NextOptions): Promise<NewLines> {
    const lines = await cursor.read(options);
    // Another caller's reads must not consume the output of the writer's command.
    if (cursor === this.lastWriter && !cursor.reader.hasUnread) this.shell?.skipOutput();
    return lines;
  }

  /** Returns the retained notifications after the first `skipCount` of the session. */
  getNotifications(skipCount: number): string[] {
    const newCount = this.notificationCount - skipCount;
    const omittedCount = newCount - this.#notifications.length;
    if (omittedCount > 0) return [`[${omittedCount} earlier ones omitted]`, ...this.#notifications];
    return this.#notifications.slice(this.#notifications.length - newCount);
  }

  /** Waits until the screen differs from that of the revision `since`. Default: the current one. */
  async waitForChange(since: number | undefined, options: WaitOptions): Promise<void> {
    if (since !== undefined && since !== this.screens.capture().revision) return;
    await this.readable.waitForChange(options);
  }

  /** Returns the highlighted text of the current screen, whose styled snapshot is `spans`. */
  getHighlights(spans = this.terminal.styledSnapshot()): Diff["highlighted"] {
    return highlighted(spans, { cursorVisible: this.terminal.modes.cursorVisible });
  }

  /** Returns the changes from `baseline` to the current screen. */
  getDiff(baseline?: ScreenSnapshot, threshold?: number, consumer?: ScreenConsumer): Diff {
    const screen = this.screens.capture(consumer);
    return {
      update: diffScreens(baseline, screen, threshold),
      cursor: this.terminal.cursorPosition,
      highlighted: this.getHighlights(),
      revision: screen.revision,
      exit: this.exit ?? undefined,
    };
  }

  /** Terminates the program unless it is exposed, and then ends the subscriptions. */
  async close(): Promise<void> {
    try {
      if (!this.isExposed) await this.session?.close();
    } finally {
      this.#endController.abort();
    }
  }

  #recordMessages(): Disposable[] {
    return [
      this.terminal.onStatus((report) => {
        if (report.source === "progress") return;
        const message = "message" in report ? report.message : undefined;
        this.statusMessage = message && truncateText(message, MAX_MESSAGE_CHARS);
      }),
      this.terminal.onEvent((event) => {
        if (event.type !== "notification") return;
        const text = event.title ? `${event.title}: ${event.body}` : event.body;
        // `structuredClone` stops the substring from retaining a huge original.
        this.#notifications.push(structuredClone(truncateText(text, MAX_MESSAGE_CHARS)));
        if (this.#notifications.length > MAX_NOTIFICATIONS) this.#notifications.shift();
        this.notificationCount++;
      }),
    ];
  }
}

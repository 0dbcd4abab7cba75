import { checkInteger, checkOptions } from "../base/checks.ts";
import type { ExitStatus } from "../base/exit_status.ts";
import { checkSize, type PtySize } from "../base/size.ts";
import { shortenResult } from "../base/truncate.ts";
import type { History, HistoryOptions } from "../session/output/types.ts";
import type {
  CommandRecord,
  ExecOptions,
  ExecResult,
  RecordedOutput,
} from "../session/shell/types.ts";
import type * as local from "../session/types.ts";
import type { Position } from "../terminal/types.ts";
import { HttpTerminal } from "./remote_terminal.ts";
import { getHistoryFields, openReader, toHistory, waitForPredicate } from "./remote_waits.ts";
import type { Fields, SessionChannel } from "./session_channel.ts";
import type { RemoteReader, RemoteShell, RemoteTerminal } from "./types.ts";
import { decodeGroups, encodeBytes, encodePatterns, getWaitFields } from "./wire.ts";

/** `exec` advances a cursor on the server. It must not be the shared one, which an agent uses. */
const EXEC_READER = "connect";

/** A session or a shell, driven over HTTP. */
export class HttpSession implements RemoteShell {
  readonly id: string;
  readonly pid: number | null;
  readonly terminal: RemoteTerminal;
  readonly #channel: SessionChannel;
  #exited: Promise<ExitStatus> | undefined;
  #stopped: Promise<ExitStatus> | undefined;

  constructor(channel: SessionChannel, pid: number | null) {
    this.#channel = channel;
    this.id = channel.id;
    this.pid = pid;
    this.terminal = new HttpTerminal(channel);
  }

  /** No request is sent until this is read. */
  get exited(): Promise<ExitStatus> {
    return this.#exited ??= this.#stopped ??
      this.#waitForExit().catch((error) => this.#stopped ?? Promise.reject(error));
  }

  get running(): Promise<boolean> {
    return this.#channel.call("inspect", {}).then(({ running }) => running);
  }

  get finished(): Promise<number> {
    return this.#channel.call("inspect", {}).then(({ finished }) => finished);
  }

  get lastExitCode(): Promise<number | null> {
    return this.#channel.call("inspect", {}).then(({ lastExitCode }) => lastExitCode);
  }

  async write(data: string | Uint8Array): Promise<void> {
    await this.#channel.send({ write: encodeBytes(data) });
  }

  async type(text: string): Promise<void> {
    await this.#channel.send({ text });
  }

  async press(...keys: string[]): Promise<void> {
    if (keys.length > 0) await this.#channel.send({ keys });
  }

  async paste(text: string): Promise<void> {
    await this.#channel.send({ paste: text });
  }

  async submit(line: string): Promise<void> {
    await this.#channel.send({ submit: line });
  }

  async submitSecret(
    line: string,
    { force, ...options }: local.SecretOptions = {},
  ): Promise<local.SecretReceipt> {
    await this.settle(options);
    return { evidence: (await this.#channel.send({ secret: line, force })).secret! };
  }

  async click({ row, col }: Position, options: local.ClickOptions = {}): Promise<void> {
    checkOptions(options, ["button", "clickCount", "modifiers"]);
    await this.#channel.send({ click: { row, col, ...encodeMouseOptions(options) } });
  }

  async hover({ row, col }: Position, options: local.MouseOptions = {}): Promise<void> {
    checkOptions(options, ["modifiers"]);
    await this.#channel.send({ hover: { row, col, ...encodeMouseOptions(options) } });
  }

  async drag(start: Position, end: Position, options: local.DragOptions = {}): Promise<void> {
    checkOptions(options, ["button", "modifiers"]);
    const [from, to] = [start, end].map(({ row, col }) => ({ row, col }));
    await this.#channel.send({ drag: { from, to, ...encodeMouseOptions(options) } });
  }

  async setFocus(focused: boolean): Promise<void> {
    await this.#channel.send({ focus: focused });
  }

  async scroll(direction: "up" | "down", options: local.ScrollOptions = {}): Promise<void> {
    checkOptions(options, ["count", "position", "modifiers"]);
    await this.#channel.send({ scroll: { direction, ...encodeMouseOptions(options) } });
  }

  async settle(options: local.SettleOptions = {}): Promise<local.Settled> {
    return await this.#channel.wait("settle", this.#getSettleFields(options), options.signal);
  }

  status(): Promise<local.Settled> {
    return this.#channel.call("status", {});
  }

  async waitFor(...[what, options = {}]: Parameters<RemoteShell["waitFor"]>): Promise<local.Match> {
    if (typeof what === "function") return waitForPredicate(this.#channel, what, options);
    const fields = getWaitFields(options, ["fresh", "gone"], this.#channel.timeout);
    const input = { ...fields, text: encodePatterns(what) };
    return decodeGroups(await this.#channel.wait("waitFor", input, options.signal));
  }

  async waitForChange(options: local.ChangeOptions = {}): Promise<void> {
    const fields = getWaitFields(options, ["since"], this.#channel.timeout);
    await this.#channel.wait("waitForChange", fields, options.signal);
  }

  reader(options: local.ReaderOptions = {}): RemoteReader {
    return openReader(this.#channel, options);
  }

  async history(options: HistoryOptions = {}): Promise<History> {
    return toHistory(await this.#channel.call("history", getHistoryFields(options)));
  }

  async serialize(options: local.SerializeOptions = {}): Promise<string> {
    checkOptions(options, ["scrollback"]);
    const scrollback = options.scrollback === Infinity ? 2 ** 31 - 1 : options.scrollback;
    return (await this.#channel.call("serialize", { scrollback })).data;
  }

  output(): ReadableStream<Uint8Array> {
    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
    this.#channel.setBarrier(this.#channel.openOutput())
      .then(({ body }) => body!.pipeTo(writable), (error) => writable.abort(error))
      // The stream's reader has received the error, or has cancelled.
      .catch(() => {});
    return readable;
  }

  async resize(size: PtySize): Promise<void> {
    checkSize(size);
    await this.#channel.setBarrier(
      this.#channel.call("resize", { rows: size.rows, cols: size.cols }),
    );
  }

  async kill(signal?: string): Promise<void> {
    await this.#channel.setBarrier(this.#channel.call("signal", { signal }));
  }

  async exec(command: string, options: ExecOptions = {}): Promise<ExecResult> {
    return await this.#getResult("exec", { command }, options);
  }

  async result(options: ExecOptions = {}): Promise<ExecResult> {
    return await this.#getResult("result", {}, options);
  }

  async adopt(options: local.SettleOptions = {}): Promise<RemoteShell> {
    await this.#channel.wait("adopt", this.#getSettleFields(options), options.signal);
    return this;
  }

  async getCommands(): Promise<CommandRecord[]> {
    return (await this.#channel.call("commands", {})).commands;
  }

  async getCommandOutput(index: number): Promise<RecordedOutput> {
    const { lines, dropped } = await this.#channel.call("commandOutput", { index });
    return { output: lines.join("\n"), truncated: dropped };
  }

  async close(): Promise<void> {
    await (this.#stopped ?? this.#channel.call("close", {}));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#stopped ??= this.#channel.call("stop", {}).then(({ exit }) => exit!);
    await this.#stopped.catch((error) => error.code === "not_found" || Promise.reject(error));
  }

  #getSettleFields(options: local.SettleOptions): Fields<"settle"> {
    return getWaitFields(options, ["quiet"], this.#channel.timeout);
  }

  async #getResult(
    name: "exec" | "result",
    request: { command?: string },
    { maxChars, ...options }: ExecOptions,
  ): Promise<ExecResult> {
    if (maxChars !== Infinity) checkInteger("maxChars", maxChars ?? 0, 0);
    const fields = { ...this.#getSettleFields(options), ...request, reader: EXEC_READER };
    const { omitted: _, ...reply } = await this.#channel.wait(name, fields, options.signal);
    const { state, evidence, asks, reason, exitCode, output } = reply;
    const isTooLong = !!maxChars && output.length > maxChars;
    const index = isTooLong ? (await this.getCommands()).at(-1)?.index : undefined;
    return {
      state,
      evidence,
      ...asks && { asks },
      ...reason && { reason },
      exitCode,
      cwd: reply.cwd ?? reply.startCwd!,
      ...shortenResult(reply, maxChars, index),
    };
  }

  async #waitForExit(): Promise<ExitStatus> {
    while (true) {
      const { exit } = await this.#channel.call("exited", {});
      if (exit) return exit;
    }
  }
}

function encodeMouseOptions<Options extends local.MouseOptions>(
  { modifiers, ...options }: Options,
): Omit<Options, "modifiers"> & Pick<Fields<"send">["scroll"] & object, "modifiers"> {
  return { ...options, modifiers: modifiers?.slice() };
}

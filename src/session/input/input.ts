import { checkString } from "../../base/checks.ts";
import { type LongLinePolicy, toBytes } from "../../pty/io/input_queue.ts";
import type { Pty } from "../../pty/pty.ts";
import { encodeKey } from "../../terminal/input/encode_key.ts";
import type { LiveTerminal } from "../../terminal/live_terminal.ts";
import type { Readiness } from "../../readiness/readiness.ts";
import type { Output } from "../output/output.ts";
import { SessionError } from "../session_error.ts";
import type { SecretOptions, SecretReceipt } from "../types.ts";
import { Keyboard } from "./keyboard.ts";
import type { ActionEncoder } from "./mouse.ts";
import { Pacing } from "./pacing.ts";
import { encodePaste } from "./paste.ts";
import { checkSecret, SecretTyper } from "./secret.ts";

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** A key, a piece of typed text or a mouse report. */
interface InputEvent {
  /** The event in the legacy encoding, if that is text or a control character. Otherwise `""`. */
  text: string;
  /** Encodes the event for the current modes, which the previous event may have changed. */
  encode(): string | Uint8Array;
}

/** Keys, text and the mouse, encoded for the program's modes. Calls never interleave. */
export class Input {
  readonly secrets: SecretTyper;
  readonly #pty: Pty;
  readonly #terminal: LiveTerminal;
  readonly #output: Output;
  readonly #pacing: Pacing;
  readonly #keyboard: Keyboard;
  readonly #readiness: Readiness;
  readonly #onSend: (bytes: Uint8Array) => void;
  #queueTail: Promise<unknown> = Promise.resolve();
  #pendingCallCount = 0;

  /** `onSend` is called just before bytes are sent. */
  constructor(
    pty: Pty,
    readiness: Readiness,
    output: Output,
    onSend: (bytes: Uint8Array) => void,
    keyDelayMs = 0,
  ) {
    this.#pty = pty;
    this.#readiness = readiness;
    this.#terminal = output.terminal;
    this.#output = output;
    this.#pacing = new Pacing(pty, readiness, output, keyDelayMs);
    this.secrets = new SecretTyper(readiness, output.terminal, (keys) => this.#sendSecret(keys));
    this.#keyboard = new Keyboard(pty, readiness, output.terminal);
    this.#onSend = onSend;
  }

  /** Whether a call has unsent input. */
  get pending(): boolean {
    return this.#pendingCallCount > 0;
  }

  write(data: string | Uint8Array): Promise<void> {
    const bytes = toBytes("data", data);
    const text = typeof data === "string" ? data : decoder.decode(bytes);
    return this.#enqueue(() => this.#send(bytes, text, "reject"), [text]);
  }

  type(text: string): Promise<void> {
    checkString("text", text);
    return this.#enqueuePaced(() => {
      if (!this.#pacing.detectsPastes) return this.#sendTyped(text);
      const pieces = convertLineBreaks(text).split(/(\r)/).filter(Boolean);
      return this.#sendEach(
        pieces.map((text) => ({ text, encode: () => this.#keyboard.encodeText(text) })),
      );
    }, [text]);
  }

  press(keys: string[]): Promise<void> {
    const events = keys.map((key) => {
      const legacy = encodeKey(key) ?? "";
      const text = legacy.startsWith("\x1b") ? "" : legacy;
      return { text, encode: () => this.#keyboard.encodeKey(key) };
    });
    return this.#enqueuePaced(() => this.#sendEach(events), events.map(({ text }) => text));
  }

  paste(text: string): Promise<void> {
    checkString("text", text);
    return this.#enqueuePaced(() => this.#sendPasted(text));
  }

  submit(line: string): Promise<void> {
    checkString("line", line);
    return this.#enqueuePaced(async () => {
      this.#terminal.clearOsc();
      const isPasted = this.#terminal.modes.bracketedPaste && /[\r\n\t]/.test(line);
      await (isPasted ? this.#sendPasted(line) : this.#sendTyped(line));
      await this.#sendEnter(line);
    });
  }

  /** The settle runs inside the queue, so that no other input precedes the secret. */
  submitSecret(line: string, options: SecretOptions): Promise<SecretReceipt> {
    checkSecret(line);
    return this.#enqueue(async () => {
      const receipt = await this.secrets.typeSecret(line, options);
      await this.#sendEnter(line);
      return receipt;
    });
  }

  /**
   * Runs `task` with no other input in between. Its `send` sends `keys` without pacing. `echo` is
   * the part of them that the program may echo.
   */
  exclusively(
    task: (send: (keys: string, echo?: string) => Promise<void>) => Promise<void>,
  ): Promise<void> {
    return this.#enqueue(() =>
      task((keys, echo = "") => this.#send(encoder.encode(keys), echo, "split"))
    );
  }

  /** Sends a mouse action or a focus change. */
  perform(encode: ActionEncoder): Promise<void> {
    return this.#enqueuePaced(() =>
      this.#sendEach(encode().map((data) => ({ text: "", encode: () => data })))
    );
  }

  /** `pieces` is the text that `task` will send, if that is known. */
  #enqueue<T>(task: () => Promise<T>, pieces: string[] = []): Promise<T> {
    const result = this.#pendingCallCount++ === 0 ? task() : this.#queueTail.then(task);
    this.#pty.announceKeys(pieces, result);
    const release = () => --this.#pendingCallCount === 0 && this.#readiness.waiter.notify();
    this.#queueTail = result.then(release, release);
    return result;
  }

  #enqueuePaced(task: () => Promise<void>, pieces: string[] = []): Promise<void> {
    return this.#enqueue(async () => {
      await this.#pacing.waitBeforeInput(pieces[0]);
      await task();
    }, pieces);
  }

  /** Sends each event in a separate read, because many programs handle only one per read. */
  async #sendEach(events: InputEvent[]): Promise<void> {
    let isKeepingUp = true;
    for (const [index, { text, encode }] of events.entries()) {
      if (index > 0 && isKeepingUp) isKeepingUp = await this.#pacing.waitBeforeInput(text);
      if (text === "\r" || text === "\t") await this.#pacing.waitForEndOfBurst();
      if (this.#pacing.keyDelayMs) await this.#pacing.waitForKeyDelay();
      const bytes = toBytes("key", encode());
      await this.#send(bytes, text, "split", text ? encoder.encode(text) : bytes);
    }
  }

  /** Sends the Enter after a line, as part of the same input. */
  async #sendEnter(line: string): Promise<void> {
    if (line) await this.#pacing.waitBeforeEnter();
    await this.#pacing.waitForEndOfBurst();
    if (this.#pacing.keyDelayMs) await this.#pacing.waitForKeyDelay();
    this.#output.lastInput.echo += "\r";
    await this.#write(
      encoder.encode(this.#keyboard.encodeText("\r")),
      "split",
      encoder.encode("\r"),
    );
  }

  async #sendTyped(text: string): Promise<void> {
    const typed = convertLineBreaks(text);
    const encode = (keys: string) => encoder.encode(this.#keyboard.encodeText(keys));
    await this.#sendKeys(
      typed,
      (keys, isFirst) =>
        isFirst
          ? this.#send(encode(keys), typed, "split", encoder.encode(keys))
          : this.#write(encode(keys), "split", encoder.encode(keys)),
    );
  }

  #sendSecret(text: string): Promise<void> {
    return this.#sendKeys(text, (keys) => this.#send(encoder.encode(keys), "", "split"));
  }

  /** Passes `text` to `send` in one piece or, with `keyDelay`, a character at a time. */
  async #sendKeys(
    text: string,
    send: (keys: string, isFirst: boolean) => Promise<void>,
  ): Promise<void> {
    if (!this.#pacing.keyDelayMs || text === "") return await send(text, true);
    for (const { segment, index } of new Intl.Segmenter().segment(text)) {
      if (index > 0) await this.#pacing.waitBeforeInput(segment);
      await this.#pacing.waitForKeyDelay();
      await send(segment, index === 0);
    }
  }

  #sendPasted(text: string): Promise<void> {
    const typed = convertLineBreaks(text);
    const data = this.#terminal.modes.bracketedPaste ? encodePaste(typed) : typed;
    return this.#send(encoder.encode(data), typed, "split");
  }

  /** Starts a new input, of which the program may echo `text`. */
  async #send(
    bytes: Uint8Array,
    text: string,
    longLines: LongLinePolicy,
    legacyBytes = bytes,
  ): Promise<void> {
    const { canonical, echo } = this.#pty.getDiscipline() ?? {};
    const isEchoed = echo || (this.#terminal.modes.bracketedPaste && text.length > 1);
    const sent = this.#write(bytes, longLines, legacyBytes);
    // No output is read in this tick, so the screen can be recorded while the child already works.
    this.#output.markInput(canonical && !echo ? "" : text, isEchoed);
    await sent;
  }

  /** `legacyBytes` is the input in the legacy encoding, in which Enter and Ctrl+C are one byte. */
  async #write(
    bytes: Uint8Array,
    longLines: LongLinePolicy,
    legacyBytes: Uint8Array,
  ): Promise<void> {
    this.#onSend(legacyBytes);
    if (!await this.#pacing.send(bytes, longLines, legacyBytes)) {
      const summary = "Cannot send input: the program has ended.";
      throw new SessionError("exited", summary, this.#terminal.snapshot());
    }
  }
}

/** Replaces each line break by the byte of the Enter key. */
function convertLineBreaks(text: string): string {
  return text.replace(/\r?\n/g, "\r");
}

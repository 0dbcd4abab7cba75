import { Buffer } from "node:buffer";
import { setTimeout as sleep } from "node:timers/promises";
import { resolvesWithin } from "../../base/timers.ts";
import { isBackgroundJob } from "../../pty/io/host_terminal.ts";
import { getPrompt, waitForRead } from "../../run/input/wait_for_read.ts";
import type { LazyScreen } from "../../run/lazy_screen.ts";
import { printNotice } from "../command_error.ts";
import { printAsync } from "../io/print.ts";
import { captureKeyboard } from "../io/user_terminal.ts";

/** DSR 5. Every terminal answers it, in order with other queries, and always with the same reply. */
const [STATUS_QUERY, STATUS_REPLY] = ["\x1b[5n", "\x1b[0n"];
/** How long to wait for the reply of a terminal, which may be remote. */
const REPLY_TIMEOUT_MS = 1000;
/** The interval between checks of whether this process has become the foreground job. */
const FOREGROUND_POLL_INTERVAL_MS = 100;

/** Forwards the user's keys, and their terminal's replies to queries, to a child. */
export class Keyboard {
  readonly #onKeys: (keys: Uint8Array) => void;
  #capture: Disposable | undefined;
  #isReleased = false;
  #hasQueried = false;
  /** The number of status replies that the terminal has yet to send. */
  #pendingReplyCount = 0;
  /** The end of the previous chunk, in case a status reply spans two. */
  #previousTail = "";
  #onAllReplies = (): void => {};

  constructor(onKeys: (keys: Uint8Array) => void) {
    this.#onKeys = onKeys;
  }

  /** Captures the keyboard once the child reads: in `livepty run -- ls | less` it is the pager's. */
  async captureOnRead(
    lazyScreen: LazyScreen,
    showsPrompt?: boolean,
  ): Promise<void> {
    const screen = await lazyScreen.load();
    while (
      (await waitForRead(screen, { isSupplied: true })).state !== "exited"
    ) {
      if (!isBackgroundJob(0)) {
        if (showsPrompt) {
          printNotice(
            `The program waits for input: ${getPrompt(screen).text}`,
          );
        }
        return this.capture();
      }
      await sleep(FOREGROUND_POLL_INTERVAL_MS);
    }
  }

  /** Starts to forward keys. */
  capture(): void {
    if (this.#isReleased) return;
    this.#capture ??= captureKeyboard((keys) => {
      const text = this.#previousTail + Buffer.from(keys).toString("latin1");
      this.#previousTail = text.slice(1 - STATUS_REPLY.length);
      const replyCount = text.split(STATUS_REPLY).length - 1;
      this.#pendingReplyCount = Math.max(
        0,
        this.#pendingReplyCount - replyCount,
      );
      if (this.#pendingReplyCount === 0) this.#onAllReplies();
      this.#onKeys(keys);
    });
  }

  /** Records that the child has queried the user's terminal. `reply` is our emulator's answer. */
  recordQuery(reply: Uint8Array): void {
    this.#hasQueried = true;
    if (Buffer.from(reply).toString() === STATUS_REPLY) {
      this.#pendingReplyCount++;
    }
  }

  /** Consumes the outstanding replies, which the user's shell would get, and leaves raw mode. */
  async release(): Promise<void> {
    this.#isReleased = true;
    using _capture = this.#capture;
    if (!this.#hasQueried) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#pendingReplyCount++;
    this.#onAllReplies = resolve;
    printAsync(STATUS_QUERY).catch(resolve);
    await resolvesWithin(promise, REPLY_TIMEOUT_MS);
  }
}

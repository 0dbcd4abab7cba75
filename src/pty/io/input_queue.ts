import { errno, libc } from "../../../ffi/libc.ts";
import { os } from "../../../ffi/os.ts";
import { createArgumentError, createValueError } from "../../base/checks.ts";
import { clock } from "../../base/clock.ts";
import { ERRNO } from "../system_error.ts";
import { CanonicalLine, type LineDiscipline } from "./line_discipline.ts";
import type { TerminalDevice } from "./terminal_device.ts";

/** The most bytes per `write` call. The kernel accepts fewer at a time. */
const MAX_WRITE_BYTES = 16 * 1024;
/** Time that a long line waits for the program to choose its terminal mode. */
const MODE_TIMEOUT_MS = 1000;
const RETRY_INTERVAL_MS = 5;
/** Time for which the kernel may accept no input before the input ahead of a signal key is dropped. */
const STALL_TIMEOUT_MS = 100;

const encoder = new TextEncoder();

/**
 * Returns `data` as a new byte array, because the caller may reuse its buffer.
 *
 * @param name The argument's name, for the error message.
 */
export function toBytes(name: string, data: string | Uint8Array): Uint8Array {
  if (typeof data === "string") return encoder.encode(data);
  if (data instanceof Uint8Array) return new Uint8Array(data);
  throw createValueError(name, "a string or a Uint8Array", data);
}

/**
 * How to write a line that canonical mode would truncate: `reject` it, `split` it into several
 * reads, or write it `unchecked`, as a terminal emulator does.
 */
export type LongLinePolicy = "reject" | "split" | "unchecked";

/** Whether a write is complete, waits for the terminal to be writable, or waits for a timer. */
type WriteState = "done" | "blocked" | "retry";

interface PendingWrite extends PromiseWithResolvers<boolean> {
  bytes: Uint8Array;
  longLines: LongLinePolicy;
  isValidated: boolean;
}

/** The callbacks of an {@link InputQueue}. */
export interface InputOwner {
  /** Sets whether `flush` must be called when the terminal is writable. */
  setBlocked(isBlocked: boolean): void;
  /** Whether a process is known to be blocked in a read of the terminal. */
  hasReader(): boolean;
  /** Called when the kernel echoes an EOF character as `os.eofEcho`. */
  onEofEcho(): void;
}

/** Writes to a terminal in order, without blocking, and without letting the kernel truncate a line. */
export class InputQueue {
  readonly #device: TerminalDevice;
  readonly #owner: InputOwner;
  readonly #writes: PendingWrite[] = [];
  readonly #line = new CanonicalLine();
  #isClosed = false;
  #modeWaitMs = 0;
  #lastWriteTime = 0;
  /** The announced groups of keys that contain a signal key and have not been sent. */
  #pendingSignalCount = 0;
  #lastAnnouncedByte = NaN;
  #lastWrittenByte = NaN;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(device: TerminalDevice, owner: InputOwner) {
    this.#device = device;
    this.#owner = owner;
  }

  /** Whether the kernel has yet to accept some input. */
  get hasPending(): boolean {
    return this.#writes.length > 0;
  }

  /** Resolves true when the kernel has accepted `bytes`, or false if the terminal closed first. */
  push(bytes: Uint8Array, longLines: LongLinePolicy): Promise<boolean> {
    if (this.#isClosed) return Promise.resolve(false);
    const write = { bytes, longLines, isValidated: false, ...Promise.withResolvers<boolean>() };
    if (this.#writes.push(write) === 1) this.flush();
    return write.promise;
  }

  /**
   * Declares `keys` that are about to be pushed. If one generates a signal, as Ctrl+C does, stalled
   * input ahead of it is dropped until `sent` settles. The kernel would discard that input anyway.
   */
  announceKeys(keys: string[], sent: Promise<unknown>): void {
    const signalKeys = keys.filter((key) => {
      const previous = this.#lastAnnouncedByte;
      const byte = this.#lastAnnouncedByte = key.charCodeAt(key.length - 1);
      // A system call for each letter would slow typing down.
      return /^\p{Cc}$/u.test(key) && !this.#isClosed &&
        isSignalKey(byte, previous, this.#device.getDiscipline());
    });
    if (signalKeys.length === 0) return;
    const onSent = () => this.#pendingSignalCount--;
    this.#pendingSignalCount++;
    sent.then(onSent, onSent);
    if (this.hasPending) this.flush();
  }

  /** Writes as much as the kernel accepts. */
  flush(): void {
    clock.clearTimeout(this.#timer);
    let state: WriteState = "done";
    while (this.hasPending && (state = this.#write(this.#writes[0])) === "done") {
      this.#writes.shift()!.resolve(true);
      this.#modeWaitMs = 0;
    }
    if (state === "retry") this.#timer = clock.setTimeout(() => this.flush(), RETRY_INTERVAL_MS);
    this.#owner.setBlocked(state === "blocked");
  }

  /** Resolves all pending and future writes with false. */
  close(): void {
    this.#isClosed = true;
    clock.clearTimeout(this.#timer);
    this.#owner.setBlocked(false);
    for (const write of this.#writes.splice(0)) write.resolve(false);
  }

  #write(write: PendingWrite): WriteState {
    while (write.bytes.length > 0) {
      // The discipline is read for each piece, because the program may change it at any time.
      const state = write.longLines === "unchecked"
        ? this.#writeUnchecked(write)
        : this.#writeChecked(write, this.#device.getDiscipline());
      if (state) return state;
    }
    return "done";
  }

  #writeUnchecked(write: PendingWrite): WriteState | undefined {
    const byteCount = this.#writeToMaster(write, write.bytes.subarray(0, MAX_WRITE_BYTES));
    if (byteCount === 0) return "blocked";
    write.bytes = write.bytes.subarray(byteCount);
  }

  #writeChecked(write: PendingWrite, discipline: LineDiscipline): WriteState | undefined {
    if (write.longLines === "reject" && !this.#validate(write, discipline)) return "done";
    const window = write.bytes.subarray(0, MAX_WRITE_BYTES);
    let piece = window.subarray(0, this.#line.countAccepted(window, discipline));
    const isLineFull = piece.length === 0;
    if (isLineFull) {
      // EOF flushes a partial line to the reader. But it becomes a NUL if a program that is still
      // starting switches to raw mode.
      if (this.#modeWaitMs < MODE_TIMEOUT_MS && !this.#owner.hasReader()) {
        this.#modeWaitMs += RETRY_INTERVAL_MS;
        return "retry";
      }
      this.#modeWaitMs = MODE_TIMEOUT_MS;
      // Without an EOF character, nothing can prevent the truncation.
      if (Number.isNaN(discipline.eof)) return this.#writeUnchecked(write);
      piece = Uint8Array.of(discipline.eof);
    }
    const isSignal = write.bytes.length === 1 &&
      isSignalKey(piece[0], this.#lastWrittenByte, discipline);
    // The kernel does not process a signal key while its buffer is full.
    if (isSignal && this.#device.hasUnreadInput()) this.#device.discardInput();
    const byteCount = this.#writeToMaster(write, piece);
    if (byteCount === 0) {
      if (!this.#pendingSignalCount || isSignal || !discipline.signalKeys.length) return "blocked";
      return clock.now() - this.#lastWriteTime < STALL_TIMEOUT_MS ? "retry" : "done";
    }
    this.#lastWriteTime = clock.now();
    this.#lastWrittenByte = piece[byteCount - 1];
    const onEof = discipline.echoesEof ? this.#owner.onEofEcho : undefined;
    this.#line.append(piece.subarray(0, byteCount), discipline, onEof);
    if (!isLineFull) write.bytes = write.bytes.subarray(byteCount);
  }

  /** Returns the number of bytes written. After an error it returns the whole length. */
  #writeToMaster(write: PendingWrite, piece: Uint8Array): number {
    const byteCount = libc.write(this.#device.master, piece, piece.length);
    if (byteCount >= 0) return byteCount;
    if (errno() === ERRNO.EAGAIN || errno() === ERRNO.EINTR) return 0;
    write.resolve(false);
    return piece.length;
  }

  /** Rejects `write` and returns false if the kernel would truncate one of its lines. */
  #validate(write: PendingWrite, discipline: LineDiscipline): boolean {
    if (write.isValidated) return true;
    write.isValidated = true;
    if (this.#line.countAccepted(write.bytes, discipline) === write.bytes.length) return true;
    const message = `Cannot write a line of more than ${os.maxCanonicalLine} bytes: the terminal ` +
      "is in canonical mode, and the kernel would truncate it. Use type, paste or submit.";
    write.reject(createArgumentError(message, RangeError));
    return false;
  }
}

function isSignalKey(byte: number, previous: number, discipline: LineDiscipline): boolean {
  return discipline.signalKeys.includes(byte) && previous !== discipline.literalNext;
}

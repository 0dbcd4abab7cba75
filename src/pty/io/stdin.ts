// A standard input other than the terminal. It is not echoed or translated, and it has a real EOF.
import { cString, errno, libc } from "../../../ffi/libc.ts";
import { os, POSIX } from "../../../ffi/os.ts";
import { createArgumentError, createValueError } from "../../base/checks.ts";
import type { Launched } from "../launch/spec.ts";
import { checkResult, ERRNO } from "../system_error.ts";
import { openPipe, setCloseOnExec, setNonblocking } from "./descriptors.ts";
import { WRITABLE } from "../platform_types.ts";
import { toBytes } from "./input_queue.ts";
import { getReactor, type Watch } from "./reactor.ts";

/** `/dev/null`, a host descriptor, or the content of a pipe. */
export type Stdin = "null" | { fd: number } | string | Uint8Array | ReadableStream<Uint8Array>;

/** The most bytes per `write` call. */
const MAX_WRITE_BYTES = 1024 * 1024;

/** Throws a `TypeError` unless `stdin` is `undefined` or a value of the public option. */
export function checkStdin(stdin: Stdin | undefined): void {
  if (stdin === "inherit" || stdin === "ignore" || stdin === "pipe") {
    const hint = 'Pass "null" for no input, a stream for a pipe, or a Uint8Array for that text.';
    throw createArgumentError(`stdin has no mode "${stdin}". ${hint}`);
  }
  if (stdin === undefined || typeof stdin === "string" || stdin instanceof Uint8Array) return;
  if (stdin instanceof ReadableStream && !stdin.locked) return;
  throw createValueError(
    "stdin",
    '"null", a string, a Uint8Array or an unlocked ReadableStream',
    stdin,
  );
}

/** Calls `start` with the child's standard input, and then closes the host's copy of it. */
export function withStdin(
  stdin: Stdin | undefined,
  start: (fd: number | undefined) => Launched,
): Launched {
  if (stdin === undefined) return start(undefined);
  const [fd, stdinPipe] = openStdin(stdin);
  try {
    return { ...start(fd), stdinPipe };
  } catch (error) {
    if (stdinPipe !== undefined) libc.close(stdinPipe);
    throw error;
  } finally {
    libc.close(fd);
  }
}

/** Returns the child's descriptor and, for a pipe, the write end. */
function openStdin(stdin: Stdin): [child: number, host?: number] {
  if (stdin === "null") {
    return [
      checkResult(libc.open(cString("/dev/null"), POSIX.O_RDONLY | os.O_CLOEXEC), "open /dev/null"),
    ];
  }
  if (typeof stdin === "object" && "fd" in stdin) {
    // It is duplicated because the terminal replaces descriptors 0 to 2 in the child.
    const copy = checkResult(libc.dup(stdin.fd), "duplicate the standard input");
    setCloseOnExec(copy);
    return [copy];
  }
  const fds = openPipe();
  setNonblocking(fds[0], false);
  return fds;
}

/** Writes to the pipe with backpressure, and closes it at the end of the source. */
export class StdinWriter {
  readonly #fd: number;
  readonly #source: ReadableStreamDefaultReader<Uint8Array>;
  readonly #watch: Watch;
  #onWritable: (() => void) | undefined;
  #isClosed = false;

  /** If the source fails, the pipe stays open, so that the child does not see a premature EOF. */
  constructor(fd: number, stdin: Stdin, onError: (error: unknown) => void) {
    const stream = stdin instanceof ReadableStream ? stdin : new Blob([stdin as string]).stream();
    this.#fd = fd;
    this.#source = stream.getReader();
    this.#watch = getReactor().watch(fd, () => this.#wake());
    this.#pump().then(() => this.close(), onError);
  }

  /** Closes the pipe, and cancels the source. */
  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#wake();
    libc.close(this.#fd);
    this.#source.cancel().catch(() => {});
  }

  async #pump(): Promise<void> {
    for (let next; !(next = await this.#source.read()).done;) {
      let bytes = toBytes("A chunk of stdin", next.value);
      while (bytes.length > 0) {
        if (this.#isClosed) return;
        const byteCount = libc.write(this.#fd, bytes, Math.min(bytes.length, MAX_WRITE_BYTES));
        // The child has closed its end. Every runtime ignores SIGPIPE.
        if (byteCount < 0 && errno() === ERRNO.EPIPE) return;
        if (byteCount > 0) bytes = bytes.subarray(byteCount);
        else await this.#waitUntilWritable();
      }
    }
  }

  #waitUntilWritable(): Promise<void> {
    this.#watch.setInterest(WRITABLE);
    return new Promise((resolve) => this.#onWritable = resolve);
  }

  #wake(): void {
    this.#watch.setInterest(0);
    this.#onWritable?.();
  }
}

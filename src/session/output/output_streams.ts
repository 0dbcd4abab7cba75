/** The maximum amount of output that a reader may leave unread. */
const MAX_BACKLOG_BYTES = 16 * 1024 * 1024;
/** The memory cost of a chunk beyond its bytes, which bounds a backlog of tiny chunks. */
const CHUNK_OVERHEAD_BYTES = 64;

/** A node of the linked list that all streams share. It is collected once every stream is past it. */
interface Chunk {
  bytes: Uint8Array;
  /** The total cost of this chunk and all earlier ones. */
  endOffset: number;
  next?: Chunk;
}

interface Subscriber {
  controller: ReadableStreamDefaultController<Uint8Array>;
  lastRead: Chunk;
  /** Whether a `read` is pending. */
  isPulling: boolean;
}

/**
 * The streams of a session's raw output. They share one bounded buffer, so a slow reader blocks
 * neither the child nor other readers, and many stalled readers cost no more memory than one.
 */
export class OutputStreams {
  readonly #subscribers = new Set<Subscriber>();
  #tail: Chunk = { bytes: new Uint8Array(), endOffset: 0 };
  #hasEnded = false;

  /** Returns a stream of the output from now on. */
  open(): ReadableStream<Uint8Array> {
    let subscriber: Subscriber;
    return new ReadableStream<Uint8Array>({
      start: (controller) => {
        subscriber = { controller, lastRead: this.#tail, isPulling: false };
        this.#subscribers.add(subscriber);
        this.#flush(subscriber);
      },
      pull: () => {
        subscriber.isPulling = true;
        this.#flush(subscriber);
      },
      cancel: () => this.#remove(subscriber),
    }, { highWaterMark: 0 });
  }

  /** Appends a copy of `bytes`, and errors each stream whose backlog exceeds the limit. */
  push(bytes: Uint8Array): void {
    if (this.#subscribers.size === 0) return;
    const { endOffset } = this.#tail;
    this.#tail = this.#tail.next = {
      bytes: bytes.slice(),
      endOffset: endOffset + bytes.length + CHUNK_OVERHEAD_BYTES,
    };
    for (const subscriber of this.#subscribers) {
      if (endOffset - subscriber.lastRead.endOffset < MAX_BACKLOG_BYTES) this.#flush(subscriber);
      else {
        this.#remove(subscriber);
        subscriber.controller.error(
          new RangeError(
            "The reader of output() fell more than 16 MiB behind. To slow the program down " +
              "instead, return a promise from an observer's onStdoutBytes.",
          ),
        );
      }
    }
  }

  /** Closes every stream once it has read the remaining output. */
  end(): void {
    this.#hasEnded = true;
    for (const subscriber of this.#subscribers) this.#flush(subscriber);
  }

  /** Answers a pending read with the subscriber's own copy of the next chunk. */
  #flush(subscriber: Subscriber): void {
    const { controller, lastRead: { next }, isPulling } = subscriber;
    if (next && isPulling) {
      subscriber.lastRead = next;
      subscriber.isPulling = false;
      controller.enqueue(next.bytes.slice());
    } else if (!next && this.#hasEnded) {
      this.#remove(subscriber);
      controller.close();
    }
  }

  #remove(subscriber: Subscriber): void {
    this.#subscribers.delete(subscriber);
    // A stream that is still referenced must not retain the list.
    subscriber.lastRead = { bytes: new Uint8Array(), endOffset: 0 };
  }
}

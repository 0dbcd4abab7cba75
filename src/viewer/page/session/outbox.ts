import type { ClientMessage } from "../../../http/attach/protocol.ts";

/** The maximum number of characters in one message, and in flight. */
const MAX_CHUNK_LENGTH = 64 * 1024;
const INTERRUPT = "\x03";
const PASTE_END = "\x1b[201~";

interface Chunk {
  number: number;
  data: string;
}

/** The number of typed characters that may not have reached the program. */
export interface InputLoss {
  /** Never sent. */
  unsent: number;
  /** Sent, and not confirmed. */
  unconfirmed: number;
}

/**
 * Buffers input until the server confirms it. Each chunk has a number, so that after a
 * reconnect it can be sent again and still arrive once.
 */
export class Outbox {
  readonly #sender = crypto.getRandomValues(new Uint32Array(4)).join("-");
  readonly #send: (message: ClientMessage) => void;
  #queue: Chunk[] = [];
  #unconfirmed: Chunk[] = [];
  #chunkCount = 0;
  #isConnected = false;

  constructor(send: (message: ClientMessage) => void) {
    this.#send = send;
  }

  /** Queues `text`. Ctrl+C cancels a long paste. Returns the number of characters cancelled. */
  add(text: string): number {
    const isCancel = text === INTERRUPT && this.#isConnected && this.#queue.length > 0;
    const dropped = isCancel ? this.#queue.splice(0) : [];
    for (const data of splitText(text)) this.#queue.push({ number: ++this.#chunkCount, data });
    // A program that has seen the start of a paste would read all later keys as the rest of it.
    if (dropped.some(({ data }) => data.endsWith(PASTE_END))) {
      this.#queue[0].data = PASTE_END + text;
    }
    this.#flush(isCancel ? Infinity : MAX_CHUNK_LENGTH);
    return sumLengths(dropped);
  }

  /** Records that the server has written this chunk. */
  confirm(number: number): void {
    this.#unconfirmed = this.#unconfirmed.filter((chunk) => chunk.number !== number);
    this.#flush();
  }

  /** Buffers text until there is a connection again. */
  pause(): void {
    this.#isConnected = false;
  }

  /** Continues on a new connection. */
  resume(): void {
    this.#isConnected = true;
    for (const chunk of this.#unconfirmed) this.#transmit(chunk);
    this.#flush();
  }

  /** Discards all unconfirmed input. The server has rejected the chunk `rejectedNumber`, if given. */
  discard(rejectedNumber?: number): InputLoss {
    const unconfirmed = this.#unconfirmed.splice(0);
    const rejected = sumLengths(unconfirmed.filter(({ number }) => number === rejectedNumber));
    return {
      unsent: sumLengths(this.#queue.splice(0)) + rejected,
      unconfirmed: sumLengths(unconfirmed) - rejected,
    };
  }

  #flush(maxInFlightLength = MAX_CHUNK_LENGTH): void {
    while (
      this.#isConnected && this.#queue.length > 0 &&
      sumLengths(this.#unconfirmed) < maxInFlightLength
    ) {
      const chunk = this.#queue.shift()!;
      this.#unconfirmed.push(chunk);
      this.#transmit(chunk);
    }
  }

  #transmit({ number, data }: Chunk): void {
    this.#send({ type: "input", data, sender: this.#sender, number });
  }
}

/** Splits text into chunks, but not through a surrogate pair. */
function* splitText(text: string): Generator<string> {
  for (let at = 0; at < text.length;) {
    const end = at + MAX_CHUNK_LENGTH +
      (text.codePointAt(at + MAX_CHUNK_LENGTH - 1)! > 0xffff ? 1 : 0);
    yield text.slice(at, end);
    at = end;
  }
}

function sumLengths(chunks: Chunk[]): number {
  return chunks.reduce((sum, { data }) => sum + data.length, 0);
}

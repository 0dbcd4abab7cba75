/** A ring buffer of the last bytes of a stream. It grows on demand, up to its capacity. */
export class ByteRing {
  readonly #capacity: number;
  #buffer = new Uint8Array(0);
  #end = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** The offset in the stream of the oldest byte that is retained. */
  get start(): number {
    return Math.max(0, this.#end - this.#capacity);
  }

  /** The number of bytes pushed so far. */
  get end(): number {
    return this.#end;
  }

  /** Appends a copy of `chunk`, overwriting the oldest bytes if the buffer is full. */
  push(chunk: Uint8Array): void {
    const tail = chunk.subarray(Math.max(0, chunk.length - this.#capacity));
    this.#end += chunk.length;
    if (tail.length === 0) return;
    if (this.#buffer.length < Math.min(this.#end, this.#capacity)) {
      const grown = new Uint8Array(Math.min(this.#capacity, this.#end * 2));
      grown.set(this.#buffer);
      this.#buffer = grown;
    }
    const index = (this.#end - tail.length) % this.#capacity;
    const freeBytes = this.#capacity - index;
    this.#buffer.set(tail.subarray(0, freeBytes), index);
    if (tail.length > freeBytes) this.#buffer.set(tail.subarray(freeBytes));
  }

  /** Returns a copy of the retained bytes between the stream offsets `from` and `to`. */
  slice(from = 0, to = this.#end): Uint8Array {
    from = Math.max(from, this.start);
    const bytes = new Uint8Array(Math.max(0, to - from));
    if (bytes.length === 0) return bytes;
    const index = from % this.#capacity;
    const head = this.#buffer.subarray(index, index + bytes.length);
    bytes.set(head);
    bytes.set(this.#buffer.subarray(0, bytes.length - head.length), head.length);
    return bytes;
  }
}

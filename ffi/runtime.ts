import type { Signature } from "./signatures.ts";

/** A bound C function. */
export type CFunction = (...args: unknown[]) => number | bigint;

/** The FFI operations that each runtime adapter provides. */
export interface Runtime {
  /** Throws an error that names the remedy, if this process may not use FFI. */
  check?(): void;
  /** Whether this thread is a Worker. */
  isWorker(): boolean;
  /** Binds a function. Throws if the library or the symbol is missing. */
  bind(library: string, symbol: string, signature: Signature): CFunction;
  /**
   * Prepares a blocking call with fixed arguments, to run on another thread, one at a time. The
   * host stays alive while one is pending. Its buffers must be shared memory. A call rejects if
   * no thread could be started for it, and the next one tries again.
   */
  bindBlocking(
    library: string,
    symbol: string,
    signature: Signature,
    args: unknown[],
  ): () => Promise<unknown>;
  /** Returns the address of a buffer's first byte. */
  getAddress(buffer: ArrayBufferView): bigint;
  /** Returns a live view of C memory. */
  view(address: bigint, length: number): ArrayBuffer;
}

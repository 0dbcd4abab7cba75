import type { CFunction, Runtime } from "./runtime.ts";
import type { Signature } from "./signatures.ts";

interface BunFfi {
  dlopen(library: string, symbols: object): { symbols: Record<string, CFunction> };
  ptr(buffer: ArrayBufferView): number;
  toArrayBuffer(address: number, offset: number, length: number): ArrayBuffer;
}

declare const Bun: { isMainThread: boolean };

type BunWorker = Worker & { ref(): void; unref(): void };

// A static import would fail on Deno and Node.
let ffi: BunFfi | undefined;
const getFfi = (): BunFfi => ffi ??= process.getBuiltinModule("bun:ffi") as BunFfi;

const declareSymbol = (symbol: string, { parameters, result }: Signature): object => ({
  [symbol]: { args: parameters.map((type) => type === "buffer" ? "ptr" : type), returns: result },
});

// Source text rather than a file, so that it survives bundling.
const WORKER_SOURCE = `onmessage = ({ data: { library, symbol, symbols, args } }) => {
  const call = require("bun:ffi").dlopen(library, symbols).symbols[symbol];
  onmessage = () => postMessage(call(...args));
};`;

/** `bun:ffi` as a {@link Runtime}. It has no asynchronous calls, so a Worker makes those. */
export const bun: Runtime = {
  isWorker: () => !Bun.isMainThread,
  bind: (library, symbol, signature) =>
    getFfi().dlopen(library, declareSymbol(symbol, signature)).symbols[symbol],
  bindBlocking(library, symbol, signature, args) {
    let worker: BunWorker | undefined;
    return () =>
      new Promise((resolve, reject) => {
        if (!worker) {
          worker = new Worker(URL.createObjectURL(new Blob([WORKER_SOURCE]))) as BunWorker;
          worker.postMessage({ library, symbol, symbols: declareSymbol(symbol, signature), args });
        }
        worker.onerror = ({ message }) => {
          worker = undefined;
          reject(new Error(message));
        };
        worker.onmessage = ({ data }) => {
          worker!.unref();
          resolve(data);
        };
        worker.ref();
        worker.postMessage(0);
      });
  },
  getAddress: (buffer) => BigInt(getFfi().ptr(buffer)),
  view: (address, length) => getFfi().toArrayBuffer(Number(address), 0, length),
};

import type { Worker } from "node:worker_threads";
import type { CFunction, Runtime } from "./runtime.ts";
import type { Signature } from "./signatures.ts";

interface NodeFfi {
  dlopen(library: string, symbols: object): { functions: Record<string, CFunction> };
  getRawPointer(buffer: ArrayBufferView): bigint;
  toArrayBuffer(address: bigint, length: number, copy: boolean): ArrayBuffer;
}

// A static import would fail on an older Node and on the other runtimes.
let ffi: NodeFfi | undefined;
const getFfi = (): NodeFfi => ffi ??= process.getBuiltinModule?.("node:ffi") as unknown as NodeFfi;

const getWorkerThreads = () => process.getBuiltinModule("node:worker_threads");

const declareSymbol = (symbol: string, { parameters, result }: Signature): object => ({
  [symbol]: {
    arguments: parameters.map((type) => type === "buffer" ? "pointer" : type),
    return: result,
  },
});

// Source text rather than a file, so that it survives bundling. The
// host has already shown the warning that FFI is experimental.
const WORKER_SOURCE = `process.removeAllListeners("warning");
const { parentPort, workerData } = process.getBuiltinModule("node:worker_threads");
const { library, symbol, symbols, args } = workerData;
const call = process.getBuiltinModule("node:ffi").dlopen(library, symbols).functions[symbol];
parentPort.on("message", () => parentPort.postMessage(call(...args)));`;

/** Node accepts only a BigInt for a `u64`. */
function convertArguments(args: unknown[], { parameters }: Signature): unknown[] {
  for (let index = 0; index < args.length; index++) {
    if (parameters[index] === "u64") args[index] = BigInt(args[index] as number);
  }
  return args;
}

/** `node:ffi` as a {@link Runtime}. It has no asynchronous calls, so a Worker makes those. */
export const node: Runtime = {
  check() {
    if (getFfi()) return;
    throw new Error(
      `livepty cannot run programs without FFI, which Node ${process.versions.node} does not ` +
        "offer here. Use Node 26.10 or later (with --allow-ffi under --permission), Deno or Bun.",
    );
  },
  isWorker: () => !getWorkerThreads().isMainThread,
  bind(library, symbol, signature) {
    const call = getFfi().dlopen(library, declareSymbol(symbol, signature)).functions[symbol];
    return signature.parameters.includes("u64")
      ? (...args) => call(...convertArguments(args, signature))
      : call;
  },
  bindBlocking(library, symbol, signature, args) {
    const symbols = declareSymbol(symbol, signature);
    const workerData = { library, symbol, symbols, args: convertArguments(args, signature) };
    let worker: Worker | undefined;
    let pending: PromiseWithResolvers<unknown>;
    return async () => {
      pending = Promise.withResolvers();
      // Node crashes on copying an environment in which a name is not UTF-8.
      worker ??= new (getWorkerThreads().Worker)(WORKER_SOURCE, { eval: true, workerData, env: {} })
        .on("error", (error) => {
          worker = undefined;
          pending.reject(error);
        })
        .on("message", (result) => {
          worker!.unref();
          pending.resolve(result);
        });
      worker.ref();
      worker.postMessage(0);
      return await pending.promise;
    };
  },
  getAddress: (buffer) => getFfi().getRawPointer(buffer),
  view: (address, length) => getFfi().toArrayBuffer(address, length, false),
};

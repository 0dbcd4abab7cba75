import type { CFunction, Runtime } from "./runtime.ts";
import type { Signature } from "./signatures.ts";

let closesLibraries = false;

/**
 * Binds functions by address from now on, which makes each call slightly slower. Deno's test
 * sanitizer reports an open library as a leak, and the C library is never unloaded anyway.
 */
export function keepNoLibraryOpen(): void {
  closesLibraries = true;
}

function bind(
  library: string,
  symbol: string,
  { parameters, result }: Signature,
  nonblocking = false,
): CFunction {
  const definition = { parameters, result, nonblocking };
  if (!closesLibraries) {
    return Deno.dlopen(library, { [symbol]: definition }).symbols[symbol] as CFunction;
  }
  const opened = Deno.dlopen(library, { [symbol]: { type: "pointer" } });
  const pointer = new Deno.UnsafeFnPointer(opened.symbols[symbol] as never, definition);
  opened.close();
  return pointer.call.bind(pointer) as CFunction;
}

/** `Deno.dlopen` as a {@link Runtime}. */
export const deno: Runtime = {
  check() {
    for (const name of ["ffi", "env"] as const) {
      if (Deno.permissions.requestSync({ name }).state === "granted") continue;
      throw new Error(
        `livepty lacks Deno's ${name} permission: run again with --allow-ffi --allow-env.`,
      );
    }
  },
  isWorker: () => "postMessage" in globalThis,
  bind,
  bindBlocking(library, symbol, signature, args) {
    const call = bind(library, symbol, signature, true);
    return () => Promise.resolve(call(...args));
  },
  getAddress: (buffer) => Deno.UnsafePointer.value(Deno.UnsafePointer.of(buffer as Uint8Array)),
  view: (address, length) =>
    Deno.UnsafePointerView.getArrayBuffer(Deno.UnsafePointer.create(address)!, length),
};

import { Buffer } from "node:buffer";
import { bun } from "./bun.ts";
import { deno } from "./deno.ts";
import { host } from "./host.ts";
import { node } from "./node.ts";
import { isSupported, os, POSIX } from "./os.ts";
import type { CFunction } from "./runtime.ts";
import { type Signature, SIGNATURES } from "./signatures.ts";

type FunctionName = keyof typeof SIGNATURES;
type Argument<T> = T extends "buffer" ? ArrayBufferView | null
  : T extends "u64" ? number | bigint
  : number;
type Arguments<P extends readonly unknown[]> = { [I in keyof P]: Argument<P[I]> };
type Call<S extends Signature> = (
  ...args: Arguments<S["parameters"]>
) => S["result"] extends "u64" ? bigint : number;
type Libc = { readonly [N in FunctionName]: Call<typeof SIGNATURES[N]> };

/** A call of a C function, as data: its name, then its arguments. */
export type CCall = { [N in FunctionName]: readonly [N, ...Parameters<Libc[N]>] }[FunctionName];

const RTLD_LAZY = 1;

const runtime = { bun, deno, node }[host.runtime];
const missingFunctions = new Set<FunctionName>();
const addresses = new Map<string, bigint>();
const pollfd = new Int32Array(new ArrayBuffer(8));
const timespec = new Int32Array(new ArrayBuffer(16));
let handle: bigint | undefined;
let errnoView: Int32Array | undefined;

/** The C library. Call {@link loadLibc} first. Each function is bound on first use. */
export const libc = {} as Libc;
for (const name of Object.keys(SIGNATURES) as FunctionName[]) {
  const get = () => Object.defineProperty(libc, name, { value: bindFunction(name) })[name];
  Object.defineProperty(libc, name, { configurable: true, get });
}

/** Opens the C library, or throws an error that names the cause and the remedy. */
export function loadLibc(): void {
  if (errnoView) return;
  if (!isSupported) {
    throw new Error(
      `livepty cannot run programs on ${host.system} ${host.arch}: it needs Linux or ` +
        "macOS on x64 or arm64. On Windows, use WSL.",
    );
  }
  runtime.check?.();
  errnoView = new Int32Array(runtime.view(libc[os.errnoLocation](), 4));
}

function bindFunction(name: FunctionName): CFunction {
  const signature: Signature = SIGNATURES[name];
  const causes = [];
  for (const library of os.libraries) {
    try {
      return runtime.bind(library, signature.symbol ?? name, signature);
    } catch (error) {
      causes.push(error);
    }
  }
  throw new AggregateError(
    causes,
    `Cannot find ${name} in ${os.libraries.join(" or ")}: livepty needs glibc 2.31, musl 1.2 or ` +
      "macOS 13, or later.",
  );
}

/** Whether this thread is a Worker, which can be ended without an exit event. */
export const isWorker: () => boolean = runtime.isWorker;

/** Whether this C library has the optional function `name`. */
export function hasFunction(name: FunctionName): boolean {
  try {
    return !missingFunctions.has(name) && libc[name] !== undefined;
  } catch {
    missingFunctions.add(name);
    return false;
  }
}

/** Binds a blocking call that runs on another thread. Buffers must be shared memory. */
export function bindBlocking<N extends FunctionName>(
  name: N,
  ...args: Parameters<Libc[N]>
): () => Promise<unknown> {
  return runtime.bindBlocking(os.libraries[0], name, SIGNATURES[name], args);
}

/** Binds a call's function and arguments ahead of time, for a forked child. */
export function bindCall([name, ...args]: CCall): () => number {
  return (libc[name] as (...args: unknown[]) => number).bind(null, ...args);
}

/** Returns the address of the C library's own `symbol`, ignoring `LD_PRELOAD`. */
export function getFunctionAddress(symbol: string): bigint {
  handle ??= libc.dlopen(cString(os.libraries[0]), RTLD_LAZY);
  if (!addresses.has(symbol)) addresses.set(symbol, libc.dlsym(handle, cString(symbol)));
  return addresses.get(symbol)!;
}

/** Returns the address of a buffer's first byte. */
export function getAddress(buffer: ArrayBufferView): bigint {
  // An engine may move a small typed array, until its `ArrayBuffer` is accessed.
  void buffer.buffer;
  return runtime.getAddress(buffer);
}

/** Returns this thread's `errno`. Read it immediately after the call that failed. */
export function errno(): number {
  return errnoView![0];
}

/** Returns a view of `errno`, for the C calls of a child that cannot run JavaScript. */
export function getErrnoView(): Int32Array {
  return errnoView!;
}

/** Returns `strerror(code)`. */
export function describeErrno(code: number): string {
  const address = libc.strerror(code);
  return Buffer.from(runtime.view(address, libc.strlen(address))).toString();
}

/** `ioctl` with a pointer argument. */
export function ioctl(fd: number, request: number, argument: ArrayBufferView | null): number {
  return libc.ioctl(fd, request, argument, 0, 0, 0, 0, 0, argument);
}

/** Returns the events of `fd` (`POLLIN`, `POLLHUP`, both or 0), waiting for up to `timeoutMs`. */
export function pollDescriptor(fd: number, timeoutMs = 0): number {
  pollfd[0] = fd;
  pollfd[1] = POSIX.POLLIN;
  return libc.poll(pollfd, 1, timeoutMs) > 0 ? pollfd[1] >> 16 : 0;
}

/** Calls `use` with `path` open for reading. Returns `undefined` if it cannot be opened. */
export function withFile<T>(path: string, use: (fd: number) => T): T | undefined {
  const fd = libc.open(cString(path), POSIX.O_RDONLY | os.O_CLOEXEC);
  if (fd < 0) return undefined;
  try {
    return use(fd);
  } finally {
    libc.close(fd);
  }
}

/** Encodes a `struct timespec` of under 1,000 ms. The next call overwrites the result. */
export function toTimespec(durationMs: number): Int32Array {
  timespec[2] = durationMs * 1e6;
  return timespec;
}

/** Converts bytes, passed as Latin-1, to a string from which {@link cString} restores them. */
export function escapeBytes(latin1: string): string {
  return latin1.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(0xdc00 + byte.charCodeAt(0)));
}

/** Encodes a NUL-terminated string, in UTF-8 except for the lone surrogates of {@link escapeBytes}. */
export function cString(text: string): Buffer {
  if (text.isWellFormed()) return Buffer.from(`${text}\0`);
  const parts = `${text}\0`.split(/([\udc80-\udcff])/u);
  return Buffer.concat(
    parts.map((part, index) => Buffer.from(part, index % 2 ? "latin1" : "utf8")),
  );
}

/** Encodes a NULL-terminated `char *[]`. One buffer keeps the table and the strings alive. */
export function cStringArray(strings: readonly string[]): Buffer {
  const text = cString(strings.join("\0"));
  const start = (strings.length + 1) * 8;
  const bytes = Buffer.allocUnsafeSlow(start + text.length).fill(0, 0, start);
  bytes.set(text, start);
  const table = new Uint32Array(bytes.buffer, 0, strings.length * 2);
  const base = Number(getAddress(bytes));
  for (let index = 0, offset = start; index < table.length; index += 2) {
    table[index] = base + offset;
    table[index + 1] = (base + offset) / 2 ** 32;
    while (bytes[offset++] !== 0);
  }
  return bytes;
}

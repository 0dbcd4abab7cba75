// A process that shares the host's memory must not run JavaScript. It can still make a fixed list
// of C calls: `makecontext` prepares each, and links it to the next. glibc has that; musl does not.
import { Buffer } from "node:buffer";
import { type CCall, getAddress, getFunctionAddress, libc } from "./libc.ts";
import { LINUX } from "./linux.ts";
import { type Signature, SIGNATURES } from "./signatures.ts";

type Argument = ArrayBufferView | bigint | number | null | undefined;

/** Enough for a function that only wraps a system call. */
const STACK_BYTES = 512;
const { ucontext } = LINUX;
const SLOT_BYTES = ucontext.size + STACK_BYTES;

let template: Buffer | undefined;

/** C calls that a new process makes in order. */
export class CallChain {
  /** The function for `clone` to call. */
  readonly entry: bigint = getFunctionAddress("setcontext");
  /** The first context: `clone` takes it as both the stack and the function's argument. */
  readonly start: number;
  /** Keeps the memory that the contexts point into from being collected. */
  readonly #memory: unknown[];

  /**
   * All signals are blocked during the calls of `blocked`, and none during those that follow. The
   * last call must not return.
   */
  constructor(blocked: CCall[], unblocked: CCall[] = []) {
    const calls = [...blocked, ...unblocked];
    // Each context lies above the stack of the call before it.
    const slots = Buffer.allocUnsafeSlow(STACK_BYTES + calls.length * SLOT_BYTES);
    this.#memory = [slots, calls];
    const base = toWord(slots);
    this.start = base + STACK_BYTES;
    if (!template) libc.getcontext(template = Buffer.alloc(ucontext.size));
    const words = new Uint32Array(slots.buffer);
    const writeWord = (offset: number, value: number) => {
      words[offset / 4] = value;
      words[offset / 4 + 1] = value / 2 ** 32;
    };

    calls.forEach((call, index) => {
      const offset = STACK_BYTES + index * SLOT_BYTES;
      slots.set(template!, offset);
      writeWord(offset + ucontext.link, base + offset + SLOT_BYTES);
      writeWord(offset + ucontext.stack, base + offset + ucontext.size);
      writeWord(offset + ucontext.stackSize, STACK_BYTES);
      const mask = (offset + ucontext.mask) / 4;
      words[mask] = words[mask + 1] = index < blocked.length ? ~0 : 0;
      const { symbol = call[0] }: Signature = SIGNATURES[call[0]];
      const getWord = (position: number) => toWord(call[position] as Argument);
      libc.makecontext(
        base + offset,
        getFunctionAddress(symbol),
        call.length - 1,
        getWord(1),
        getWord(2),
        getWord(3),
        getWord(4),
        getWord(5),
        getWord(6),
        getWord(7),
      );
    });
  }

  /** Allows garbage collection of the calls. Call it when no process uses them any more. */
  release(): void {
    this.#memory.length = 0;
  }
}

/** An address fits a double, which is much faster than a BigInt. Only an `int` is ever negative. */
function toWord(argument: Argument): number {
  const word = Number(ArrayBuffer.isView(argument) ? getAddress(argument) : argument ?? 0);
  return word < 0 ? word >>> 0 : word;
}

import { toBytes } from "../pty/io/input_queue.ts";
import {
  checkChoice,
  checkInteger,
  checkObject,
  checkOptions,
  createArgumentError,
  createValueError,
} from "../base/checks.ts";
import { checkSize, DEFAULT_SIZE, type PtySize } from "../base/size.ts";
import type { InputPolicy, OutputPolicy, RunObserver } from "./types.ts";

const DEFAULT_OUTPUT: Readonly<Required<OutputPolicy>> = Object.freeze({
  captureStdout: true,
  captureStderr: false,
  maxOutputBytes: 64 * 1024 * 1024,
  keep: "head",
});

const OBSERVER_METHODS = ["onStdoutBytes", "onStdoutLine", "onLine", "onResize"];

/**
 * The input, output and size of a run, as an immutable value that holds the defaults. Its methods
 * throw a `TypeError` or `RangeError` for an invalid value or an unknown option.
 *
 * @example
 * ```ts
 * import { PtyIo, run } from "@livepty/livepty";
 *
 * const io = new PtyIo().withSize({ rows: 40, cols: 120 });
 * console.log((await run(["stty", "size"], io)).stdout);
 * ```
 */
export class PtyIo {
  /** The input that is typed into the child's terminal. */
  readonly input: InputPolicy = "closed";
  /** How its output is captured. */
  readonly output: Readonly<Required<OutputPolicy>> = DEFAULT_OUTPUT;
  /** Receives all of its output. */
  readonly observer: RunObserver | undefined;
  /** The size of its terminal. */
  readonly size: Readonly<PtySize> = DEFAULT_SIZE;

  /**
   * Creates the default settings.
   *
   * @param observer Receives all output.
   */
  constructor(observer?: RunObserver) {
    if (observer !== undefined) checkObserver(observer);
    this.observer = observer;
    Object.freeze(this);
  }

  /**
   * Returns a copy with another input.
   *
   * @param input `"closed"`, or the bytes to type.
   */
  withInput(input: InputPolicy): PtyIo {
    const bytes = getInputBytes(input);
    if (input === "closed") return copyWith(this, { input });
    const copy = typeof input.bytes === "string" ? input.bytes : bytes!;
    return copyWith(this, { input: Object.freeze({ bytes: copy }) });
  }

  /**
   * Returns a copy with another output policy.
   *
   * @param output Omitted fields get their defaults.
   */
  withOutput(output: OutputPolicy): PtyIo {
    return copyWith(this, { output: Object.freeze(resolveOutputPolicy(output)) });
  }

  /**
   * Returns a copy with another size.
   *
   * @param size Each dimension is from 1 to 1,000.
   */
  withSize(size: PtySize): PtyIo {
    checkSize(size);
    return copyWith(this, { size: Object.freeze({ rows: size.rows, cols: size.cols }) });
  }
}

/** Throws if `observer` has fields but no observer method, which indicates a misspelling. */
export function checkObserver(observer: RunObserver): void {
  checkObject("observer", observer);
  if (!OBSERVER_METHODS.some((name) => name in observer)) checkOptions(observer, OBSERVER_METHODS);
}

function copyWith(io: PtyIo, changes: Partial<PtyIo>): PtyIo {
  return Object.freeze(Object.assign(Object.create(PtyIo.prototype), io, changes));
}

/** Returns the bytes to type, or `undefined` for `"closed"`. Throws if `input` is invalid. */
export function getInputBytes(input: InputPolicy = "closed"): Uint8Array | undefined {
  if (input === "closed") return undefined;
  if (input as unknown === "inherit") {
    throw createArgumentError(
      'input cannot be "inherit": the child reads its own terminal, not the host\'s standard ' +
        "input. Pass { bytes } or stdin, or use spawn and write to the session.",
    );
  }
  if (typeof input !== "object" || !input) {
    throw createValueError("input", '"closed" or { bytes }', input);
  }
  checkOptions(input, ["bytes"]);
  return toBytes("input.bytes", input.bytes);
}

/** Returns `output` with the defaults applied. Throws if it is invalid. */
export function resolveOutputPolicy(output: OutputPolicy = {}): Required<OutputPolicy> {
  checkObject("output", output);
  checkOptions(output, Object.keys(DEFAULT_OUTPUT));
  const {
    captureStdout = DEFAULT_OUTPUT.captureStdout,
    captureStderr = DEFAULT_OUTPUT.captureStderr,
    maxOutputBytes = DEFAULT_OUTPUT.maxOutputBytes,
    keep = DEFAULT_OUTPUT.keep,
  } = output;
  if (maxOutputBytes !== Infinity) checkInteger("output.maxOutputBytes", maxOutputBytes, 0);
  checkChoice("output.keep", keep, ["head", "tail"]);
  return { captureStdout, captureStderr, maxOutputBytes, keep };
}

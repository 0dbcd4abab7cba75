import { ByteRing } from "../pty/io/byte_ring.ts";
import type { ExitStatus } from "../pty/types.ts";
import type { OutputPolicy, RunResult } from "./types.ts";

/** Why livepty terminated a child. */
export interface Termination {
  cause: "timeout" | "cancel" | "waiting";
  /** The text for `RunResult.stderr`. */
  message: string;
  question?: string;
}

/** Captures the head or the tail of a stream, up to `maxOutputBytes`. */
export class OutputCapture {
  readonly #policy: Required<OutputPolicy>;
  readonly #ring: ByteRing;
  #totalBytes = 0;

  constructor(policy: Required<OutputPolicy>) {
    this.#policy = policy;
    this.#ring = new ByteRing(policy.maxOutputBytes);
  }

  get isTruncated(): boolean {
    return this.#totalBytes > this.#policy.maxOutputBytes;
  }

  /** Copies the part of `chunk` that the policy retains. */
  push(chunk: Uint8Array): void {
    const { captureStdout, captureStderr, keep, maxOutputBytes } = this.#policy;
    if (!captureStdout && !captureStderr) return;
    this.#totalBytes += chunk.length;
    this.#ring.push(keep === "head" ? chunk.subarray(0, maxOutputBytes - this.#ring.end) : chunk);
  }

  /** Returns a copy of the captured bytes. */
  getBytes(): Uint8Array {
    return this.#ring.slice();
  }
}

/** Creates the result of a run. `capture` is `undefined` if the child never started. */
export function createRunResult(
  status: ExitStatus,
  details: { capture?: OutputCapture; termination?: Termination; duration?: number },
): RunResult {
  const { capture, termination, duration = 0 } = details;
  const stdoutBytes = capture?.getBytes() ?? new Uint8Array();
  let stdout: string | undefined;
  return {
    ...status,
    success: status.exitCode === 0 && !termination,
    get stdout() {
      return stdout ??= new TextDecoder("utf-8", { ignoreBOM: true }).decode(stdoutBytes);
    },
    stdoutBytes,
    stderr: termination ? `livepty: ${termination.message}\n` : "",
    truncated: capture?.isTruncated ?? false,
    timedOut: termination?.cause === "timeout",
    cancelled: termination?.cause === "cancel",
    ...termination?.cause === "waiting" && { question: termination.question },
    duration,
  };
}

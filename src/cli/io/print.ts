// Writes to stdout. `process.stdout` takes longer to load than the rest of a short command.
import { write, writeSync } from "node:fs";
import type { Format } from "../../formats/formats.ts";
import { CommandError, createUsageError, EXIT_CODES } from "../command_error.ts";

/** Writes some of the bytes, and returns their count. */
type WriteFunction = (bytes: Uint8Array) => number | Promise<number>;

let lastWrite: Promise<void> | undefined;

/** Writes to stdout, after all earlier writes. Resolves when every byte is written. */
export function print(data: string | Uint8Array): Promise<void> {
  return enqueueWrite(data, (bytes) => writeSync(1, bytes));
}

/** Like `print`, but from another thread, so that a stalled reader blocks no timer or signal. */
export function printAsync(data: string | Uint8Array): Promise<void> {
  // Deno's `fs.write` blocks on stdout.
  return enqueueWrite(
    data,
    (bytes) =>
      globalThis.Deno?.stdout.write(bytes) ?? new Promise((resolve, reject) => {
        write(1, bytes, (error, count) => error ? reject(error) : resolve(count));
      }),
  );
}

/** Prints the result of a command, which is text or a PNG. */
export async function printResult(data: string | Uint8Array): Promise<void> {
  if (typeof data !== "string") await checkPrintable("png");
  await print(data);
}

/** Formats a value as one line of JSON. */
export function formatJson(value: unknown): string {
  return `${JSON.stringify(value)}\n`;
}

/** Throws if `format` is binary and stdout is a terminal. */
export async function checkPrintable(format: Format): Promise<void> {
  if (format !== "png" || !(await import("node:tty")).isatty(1)) return;
  throw createUsageError("--format png is binary: redirect it to a file, as in > screen.png.");
}

function enqueueWrite(data: string | Uint8Array, write: WriteFunction): Promise<void> {
  const bytes = typeof data === "string" ? new TextEncoder().encode(data) : data;
  return lastWrite = (lastWrite ?? prepareStdout()).then(() => writeAll(bytes, write));
}

/** On a non-blocking stdout, Deno fails a partial write without reporting its byte count. */
async function prepareStdout(): Promise<void> {
  if (globalThis.Deno) (await import("../../pty/io/host_terminal.ts")).makeBlocking(1);
}

async function writeAll(bytes: Uint8Array, write: WriteFunction): Promise<void> {
  while (bytes.length > 0) {
    try {
      bytes = bytes.subarray(await write(bytes));
    } catch (error) {
      const { code, message } = error as Error & { code?: string };
      if (code === "EPIPE") throw new CommandError("", EXIT_CODES.brokenPipe);
      if (code !== "EAGAIN" || globalThis.Deno) {
        throw new CommandError(`Cannot write the output: ${message}`);
      }
      // Another process that shares the descriptor has made it non-blocking.
      await new Promise((resolve) => setTimeout(resolve, 1));
    }
  }
}

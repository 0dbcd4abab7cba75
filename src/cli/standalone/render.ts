import { createReadStream } from "node:fs";
import process from "node:process";
import { render, type RenderOptions } from "../../formats/render.ts";
import { CommandError } from "../command_error.ts";
import { checkPrintable, print } from "../io/print.ts";

/** `livepty render`. */
export async function renderFile(file: string, options: RenderOptions): Promise<number> {
  const { screen, size, format = "text" } = options;
  await checkPrintable(format);
  const input = file === "-" ? process.stdin : createReadStream(file);
  try {
    for await (const chunk of render(input, { screen, size, format })) await print(chunk);
  } catch (error) {
    if (error instanceof CommandError) throw error;
    throw new CommandError(
      `Cannot render ${file === "-" ? "stdin" : file}: ${(error as Error).message}`,
    );
  }
  return 0;
}

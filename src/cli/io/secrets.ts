import { createInterface } from "node:readline";
import { isatty } from "node:tty";
import type { Action } from "../../service/actions.ts";
import type { ActionFlags } from "../arguments/options.ts";
import { createUsageError } from "../command_error.ts";

/** The longest line that a terminal in canonical mode accepts. */
const MAX_SECRET_LENGTH = 4095;

/** Fills in each `--secret` action with a line of stdin. An argument would be visible in `ps`. */
export async function readSecrets({ actions, force }: ActionFlags): Promise<Action[] | undefined> {
  if (!actions?.some(({ secret }) => secret !== undefined)) {
    if (force) throw createUsageError("--force requires --secret.");
    return actions;
  }
  const lines = isatty(0) ? promptForLines() : readPipedLines();
  return await Array.fromAsync(actions, async (action) => {
    if (action.secret === undefined) return action;
    const { value: secret, done } = await lines.next();
    if (done) throw createUsageError("--secret requires a line from stdin, but stdin has ended.");
    return { secret, force };
  });
}

async function* readPipedLines(): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let partialLine = "";
  const decode = (chunk?: Uint8Array): string => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw createUsageError("The secret is not UTF-8.");
    }
  };
  for await (const chunk of process.stdin) {
    const lines = (partialLine + decode(chunk)).split(/\r?\n/);
    partialLine = lines.pop()!;
    yield* lines;
    if (partialLine.length > MAX_SECRET_LENGTH) {
      throw createUsageError(`A secret must have at most ${MAX_SECRET_LENGTH} characters.`);
    }
  }
  partialLine += decode();
  if (partialLine) yield partialLine;
}

/** Reads lines from the terminal without echo: readline edits them, and has no output stream. */
async function* promptForLines(): AsyncGenerator<string> {
  for (;;) {
    const editor = createInterface({ input: process.stdin, terminal: true });
    process.stderr.write("Secret: ");
    const line = await new Promise<string | undefined>((resolve) => {
      editor.on("line", resolve).on("close", () => resolve(undefined));
    });
    editor.close();
    process.stderr.write("\n");
    if (line === undefined) return;
    yield line;
  }
}

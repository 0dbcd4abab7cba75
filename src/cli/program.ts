import { Command, CommanderError } from "commander";
import { ServiceError } from "../service/service_error.ts";
import { COMMAND_GROUPS, COMMANDS } from "./arguments/commands.ts";
import { NAMED_COMMANDS } from "./arguments/named_commands.ts";
import { createUsageError, EXIT_CODES, formatNotice, reportError } from "./command_error.ts";
import { type CommandContext, LOCAL_CONTEXT } from "./context.ts";
import { formatJson } from "./io/print.ts";
import { VERSION } from "../base/version.ts";

const EXAMPLES = `
Examples:
  livepty snap -- top
  livepty run --record build.cast -- npm run build
  livepty start sh; livepty exec sh 'ls -l'; livepty stop sh

"livepty help COMMAND" shows a command's options and examples.`;

/** Parses `args`, runs their command in `context`, and returns the exit code. */
export async function runProgram(
  args: readonly string[],
  context: CommandContext = LOCAL_CONTEXT,
): Promise<number> {
  let exitCode = 0;
  const program = createProgram(args[0], context, (code) => exitCode = code);
  try {
    await program.parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_CODES.usage;
    const [name] = program.args;
    const options = program.commands.find((command) => command.name() === name)?.opts();
    if (error instanceof ServiceError && options?.json && name in NAMED_COMMANDS) {
      await context.print(formatJson({ error })).catch(() => {});
    }
    return reportError(error, name, context.printError);
  }
}

/** Creates the parser. `onExit` receives the exit code of the command that it ran. */
function createProgram(
  firstArgument: string,
  context: CommandContext,
  onExit: (exitCode: number) => void,
): Command {
  const program = new Command("livepty")
    .description("Run a program on a real terminal, read its screen, and drive it.")
    .version(VERSION)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      // `console` loads much faster than `process.stdout`, and ignores a broken pipe.
      writeOut: (text) => console.log(text.trimEnd()),
      outputError(text): void {
        const hint = /^error: (unknown option|too many)/.test(text) &&
          COMMANDS[firstArgument]?.hint;
        context.printError(formatNotice(text.replace(/^error: /, "") + (hint ? `(${hint})` : "")));
      },
    })
    .addHelpText("after", EXAMPLES);

  // Defining only the requested command shortens startup.
  const isKnownCommand = Object.hasOwn(COMMANDS, firstArgument);
  for (const [heading, commands] of Object.entries(COMMAND_GROUPS)) {
    for (const [name, { summary, examples, define, load }] of Object.entries(commands)) {
      if (isKnownCommand && name !== firstArgument) continue;
      const command = program.command(name).description(summary).helpGroup(heading);
      command.addHelpText("after", () => ["\nExamples:", ...examples].join("\n  "));
      command.action(async () => {
        checkEncoding(command);
        const handler = await load();
        onExit(await handler(...[...command.processedArgs, command.opts(), context] as never[]));
      });
      define(command);
    }
  }
  return program;
}

/** Rejects an argument that is not UTF-8, unless it is only passed on to a child. */
function checkEncoding(command: Command): void {
  const { env: _env, cwd: _cwd, shell: _shell, ...options } = command.opts();
  const startsProgram = command.registeredArguments.at(-1)?.name() === "command";
  const checkValue = (value: unknown): void => {
    if (typeof value === "object" && value) Object.values(value).forEach(checkValue);
    if (typeof value !== "string" || value.isWellFormed()) return;
    throw createUsageError(`The argument "${value.toWellFormed()}" is not UTF-8.`);
  };
  checkValue([options, startsProgram || command.args]);
}

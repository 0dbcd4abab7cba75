import { Option } from "commander";
import {
  addActionOptions,
  addFormatOptions,
  addLaunchOptions,
  addSessionOptions,
  addTimeoutOptions,
  type CommandDefinition,
} from "./options.ts";
import { parseCommandWord, parseRunTimeout, parseSize } from "./parse.ts";

/** The commands that need no daemon. */
export const STANDALONE_COMMANDS = {
  run: {
    summary: "run a program on a terminal, stream its output and exit with its code",
    examples: [
      "livepty run -- ls --color=auto | less -R",
      "livepty run --timeout 10m --record build.cast -- npm run build",
      "printf 'y\\n' | livepty run -- ./install.sh",
      "livepty run --on-waiting fail --prefix '[web] ' -- npm test",
    ],
    define(command): void {
      command.argument("<command...>", "", parseCommandWord).passThroughOptions()
        .option("--timeout <time>", "end the program after this long, such as 30s", parseRunTimeout)
        .option(
          "--kill-signal <name>",
          "what --timeout sends first (default: SIGTERM)",
        )
        .option("--input <text>", "type this text first")
        .addOption(
          new Option("--stdin <source>", "the program's stdin; inherit bypasses the terminal")
            .choices(["terminal", "inherit", "null"]).default("terminal"),
        )
        .addOption(
          new Option("--on-waiting <action>", "when it waits for input and there is no more")
            .choices(["wait", "eof", "fail"]),
        )
        .option("--lines", "print finished lines with their colours, not the raw output")
        .addOption(
          new Option("--prefix <text>", "--lines, with this before each").implies({ lines: true }),
        );
      addLaunchOptions(command, "the window's, or 24x80");
    },
    load: async () => (await import("../standalone/run.ts")).runCommand,
  },
  snap: {
    summary: "start a program, drive it, print its screen and end it",
    examples: [
      "livepty snap -- top",
      "PYTHON_HISTORY=/dev/null livepty snap --submit '6 * 7' -- python3",
      "livepty snap --size 40x120 --press M --format svg -- top > top.svg",
    ],
    define(command): void {
      command.argument("<command...>", "", parseCommandWord).passThroughOptions();
      addActionOptions(command);
      addSessionOptions(command);
      addTimeoutOptions(command);
      addFormatOptions(command);
    },
    load: async () => (await import("../standalone/snap.ts")).snapScreen,
  },
  render: {
    summary: "print the rendered text of a raw log, a typescript or an asciicast",
    examples: [
      "livepty render ci.log",
      "livepty render --screen --format svg demo.cast > demo.svg",
    ],
    define(command): void {
      command.argument("<file>", "a file, or - for stdin")
        .option("--screen", "print the last screen, not every line")
        .option(
          "--size <ROWSxCOLS>",
          "for a file that records no size (default: guessed)",
          parseSize,
        );
      addFormatOptions(command);
    },
    load: async () => (await import("../standalone/render.ts")).renderFile,
  },
} satisfies Record<string, CommandDefinition>;

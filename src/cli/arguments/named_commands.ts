import { type Command, Option } from "commander";
import { createUsageError } from "../command_error.ts";
import {
  addActionOptions,
  addFormatOptions,
  addSessionOptions,
  addTimeoutOptions,
  addUpdateOptions,
  type CommandDefinition,
  JSON_OPTION,
  MAX_CHARS_OPTION,
} from "./options.ts";
import {
  createListParser,
  parseCommandWord,
  parseCount,
  parseKeyName,
  parsePath,
  parsePort,
  parsePositiveCount,
  parseSize,
  parseTimeout,
  parseWaitText,
} from "./parse.ts";

const LINES_OPTION = ["-n, --lines <count>", "only the last lines (0: all)", parseCount] as const;

const importSessionCommands = () => import("../named/session_commands.ts");

/** The commands that act on the daemon's sessions. */
export const NAMED_COMMANDS = {
  start: {
    summary: "start a program, or a shell, and print its first screen",
    examples: ["livepty start sh", "livepty start dev --wait 'ready in' -- npm run dev"],
    hint: "A program and its options go after --.",
    define(command): void {
      command.argument("<name>")
        .argument("[command...]", "after --; if omitted, a shell for exec", parseCommandWord)
        .option("--shell <shell>", "bash, zsh or fish (default: $SHELL, or bash)", parsePath)
        .option("--no-startup-files", "start the shell without startup files such as .bashrc")
        .option(
          "--login",
          "start a login shell, which reads .profile or .zprofile (default on macOS)",
        )
        .option("--no-login", "start a non-login shell")
        .option("--replace", "first stop any session that has this name")
        .option("--wait <text>", "wait for this text", parseWaitText)
        .hook("preAction", checkNameIsPresent);
      addSessionOptions(command);
      addUpdateOptions(command, "2s, or 30s with --wait");
    },
    load: async () => (await import("../named/start.ts")).startSession,
  },
  send: {
    summary: "send input, then print the state, what changed and what is highlighted",
    examples: [
      "livepty send py --submit 'print(6 * 7)'",
      "livepty send ed --type ihello --press Escape --submit :wq",
      "pass show server | livepty send ssh --secret",
    ],
    hint: "Pass input as --submit LINE, --type TEXT or --press KEYS.",
    define(command): void {
      addActionOptions(command.argument("<name>"));
      command.option("--full", "print the whole screen, not only what changed");
      addUpdateOptions(command);
    },
    load: async () => (await importSessionCommands()).sendInput,
  },
  exec: {
    summary: "run a command line in a shell session, print its output and exit with its code",
    examples: ["livepty exec sh 'cd src && ls'", "livepty exec sh --timeout 10m make"],
    hint: "Quote the command line as one argument.",
    define(command): void {
      command.argument("<name>").argument(
        "[line]",
        "if omitted, continue with the current command",
      );
      command.option(...JSON_OPTION).option(
        "--max-chars <count>",
        "print only the start and end of longer output (default: no limit)",
        parseCount,
      );
      addTimeoutOptions(command);
    },
    load: async () => (await importSessionCommands()).execCommand,
  },
  commands: {
    summary: "list a shell's commands with their exit codes, or print one's output",
    examples: ["livepty commands sh", "livepty commands sh 3"],
    define: (command) =>
      command.argument("<name>").argument("[index]", "from the list", parseCount)
        .option(...MAX_CHARS_OPTION).option(...JSON_OPTION),
    load: async () => (await importSessionCommands()).printCommands,
  },
  adopt: {
    summary: "make exec work in the shell that ssh, su or a container has opened",
    examples: ["livepty exec sh 'ssh host'; livepty adopt sh; livepty exec sh uptime"],
    define: (command) =>
      command.argument("<name>").option(...JSON_OPTION)
        .option("--timeout <time>", "how long to wait (default: 30s)", parseTimeout),
    load: async () => (await importSessionCommands()).adoptShell,
  },
  screen: {
    summary: "print the screen as it is now",
    examples: ["livepty screen py", "livepty screen py --format svg > py.svg"],
    define: (command) => addFormatOptions(command.argument("<name>").option(...LINES_OPTION)),
    load: async () => (await importSessionCommands()).printScreen,
  },
  wait: {
    summary: "wait until the program needs input or exits, or for one of some texts",
    examples: [
      "livepty wait build --timeout 10m",
      "livepty wait tsc --fresh --regex 'Found \\d+ errors?'",
      "livepty wait --any build test",
    ],
    define(command): void {
      command.argument("[name]").argument(
        "[texts...]",
        "with --any, more names",
        createListParser(parseWaitText),
      )
        .option("--regex", "the texts are regular expressions")
        .option("--gone", "until a text is no longer on the screen")
        .option(
          "--fresh",
          "match only what is newer than the last input and reply, also with --any",
        )
        .option("--full", "print the whole screen, not only what changed")
        .addOption(new Option("--change", "until the screen changes").conflicts(["regex", "gone"]))
        .addOption(
          new Option("--any", "for the first of these sessions, or of all, and say which")
            .conflicts(["regex", "gone", "change"]),
        );
      addUpdateOptions(command);
    },
    load: async () => (await importSessionCommands()).waitForSession,
  },
  read: {
    summary: "print the lines that are new since the last reply, without waiting",
    examples: ["livepty read dev", "livepty read build -n 20"],
    define: (command) =>
      command.argument("<name>").option(...LINES_OPTION)
        .option(
          "--from <number>",
          "print the lines that a reply omitted, from the number that it reported",
          parsePositiveCount,
        )
        .option(...MAX_CHARS_OPTION).option(...JSON_OPTION),
    load: async () => (await importSessionCommands()).printNewLines,
  },
  history: {
    summary: "print the recent output, with the lines that scrolled off",
    examples: ["livepty history build | grep error", "livepty history dev -n 50"],
    define: (command) => command.argument("<name>").option(...LINES_OPTION).option(...JSON_OPTION),
    load: async () => (await importSessionCommands()).printHistory,
  },
  attach: {
    summary: "use a session from this terminal, until you press Ctrl+]",
    examples: ["livepty attach py", "livepty attach py --read-only"],
    define: (command) =>
      command.argument("<name>")
        .option("--read-only", "watch, without typing or resizing")
        .option(
          "--detach-key <key>",
          "the key that detaches, leaving the session running",
          parseKeyName,
          "Ctrl+]",
        ),
    load: async () => (await import("../named/attach.ts")).attachSession,
  },
  view: {
    summary: "print the URL of the browser viewer",
    examples: ["livepty view", 'xdg-open "$(livepty view py)"'],
    define: (command) =>
      command.argument("[name]").option(
        "--port <number>",
        "on 127.0.0.1 (default: a free one)",
        parsePort,
      ),
    load: async () => (await importSessionCommands()).printViewerUrl,
  },
  resize: {
    summary: "change the terminal's size",
    examples: ["livepty resize py 40x120"],
    define: (command) => command.argument("<name>").argument("<ROWSxCOLS>", "", parseSize),
    load: async () => (await importSessionCommands()).resizeSession,
  },
  ls: {
    summary: "list the sessions: each one's state, question, program and unread output",
    examples: ["livepty ls --json"],
    define: (command) => command.option(...JSON_OPTION),
    load: async () => (await importSessionCommands()).listSessions,
  },
  stop: {
    summary: "end every process of a session, and remove it",
    examples: ["livepty stop py dev", "livepty stop --all"],
    define: (command) => command.argument("[names...]").option("--all", "stop every session"),
    load: async () => (await importSessionCommands()).stopSessions,
  },
} satisfies Record<string, CommandDefinition>;

/** In `livepty start -- cat`, the parser would take the program for the session's name. */
function checkNameIsPresent({ parent, processedArgs: [name, words] }: Command): void {
  if (parent!.args.at(-words.length - 2) === "--" && parent!.args.at(-words.length - 1) === name) {
    throw createUsageError(`A session name is required: livepty start NAME -- ${name}`);
  }
}

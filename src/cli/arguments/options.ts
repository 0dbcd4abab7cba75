// The parts of a command definition that several commands share.
import { type Command, Option } from "commander";
import type { PtySize } from "../../base/size.ts";
import { type Format, FORMATS } from "../../formats/formats.ts";
import type { Action } from "../../service/actions.ts";
import {
  parseButton,
  parseCount,
  parseDrag,
  parseKeys,
  parseModifiers,
  parsePath,
  parseScroll,
  parseShortDuration,
  parseSize,
  parseTarget,
  parseTimeout,
  parseVariable,
  parseWaitText,
  throwExpected,
} from "./parse.ts";

/** The help and options of a command. Its implementation loads only when it runs. */
export interface CommandDefinition {
  summary: string;
  examples: string[];
  /** Appended to the error for an unknown option or an excess argument. */
  hint?: string;
  /** Adds the command's arguments and options. */
  define(command: Command): unknown;
  /** Loads the handler. It takes the arguments, options and context, and returns the exit code. */
  load(): Promise<(...args: never[]) => Promise<number>>;
}

/** How to start a program. */
export interface LaunchFlags {
  size?: PtySize;
  cwd?: string;
  env?: Record<string, string>;
  record?: string;
}

/** How to start a program that is driven by actions. */
export interface SessionFlags extends LaunchFlags {
  theme?: "dark" | "light";
  keyDelay?: number;
}

/** How long to wait. Both are in milliseconds. */
export interface TimeoutFlags {
  timeout?: number;
  quiet?: number;
}

/** How long to wait for an update, and how to print it. */
export interface UpdateFlags extends TimeoutFlags {
  maxChars?: number;
  json?: boolean;
}

/** The actions to perform, in order. */
export interface ActionFlags extends TimeoutFlags {
  actions?: Action[];
  force?: boolean;
}

/** How to print a screen. */
export interface FormatFlags {
  format: Format;
}

/** The flags of each action option, its help text, and the parser that returns its action. */
const ACTION_OPTIONS: [string, string, (text: string) => Action][] = [
  ["--submit <line>", "type a line and press Enter", (submit) => ({ submit })],
  ["--type <text>", "type text", (text) => ({ text })],
  [
    "--press <keys>",
    'press keys, such as Ctrl+C or "Down Down Enter"',
    (text) => ({ keys: parseKeys(text) }),
  ],
  ["--paste <text>", "paste text, which an editor does not indent", (paste) => ({ paste })],
  // `readSecrets` fills in the value, once all arguments have been validated.
  ["--secret", "submit a line from stdin, and only at a password prompt", () => ({ secret: "" })],
  [
    "--click <target>",
    "click a text, or a ROW,COL counted from 1",
    (text) => ({ click: parseTarget(text) }),
  ],
  [
    "--double-click <target>",
    "click twice",
    (text) => ({ click: { ...parseTarget(text), clickCount: 2 } }),
  ],
  ["--hover <target>", "move the mouse pointer", (text) => ({ hover: parseTarget(text) })],
  ["--drag <FROM..TO>", "drag from one target to another", (text) => ({ drag: parseDrag(text) })],
  ["--scroll <up|down[,N]>", "scroll the mouse wheel", (text) => ({ scroll: parseScroll(text) })],
  ["--focus", "report that the terminal gained the focus", () => ({ focus: true })],
  ["--blur", "report that the terminal lost the focus", () => ({ focus: false })],
  [
    "--wait <text>",
    "wait for text; after --submit, for new text",
    (text) => ({ wait: parseWaitText(text) }),
  ],
];

export const JSON_OPTION = ["--json", "print the reply as JSON"] as const;
export const MAX_CHARS_OPTION = [
  "--max-chars <count>",
  "print only the start and end of longer output (default: 16000; 0: no limit)",
  parseCount,
] as const;

/** Every action option appends to one list, `actions`, which preserves their order. */
export function addActionOptions(command: Command): void {
  command.optionsGroup("Actions, repeatable and performed in order:");
  const getActions = (): Action[] => command.getOptionValue("actions") ?? [];
  for (const [flags, description, parse] of ACTION_OPTIONS) {
    command.option(flags, description, (text) => {
      command.setOptionValue("actions", [...getActions(), parse(text)]);
    });
  }
  command.option(
    "--button <button>",
    "left, middle or right, for the preceding click or drag",
    (text) => {
      const { click, drag } = getActions().at(-1) ?? {};
      (click ?? drag ?? throwExpected("--click or --drag before it")).button = parseButton(text);
    },
  );
  command.option(
    "--modifiers <keys>",
    "such as Ctrl+Shift, for the preceding mouse action",
    (text) => {
      const { click, drag, hover, scroll } = getActions().at(-1) ?? {};
      const mouseAction = click ?? drag ?? hover ?? scroll ??
        throwExpected("a mouse action before it");
      mouseAction.modifiers = parseModifiers(text);
    },
  );
  command.optionsGroup("Options:");
  command.option("--force", "with --secret, accept any label; the input must still be hidden");
}

export function addLaunchOptions(command: Command, defaultSize = "24x80"): void {
  command
    .option("--size <ROWSxCOLS>", `the terminal's size (default: ${defaultSize})`, parseSize)
    .option("--cwd <directory>", "the program's working directory", parsePath)
    .option("--env <NAME=VALUE>", "set an environment variable (repeatable)", parseVariable)
    .option("--record <file>", "record the output as asciicast", parsePath);
}

export function addSessionOptions(command: Command): void {
  addLaunchOptions(command);
  command.option(
    "--key-delay <time>",
    "pause between keys, if the program drops fast input",
    parseShortDuration,
  );
  command.addOption(
    new Option("--theme <theme>", "the terminal's colours (default: dark)").choices([
      "dark",
      "light",
    ]),
  );
}

export function addTimeoutOptions(command: Command, defaultTimeout = "30s"): void {
  command
    .option("--timeout <time>", `how long to wait (default: ${defaultTimeout})`, parseTimeout)
    .option(
      "--quiet <time>",
      "time without a screen change before the heuristic reports waiting (default: 200ms)",
      parseShortDuration,
    );
}

export function addUpdateOptions(command: Command, defaultTimeout?: string): void {
  addTimeoutOptions(command.option(...JSON_OPTION).option(...MAX_CHARS_OPTION), defaultTimeout);
}

export function addFormatOptions(command: Command): void {
  const format = new Option("--format <format>", "the output format").choices(FORMATS);
  command
    .addOption(format.default("text"))
    .addOption(new Option("--json", "the same as --format json").implies({ format: "json" }));
}

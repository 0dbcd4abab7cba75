import type { TaskOperationName } from "../../service/operations.ts";
import type { CommandDefinition } from "./options.ts";
import { NAMED_COMMANDS } from "./named_commands.ts";
import { SERVER_COMMANDS } from "./server_commands.ts";
import { STANDALONE_COMMANDS } from "./standalone_commands.ts";

/** The commands under their headings in the help. */
export const COMMAND_GROUPS: Record<string, Record<string, CommandDefinition>> = {
  "One program:": STANDALONE_COMMANDS,
  "Named sessions, which persist between commands:": NAMED_COMMANDS,
  "For programs and agents:": SERVER_COMMANDS,
};

/** Every command, by name. */
export const COMMANDS: Record<string, CommandDefinition> = Object.assign(
  {},
  ...Object.values(COMMAND_GROUPS),
);

// The command that offers each operation, or null. The compiler rejects a missing row.
({
  run: "run",
  launch: "start",
  input: "send",
  exec: "exec",
  result: "exec",
  adopt: "adopt",
  commands: "commands",
  commandOutput: "commands",
  snapshot: "screen",
  wait: "wait",
  waitAny: "wait",
  read: "read",
  history: "history",
  resize: "resize",
  list: "ls",
  inspect: "ls",
  stop: "stop",
  start: null,
  diff: null,
  signal: null,
  status: null,
}) satisfies Record<
  TaskOperationName,
  keyof (typeof STANDALONE_COMMANDS & typeof NAMED_COMMANDS) | null
>;

// Operations on a shell session.
import { z } from "zod";
import { brief, id, maxChars, reader, settleFields, type StepRequest } from "../fields.ts";
import * as replies from "../replies.ts";
import { getSessionInfo } from "../sessions/session_info.ts";
import { createExecReply } from "../updates/reply.ts";
import { readUpdate } from "../updates/update.ts";
import { defineOperation, type OperationContext } from "./operation.ts";

const resultFields = {
  id,
  ...settleFields,
  reader,
  brief,
  maxChars: maxChars.describe(
    "Return only the start and the end of longer output. It limits `brief` if that is requested " +
      "(default: 16000), and otherwise `output` (default: no limit)",
  ),
};

export const exec = defineOperation({
  description: "Run a command line in a shell session, and return its output, exit code and " +
    "working directory. If the state is `waiting`, answer with `input`; if `busy`, the command " +
    "is still running. In both cases `result` returns the rest.",
  access: "write",
  input: z.strictObject({
    ...resultFields,
    command: z.string().describe("The command line, as you would type it"),
  }),
  output: replies.execResult,
  perform: runCommand,
});

export const result = defineOperation({
  description: "Continue waiting for a shell session's current command, and return its output " +
    "since your last reply.",
  access: "write",
  input: z.strictObject(resultFields),
  output: replies.execResult,
  perform: runCommand,
});

export const adopt = defineOperation({
  description: "Make `exec` run in the shell that is now at its prompt in a session, such as " +
    "one reached by ssh, su or a container, until that shell exits.",
  access: "write",
  input: z.strictObject({ id, ...settleFields }),
  output: replies.sessionInfo,
  async perform({ id, ...options }, { sessions, signal, access }) {
    const named = sessions.get(id);
    const session = named.writable;
    await named.typing.waitUntilIdle({ timeout: options.timeout, signal });
    named.shell = await session.adopt({ ...options, signal });
    return getSessionInfo(named, access);
  },
});

export const commands = defineOperation({
  description: "List a shell session's last 1,000 commands, with their directories, exit codes " +
    "and durations.",
  access: "read",
  input: z.strictObject({ id }),
  output: z.object({ commands: z.array(replies.commandRecord) }),
  perform: ({ id }, { sessions }) => ({ commands: sessions.get(id).requireShell().getCommands() }),
});

export const commandOutput = defineOperation({
  description: "Read the output of one of a shell session's commands.",
  access: "read",
  input: z.strictObject({
    id,
    index: z.int().min(0).describe("The `index` of a record from `commands`"),
    maxChars,
  }),
  output: replies.output,
  async perform({ id, index, maxChars = 0 }, { sessions, access }) {
    const named = sessions.get(id);
    const { output, truncated: dropped } = named.requireShell().getCommandOutput(index);
    const lines = output ? output.split("\n") : [];
    return { ...await named.omissions[access].truncate(lines, maxChars), dropped };
  },
});

/** Runs `command` or, if it is undefined, continues waiting for the current command. */
async function runCommand(
  { id, command, ...request }: StepRequest & { id: string; command?: string },
  { sessions, access, signal }: OperationContext,
): Promise<replies.ExecReply> {
  const named = sessions.get(id);
  named.checkWritable();
  const shell = named.requireShell();
  const { timeout, quiet } = request;
  if (command !== undefined) await named.typing.waitUntilIdle({ timeout, signal });
  const cursor = named.getCursor(access, request.reader);
  const earlierCount = shell.finished - (command === undefined && !shell.running ? 1 : 0);
  const unread = earlierCount > cursor.commandCount && cursor.reader.hasUnread;
  const screenBeforeInput = named.screens.capture();
  if (command !== undefined && !shell.running) {
    named.recordInput({ kind: "exec", text: command });
    named.lastWriter = cursor;
  }
  const options = { timeout, quiet, signal };
  const result =
    await (command === undefined ? shell.result(options) : shell.exec(command, options));
  const update = await readUpdate(named, cursor, { ...result, unread }, {
    submittedLine: command,
    screenBeforeInput,
    signal,
  });
  return createExecReply(update, request, named.omissions[access]);
}

// Operations that start and stop programs.
import { z } from "zod";
import { actions, performActions } from "../actions.ts";
import {
  bytes,
  command,
  decodeBytes,
  getLaunchOptions,
  id,
  keyDelay,
  launchFields,
  signalName,
  stepFields,
  timeout,
} from "../fields.ts";
import { LIMITS } from "../limits.ts";
import * as replies from "../replies.ts";
import { ServiceError } from "../service_error.ts";
import type { NamedSession } from "../sessions/named_session.ts";
import { getSessionInfo } from "../sessions/session_info.ts";
import { performStep } from "../updates/reply.ts";
import { defineOperation, type OperationContext } from "./operation.ts";

/** Default time to wait for the first prompt. A server or a build never shows one. */
const FIRST_PROMPT_TIMEOUT_MS = 2000;

const startRequest = z.strictObject({
  id: id.optional().describe("A name for the session. Default: a random one"),
  command: command.optional(),
  replace: z.boolean().optional().describe("First stop any session that has this `id`"),
  shell: z.string().min(1).optional().describe("Without `command`: bash, zsh, fish or its path"),
  startupFiles: z.boolean().optional()
    .describe("Without `command`: false skips start-up files such as .bashrc"),
  login: z.boolean().optional()
    .describe("Without `command`: start a login shell. Default: true on macOS, otherwise false"),
  historyBytes: z.int().min(0).max(LIMITS.historyBytes).optional()
    .describe("The amount of output to retain. Default: 4 MiB"),
  theme: z.enum(["dark", "light"]).optional()
    .describe("The colours that the terminal reports to the program. Default: dark"),
  keyDelay,
  ...launchFields,
}).refine(
  ({ command, shell, startupFiles, login }) =>
    !command || (shell ?? startupFiles ?? login) === undefined,
  "`shell`, `startupFiles` and `login` cannot be combined with `command`",
);

export const run = defineOperation({
  description: "Run a command to completion on its own terminal, and return its output and " +
    "exit status. For a program that asks questions or keeps running, start a session instead.",
  access: "write",
  reply: "large",
  input: z.strictObject({
    command,
    ...launchFields,
    input: bytes.optional().describe("Typed on the terminal. No end of file follows it"),
    stdin: bytes.nullable().optional()
      .describe('Piped to the program, without echo, then closed. null or "null" is /dev/null'),
    onWaiting: z.enum(["wait", "eof", "fail"]).optional()
      .describe("What to do when the program waits for terminal input. Default: `wait`"),
    timeout: timeout.optional()
      .describe("Time in ms after which the program is terminated. 0 or absent: one hour"),
    killSignal: signalName.optional().describe("The termination signal. Default: SIGTERM"),
    maxOutputBytes: z.int().min(0).max(LIMITS.runOutputBytes).optional()
      .describe("The amount of output to retain. Default: 16 MiB"),
    keep: z.enum(["head", "tail"]).optional()
      .describe("Which end of longer output to retain. Default: head"),
    encoding: z.enum(["utf8", "base64"]).optional().describe("Of `stdout`. Default: utf8"),
  }),
  output: replies.runResult,
  perform: (request, { sessions, signal, getHost }) =>
    sessions.runInSlot(async (closeSignal) => {
      const { command, input, stdin, onWaiting, killSignal, timeout, encoding } = request;
      const { maxOutputBytes = LIMITS.runOutputBytes, keep = "head" } = request;
      const { stdoutBytes, ...result } = await getHost().run(command, {
        ...getLaunchOptions(request),
        onWaiting,
        killSignal,
        timeout: timeout || LIMITS.waitMs,
        input: input === undefined ? "closed" : { bytes: decodeBytes(input) },
        stdin: stdin === null ? "null" : stdin && decodeBytes(stdin),
        output: { maxOutputBytes, keep },
        signal: signal ? AbortSignal.any([signal, closeSignal]) : closeSignal,
      });
      return encoding === "base64" ? { ...result, stdout: stdoutBytes.toBase64() } : result;
    }),
});

export const start = defineOperation({
  description: "Start a program on a terminal, as a session that lasts until it is stopped. " +
    "Without `command` it is a shell, in which `exec` runs command lines.",
  access: "write",
  reply: "created",
  input: startRequest,
  output: replies.sessionInfo,
  perform: async (input, context) =>
    getSessionInfo(await startSession(input, context), context.access),
});

export const launch = defineOperation({
  description: "Start a session, wait for its first prompt (2 s by default) or for the text of " +
    "the first action, perform the actions, and return the screen. Cancelling stops the session.",
  access: "write",
  reply: "created",
  input: startRequest.safeExtend({ actions: actions.optional(), ...stepFields }),
  output: replies.namedStep,
  async perform(input, context) {
    const { actions = [], timeout, quiet } = input;
    const { sessions, signal } = context;
    const named = await startSession(input, context);
    try {
      const step = await performStep(named, input, context, async (cursor) => {
        if (actions[0]?.wait === undefined) {
          const options = { timeout: timeout ?? FIRST_PROMPT_TIMEOUT_MS, quiet, signal };
          const settled = await named.readable.settle(options);
          if (actions.length === 0) return settled;
        }
        return performActions(named, cursor, actions, { timeout, quiet, signal });
      });
      return { id: named.id, ...step };
    } catch (thrown) {
      const error = ServiceError.from(thrown);
      // In these cases the caller does not receive the id, and so could not stop the program.
      if (signal?.aborted || error.code === "invalid") await sessions.remove(named);
      else error.details.id = named.id;
      throw signal?.aborted ? thrown : error;
    }
  },
});

export const stop = defineOperation({
  description: "Terminate every process of a session, including background jobs, and delete it.",
  access: "write",
  input: z.strictObject({ id }),
  output: replies.sessionInfo,
  async perform({ id }, { sessions, access }) {
    const named = sessions.get(id);
    await Promise.all([named.writable.close(), sessions.remove(named)]);
    return getSessionInfo(named, access);
  },
});

function startSession(
  input: z.output<typeof startRequest>,
  context: OperationContext,
): Promise<NamedSession> {
  const { id = crypto.randomUUID().slice(0, 8), command, shell, startupFiles, login } = input;
  const { historyBytes, theme, keyDelay } = input;
  const options = { ...getLaunchOptions(input), historyBytes, theme, keyDelay };
  const host = context.getHost();
  const spawn = () =>
    command
      ? host.spawn(command, options, id)
      : host.openShell({ ...options, shell, startupFiles, login }, id);
  const kind = command ? "program" : "shell";
  return context.sessions.start({ id, command, kind }, spawn, input.replace);
}

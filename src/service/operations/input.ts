// Operations that send input, a resize or a signal to a running program.
import { z } from "zod";
import { actions, hasExactlyOne, INPUT_NAMES, inputFields, performActions } from "../actions.ts";
import { cols, id, rows, signalName, stepFields } from "../fields.ts";
import * as replies from "../replies.ts";
import { getSessionInfo } from "../sessions/session_info.ts";
import { performStep } from "../updates/reply.ts";
import { defineOperation } from "./operation.ts";

export const input = defineOperation({
  description: "Send one input, or several as `actions`, wait until the program needs more or " +
    "exits, and return the state and what is new since your last reply. The state `busy` means " +
    "that the timeout expired: wait again, or press Ctrl+C.",
  access: "write",
  input: z.strictObject({ id, ...inputFields, actions: actions.optional(), ...stepFields }).refine(
    (input) => hasExactlyOne(input, [...INPUT_NAMES, "actions"]),
    `Exactly one of ${INPUT_NAMES.join(", ")} and actions is required`,
  ),
  output: replies.step,
  perform(input, context) {
    const { id, actions = [input], timeout, quiet } = input;
    const named = context.sessions.get(id);
    named.checkWritable();
    const request = {
      ...input,
      submittedLine: actions[0].submit,
      screenBeforeInput: named.screens.capture(),
    };
    const options = { timeout, quiet, signal: context.signal };
    return performStep(
      named,
      request,
      context,
      (cursor) => performActions(named, cursor, actions, options),
    );
  },
});

export const resize = defineOperation({
  description: "Resize a session's terminal.",
  access: "write",
  input: z.strictObject({ id, rows, cols }),
  output: replies.sessionInfo,
  perform({ id, ...size }, { sessions, access }) {
    const named = sessions.get(id);
    named.writable.resize(size);
    return getSessionInfo(named, access);
  },
});

export const signal = defineOperation({
  description: "Send a signal to a session's program. To interrupt a command that runs in a " +
    "shell, press Ctrl+C instead.",
  access: "write",
  input: z.strictObject({
    id,
    signal: signalName.optional().describe("The signal's name. Default: SIGTERM"),
  }),
  output: replies.sessionInfo,
  perform({ id, signal }, { sessions, access }) {
    const named = sessions.get(id);
    named.writable.kill(signal);
    return getSessionInfo(named, access);
  },
});

import type { SessionFlags, UpdateFlags } from "../arguments/options.ts";
import { consumeCallerSettings, inheritEnvironment } from "../caller.ts";
import { printNotice } from "../command_error.ts";
import type { CommandContext } from "../context.ts";
import { callDaemon } from "../daemon/client.ts";
import { openRecordingFile } from "../io/recording_file.ts";
import { getUpdateFields, printUpdate } from "./print_update.ts";

interface StartFlags extends SessionFlags, UpdateFlags {
  shell?: string;
  startupFiles: boolean;
  login?: boolean;
  replace?: boolean;
  wait?: string;
}

/** `livepty start`. The program inherits from this process, not from the daemon. */
export async function startSession(
  id: string,
  command: string[],
  options: StartFlags,
  context: CommandContext,
): Promise<number> {
  const { size, theme, keyDelay, shell, login, replace, wait, timeout } = options;
  const settings = consumeCallerSettings();
  const input = {
    ...{ id, shell, login, replace, size, theme, keyDelay },
    ...inheritEnvironment(options),
    ...getUpdateFields(options),
    command: command.length > 0 ? command : undefined,
    startupFiles: options.startupFiles ? undefined : false,
    actions: wait === undefined ? undefined : [{ wait }],
  };
  using record = options.record ? await openRecordingFile(options.record, timeout) : undefined;
  const reply = callDaemon("launch", input, {
    caller: { ...settings, record },
    onNotice: printNotice,
  });
  await printUpdate(id, reply, options, context);
  return 0;
}

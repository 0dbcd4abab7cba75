import { DEFAULT_TIMEOUT_MS } from "../../base/limits.ts";
import { formatScreen } from "../../formats/format_screen.ts";
import { formatState } from "../../service/reply_text.ts";
import { Service } from "../../service/service.ts";
import type { ActionFlags, FormatFlags, SessionFlags } from "../arguments/options.ts";
import { consumeCallerLimits } from "../caller.ts";
import { createCallerHost } from "../caller_host.ts";
import { CommandError, printNotice } from "../command_error.ts";
import { checkSettled, toExitCode } from "../exit_code.ts";
import { checkPrintable, formatJson, print } from "../io/print.ts";
import { openRecordingFile } from "../io/recording_file.ts";
import { readSecrets } from "../io/secrets.ts";
import { onTerminationSignal } from "../io/signals.ts";

type SnapFlags = SessionFlags & ActionFlags & FormatFlags;

/** `livepty snap`. The screen is printed even if an action fails, since it shows why. */
export async function snapScreen(command: string[], options: SnapFlags): Promise<number> {
  const { size, theme, keyDelay, cwd, env, format, timeout = DEFAULT_TIMEOUT_MS, quiet } = options;
  await checkPrintable(format);
  const actions = await readSecrets(options);
  using record = options.record ? await openRecordingFile(options.record, timeout) : undefined;
  let recordingClosed: Promise<unknown> | undefined;
  let recordingError: Error | undefined;
  const host = createCallerHost({ record, limits: consumeCallerLimits() }, {
    onStart: (closed) => recordingClosed = closed,
    onError: (error) => recordingError = error,
  });
  const service = new Service({ host });

  const input = { id: "snap", command, size, theme, keyDelay, cwd, env, actions, timeout, quiet };
  const { promise: interrupted, reject } = Promise.withResolvers<never>();
  using _signals = onTerminationSignal((signal) =>
    reject(new CommandError("", toExitCode({ exitCode: null, signal })))
  );
  const launched = Promise.race([interrupted, service.call("launch", input)]);
  const { state, evidence, asks, reason } = await launched.catch(() => undefined) ?? {};
  const [session] = service.sessions.list();
  const screen = session && formatScreen(session.terminal, format);
  const exit = session?.exit;
  await service.close();
  await recordingClosed;

  if (session && format === "json") {
    await print(
      formatJson({ ...JSON.parse(screen as string), state, evidence, asks, reason, exit }),
    );
  } else if (session) await print(await screen);
  const reply = await launched;
  if (recordingError) throw recordingError;
  if (evidence === "quiet" && format !== "json") {
    printNotice(`The program was ${formatState(reply)}.`);
  }
  checkSettled(reply, options);
  return 0;
}

import type { ProcessOptions } from "../pty/types.ts";
import { run } from "../run/run.ts";
import type { ProcessHost } from "../service/types.ts";
import { openShell } from "../session/shell/open_shell.ts";
import { spawn } from "../session/spawn.ts";
import type { Session } from "../session/types.ts";
import type { Caller } from "./caller.ts";
import { Recording } from "./io/recording.ts";

/** Callbacks about the recording of a session. */
interface RecordingListener {
  /** A write has failed. The recording stops, and the program keeps running. */
  onError(error: Error): void;
  /** The session has started. `closed` resolves when it has exited and the file is closed. */
  onStart?(closed: Promise<unknown>): void;
}

/** Creates a host whose programs inherit the caller's settings, and are recorded if it asks. */
export function createCallerHost(
  { record, ...settings }: Caller,
  { onError, onStart }: RecordingListener,
): ProcessHost {
  async function startSession<Options extends ProcessOptions, Started extends Session>(
    options: Options,
    launch: (options: Options) => Promise<Started>,
  ): Promise<Started> {
    await using cleanup = new AsyncDisposableStack();
    const recording = cleanup.use(record && new Recording(record, options.size, onError));
    const session = await launch({ ...options, ...settings, observer: recording?.recorder });
    recording?.begin();
    const sessionCleanup = cleanup.move();
    const closed = session.exited.finally(() => sessionCleanup.disposeAsync()).catch(onError);
    onStart?.(closed);
    return session;
  }

  return {
    run: (command, options) => run(command, { ...options, ...settings }),
    spawn: (command, options) => startSession(options, (options) => spawn(command, options)),
    openShell: (options) => startSession(options, openShell),
  };
}

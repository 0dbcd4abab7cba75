import { ignoresHangup } from "../../pty/io/host_terminal.ts";

const TERMINATION_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/** Handles the signals that would terminate this process, until the result is disposed. */
export function onTerminationSignal(listener: (signal: string) => void): Disposable {
  // Under nohup, SIGHUP needs an empty handler: Deno stops ignoring it once any signal is handled.
  const ignoredSignal = ignoresHangup() && "SIGHUP";
  const handlers = new DisposableStack();
  for (const signal of TERMINATION_SIGNALS) {
    const handler = (): unknown => signal === ignoredSignal || listener(signal);
    process.on(signal, handler);
    handlers.defer(() => void process.off(signal, handler));
  }
  return handlers;
}

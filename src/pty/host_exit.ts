import { host } from "../../ffi/host.ts";
import { isWorker } from "../../ffi/libc.ts";

const exitTasks = new Set<() => void>();

/**
 * Runs `task` once when the host exits, dies of an uncaught error, or reloads under `--watch`.
 * Tasks run in reverse order of registration.
 */
export function onHostExit(task: () => void): void {
  if (exitTasks.size === 0) listenForExit();
  exitTasks.add(task);
}

function runExitTasks(): void {
  for (const task of [...exitTasks].reverse()) task();
  exitTasks.clear();
}

function listenForExit(): void {
  // `unload` avoids initializing Deno's `node:process`, but a Worker does not receive it.
  if (host.runtime === "deno" && !isWorker()) addEventListener("unload", runExitTasks);
  else process.on("exit", runExitTasks);
  if (host.runtime === "bun" && process.execArgv.includes("--watch")) listenForBunReload();
  if (host.runtime !== "deno") return;
  // Deno emits no exit event after an uncaught error.
  addEventListener("error", runExitTasksIfFatal);
  addEventListener("unhandledrejection", runExitTasksIfFatal);
}

/** `bun --watch` calls the listeners of a signal, emits no exit event, and then calls `execve`. */
function listenForBunReload(): void {
  const option = /--watch-kill-signal[= ](\w+)/.exec(process.execArgv.join(" "));
  const signal = (option?.[1] ?? "SIGTERM") as NodeJS.Signals;
  process.prependOnceListener(signal, () => {
    runExitTasks();
    // Only after a real signal does the event loop continue. Its default action must still apply.
    if (process.listenerCount(signal) === 0) setImmediate(() => process.kill(process.pid, signal));
  });
}

/**
 * A later listener may still handle the error. Whether it is fatal is known only after dispatch,
 * when Deno reads `event.defaultPrevented`.
 */
function runExitTasksIfFatal(event: Event): void {
  const processEvents = event.type === "error" ? [] : ["unhandledRejection", "uncaughtException"];
  Object.defineProperty(event, "defaultPrevented", {
    configurable: true,
    get() {
      const isPrevented = Reflect.get(Event.prototype, "defaultPrevented", event);
      const isHandled = isPrevented || process.hasUncaughtExceptionCaptureCallback?.() ||
        processEvents.some((name) => process.listenerCount(name) > 0);
      if (!isHandled && event.eventPhase === Event.NONE) runExitTasks();
      return isPrevented;
    },
  });
}

import { checkChoice, checkOptions, createValueError } from "../base/checks.ts";
import { getEndCursor, getStartCursor } from "../terminal/log/read_cursor.ts";
import type { SessionCore } from "./core.ts";
import * as mouse from "./input/mouse.ts";
import { readHistory } from "./output/history.ts";
import { runAsync, runSync } from "./output/read_lines.ts";
import { createScrollback } from "./output/scrollback.ts";
import { serializeOutput } from "./output/serialize.ts";
import type { Session } from "./types.ts";
import { checkSettleOptions, checkWait } from "./wait/check_wait.ts";
import { Reader } from "./wait/reader.ts";
import { waitFor, waitForChange } from "./wait/wait_for.ts";

export { SessionCore } from "./core.ts";

/**
 * The public API of a session, which the `Session` interface documents. It is a plain object whose
 * methods do not use `this`, so that a shell or a test app can spread it into its own.
 */
export function createSession(core: SessionCore): Session {
  const { pty, terminal, input, waits, output, output: { log } } = core;

  // The `async` methods turn an invalid argument into a rejection.
  const session: Session = {
    pid: pty.pid,
    terminal,
    exited: core.exited,

    write: async (data) => await input.write(data),
    type: async (text) => await input.type(text),
    press: async (...keys) => await input.press(keys),
    paste: async (text) => await input.paste(text),
    submit: async (line) => await input.submit(line),
    async submitSecret(line, options = {}) {
      checkWait(options, ["quiet", "force"]);
      const { timeout = waits.timeout, force = false } = options;
      if (typeof force !== "boolean") throw createValueError("force", "a boolean", force);
      return await input.submitSecret(line, { ...options, timeout });
    },
    async click(position, options = {}) {
      await input.perform(mouse.prepareClick(terminal, position, options));
    },
    async hover(position, options = {}) {
      await input.perform(mouse.prepareHover(terminal, position, options));
    },
    async drag(from, to, options = {}) {
      await input.perform(mouse.prepareDrag(terminal, from, to, options));
    },
    async scroll(direction, options = {}) {
      await input.perform(mouse.prepareScroll(terminal, direction, options));
    },
    setFocus: async (focused) => await input.perform(mouse.prepareFocus(terminal, focused)),

    async settle(options = {}) {
      checkSettleOptions(options);
      return await waits.settle(options);
    },
    status: () => core.readiness.getStatus(),
    foreground: () => pty.getForegroundProgram(),
    waitFor: (what, options = {}) => waitFor(waits, what, options),
    waitForChange: (options = {}) => waitForChange(waits, options),

    reader(options = {}) {
      checkOptions(options, ["from"]);
      checkChoice("from", options.from, ["start", "now"]);
      return new Reader(
        waits,
        options.from === "now" ? getEndCursor(log) : getStartCursor(log),
      );
    },
    history: (options = {}) => runSync(readHistory(log, options)),
    historyAsync: (options = {}) => runAsync(readHistory(log, options)),
    serialize: (options = {}) => runSync(serializeOutput(output, options)),
    serializeAsync: (options = {}) => runAsync(serializeOutput(output, options)),
    scrollback: (options) => createScrollback(log, options),
    output: () => core.streams.open(),

    async adopt(options = {}) {
      const { adoptSession } = await import("./shell/shell.ts");
      return await adoptSession(session, core, options);
    },

    resize: (size) => core.resize(size),
    kill: (signal = "SIGTERM") => pty.kill(signal),
    close: () => core.close(),
    [Symbol.asyncDispose]: () => core.close(),
  };
  return core.guardInput(session);
}

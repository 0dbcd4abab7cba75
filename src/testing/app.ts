import { checkString } from "../base/checks.ts";
import { createSession, type SessionCore } from "../session/session.ts";
import type { SecretReceipt, Session, Settled, WaitOptions } from "../session/types.ts";
import { checkWait } from "../session/wait/check_wait.ts";
import { parseKey } from "../terminal/input/encode_key.ts";
import type { TerminalEvent } from "../terminal/types.ts";
import { type Assertion, formatValue } from "./assertion.ts";
import { type LocatorHost, TextLocator } from "./locator.ts";
import { Reporter, type ReporterOptions } from "./report/reporter.ts";
import { REDACTED, type TextInput } from "./report/secret_tracker.ts";
import { Retrier } from "./retry.ts";
import { reportIfTestEnds } from "./runner.ts";
import type { App } from "./types.ts";

/** Limits on the events that are kept for `toHaveEvent`. The oldest are dropped first. */
const MAX_EVENT_COUNT = 1000;
const MAX_EVENT_TEXT_LENGTH = 8 * 1024 * 1024;
/** Fewer unechoed keys are commands, not a password. */
const MIN_SECRET_KEY_COUNT = 4;
const SIGNAL_KEY = /^ctrl\+[cz\\]$/i;

/** What `launch` has set up for an app. */
export interface AppOptions extends ReporterOptions {
  home: string;
  removeHome(): void;
}

/** The unit of input that is sent once the program is ready: a key, a paste or a mouse action. */
interface Keystroke {
  send(): Promise<unknown>;
  /** The characters that it types. `undefined` if it is not text. */
  text?: string;
  isSecret?: boolean;
}

const controllers = new WeakMap<object, AppController>();
const decoder = new TextDecoder();
let segmenter: Intl.Segmenter | undefined;

/** Composes a session with sequential, logged steps. The `App` interface documents each member. */
export function createApp(core: SessionCore, options: AppOptions): App {
  const session = createSession(core);
  const controller = new AppController(core, session, options);

  const pressKey = (key: string): Keystroke => ({
    send: () => session.press(key),
    text: getKeyText(key),
  });
  const typeKeys = (text: string): Keystroke[] =>
    splitGraphemes(text).map((key) => ({ send: () => session.type(key), text: key }));
  const sendAction = (name: string, send: () => Promise<void>) =>
    controller.sendInput([{ send }], () => name);
  const close = () => session.close().then(options.removeHome);

  const app: App = {
    ...session,
    home: options.home,
    getByText: (what, options = {}) => TextLocator.fromText(app, controller, what, options),
    saveReport: () => controller.saveReport(),

    async type(text) {
      checkString("text", text);
      await controller.sendText("type", text, typeKeys(text));
    },
    async submit(line) {
      checkString("line", line);
      const keystrokes = /[\r\n\t]/.test(line)
        ? [{ send: () => session.submit(line), text: `${line}\r` }]
        : [...typeKeys(line), pressKey("Enter")];
      await controller.sendText("submit", line, keystrokes, () => session.terminal.clearOsc());
    },
    async paste(text) {
      checkString("text", text);
      await controller.sendText("paste", text, [{ send: () => session.paste(text), text }]);
    },
    async write(data) {
      const text = data instanceof Uint8Array ? decoder.decode(data) : String(data);
      await controller.sendText("write", text, [{ send: () => session.write(data), text }]);
    },
    async submitSecret(line, options) {
      let receipt!: SecretReceipt;
      const send = async () => receipt = await session.submitSecret(line, options);
      await controller.sendText("submitSecret", line, [{
        send,
        text: `${line}\r`,
        isSecret: true,
      }]);
      return receipt;
    },
    async press(...keys) {
      for (const key of keys) parseKey(key);
      const getName = (isHidden: boolean) =>
        ["press", ...keys.map((key) => isHidden && isCharacterKey(key) ? REDACTED : key)].join(" ");
      await controller.sendInput(keys.map(pressKey), getName, {
        isSignalKey: SIGNAL_KEY.test(keys[0]),
        minSecretCount: MIN_SECRET_KEY_COUNT,
      });
    },

    click: (position, options) =>
      sendAction(`click ${formatValue(position)}`, () => session.click(position, options)),
    hover: (position, options) =>
      sendAction(`hover ${formatValue(position)}`, () => session.hover(position, options)),
    drag: (from, to, options) =>
      sendAction(`drag ${formatValue([from, to])}`, () => session.drag(from, to, options)),
    scroll: (direction, options) =>
      sendAction(`scroll ${direction}`, () => session.scroll(direction, options)),
    setFocus: (focused) => sendAction(`setFocus ${focused}`, () => session.setFocus(focused)),
    resize(size) {
      controller.recordResize(`resize ${formatValue(size)}`);
      session.resize(size);
    },

    settle: (options) => controller.runWait("settle", () => session.settle(options), (it) => it),
    waitFor(what, options) {
      const targets = [what].flat().map((target) => formatValue(target) ?? "a predicate");
      const name = `waitFor ${targets.join(" or ")}`;
      return controller.runWait(name, () => session.waitFor(what, options));
    },

    close,
    [Symbol.asyncDispose]: close,
  };
  core.terminal.resizeSession = app.resize;
  controllers.set(app, controller);
  return app;
}

/** Returns the controller of an app, or `undefined` if `app` did not come from `launch`. */
export function getController(app: object): AppController | undefined {
  return controllers.get(app);
}

/** Runs an app's inputs and waits in order, logs them, and reports their failures. */
export class AppController implements LocatorHost {
  readonly core: SessionCore;
  /** The most recent terminal events, oldest first. */
  readonly events: TerminalEvent[] = [];
  hasDroppedEvents = false;
  readonly #reporter: Reporter;
  readonly #retrier: Retrier;
  #eventTextLength = 0;
  /** Resolves once all the input so far has been sent. */
  #inputQueue: Promise<unknown> = Promise.resolve();

  constructor(core: SessionCore, session: Session, options: ReporterOptions) {
    this.core = core;
    this.#reporter = new Reporter(session, options);
    this.#retrier = new Retrier(core);
    core.hooks = { onInput: (bytes) => this.#retrier.recordInput(decoder.decode(bytes)) };
    core.terminal.onEvent((event) => this.#recordEvent(event));
  }

  saveReport(): string {
    return this.#reporter.saveReport();
  }

  /** Like `sendInput`, for a step that is named after `method` and its `text` argument. */
  sendText(
    method: string,
    text: string,
    keystrokes: Keystroke[],
    onStart?: () => void,
  ): Promise<void> {
    const getName = (isHidden: boolean) => `${method} ${isHidden ? REDACTED : formatValue(text)}`;
    return this.sendInput(keystrokes, getName, { onStart });
  }

  /**
   * Runs one input step, after all earlier ones. Each keystroke waits until the program is ready.
   *
   * @param getName Returns the step's name, without the typed text if `isHidden` is true.
   * @param options.minSecretCount This many keystrokes of unechoed text may be a password.
   */
  sendInput(
    keystrokes: Keystroke[],
    getName: (isHidden: boolean) => string,
    { isSignalKey = false, minSecretCount = 1, onStart = () => {} } = {},
  ): Promise<void> {
    const { log, secrets } = this.#reporter;
    const { pty, terminal } = this.core;
    const step = this.#inputQueue.then(async () => {
      let isReady = await this.#retrier.waitUntilReady(isSignalKey);
      log.end(isReady ? "the program was reading again" : "the program was still busy");
      const textInputs: TextInput[] = [];
      // Full-screen programs read text as commands. Others show it, unless it is a password.
      const { inAltScreen } = terminal;
      log.beginInput(() =>
        getName(
          textInputs.some((input) => input.isSecret) ||
            (!inAltScreen && textInputs.length >= minSecretCount &&
              !textInputs.some((input) => input.isShown)),
        )
      );
      onStart();
      for (const [index, { send, text = "\x1b", isSecret }] of keystrokes.entries()) {
        if (index > 0 && isReady) isReady = await this.#retrier.waitUntilReady(isSignalKey);
        const { canonical, echo } = pty.getDiscipline() ?? {};
        const input = secrets.recordInput(text, isSecret ?? (!!canonical && !echo));
        if (/\P{Cc}/u.test(text)) textInputs.push(input);
        await send().catch(async (error) => {
          throw await this.#reporter.completeError(error);
        });
      }
    });
    const registration = this.#reportIfTestEnds(getName(true));
    this.#inputQueue = step.catch(() => {}).then(() => registration[Symbol.dispose]());
    return step;
  }

  /** Call this just before a resize, which is synchronous and so is not queued. */
  recordResize(name: string): void {
    this.#reporter.log.beginInput(() => name);
    this.#retrier.recordInput("");
  }

  /**
   * Runs one wait step, after all earlier input.
   *
   * @param getSettled Extracts the program's state from the result, for the report.
   */
  async runWait<T>(
    name: string,
    wait: () => Promise<T>,
    getSettled?: (result: T) => Settled | undefined,
  ): Promise<T> {
    const reporter = this.#reporter;
    const registration = this.#reportIfTestEnds(name);
    await this.#inputQueue;
    const step = reporter.log.beginWait(() => name);
    try {
      const result = await wait();
      reporter.secrets.flush();
      const { state, evidence, reason } = getSettled?.(result) ?? {};
      const outcome = state && `${state}, by ${evidence} evidence${reason ? `: ${reason}` : ""}`;
      reporter.log.end(outcome ?? "seen on the screen", step);
      return result;
    } catch (error) {
      reporter.log.end("failed", step);
      throw await reporter.completeError(error);
    } finally {
      registration[Symbol.dispose]();
    }
  }

  async assert(assertion: Assertion, options: WaitOptions): Promise<void> {
    checkWait(options, []);
    await this.runWait(`expect ${assertion.expected}`, async () => {
      const { failure, settled } = await this.#retrier.retry(assertion, options);
      if (failure === undefined) return settled;
      // The condition may be true, and have failed only because the program crashed or is busy.
      const isTrue = assertion.check();
      const actual = isTrue ? "" : assertion.describeActual?.() ?? "";
      const summary = `Expected ${assertion.expected}${failure}. ${actual}`.trimEnd();
      throw this.#reporter.createError(summary, isTrue ? undefined : assertion.formatDiff?.());
    }, (settled) => settled);
  }

  async fail(summary: string): Promise<never> {
    throw await this.#reporter.completeError(this.#reporter.createError(summary));
  }

  #reportIfTestEnds(stepName: string): Disposable {
    const summary = `The test ended during the step: ${stepName}.`;
    return reportIfTestEnds(() =>
      this.#reporter.completeError(this.#reporter.createError(summary))
    );
  }

  #recordEvent(event: TerminalEvent): void {
    const getLength = (event: TerminalEvent) => Object.values(event).join("").length;
    this.events.push(event);
    this.#eventTextLength += getLength(event);
    while (this.events.length > MAX_EVENT_COUNT || this.#eventTextLength > MAX_EVENT_TEXT_LENGTH) {
      this.#eventTextLength -= getLength(this.events.shift()!);
      this.hasDroppedEvents = true;
    }
  }
}

/** Splits text into the keys that type it. CRLF is one key. */
function splitGraphemes(text: string): string[] {
  // Creating a segmenter takes milliseconds, and ASCII needs none.
  if (!/[^\0-\x7f]/.test(text)) return text.match(/\r\n|[^]/g) ?? [];
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

/** Returns the character that a named key types, or `undefined` if it types none. */
function getKeyText(key: string): string | undefined {
  if (/^backspace$/i.test(key)) return "\x7f";
  if (/^space$/i.test(key)) return " ";
  const [, shift, character] = /^(shift\+)?(.)$/iu.exec(key) ?? [];
  return shift ? character.toUpperCase() : character;
}

function isCharacterKey(key: string): boolean {
  return /^\P{Cc}/u.test(getKeyText(key) ?? "");
}

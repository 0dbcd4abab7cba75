import { Buffer } from "node:buffer";
import { createArgumentError } from "../../base/checks.ts";
import { getFinalReaders } from "../../readiness/job.ts";
import { wouldEcho } from "../../readiness/decider/secret_evidence.ts";
import type { Readiness } from "../../readiness/readiness.ts";
import type { LiveTerminal } from "../../terminal/live_terminal.ts";
import { SessionError } from "../session_error.ts";
import type { SecretOptions, SecretReceipt } from "../types.ts";

const BACKSPACE = "\x7f";
/** What password fields display in place of a character. */
const MASK = /[*•●▪]/;
/** The time that a program gets to respond to the character that tests its echo. */
const ECHO_TIMEOUT_MS = 5000;

/** Throws unless `secret` is one line of text. The message does not contain it. */
export function checkSecret(secret: string): void {
  if (typeof secret === "string" && !/\p{Cc}/u.test(secret)) return;
  throw createArgumentError(
    "A secret must be a string with no line break or other control character.",
  );
}

/** Types a secret only if the program asks for one and does not display it. */
export class SecretTyper {
  readonly #readiness: Readiness;
  readonly #terminal: LiveTerminal;
  readonly #send: (keys: string) => Promise<void>;
  /** While a character of the secret tests the echo: its bytes, and whether they came back. */
  #probe: { bytes: Buffer; wasEchoed: boolean } | undefined;

  /** @param send Sends keys at once, without recording them as text that may be echoed. */
  constructor(readiness: Readiness, terminal: LiveTerminal, send: (keys: string) => Promise<void>) {
    this.#readiness = readiness;
    this.#terminal = terminal;
    this.#send = send;
  }

  /**
   * Waits for the program to settle, and types `secret` without the Enter.
   *
   * @throws {SessionError} With the code `refused` or `exited` if it was not typed.
   */
  async typeSecret(secret: string, { force, ...options }: SecretOptions): Promise<SecretReceipt> {
    const { state, reason } = await this.#readiness.settle(options);
    if (state === "exited") throw this.#createError("the program has ended", "exited");
    // A concurrent wait may have made a later decision.
    const { settled, sample, prompt, secretEvidence } = this.#readiness.lastDecision!;
    if (state === "busy" || settled.state === "busy") {
      throw this.#createError(`the program is busy (${reason ?? settled.reason})`);
    }
    if (!secretEvidence) {
      const isAsked = force ? prompt!.kind !== "shell" : sample.report?.asks === "password";
      if (!isAsked) throw this.#createError("nothing asks for a password");
      if (wouldEcho(sample)) throw this.#createError("the terminal would echo it");
    }
    const evidence = secretEvidence ?? (sample.canonical ? "terminal" : "prompt");
    if (evidence !== "terminal") {
      // A hand-written loop that prints a plain prompt may not implement Backspace.
      const { bracketedPaste, inAltScreen } = sample.screen!.line;
      const isPlainLoop = !bracketedPaste && !inAltScreen && !prompt!.isForm &&
        !sample.output.hasCsiInLine &&
        getFinalReaders(sample.job).every(({ channels }) => channels.length === 0);
      if (isPlainLoop) secret = await this.#testEchoWithPrefix(secret);
      else await this.#testEchoWithDecoy(secret);
    }
    await this.#send(secret);
    return { evidence };
  }

  /** Overwrites an echo of the secret in `chunk`. Call it before anything else reads the chunk. */
  redactOutput(chunk: Uint8Array): void {
    if (!this.#probe) return;
    const { bytes } = this.#probe;
    const output = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    for (let index = 0; (index = output.indexOf(bytes, index)) >= 0; index += bytes.length) {
      output.fill("*", index, index + bytes.length);
      this.#probe.wasEchoed = true;
    }
  }

  /** Types a character that is not in `secret`, checks that it is not displayed, and erases it. */
  async #testEchoWithDecoy(secret: string): Promise<void> {
    const count = (pattern: string | RegExp) =>
      this.#terminal.snapshot().join("").split(pattern).length - 1;
    // A field for a PIN may ignore letters.
    const candidates = [.../^\d+$/.test(secret) ? "7869543210" : "zqjxkvwyfb"];
    const decoy = candidates.find((key) => !secret.includes(key)) ?? "z";
    const [decoyCount, maskCount] = [count(decoy), count(MASK)];
    await this.#testEcho([decoy], () => count(decoy) > decoyCount);
    await this.#sendAndSettle(BACKSPACE);
    if (count(MASK) > maskCount) {
      throw this.#createError("Backspace did not erase the character that was typed as a test");
    }
  }

  /** Types `secret` up to its first character that is not a mask, and returns the remainder. */
  async #testEchoWithPrefix(secret: string): Promise<string> {
    const keys = [...secret];
    const prefix = keys.slice(0, keys.findIndex((key) => key !== " " && !MASK.test(key)) + 1);
    if (prefix.length === 0) return secret;
    const probe = this.#probe = { bytes: Buffer.from(prefix.at(-1)!), wasEchoed: false };
    try {
      await this.#testEcho(prefix, () => probe.wasEchoed);
    } finally {
      this.#probe = undefined;
    }
    return keys.slice(prefix.length).join("");
  }

  /** Types `keys`. Erases them and throws unless the program settles without displaying them. */
  async #testEcho(keys: string[], isDisplayed: () => boolean): Promise<void> {
    const isSettled = await this.#sendAndSettle(keys.join(""));
    if (isSettled && !isDisplayed()) return;
    const cause = isDisplayed() ? "shows what is typed" : "did not respond to a test character";
    await this.#sendAndSettle(BACKSPACE.repeat(keys.length));
    throw this.#createError(`the program ${cause}`);
  }

  async #sendAndSettle(keys: string): Promise<boolean> {
    await this.#send(keys);
    return (await this.#readiness.settle({ timeout: ECHO_TIMEOUT_MS })).state === "waiting";
  }

  #createError(cause: string, code: "exited" | "refused" = "refused"): SessionError {
    return new SessionError(code, `The secret was not sent: ${cause}.`, this.#terminal.snapshot());
  }
}

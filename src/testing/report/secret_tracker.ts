import type { LiveTerminal } from "../../terminal/live_terminal.ts";
import { classifyPrompt } from "../../terminal/prompt/classify_prompt.ts";
import { getCursorLine } from "../../terminal/prompt/cursor_line.ts";

/** Replaces a secret in messages and reports. */
export const REDACTED = "(hidden)";

/** Any part of a secret with this length is redacted, because the rest may be off the screen. */
const FRAGMENT_LENGTH = 6;
/** A shorter secret is redacted only as a whole word, since it would also match by chance. */
const MIN_SUBSTRING_LENGTH = 4;

/** The number of final rows in which the label of the current field is expected. */
const LABEL_ROW_COUNT = 3;

const SECRET_LABEL = /pass(?:word|phrase|code)|secret|token|\bpin\b|\bkey\b.{0,3}[:?]/i;
const MASK_CHARACTER = /[*•●▪]/g;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
/**
 * What may interrupt a secret in a message: line wraps, the borders of a box, the prefixes of
 * quoted rows and diff lines, and the style markers of a golden screen. The group matches anything
 * else.
 */
const LAYOUT_OR_CHARACTER = /«[^«»\n]{0,200}»|^[-+] (?=\|)|\\n|[\s|\u2500-\u259f]|([^])/gm;

/** One input of text. The flags are final once the next input or wait has ended. */
export interface TextInput {
  isSecret: boolean;
  /** The text appeared on the screen. */
  isShown: boolean;
}

/** Detects passwords in an app's input, however they are split into calls, and redacts them. */
export class SecretTracker {
  readonly #terminal: LiveTerminal;
  readonly #secrets = new Set<string>();
  readonly #fragments = new Set<string>();
  /** The secret that is being typed, with Backspace applied. */
  #partialSecret = "";
  /** The terminal's mode or the prompt shows that `#partialSecret` is a password. */
  #isCertain = false;
  /** The last input, whose effect on the screen has not been examined yet. */
  #pending: { input: TextInput; text: string; screenBefore: string } | undefined;

  constructor(terminal: LiveTerminal) {
    this.#terminal = terminal;
  }

  /**
   * Call this just before an input is sent.
   *
   * @param text The characters that it types, or a control character for a key that types none.
   * @param isPrivate The terminal will not echo it, or the caller says that it is a secret.
   */
  recordInput(text: string, isPrivate: boolean): TextInput {
    this.#classifyPending();
    const { kind } = classifyPrompt(getCursorLine(this.#terminal));
    // If the text includes its Enter, the screen never shows whether the program echoed it.
    const isAnswerToLabel = /\P{Cc}[\r\n]/u.test(text) && kind !== "shell" &&
      SECRET_LABEL.test(this.#terminal.snapshot(LABEL_ROW_COUNT).join("\n"));
    const isSecret = isPrivate || kind === "password" || isAnswerToLabel;
    const input = { isSecret, isShown: false };
    this.#pending = { input, text, screenBefore: this.#getScreenText() };
    return input;
  }

  /** Classifies the last input by the current screen. Call this before redacting. */
  flush(): void {
    this.#classifyPending();
    this.#addPartialSecret();
  }

  /** Returns `text` without the secrets. Its line breaks are preserved. */
  redact(text: string): string {
    if (this.#secrets.size === 0) return text;
    const { characters, offsets } = stripLayout(text);
    const isHidden = new Uint8Array(text.length);
    const hide = (start: number, length: number) => {
      for (const offset of offsets.slice(start, start + length)) isHidden[offset] = 1;
    };
    for (let start = 0; start < characters.length; start++) {
      const fragment = characters.slice(start, start + FRAGMENT_LENGTH);
      if (this.#fragments.has(fragment)) hide(start, FRAGMENT_LENGTH);
    }
    for (const secret of this.#secrets) {
      if (secret.length >= FRAGMENT_LENGTH) continue;
      for (let start = -1; (start = characters.indexOf(secret, start + 1)) >= 0;) {
        const neighbors = text.charAt(offsets[start] - 1) +
          text.charAt(offsets[start + secret.length - 1] + 1);
        const isChance = secret.length < MIN_SUBSTRING_LENGTH && WORD_CHARACTER.test(neighbors);
        if (!isChance) hide(start, secret.length);
      }
    }
    return text.replace(
      /[^]/g,
      (character, offset) => !isHidden[offset] ? character : isHidden[offset - 1] ? "" : REDACTED,
    );
  }

  /** Like `redact`, for the rows of a screen. A secret may span several. */
  redactLines(lines: string[]): string[] {
    if (lines.length === 0) return lines;
    // The start of a secret may have scrolled off, leaving less than a fragment in the first row.
    const { characters } = stripLayout(lines[0].slice(0, FRAGMENT_LENGTH));
    for (let length = 2; length <= characters.length; length++) {
      const start = characters.slice(0, length);
      if (this.#secrets.values().some((secret) => secret.endsWith(start))) this.#secrets.add(start);
    }
    return this.redact(lines.join("\n")).split("\n");
  }

  #classifyPending(): void {
    if (!this.#pending) return;
    const { input, text, screenBefore } = this.#pending;
    this.#pending = undefined;
    const isCertain = input.isSecret;
    const printable = text.replace(/\p{Cc}/gu, "").trim();
    const partial = this.#partialSecret;

    // A program in raw mode hides a password itself, so only the screen shows that it is one.
    if (printable) {
      const screen = this.#getScreenText();
      const countAdded = (pattern: string | RegExp) =>
        screen.split(pattern).length - screenBefore.split(pattern).length;
      const typedMaskCount = printable.split(MASK_CHARACTER).length - 1;
      const isMasked = countAdded(MASK_CHARACTER) > typedMaskCount;
      const isPrintedBack = partial !== "" && countAdded(partial + printable) > 0;
      const mayBeMask = partial !== "" && typedMaskCount > 0;
      input.isShown = countAdded(printable) > 0 && !isMasked && !isPrintedBack && !mayBeMask;
      input.isSecret ||= !input.isShown &&
        (partial !== "" || isMasked || SECRET_LABEL.test(screenBefore));
    } else input.isSecret ||= partial !== "";

    if (!input.isSecret) return this.#endSecret();
    for (const part of text.match(/\p{Cc}|\P{Cc}+/gu) ?? []) {
      this.#isCertain ||= isCertain;
      if (part === "\x7f") this.#partialSecret = this.#partialSecret.replace(/.$/u, "");
      else if (/\p{Cc}/u.test(part)) this.#endSecret();
      else this.#partialSecret += part;
    }
  }

  #endSecret(): void {
    this.#addPartialSecret();
    this.#partialSecret = "";
    this.#isCertain = false;
  }

  #addPartialSecret(): void {
    // A few unechoed keys are more often commands than a password.
    if (this.#partialSecret.length < (this.#isCertain ? 2 : MIN_SUBSTRING_LENGTH)) return;
    for (const form of [this.#partialSecret, JSON.stringify(this.#partialSecret).slice(1, -1)]) {
      const secret = stripLayout(form).characters;
      if (secret === "" || this.#secrets.has(secret)) continue;
      this.#secrets.add(secret);
      for (let end = FRAGMENT_LENGTH; end <= secret.length; end++) {
        this.#fragments.add(secret.slice(end - FRAGMENT_LENGTH, end));
      }
    }
  }

  #getScreenText(): string {
    return this.#terminal.snapshot().join("");
  }
}

/** Returns the characters of `text` that are not layout, and the offset of each in `text`. */
function stripLayout(text: string): { characters: string; offsets: number[] } {
  let characters = "";
  const offsets: number[] = [];
  for (const { 1: character, index } of text.matchAll(LAYOUT_OR_CHARACTER)) {
    if (!character) continue;
    characters += character;
    offsets.push(index);
  }
  return { characters, offsets };
}

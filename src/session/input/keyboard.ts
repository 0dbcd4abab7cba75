import { clock } from "../../base/clock.ts";
import { getShellName } from "../../base/shell_name.ts";
import type { Pty } from "../../pty/pty.ts";
import type { Readiness } from "../../readiness/readiness.ts";
import { encodeKey, encodeText } from "../../terminal/input/encode_key.ts";
import type { LiveTerminal } from "../../terminal/live_terminal.ts";
import { SessionError } from "../session_error.ts";

/** The delay between output and the check for keyboard modes that a program has left set. */
const STALE_CHECK_DELAY_MS = 50;

/** Encodes keys for the process that reads them, which may not have set the modes. */
export class Keyboard {
  readonly #pty: Pty;
  readonly #readiness: Readiness;
  readonly #terminal: LiveTerminal;
  #isCheckScheduled = false;

  constructor(pty: Pty, readiness: Readiness, terminal: LiveTerminal) {
    this.#pty = pty;
    this.#readiness = readiness;
    this.#terminal = terminal;
    // An attached terminal encodes its own keys, so it needs the reset before the next one.
    terminal.onChange(() => {
      if (this.#isCheckScheduled || !this.#mayBeStale()) return;
      this.#isCheckScheduled = true;
      clock.setTimeout(() => {
        this.#isCheckScheduled = false;
        this.#resetStaleModes();
      }, STALE_CHECK_DELAY_MS);
    });
  }

  /**
   * Encodes a key by name.
   *
   * @throws {SessionError} With the code `unsupported` if the modes cannot express the chord.
   */
  encodeKey(name: string): string {
    this.#resetStaleModes();
    const { modes } = this.#terminal;
    const legacy = encodeKey(name, { applicationCursorKeys: modes.applicationCursorKeys });
    const sequence = encodeKey(name, modes);
    if (legacy && (legacy === sequence || this.#isCanonical())) return legacy;
    if (sequence) return sequence;
    const summary =
      `Cannot press ${JSON.stringify(name)}: the program has not enabled a keyboard ` +
      "protocol that can express it.";
    throw new SessionError("unsupported", summary, this.#terminal.snapshot());
  }

  /** Encodes typed text, in which `\r` is the Enter key. */
  encodeText(text: string): string {
    this.#resetStaleModes();
    const encoded = encodeText(text, this.#terminal.modes);
    return encoded === text || this.#isCanonical() ? text : encoded;
  }

  /** In canonical mode the kernel handles Enter, Ctrl+C and erasing, and only as legacy bytes. */
  #isCanonical(): boolean {
    return this.#pty.getDiscipline()?.canonical ?? false;
  }

  /** Bracketed paste distinguishes a shell's line editor from a script that reads keys. */
  #mayBeStale(): boolean {
    const { kittyKeyboardFlags, modifyOtherKeys, bracketedPaste } = this.#terminal.modes;
    return bracketedPaste && (kittyKeyboardFlags > 0 || modifyOtherKeys > 0);
  }

  /** Resets the modes if a shell's line editor reads the keys. Only fish sets them for itself. */
  #resetStaleModes(): void {
    if (!this.#mayBeStale()) return;
    const shell = getShellName(this.#pty.getForegroundProgram()?.name ?? "");
    if (!shell || shell === "fish") return;
    const activity = this.#readiness.getActivity();
    if (activity.state === "reading" && activity.shell) this.#terminal.resetKeyboardModes();
  }
}

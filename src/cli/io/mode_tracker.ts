// deno-lint-ignore-file no-control-regex
import { SequenceBuffer } from "./sequence_buffer.ts";

const CSI = "\x1b[";

/** A sequence that may change a mode: CSI, keypad mode, G0 charset, RIS, OSC 8, or SO and SI. */
const MODE_SEQUENCE =
  /\x1b\[([<=>?]?)([\d:;]*)([hlmru]| q)|\x1b(?:[=>c]|\([0-~]|\]8;[^;\x07\x1b]*;[^\x07\x1b]?)|[\x0e\x0f]/g;

/** The modes that a terminal starts with set: no local echo, autowrap, autorepeat, and the cursor. */
const MODES_SET_BY_DEFAULT = new Set(["12", "?7", "?8", "?25"]);
const ALT_SCREEN_MODES = new Set(["?47", "?1047", "?1049"]);
/** Setting it saves the cursor, which leaves nothing to undo. */
const SAVE_CURSOR_MODE = "?1048";
/** Terminals implement about a hundred modes. The limit bounds memory on hostile output. */
const MAX_TRACKED_MODES = 1024;

/** The kitty keyboard protocol's state, of which each screen has its own. */
interface KeyboardStack {
  depth: number;
  /** Whether the flags below all pushed entries were changed. */
  isBaseModified: boolean;
}

/**
 * Follows the output that reaches the user's terminal, to undo the modes that it leaves changed. It
 * reads the sequences themselves, because that terminal may support modes that our emulator lacks.
 */
export class ModeTracker {
  readonly #buffer = new SequenceBuffer();
  /** The sequence that restores each changed mode. */
  readonly #resets = new Map<string, string>();
  /** The mode that switched to the alternate screen, while that is active. */
  #altScreenMode: string | undefined;
  #mainKeyboard = createKeyboardStack();
  #altKeyboard = createKeyboardStack();

  /** Records a chunk of output. */
  feed(chunk: Uint8Array): void {
    for (
      const [sequence, prefix, parameters, final] of this.#buffer.push(chunk).matchAll(
        MODE_SEQUENCE,
      )
    ) {
      if (final) this.#handleCsi(prefix, parameters, final);
      else this.#handleOther(sequence);
    }
  }

  /** Returns the sequences that restore every changed mode, or "" if none is changed. */
  getResetSequence(): string {
    const altKeyboardReset = formatKeyboardReset(this.#altKeyboard);
    const leaveAltScreen = this.#altScreenMode
      ? `${altKeyboardReset}${CSI}${this.#altScreenMode}l`
      : altKeyboardReset && `${CSI}?1049h${altKeyboardReset}${CSI}?1049l`;
    // Resetting origin mode moves the cursor, which leaving the alternate screen restores.
    const { "?6": resetOriginMode = "", ...resets } = Object.fromEntries(this.#resets);
    return resetOriginMode + leaveAltScreen + formatKeyboardReset(this.#mainKeyboard) +
      Object.values(resets).join("");
  }

  /** Returns the sequences that restore the kitty keyboard flags of the active screen. */
  getKeyboardReset(): string {
    return formatKeyboardReset(this.#activeKeyboard);
  }

  get #activeKeyboard(): KeyboardStack {
    return this.#altScreenMode ? this.#altKeyboard : this.#mainKeyboard;
  }

  #handleCsi(prefix: string, parameters: string, final: string): void {
    const isDefault = /^[0;]*$/.test(parameters);
    switch (prefix + final) {
      case "m": // SGR
        return this.#record("style", !isDefault, `${CSI}0m`);
      case "h": // SM, RM, DECSET and DECRST
      case "l":
      case "?h":
      case "?l":
        return parameters.split(";").forEach((mode) => this.#setMode(prefix + Number(mode), final));
      case "r": // DECSTBM moves the cursor, so the reset saves and restores it.
        return this.#record("margins", !isDefault, `\x1b7${CSI}r\x1b8`);
      case " q": // DECSCUSR
        return this.#record("cursorShape", !isDefault, `${CSI}0 q`);
      case ">m": { // XTMODKEYS, such as modifyOtherKeys
        const [resource, value] = parameters.split(";").map(Number);
        return this.#record(`>${resource}`, value > 0, `${CSI}>${resource}m`);
      }
      case ">u":
      case "<u":
      case "=u":
        return this.#updateKeyboard(prefix, parameters);
    }
  }

  #handleOther(sequence: string): void {
    if (sequence === "\x1bc") { // RIS
      this.#resets.clear();
      this.#altScreenMode = undefined;
      this.#mainKeyboard = createKeyboardStack();
      this.#altKeyboard = createKeyboardStack();
    } else if (sequence.length === 1) this.#record("shiftOut", sequence === "\x0e", "\x0f");
    else if (sequence[1] === "(") this.#record("charset", sequence[2] !== "B", "\x1b(B");
    else if (sequence[1] === "]") this.#record("link", !sequence.endsWith(";"), "\x1b]8;;\x1b\\");
    else this.#record("keypad", sequence[1] === "=", "\x1b>");
  }

  #setMode(mode: string, final: string): void {
    if (ALT_SCREEN_MODES.has(mode)) this.#altScreenMode = final === "h" ? mode : undefined;
    else if (mode !== SAVE_CURSOR_MODE && /^\??\d+$/.test(mode)) {
      const defaultFinal = MODES_SET_BY_DEFAULT.has(mode) ? "h" : "l";
      this.#record(mode, final !== defaultFinal, CSI + mode + defaultFinal);
    }
  }

  #updateKeyboard(operation: string, parameters: string): void {
    const stack = this.#activeKeyboard;
    if (operation === ">") stack.depth++;
    else if (operation === "<") {
      stack.depth = Math.max(stack.depth - (parseInt(parameters) || 1), 0);
    } else if (stack.depth === 0) stack.isBaseModified = !/^0?(;1?)?$/.test(parameters);
  }

  #record(mode: string, isChanged: boolean, reset: string): void {
    if (!isChanged) this.#resets.delete(mode);
    else if (this.#resets.size < MAX_TRACKED_MODES) this.#resets.set(mode, reset);
  }
}

function createKeyboardStack(): KeyboardStack {
  return { depth: 0, isBaseModified: false };
}

function formatKeyboardReset({ depth, isBaseModified }: KeyboardStack): string {
  return (depth > 0 ? `${CSI}<${depth}u` : "") + (isBaseModified ? `${CSI}=0;1u` : "");
}

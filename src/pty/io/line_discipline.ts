import type { Buffer } from "node:buffer";
import { os } from "../../../ffi/os.ts";

/** The decoded input settings of a terminal. A disabled control character is `NaN`. */
export interface LineDiscipline {
  /** The kernel buffers input until the end of a line. */
  canonical: boolean;
  echo: boolean;
  /** Backspace erases all the bytes of a character. */
  utf8: boolean;
  /** Flushes a partial line to the reader, or signals the end of input on an empty line. */
  eof: number;
  /** The kernel echoes `eof` as `os.eofEcho`. */
  echoesEof: boolean;
  /** The bytes that end or discard a canonical line. */
  lineEnds: number[];
  /** The bytes, such as Ctrl+C, that generate a signal and discard unread input. */
  signalKeys: number[];
  /** The bytes, such as Ctrl+S, that the kernel consumes without adding them to the line. */
  commandKeys: number[];
  /** Backspace. */
  erase: number;
  /** Ctrl+W. */
  eraseWord: number;
  /** Ctrl+V, which makes the next byte an ordinary character. */
  literalNext: number;
  /** The timeout of a raw read in ms, or `Infinity`. */
  readTimeout: number;
}

/** Decodes a `struct termios` with the layout of `system`. */
export function decodeTermios(termios: Buffer, system = os): LineDiscipline {
  const bits = system.termios;
  const inputFlags = termios.readInt32LE(bits.iflag);
  const localFlags = termios.readInt32LE(bits.lflag);
  const getKey = (index: number, enabled = 1) => {
    const byte = termios[bits.cc + index];
    return enabled && byte !== system._POSIX_VDISABLE ? byte : NaN;
  };
  const getKeys = (enabled: number, ...indexes: number[]) =>
    indexes.map((index) => getKey(index, enabled)).filter(Number.isInteger);

  const canonical = (localFlags & bits.ICANON) !== 0;
  const extended = localFlags & bits.IEXTEN;
  const signals = getKeys(localFlags & bits.ISIG, bits.VINTR, bits.VQUIT, bits.VSUSP);
  const signalKeys = localFlags & bits.NOFLSH ? [] : signals;
  const hasTimeout = !canonical && termios[bits.cc + bits.VMIN] === 0;
  const echoFlags = bits.ECHO | bits.ECHOCTL;
  return {
    canonical,
    echo: (localFlags & bits.ECHO) !== 0,
    utf8: (inputFlags & bits.IUTF8) !== 0,
    eof: getKey(bits.VEOF),
    echoesEof: system.eofEcho !== "" && (localFlags & echoFlags) === echoFlags,
    lineEnds: [
      ...inputFlags & bits.ICRNL ? [0x0a, 0x0d] : [0x0a],
      ...getKeys(1, bits.VEOF, bits.VEOL, bits.VKILL),
      ...getKeys(extended, bits.VEOL2),
      ...signalKeys,
    ],
    signalKeys,
    commandKeys: [
      ...getKeys(inputFlags & bits.IXON, bits.VSTART, bits.VSTOP),
      ...getKeys(extended && localFlags & bits.ECHO, bits.VREPRINT),
      ...signals,
    ],
    erase: getKey(bits.VERASE),
    eraseWord: getKey(bits.VWERASE, extended),
    literalNext: getKey(bits.VLNEXT, extended),
    readTimeout: hasTimeout ? termios[bits.cc + bits.VTIME] * 100 : Infinity,
  };
}

/** The bytes that the kernel's Ctrl+W treats as part of a word. */
const WORD_CHARACTER = /[\w\xc0-\xd6\xd8-\xf6\xf8-\xff]/;

/** A model of the line that the kernel buffers in canonical mode, and truncates if too long. */
export class CanonicalLine {
  #bytes: number[] = [];
  #isNextLiteral = false;

  /** Returns how many of `bytes` the kernel would accept before it drops one. */
  countAccepted(bytes: Uint8Array, discipline: LineDiscipline): number {
    if (!discipline.canonical || this.#bytes.length + bytes.length <= os.maxCanonicalLine) {
      return bytes.length;
    }
    const copy = new CanonicalLine();
    copy.#bytes = this.#bytes.slice();
    copy.#isNextLiteral = this.#isNextLiteral;
    return copy.append(bytes, discipline);
  }

  /** Records written `bytes`, and calls `onEof` for each EOF. Returns how many were accepted. */
  append(bytes: Uint8Array, discipline: LineDiscipline, onEof?: () => void): number {
    if (!discipline.canonical) {
      this.#clear();
      return bytes.length;
    }
    const { lineEnds, commandKeys, erase, eraseWord, literalNext } = discipline;
    const isSpecial = new Uint8Array(256);
    for (const key of [...lineEnds, ...commandKeys, erase, eraseWord, literalNext]) {
      isSpecial[key] = 1;
    }
    for (let index = 0; index < bytes.length; index++) {
      const byte = bytes[index];
      if (isSpecial[byte] && !this.#isNextLiteral) {
        if (byte === discipline.eof) onEof?.();
        this.#applyKey(byte, discipline);
      } else if (this.#bytes.length === os.maxCanonicalLine) return index;
      else {
        this.#bytes.push(byte);
        this.#isNextLiteral = false;
      }
    }
    return bytes.length;
  }

  #clear(): void {
    this.#bytes = [];
    this.#isNextLiteral = false;
  }

  #applyKey(key: number, { lineEnds, erase, eraseWord, literalNext, utf8 }: LineDiscipline): void {
    if (lineEnds.includes(key)) this.#clear();
    else if (key === literalNext) this.#isNextLiteral = true;
    else if (key === erase) {
      const start = this.#findLastCharacter(utf8);
      if (start >= 0) this.#bytes.length = start;
    } else if (key === eraseWord) {
      this.#eraseWhile(false, utf8);
      this.#eraseWhile(true, utf8);
    }
  }

  #eraseWhile(isWord: boolean, utf8: boolean): void {
    for (let start; (start = this.#findLastCharacter(utf8)) >= 0; this.#bytes.length = start) {
      if (WORD_CHARACTER.test(String.fromCharCode(this.#bytes[start])) !== isWord) return;
    }
  }

  /** Returns the index of the last character's first byte, or -1. */
  #findLastCharacter(utf8: boolean): number {
    return this.#bytes.findLastIndex((byte) => !utf8 || (byte & 0xc0) !== 0x80);
  }
}

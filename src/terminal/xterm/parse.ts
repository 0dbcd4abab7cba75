// The fast path in front of xterm's parser, which costs a table lookup and a call for each byte of
// a sequence. Text, line breaks and complete control sequences go directly to their handlers.
import { getCharacterLength, readCharacter } from "../utf8.ts";
import { recordInvisible } from "./as_written.ts";
import { STRING_STARTS } from "./control_strings.ts";
import { GROUND } from "./internals.ts";
import type { EmulatorState } from "./state.ts";
import { csi, readParams } from "./params.ts";
import { print } from "./sequences/print.ts";
import { runCsi } from "./sequences/table.ts";

const [TAB, LF, CR, CAN, ESC] = [0x09, 0x0a, 0x0d, 0x18, 0x1b];
const [LEFT_PAREN, QUESTION_MARK, LETTER_B, LEFT_BRACKET, SGR] = [0x28, 0x3f, 0x42, 0x5b, 0x6d];
/** The bytes after `ESC` that start a control string, and the 0 that follows the input. */
const STOP_BYTES = new Set([...`${STRING_STARTS}\0`].map((char) => char.charCodeAt(0)));
/** The most characters that are stored of an incomplete sequence. */
const MAX_SEQUENCE_LENGTH = 256;
const BYTE_ORDER_MARK = 0xfeff;
/** One bit for each of the C0 controls NUL to ACK, DLE to ETB, EM, and FS to US. */
const IGNORED_CONTROLS = 0xf2ff007f;
const SLICE_BYTES = 16 * 1024;

// Shared by all emulators: none runs a caller's code while it parses.
const bytes = new Uint8Array(SLICE_BYTES + 1);
const slice = bytes.subarray(0, SLICE_BYTES);
const codes = new Uint32Array(SLICE_BYTES);
const encoder = new TextEncoder();

/** Emulates output that has no control string and no incomplete character. */
export function parseText(state: EmulatorState, text: string): void {
  while (text) {
    const { read, written } = encoder.encodeInto(text, slice);
    // An ESC stays with the byte after it.
    const deferred = read < text.length && bytes[written - 1] === ESC ? 1 : 0;
    parse(state, written - deferred, false);
    text = text.slice(read - deferred);
  }
}

/** Emulates UTF-8 up to a possible control string or an invalid character. Returns its length. */
export function parseBytes(state: EmulatorState, data: Uint8Array): number {
  const length = Math.min(data.length, SLICE_BYTES);
  bytes.set(length < data.length ? data.subarray(0, length) : data);
  const parsedLength = parse(state, length, true);
  return parsedLength > 0 && length < data.length
    ? parsedLength + parseBytes(state, data.subarray(parsedLength))
    : parsedLength;
}

function parse(state: EmulatorState, end: number, mayHaveStrings: boolean): number {
  bytes[end] = 0;
  let at = 0;
  let length = 0;
  let hasControls = false;
  while (at < end) {
    let byte = bytes[at];
    for (; byte >= 0x20 && byte < 0x7f; byte = bytes[++at]) codes[length++] = byte;
    if (at === end) break;
    if (byte >= 0x80) {
      const code = readCharacter(bytes, at);
      if (code < 0) break;
      at += getCharacterLength(byte);
      // In UTF-8 a C1 control is nearly always mojibake, and some would hide the text after them.
      if (code < 0xa0) continue;
      if (code !== BYTE_ORDER_MARK) codes[length++] = code;
      else {
        if (length > 0) flushCodes(state, length, hasControls);
        length = 0;
        if (state.parser.currentState === GROUND) recordInvisible(state, "\ufeff");
      }
    } else if (isIgnoredControl(byte)) {
      if (length > 0) flushCodes(state, length, hasControls);
      length = 0;
      const start = at;
      while (at < end && isIgnoredControl(bytes[at])) at++;
      if (state.parser.currentState !== GROUND) continue;
      state.parser.precedingJoinState = 0;
      recordInvisible(state, String.fromCharCode(...bytes.subarray(start, at)));
    } else {
      const kind = byte === ESC ? bytes[at + 1] : -1;
      if (
        kind === LEFT_BRACKET || kind === LEFT_PAREN || byte === CR || byte === LF || byte === TAB
      ) {
        if (length > 0) flushCodes(state, length, hasControls);
        length = 0;
        hasControls = false;
        const next = kind === LEFT_BRACKET
          ? runWholeCsi(state, at + 2)
          : runShortSequence(state, at);
        if (next > 0) {
          state.parser.precedingJoinState = 0;
          at = next;
          continue;
        }
      } else if (mayHaveStrings && STOP_BYTES.has(kind)) break;
      // xterm's parser must never enter a control string, as it would at `ESC`, a control and `]`.
      codes[length++] = byte === ESC && (kind < 0x20 || kind > 0x7e) ? CAN : byte;
      at++;
      hasControls = true;
    }
  }
  if (length > 0) flushCodes(state, length, hasControls);
  return at;
}

/** Whether a terminal does nothing for this control character, which is thus part of the text. */
function isIgnoredControl(byte: number): boolean {
  return byte === 0x7f || byte < 0x20 && (IGNORED_CONTROLS >> byte & 1) === 1;
}

function flushCodes(state: EmulatorState, length: number, hasControls: boolean): void {
  const { parser } = state;
  if (!hasControls && parser.currentState === GROUND) return print(state, codes, 0, length);
  // xterm's handlers do not report the rows that they change.
  if (parser.currentState !== GROUND || codes.lastIndexOf(ESC, length - 1) >= 0) {
    state.markAllDirty();
  }
  parser.parse(codes, length);
  if (parser.currentState !== GROUND) storeIncomplete(state, length);
}

/** Stores the incomplete sequence at the end of `codes`, without its controls, which have run. */
function storeIncomplete(state: EmulatorState, length: number): void {
  const start = codes.lastIndexOf(ESC, length - 1);
  const added = codes.subarray(start + 1, Math.min(length, start + MAX_SEQUENCE_LENGTH));
  state.incompleteSequence = ((start < 0 ? state.incompleteSequence : "\x1b") +
    String.fromCodePoint(...added).replace(/\p{Cc}/gu, "")).slice(0, MAX_SEQUENCE_LENGTH);
}

/** Returns the index after the sequence, or 0 if xterm's parser must handle it. */
function runWholeCsi(state: EmulatorState, start: number): number {
  const prefix = bytes[start] === QUESTION_MARK ? QUESTION_MARK : 0;
  const end = readParams(bytes, prefix ? start + 1 : start);
  const id = prefix << 8 | bytes[end];
  if (bytes[end] < 0x40 || bytes[end] > 0x7e || csi.hasColon && id !== SGR) return 0;
  if (!runCsi(state, id, csi)) return 0;
  state.parser.currentState = GROUND;
  return end + 1;
}

/** Like `runWholeCsi`, for CR, LF, HT and `ESC ( B`. */
function runShortSequence({ parser, core }: EmulatorState, at: number): number {
  if (parser.currentState !== GROUND) return 0;
  if (bytes[at] === ESC) {
    // Curses programs select ASCII at each change of style, when it is nearly always selected.
    return bytes[at + 2] === LETTER_B && !core._charsetService._charsets[0] ? at + 3 : 0;
  }
  parser._executeHandlers[bytes[at]]();
  return at + 1;
}

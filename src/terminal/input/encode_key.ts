// Key names, and their encoding in the three keyboard protocols: the legacy encoding, xterm's
// modifyOtherKeys, and the kitty keyboard protocol.
import { checkString, createArgumentError } from "../../base/checks.ts";
import { findClosestName } from "../../base/closest_name.ts";
import type { TerminalModes } from "../types.ts";

/** The modes that select the encoding of a key. An absent mode is off. */
export type KeyModes = Partial<
  Pick<TerminalModes, "applicationCursorKeys" | "kittyKeyboardFlags" | "modifyOtherKeys">
>;

/** A key that has no character: `CSI number ; modifiers final`. */
interface FunctionKey {
  number: number;
  final: string;
  isCursorKey?: true;
}

/** A key, which is a character or a function key, and the bit mask of its modifiers. */
export interface Chord {
  key: string | FunctionKey;
  modifiers: number;
}

const [SHIFT, ALT, CTRL, SUPER] = [1, 2, 4, 8];
const MODIFIER_BITS = new Map(
  Object.entries({
    "shift s": SHIFT,
    "alt option meta a m": ALT,
    "ctrl control ctl c": CTRL,
    "super cmd command win": SUPER,
  }).flatMap(([names, bit]) => names.split(" ").map((name) => [name, bit] as const)),
);

/** The progressive enhancement flags of the kitty keyboard protocol. */
const DISAMBIGUATE = 1;
const REPORT_EVENTS = 2;
const REPORT_ALTERNATES = 4;
const REPORT_ALL_KEYS = 8;
const REPORT_TEXT = 16;
const RELEASE_EVENT = ":3";

const KEYS: Record<string, Chord["key"]> = {
  Enter: "\r",
  Tab: "\t",
  Escape: "\x1b",
  Backspace: "\x7f",
  Space: " ",
  Up: { number: 1, final: "A", isCursorKey: true },
  Down: { number: 1, final: "B", isCursorKey: true },
  Right: { number: 1, final: "C", isCursorKey: true },
  Left: { number: 1, final: "D", isCursorKey: true },
  End: { number: 1, final: "F", isCursorKey: true },
  Home: { number: 1, final: "H", isCursorKey: true },
  Insert: { number: 2, final: "~" },
  Delete: { number: 3, final: "~" },
  PageUp: { number: 5, final: "~" },
  PageDown: { number: 6, final: "~" },
};
for (const [index, final] of [..."PQRS"].entries()) KEYS[`F${index + 1}`] = { number: 1, final };
for (const [index, number] of [15, 17, 18, 19, 20, 21, 23, 24].entries()) {
  KEYS[`F${index + 5}`] = { number, final: "~" };
}
/** `CSI 1 ; modifiers R` is also a cursor position report, so kitty has another code for F3. */
const KITTY_F3: FunctionKey = { number: 13, final: "~" };

const ALIASES: Record<string, string> = {
  ...Object.fromEntries(Object.keys(KEYS).map((name) => [name.toLowerCase(), name])),
  return: "Enter",
  ret: "Enter",
  cr: "Enter",
  esc: "Escape",
  bs: "Backspace",
  bspace: "Backspace",
  spacebar: "Space",
  ins: "Insert",
  del: "Delete",
  pgup: "PageUp",
  ppage: "PageUp",
  pgdn: "PageDown",
  pgdown: "PageDown",
  npage: "PageDown",
};

/** The symbol keys of the US layout, and the character that each produces with Shift. */
const UNSHIFTED_SYMBOLS = "`1234567890-=[]\\;',./";
const SHIFTED_SYMBOLS = '~!@#$%^&*()_+{}|:"<>?';

/**
 * Parses a key name.
 *
 * @param name A name such as `Enter`, `ctrl+c`, `C-c`, `^C`, `ArrowUp`, `Shift+Tab` or `q`.
 * @throws {TypeError} If `name` is unknown. The message suggests a close name, if any.
 */
export function parseKey(name: string): Chord {
  checkString("key", name);
  const { modifiers, keyName } = splitModifiers(name);
  if ([...keyName].length === 1) {
    const key = [...keyName.toLowerCase()].length === 1 ? keyName.toLowerCase() : keyName;
    // After a modifier, as in "Alt+F", a capital letter only names the key.
    if (modifiers || key === keyName) return { key, modifiers };
    return applyShift(key) === keyName ? { key, modifiers: SHIFT } : { key: keyName, modifiers };
  }
  const alias = keyName.toLowerCase().replace(/[ _-]|arrow/g, "");
  if (Object.hasOwn(ALIASES, alias)) return { key: KEYS[ALIASES[alias]], modifiers };
  const suggestion = suggestKeyName(alias);
  const hint = suggestion
    ? `Did you mean "${name.slice(0, name.length - keyName.length)}${suggestion}"? `
    : "";
  throw createArgumentError(
    `Unknown key ${JSON.stringify(name.slice(0, 40))}. ${hint}Text is typed, not pressed.`,
  );
}

/**
 * Encodes a key press, followed by its release if the program has requested that event.
 *
 * @param name A key name, as for {@link parseKey}.
 * @param modes The program's modes. The default is the legacy encoding.
 * @returns The sequence, or `undefined` if `modes` cannot express the chord.
 * @throws {TypeError} If `name` is unknown.
 */
export function encodeKey(name: string, modes: KeyModes = {}): string | undefined {
  const chord = parseKey(name);
  const { applicationCursorKeys = false, kittyKeyboardFlags = 0, modifyOtherKeys = 0 } = modes;
  const legacy = encodeLegacy(chord, applicationCursorKeys);
  if (kittyKeyboardFlags) return encodeKitty(chord, kittyKeyboardFlags, legacy);
  return modifyOtherKeys ? encodeOtherKey(chord, modifyOtherKeys, legacy) : legacy;
}

/**
 * Encodes typed text. It is unchanged unless the program has requested every key as an escape
 * sequence. Characters that are on no US key are always sent as text, as an input method does.
 */
export function encodeText(text: string, modes: KeyModes): string {
  if (!((modes.kittyKeyboardFlags ?? 0) & REPORT_ALL_KEYS)) return text;
  return text.replace(/[\t\r -~]/g, (character) => encodeKey(character, modes)!);
}

function splitModifiers(name: string): { modifiers: number; keyName: string } {
  if (/^\^.$/.test(name)) return { modifiers: CTRL, keyName: name[1] };
  for (let modifiers = 0, keyName = name;;) {
    const [prefix, word = ""] = /^([a-z]+)(?: ?\+ ?|-| )(?=.)/i.exec(keyName) ?? [];
    const bit = MODIFIER_BITS.get(word.toLowerCase());
    if (!bit || modifiers & bit) return { modifiers, keyName };
    modifiers |= bit;
    keyName = keyName.slice(prefix!.length);
  }
}

function suggestKeyName(name: string): string | undefined {
  const [prefix, word, key] = /^([a-z]{3,8})\+(.{1,12})$/.exec(name) ?? [];
  if (prefix) return findClosestName(word, ["ctrl", "alt", "shift", "super"])?.concat("+", key);
  const alias = findClosestName(name, Object.keys(ALIASES));
  return alias && ALIASES[alias];
}

/** Returns the character that `key` produces with Shift, or `undefined` if Shift has no effect. */
function applyShift(key: string): string | undefined {
  if (SHIFTED_SYMBOLS.includes(key)) return key;
  const shifted = SHIFTED_SYMBOLS[UNSHIFTED_SYMBOLS.indexOf(key)] ?? key.toUpperCase();
  return shifted !== key && [...shifted].length === 1 ? shifted : undefined;
}

/** Returns the control character for Ctrl and `character`, or `undefined` if there is none. */
function applyCtrl(character: string): string | undefined {
  if (/^[@[-_a-z ]$/.test(character)) return String.fromCharCode(character.charCodeAt(0) & 0x1f);
  return "\0\x1b\x1c\x1d\x1e\x1f\x7f\x1f\x1f\x7f\b"["2345678/-?\x7f".indexOf(character)];
}

/** Returns the text that a chord inserts, or `undefined` if it inserts none. */
function getText({ key, modifiers }: Chord): string | undefined {
  if (typeof key !== "string" || /\p{Cc}/u.test(key) || modifiers & ~SHIFT) return undefined;
  return modifiers ? applyShift(key) : key;
}

/** Returns `undefined` if the encoding would drop one of the modifiers. */
function encodeLegacy(
  { key, modifiers }: Chord,
  applicationCursorKeys: boolean,
): string | undefined {
  if (modifiers & SUPER) return undefined;
  if (typeof key !== "string") {
    if (modifiers) return `\x1b[${key.number};${modifiers + 1}${key.final}`;
    if (key.final === "~") return `\x1b[${key.number}~`;
    return `\x1b${key.isCursorKey && !applicationCursorKeys ? "[" : "O"}${key.final}`;
  }
  let text: string | undefined = key;
  if (modifiers & SHIFT) text = key === "\t" ? "\x1b[Z" : applyShift(key);
  if (text && modifiers & CTRL) text = applyCtrl(text);
  return text && modifiers & ALT ? `\x1b${text}` : text;
}

/** modifyOtherKeys. Level 1 keeps every legacy sequence, and level 2 only those of Shift. */
function encodeOtherKey(
  { key, modifiers }: Chord,
  level: number,
  legacy: string | undefined,
): string | undefined {
  if (typeof key !== "string" || modifiers & SUPER) return legacy;
  if (legacy && (level === 1 || !(modifiers & ~SHIFT))) return legacy;
  const character = modifiers & SHIFT ? applyShift(key) ?? key : key;
  return `\x1b[27;${modifiers + 1};${character.codePointAt(0)}~`;
}

function encodeKitty(chord: Chord, flags: number, legacy: string | undefined): string {
  const reportsAllKeys = flags & REPORT_ALL_KEYS;
  // Enter, Tab and Backspace keep their bytes, so that a user can still type `reset`. So does a
  // control character that is given as such, since it is on no key.
  const isControl = typeof chord.key === "string" && /\p{Cc}/u.test(chord.key);
  const isEscape = chord.key === "\x1b";
  if (isControl && !isEscape && !chord.modifiers && !reportsAllKeys) return legacy!;
  const keepsLegacy = !reportsAllKeys && (getText(chord) || !(flags & DISAMBIGUATE));
  const press = keepsLegacy && legacy || formatKittyEvent(chord, flags, "");
  return flags & REPORT_EVENTS ? press + formatKittyEvent(chord, flags, RELEASE_EVENT) : press;
}

/** `CSI code:shifted ; modifiers:event ; text final`, without the fields that have defaults. */
function formatKittyEvent(chord: Chord, flags: number, eventType: string): string {
  const { key, modifiers } = chord;
  const modifierField = modifiers || eventType ? `${modifiers + 1}${eventType}` : "";
  if (typeof key !== "string") {
    const { number, final } = key === KEYS.F3 ? KITTY_F3 : key;
    return `\x1b[${
      modifierField ? `${number};${modifierField}` : number > 1 ? number : ""
    }${final}`;
  }
  const shifted = flags & REPORT_ALTERNATES && modifiers & SHIFT ? applyShift(key) : undefined;
  const alternate = shifted && shifted !== key ? `:${shifted.codePointAt(0)}` : "";
  const text = flags & REPORT_TEXT && !eventType ? getText(chord)?.codePointAt(0) ?? "" : "";
  return `\x1b[${`${key.codePointAt(0)}${alternate};${modifierField};${text}`.replace(/;+$/, "")}u`;
}

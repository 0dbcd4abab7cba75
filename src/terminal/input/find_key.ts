// deno-lint-ignore-file no-control-regex
import { encodeKey } from "./encode_key.ts";

/** A kitty key event that is not a release: its key code, its modifiers and its final byte. */
const KITTY_PRESS = /\x1b\[(\d+)[\d:]*(?:;(\d*)(?::[12])?(?:;[\d:]*)?)?([A-Zu~])/g;
/** The modifier bits below Caps Lock and Num Lock, which do not change what a chord means. */
const CHORD_MODIFIERS = 0b111111;

/**
 * Finds a key in the input from a real terminal, which may use any keyboard protocol.
 *
 * @param input The bytes that the terminal has sent.
 * @param name A key name, as for `parseKey`.
 * @returns The offset of the first press of that key, or -1.
 */
export function findKey(input: Uint8Array, name: string): number {
  const toByteString = (bytes: Uint8Array) => new TextDecoder("latin1").decode(bytes);
  const text = toByteString(input);
  const offsets = [{}, { applicationCursorKeys: true }, { modifyOtherKeys: 2 } as const]
    .flatMap((modes) => encodeKey(name, modes) ?? [])
    .map((sequence) => text.indexOf(toByteString(new TextEncoder().encode(sequence))));
  const kittySequence = encodeKey(name, { kittyKeyboardFlags: 8 });
  for (const { 1: code, 2: modifierField, 3: final, index } of text.matchAll(KITTY_PRESS)) {
    const modifiers = (Number(modifierField) || 1) - 1 & CHORD_MODIFIERS;
    const normalized = `\x1b[${code}${modifiers ? `;${modifiers + 1}` : ""}${final}`;
    if (normalized === kittySequence) offsets.push(index);
  }
  return offsets.filter((offset) => offset >= 0).sort((a, b) => a - b)[0] ?? -1;
}

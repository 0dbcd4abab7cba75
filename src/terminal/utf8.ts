// Decodes UTF-8 one character at a time, for loops that scan output without creating a string.

/** Returns the byte length of a character, which is the count of leading 1 bits in `lead`. */
export const getCharacterLength = (lead: number): number => Math.clz32(~lead << 24);

/** Returns the code point of the multi-byte character at index `at`, or -1 if it is invalid. */
export function readCharacter(bytes: Uint8Array, at: number): number {
  const lead = bytes[at];
  // The result fits in six bits only for a continuation byte.
  const second = bytes[at + 1] ^ 0x80;
  if (lead < 0xc2 || lead > 0xf4 || second > 0x3f) return -1;
  if (lead < 0xe0) return (lead & 0x1f) << 6 | second;
  const third = bytes[at + 2] ^ 0x80;
  if (third > 0x3f) return -1;
  let code = (lead & 0x0f) << 12 | second << 6 | third;
  if (lead < 0xf0) return code < 0x800 || code >= 0xd800 && code <= 0xdfff ? -1 : code;
  const fourth = bytes[at + 3] ^ 0x80;
  code = code << 6 | fourth;
  return fourth > 0x3f || code < 0x10000 || code > 0x10ffff ? -1 : code;
}

/** Returns `length` without the bytes of an incomplete character at the end. */
export function getCompleteLength(bytes: Uint8Array, length = bytes.length): number {
  for (let back = 1; back <= 3 && back <= length && bytes[length - back] >= 0x80; back++) {
    const needed = getCharacterLength(bytes[length - back]);
    if (needed > 1) return needed > back ? length - back : length;
  }
  return length;
}

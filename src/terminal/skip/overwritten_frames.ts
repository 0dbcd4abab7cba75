// Finds the frames of a progress bar that a later frame overwrites, so that only their pen matters.
import { getClusterWidth, getJoinState, startsCell } from "../screen/char_width.ts";
import { getCharacterLength, readCharacter } from "../utf8.ts";
import { csi, readParams } from "../xterm/emulator.ts";

/** A line of a log is shorter than this, and is not searched for frames that start with CHA. */
const MIN_SEARCHED_LINE_BYTES = 512;
const [LF, CR, ESC, LEFT_PAREN, LEFT_BRACKET] = [0x0a, 0x0d, 0x1b, 0x28, 0x5b];
/** Final bytes. */
const [CHA, EL, SGR] = [0x47, 0x4b, 0x6d];

/** The ranges of frames that a later frame on their row covers. A frame starts at column 0. */
export function findOverwrittenFrames(
  bytes: Uint8Array,
  start: number,
  end: number,
  cols: number,
): [start: number, end: number][] {
  const { starts, extents } = measureFrames(bytes.subarray(0, end), start, cols);
  const ranges: [number, number][] = [];
  let covered = -1;
  // One covered frame is emulated, so that the row records that it was overwritten.
  let isOverwriteRecorded = false;
  for (let index = starts.length - 1; index >= 0; index--) {
    const extent = extents[index];
    if (extent < 0 || extent > covered) [covered, isOverwriteRecorded] = [extent, false];
    else if (!isOverwriteRecorded) isOverwriteRecorded = extent > 0;
    else if (ranges.at(-1)?.[0] === starts[index + 1]) ranges.at(-1)![0] = starts[index];
    else ranges.push([starts[index], starts[index + 1]]);
  }
  return ranges.reverse();
}

/**
 * Returns the start index of each frame, and the number of cells that it overwrites. That is
 * `cols + 1` if it erases the rest of the row, `cols + 2` if that also clears the row's soft wrap,
 * and -1 if the frame has any other effect.
 */
function measureFrames(
  bytes: Uint8Array,
  start: number,
  cols: number,
): { starts: number[]; extents: number[] } {
  const end = bytes.length;
  const [starts, extents]: number[][] = [[start], []];
  // A width above `cols` means another effect. The column of the first frame is unknown.
  const unknownWidth = cols + 1;
  let width = unknownWidth;
  let erased = 0;
  let nextReturn = start;
  for (let at = start; at < end;) {
    const from = at;
    const byte = bytes[at++];
    let isReturn = byte === CR;
    if (byte === LF) {
      width = unknownWidth;
      if (nextReturn >= 0 && nextReturn < at) nextReturn = bytes.indexOf(CR, at);
      if (nextReturn >= 0 && nextReturn - at < MIN_SEARCHED_LINE_BYTES) at = nextReturn;
    } else if (byte === ESC && bytes[at] === LEFT_BRACKET) {
      at = readParams(bytes, at + 1);
      const final = bytes[at++];
      const mode = csi.hasColon ? -1 : csi.params[0];
      if (final === CHA && (mode === 0 || mode === 1)) isReturn = true;
      else if (final === EL && (mode === 0 || mode === 2)) {
        erased = Math.max(erased, cols + (mode === 2 || width === 0 ? 2 : 1));
      } else if (final !== SGR) width = unknownWidth;
    } else if (byte === ESC && bytes[at] === LEFT_PAREN) at += 2;
    else if (width > cols && !isReturn) {
      while (at < end && bytes[at] !== CR && bytes[at] !== ESC) at++;
    } else if (byte >= 0x20 && byte < 0x7f) width++;
    else if (byte >= 0x80) {
      const code = readCharacter(bytes, from);
      if (code < 0xa0 || !startsCell(getJoinState(code))) width = unknownWidth;
      else {
        // A bar is mostly one repeated character.
        const length = getCharacterLength(byte);
        at = from + length;
        while (at < end && bytes[at] === bytes[at - length]) at++;
        const count = (at - from) / length | 0;
        at = from + count * length;
        width += count * getClusterWidth(getJoinState(code));
      }
    } else if (!isReturn) width = unknownWidth;
    if (!isReturn) continue;
    extents.push(width > cols ? -1 : erased || width);
    starts.push(from);
    width = erased = 0;
  }
  extents.push(width > cols ? -1 : erased || width);
  return { starts, extents };
}

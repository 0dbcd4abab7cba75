// Selects the part of a long text to omit, so that its start and its end fit a character limit.

/** The fraction of the limit that goes to the start. The end of an output is more informative. */
const HEAD_FRACTION = 1 / 4;
/** The maximum distance by which a boundary moves to fall between lines. */
const MAX_BOUNDARY_SHIFT_CHARS = 1000;

/** A half-open range of string indexes. */
export interface TextRange {
  /** The index of the first character. */
  start: number;
  /** The index after the last character. */
  end: number;
}

/**
 * Finds the range to omit from the middle of a text.
 *
 * @param maxChars The maximum number of characters to keep.
 * @returns The range, or `undefined` if the whole text fits.
 */
export function findOmittedRange(text: string, maxChars: number): TextRange | undefined {
  if (text.length <= maxChars) return undefined;
  const headLength = Math.floor(maxChars * HEAD_FRACTION);
  return {
    start: findLineBoundary(text, headLength, 0),
    end: findLineBoundary(text, text.length - (maxChars - headLength), text.length),
  };
}

/**
 * Finds the nearest start of a line from `index` towards `bound`, which is exclusive. In a long line
 * it returns `index`, moved towards `bound` if it would split a surrogate pair.
 */
export function findLineBoundary(text: string, index: number, bound: number): number {
  const step = Math.sign(bound - index);
  for (
    let at = index;
    at !== bound && Math.abs(at - index) < MAX_BOUNDARY_SHIFT_CHARS;
    at += step
  ) {
    if (text[at - 1] === "\n") return at;
  }
  return text.codePointAt(index - 1)! > 0xffff ? index + step : index;
}

/** The fields of a shell command's result that `maxChars` affects. */
interface ResultText {
  output: string;
  background?: string;
  truncated: boolean;
  omitted?: { index: number; characters: number };
}

/**
 * Applies the option `maxChars` of `exec` to a result, for local and remote shells.
 *
 * @param index The index of the record that has the whole output, if one has.
 */
export function shortenResult(result: ResultText, maxChars?: number, index?: number): ResultText {
  const output = shortenText(result.output, maxChars, index);
  const background = shortenText(result.background ?? "", maxChars);
  const characters = output.omittedCount;
  return {
    output: output.text,
    ...background.text && { background: background.text },
    truncated: result.truncated || background.omittedCount > 0 ||
      (characters > 0 && index === undefined),
    ...characters > 0 && index !== undefined && { omitted: { index, characters } },
  };
}

/**
 * Replaces the middle of a text that exceeds `maxChars` with a notice, which counts towards the limit.
 *
 * @param index The index of the record that has the whole text, if one has.
 */
function shortenText(
  text: string,
  maxChars = 0,
  index?: number,
): { text: string; omittedCount: number } {
  if (maxChars === 0 || text.length <= maxChars) return { text, omittedCount: 0 };
  const hint = index === undefined ? "" : `; see getCommandOutput(${index})`;
  const formatNotice = (count: number) => `\n[${count} characters omitted${hint}]\n`;
  const noticeLength = formatNotice(text.length).length;
  const hasNotice = noticeLength < maxChars;
  const { start, end } = findOmittedRange(text, maxChars - (hasNotice ? noticeLength : 1))!;
  const head = text.slice(0, start).replace(/\n$/, "");
  const notice = hasNotice ? formatNotice(end - start) : "\n";
  return {
    text: (head ? head + notice : notice.slice(1)) + text.slice(end),
    omittedCount: end - start,
  };
}

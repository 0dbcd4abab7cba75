import type { Span } from "../types.ts";
import { hasJoinedClusters, splitClusters } from "./clusters.ts";
import { formatLinkChange, formatSgrCodes } from "./sgr.ts";

/** Matches all but the characters that are one column wide in every terminal. */
const AMBIGUOUS_WIDTH = /[^ -\u02ff\u0370-\u0482\u2500-\u25fc\u2800-\u28ff]/;

/**
 * Returns the sequences that draw spans on the cursor's row. Terminals disagree on widths, so the
 * column is set after each character that may be wide.
 *
 * @param spans The spans to draw.
 * @param col The cursor's column.
 * @returns Output that starts and ends in the default style, with no link and mode 2027 off.
 */
export function paintRow(spans: readonly Span[], col = 0): string {
  let painted = "";
  let activeCodes = "";
  spans.forEach((span, index) => {
    const previous: Span | undefined = spans[index - 1];
    const codes = formatSgrCodes(span);
    if (codes !== activeCodes) painted += `\x1b[0${activeCodes = codes}m`;
    painted += formatLinkChange(previous?.link, span.link);
    if (previous && AMBIGUOUS_WIDTH.test(previous.text)) painted += `\x1b[${col + 1}G`;
    painted += AMBIGUOUS_WIDTH.test(span.text) ? pinColumns(span, col) : span.text;
    col += span.width;
  });
  return painted + formatLinkChange(spans.at(-1)?.link, undefined) + (activeCodes && "\x1b[0m");
}

function pinColumns({ text, width }: Span, col: number): string {
  const pinned = splitClusters(text, width).map((cell, index, cells) => {
    col += cell.width;
    const isPinned = index + 1 < cells.length && AMBIGUOUS_WIDTH.test(cell.text);
    return isPinned ? `${cell.text}\x1b[${col + 1}G` : cell.text;
  }).join("");
  return hasJoinedClusters(text, width) ? `\x1b[?2027h${pinned}\x1b[?2027l` : pinned;
}

import { getClusterWidth, getNextJoinState, isJoined } from "./char_width.ts";

/** The text of one cell, and its width in columns. */
interface Cluster {
  text: string;
  width: number;
}

/**
 * Splits text without control characters into terminal cells. `width` is that of the text's span,
 * and determines whether it was written in mode 2027, which joins grapheme clusters.
 */
export function splitClusters(text: string, width?: number): Cluster[] {
  // If both modes give `width`, they differ only in flag emoji, which are best drawn whole.
  const joined = splitCells(text, true);
  return sumWidths(joined) === width ? joined : splitCells(text, false);
}

/** Whether a span's text would have had another width outside mode 2027. */
export function hasJoinedClusters(text: string, width: number): boolean {
  return sumWidths(splitCells(text, false)) !== width;
}

const sumWidths = (cells: Cluster[]): number => cells.reduce((sum, { width }) => sum + width, 0);

function splitCells(text: string, joinsClusters: boolean): Cluster[] {
  const cells: Cluster[] = [];
  let state = 0;
  for (const char of text) {
    state = getNextJoinState(char.codePointAt(0)!, state, joinsClusters);
    const start = isJoined(state) && cells.pop()?.text || "";
    cells.push({ text: start + char, width: getClusterWidth(state) || 1 });
  }
  return cells;
}

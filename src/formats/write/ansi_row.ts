import { formatLinkChange, formatSgrCodes } from "../../terminal/screen/sgr.ts";
import type { Span } from "../../terminal/types.ts";

/**
 * Formats one row as text with SGR and OSC 8 sequences, for code that repaints single rows.
 *
 * @param spans The row's styled runs.
 * @returns Text that starts and ends in the default style, without a newline.
 */
export function ansiRow(spans: readonly Span[]): string {
  let row = "";
  let styled = false;
  let link: string | undefined;
  for (const span of spans) {
    const codes = formatSgrCodes(span);
    if (codes || styled) row += `\x1b[0${codes}m`;
    styled = codes !== "";
    row += formatLinkChange(link, span.link) + span.text;
    link = span.link;
  }
  row += formatLinkChange(link, undefined);
  return styled ? `${row}\x1b[0m` : row;
}

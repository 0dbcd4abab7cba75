import { parseSafeUrl } from "../../../formats/write/html_row.ts";
import { getElement, setText } from "../dom.ts";
import type { LiveScreen } from "../live_screen.ts";
import { getLineText, getTextIndex } from "./lines.ts";
import type { PageOutput } from "./page_output.ts";
import { getSelectedRange } from "./selection.ts";

/** A URL in plain text. It may contain balanced brackets, and ends before closing punctuation. */
const PLAIN_URL = /https?:\/\/(?:[^\s<>"'`()[\]]|\([^\s()]*\)|\[[^\s[\]]*\])+(?<![.,;:!?])/g;
/** The number of characters on each side of the pointer in which a URL is searched. */
const MAX_URL_LENGTH = 4096;
const MAX_POINTER_DISTANCE_PX = 20;

/** Makes plain URLs and OSC 8 links clickable. A click shows the target before it can be opened. */
export function enableLinks(screen: LiveScreen, output: PageOutput, signal: AbortSignal): void {
  const area = getElement("screen");
  const dialog = getElement<HTMLDialogElement>("link-dialog");
  const anchor = getElement<HTMLAnchorElement>("link-open");

  function findLink({ target, clientX, clientY, shiftKey }: MouseEvent): string | undefined {
    const link = (target as Element).closest("a");
    if (link) return link.href;
    const isForProgram = screen.typing && screen.terminal.modes.mouseTrackingMode !== "none";
    if (isForProgram && !shiftKey && getElement("live").contains(target as Node)) return undefined;
    const cell = screen.getCellAt(clientX, clientY);
    return output.links.find(({ row, col, width }) =>
      row === cell.row && cell.col >= col && cell.col < col + width
    )?.url ?? findPlainUrl(output, clientX, clientY);
  }

  area.addEventListener("mousemove", (event) => {
    const link = event.buttons ? undefined : findLink(event);
    area.title = link ?? "";
    area.classList.toggle("over-link", link !== undefined);
  }, { capture: true, signal });

  function showLink(event: MouseEvent): void {
    const link = findLink(event);
    if (link === undefined || event.button > 1) return;
    event.preventDefault();
    if (getSelectedRange()) return;
    const url = parseSafeUrl(link);
    // The parsed form shows the real host of an international or obfuscated URL.
    setText(getElement("link-target"), url?.href ?? link);
    anchor.href = url?.href ?? "";
    anchor.hidden = !url;
    getElement("link-warning").hidden = !!url;
    dialog.showModal();
  }
  area.addEventListener("click", showLink, { capture: true, signal });
  area.addEventListener("auxclick", showLink, { capture: true, signal });
  anchor.addEventListener("click", () => dialog.close(), { signal });
}

function findPlainUrl(output: PageOutput, x: number, y: number): string | undefined {
  const caret = document.caretPositionFromPoint(x, y);
  const line = caret && output.findLineOfNode(caret.offsetNode);
  // Beyond the end of a line, the caret is that of its last character.
  if (!line || Math.abs((caret.getClientRect()?.left ?? Infinity) - x) > MAX_POINTER_DISTANCE_PX) {
    return undefined;
  }
  const index = getTextIndex(line, caret.offsetNode, caret.offset)!;
  const start = Math.max(index - MAX_URL_LENGTH, 0);
  return getLineText(line).slice(start, index + MAX_URL_LENGTH).matchAll(PLAIN_URL)
    .find((match) => start + match.index <= index && index <= start + match.index + match[0].length)
    ?.[0];
}

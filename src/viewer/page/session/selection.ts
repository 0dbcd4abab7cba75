import { expandTextTabs } from "../../../terminal/transcript/line_text.ts";
import { getElement } from "../dom.ts";
import { getLineText, getTextIndex, type PageLine } from "./lines.ts";
import type { PageOutput } from "./page_output.ts";

/** The selection in the scrollback or on the screen, or `undefined` if there is none. */
export function getSelectedRange(): Range | undefined {
  const selection = getSelection();
  if (selection?.type !== "Range") return undefined;
  const range = selection.getRangeAt(0);
  return getElement("screen").contains(range.startContainer) ? range : undefined;
}

/** Makes a copy contain the lines as they were written, and Ctrl+A select only the output. */
export function enableCopy(output: PageOutput, signal: AbortSignal): void {
  document.addEventListener("copy", (event) => {
    const range = getSelectedRange();
    if (!range) return;
    const texts = output.getLines()
      .filter((line) => line.some(({ element }) => range.intersectsNode(element)))
      .map((line) => getSelectedText(range, line, output.getWrittenText(line)));
    event.clipboardData!.setData(
      "text/plain",
      texts.slice(0, texts.findLastIndex(Boolean) + 1).join("\n"),
    );
    event.preventDefault();
    event.stopPropagation();
  }, { capture: true, signal });

  document.addEventListener("keydown", (event) => {
    const isSelectAll = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "a";
    const isEditing = (event.target as Element).matches("textarea, input:not([type=checkbox])");
    if (!isSelectAll || isEditing || event.defaultPrevented) return;
    event.preventDefault();
    getSelection()!.selectAllChildren(getElement("screen"));
  }, { signal });
}

/** Whether the selection includes the live screen, where a repaint would change its text. */
export function isScreenSelected(): boolean {
  return getSelectedRange()?.intersectsNode(getElement("live")) ?? false;
}

/** Starts a selection at the pointer. With Shift down, the browser would extend the last one. */
export function startSelection({ clientX, clientY }: MouseEvent): void {
  getElement("screen").focus({ preventScroll: true });
  const caret = document.caretPositionFromPoint(clientX, clientY);
  getSelection()!.collapse(caret?.offsetNode ?? null, caret?.offset);
}

/** The part of `writtenText` that `range` selects on `line`, which may display spaces for its tabs. */
function getSelectedText(range: Range, line: PageLine, writtenText: string): string {
  const from = getTextIndex(line, range.startContainer, range.startOffset);
  const to = getTextIndex(line, range.endContainer, range.endOffset);
  const isExpanded = writtenText !== getLineText(line);
  function toWrittenIndex(index: number): number {
    let writtenIndex = Math.min(index, writtenText.length);
    while (
      isExpanded && writtenIndex > 0 &&
      expandTextTabs(writtenText.slice(0, writtenIndex - 1)).length >= index
    ) {
      writtenIndex--;
    }
    return writtenIndex;
  }
  return writtenText.slice(
    toWrittenIndex(from ?? 0),
    to === undefined ? undefined : toWrittenIndex(to),
  );
}

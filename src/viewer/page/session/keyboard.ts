import { encodeKey, encodeText } from "../../../terminal/input/encode_key.ts";
import { getElement } from "../dom.ts";
import type { LiveScreen } from "../live_screen.ts";
import { getSelectedRange, startSelection } from "./selection.ts";

/** Events with which xterm.js would select or scroll by itself, or turn the wheel into arrow keys. */
const POINTER_EVENTS = ["mousedown", "mousemove", "wheel", "contextmenu", "auxclick"];
const MODIFIERS = ["Control", "Shift", "Alt", "Meta"];

/** Routes keys and the mouse to the browser while watching, and to the program while typing. */
export function routeInput(
  screen: LiveScreen,
  send: (text: string) => void,
  signal: AbortSignal,
): void {
  const { terminal } = screen;
  const area = getElement("screen");
  terminal.onData(send);
  terminal.attachCustomKeyEventHandler((event) => {
    const { key, type, ctrlKey, metaKey, shiftKey, altKey } = event;
    // The browser pastes if xterm.js leaves the key alone.
    if ((ctrlKey || metaKey) && !altKey && key.toLowerCase() === "v") return false;
    if (type !== "keydown" || event.isComposing) return true;
    const leavesTerminal = key === "Escape" && shiftKey;
    const sequence = leavesTerminal ? undefined : encodeKeyEvent(event, screen);
    if (leavesTerminal) getElement("typing").focus();
    else if (sequence === undefined) return true;
    else send(sequence);
    event.preventDefault();
    return false;
  });

  for (const type of POINTER_EVENTS) {
    area.addEventListener(type, (event) => {
      const { shiftKey } = event as MouseEvent;
      const mode = terminal.modes.mouseTrackingMode;
      const isTracked = mode !== "none" && (type !== "wheel" || mode !== "x10");
      const isForProgram = screen.typing && isTracked;
      // xterm.js moves its text area under the pointer, so that the context menu offers Paste.
      const opensMenu = type === "contextmenu" ||
        (type === "mousedown" && (event as MouseEvent).button === 2);
      if (opensMenu && screen.typing && !getSelectedRange()) return;
      if (!isForProgram || shiftKey) event.stopPropagation();
      if (isForProgram && shiftKey && type === "mousedown") startSelection(event as MouseEvent);
    }, { capture: true, passive: true, signal });
  }
  // On losing the focus xterm.js rebuilds its rows, and with them the start of a selection.
  area.addEventListener("blur", (event) => {
    if (event.relatedTarget === area) event.stopPropagation();
    else if (event.target === area && !getSelectedRange()) {
      terminal.textarea!.dispatchEvent(new FocusEvent("blur"));
    }
  }, { capture: true, signal });
  area.addEventListener("click", () => {
    if (screen.typing && !getSelectedRange()) terminal.focus();
  }, { signal });

  // A selection moves the focus out of the terminal. Any key but the copy shortcut restores it.
  area.addEventListener("keydown", (event) => {
    if (event.target !== area || event.key === "Tab") return;
    if (event.key === "Escape" && getSelectedRange()) return getSelection()!.removeAllRanges();
    const isCopy = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "c";
    if (!screen.typing || MODIFIERS.includes(event.key) || (isCopy && getSelectedRange())) return;
    getSelection()!.removeAllRanges();
    terminal.focus();
    if (!terminal.textarea!.dispatchEvent(new KeyboardEvent("keydown", event))) {
      event.preventDefault();
    }
  }, { signal });

  const keys = getElement("keys");
  // The terminal keeps the focus, and so a phone its keyboard.
  keys.addEventListener("mousedown", (event) => event.preventDefault(), { signal });
  keys.addEventListener("click", ({ target }) => {
    const key = (target as HTMLElement).dataset.key;
    if (key && screen.typing) send(encodeKey(key, screen.keyModes)!);
  }, { signal });
}

/** Makes the Paste button work, since a phone has no paste shortcut. */
export function addPasteButton({ terminal }: LiveScreen, signal: AbortSignal): void {
  const dialog = getElement<HTMLDialogElement>("paste-dialog");
  getElement("paste").addEventListener("click", async () => {
    try {
      terminal.paste(await navigator.clipboard.readText());
    } catch {
      // Reading the clipboard needs a permission, and HTTPS or loopback.
      dialog.showModal();
    }
  }, { signal });
  dialog.addEventListener("paste", (event) => {
    // The text may be a password, so it is not displayed.
    event.preventDefault();
    dialog.close();
    terminal.paste(event.clipboardData!.getData("text/plain"));
  }, { signal });
}

/** Encodes a key in a keyboard protocol that xterm.js lacks. Returns `undefined` if none applies. */
function encodeKeyEvent(event: KeyboardEvent, { keyModes }: LiveScreen): string | undefined {
  if (!keyModes.kittyKeyboardFlags && !keyModes.modifyOtherKeys) return undefined;
  const { key, ctrlKey, altKey, metaKey, shiftKey } = event;
  const isChord = (ctrlKey || altKey || metaKey) && !event.getModifierState("AltGraph");
  if ([...key].length === 1 && !isChord) return encodeText(key, keyModes);
  const modifiers = [ctrlKey && "Ctrl", altKey && "Alt", metaKey && "Super", shiftKey && "Shift"];
  try {
    return encodeKey([...modifiers.filter(Boolean), key].join("+"), keyModes);
  } catch {
    // A modifier, a dead key or a media key has no name.
    return undefined;
  }
}

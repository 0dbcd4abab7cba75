// Private modes, the switch between the two screens, and resets.
import { MOUSE_ENCODING } from "../../input/encode_mouse.ts";
import type { TerminalModes } from "../../types.ts";
import type { Params } from "../internals.ts";
import { createHomeCursor, type EmulatorState, ORIGIN_MODE } from "../state.ts";
import { restoreCursor, saveCursor } from "./cursor.ts";
import { cancelWrap, eraseRows, reportClear } from "./erasing.ts";
import { KeyboardModes } from "./keyboard.ts";

const CURSOR_VISIBLE_MODE = 25;
const MOUSE_TRACKING_MODE = 1000;
const GRAPHEME_CLUSTER_MODE = 2027;
const TAB_WIDTH = 8;
/** By the parameter of DECSCUSR. The odd values blink. */
const CURSOR_SHAPES = ["block", "block", "block", "underline", "underline", "bar", "bar"] as const;

/** Returns the modes of the public API. */
export function getModes(state: EmulatorState): TerminalModes {
  const { modes } = state;
  return {
    applicationCursorKeys: modes.applicationCursorKeysMode,
    bracketedPaste: modes.bracketedPasteMode,
    mouseTracking: modes.mouseTrackingMode,
    mouseEncoding: MOUSE_ENCODING[state.mouseEncoding] ?? "default",
    synchronizedOutput: modes.synchronizedOutputMode,
    cursorVisible: state.isCursorVisible,
    cursorShape: CURSOR_SHAPES[state.cursorStyle],
    focusReporting: modes.sendFocusMode,
    kittyKeyboardFlags: state.kittyFlags.flags,
    modifyOtherKeys: state.keyboard.modifyOtherKeys,
  };
}

/** Returns whether a private mode is set, or `undefined` if xterm implements it. */
export function isModeSet(state: EmulatorState, mode: number): boolean | undefined {
  if (mode === CURSOR_VISIBLE_MODE) return state.isCursorVisible;
  if (mode === GRAPHEME_CLUSTER_MODE) return state.joinsClusters;
  if (mode === 47 || mode === 1047 || mode === 1049) return state.inAltScreen;
  if (mode in MOUSE_ENCODING) return mode === state.mouseEncoding;
}

/** Before SM and RM, which xterm implements. */
export function beforeAnsiMode(state: EmulatorState): false {
  state.invalidateModes();
  return false;
}

/** DECSET and DECRST. */
export function setModes(state: EmulatorState, { params, length }: Params, isSet: boolean): void {
  for (let index = 0; index < length; index++) setMode(state, params[index], isSet);
}

function setMode(state: EmulatorState, mode: number, isSet: boolean): void {
  // Origin mode also moves the cursor to the home position.
  if (mode === ORIGIN_MODE) state.isAfterAbsoluteMove = true;
  if (mode === CURSOR_VISIBLE_MODE) state.isCursorVisible = isSet;
  else if (mode === GRAPHEME_CLUSTER_MODE) state.joinsClusters = isSet;
  else if (mode === 47 || mode >= 1047 && mode <= 1049) setScreenMode(state, mode, isSet);
  else if (!(mode in MOUSE_ENCODING)) state.setXtermMode(mode, isSet);
  else if (isSet || mode === state.mouseEncoding) state.mouseEncoding = isSet ? mode : 0;
}

/** 47 switches screens, 1047 also clears on leaving, 1048 saves the cursor, 1049 does all three. */
function setScreenMode(state: EmulatorState, mode: number, isSet: boolean): void {
  if (isSet && mode >= 1048) saveCursor(state);
  if (!isSet && mode === 1047 && state.inAltScreen) clearScreen(state);
  if (mode !== 1048) switchScreen(state, isSet);
  if (isSet && mode === 1049) clearScreen(state);
  if (!isSet && mode >= 1048) restoreCursor(state);
}

function clearScreen(state: EmulatorState): void {
  eraseRows(state);
  cancelWrap(state);
}

/** Exchanges the rows. The cursor, the margins and the tab stops belong to the terminal. */
function switchScreen(state: EmulatorState, toAltScreen: boolean): void {
  if (toAltScreen === state.inAltScreen) return;
  if (!toAltScreen) state.rowSink?.onAltScreenEnd();
  const { screen, inactiveScreen: { lines } } = state;
  state.inactiveScreen = state.getContent(toAltScreen ? "main" : "alt");
  state.inAltScreen = toAltScreen;
  for (let y = 0; y < state.rows; y++) screen.lines.set(y, lines[y] ?? screen.getBlankLine());
  state.markAllDirty();
}

/** Clears the main screen, and makes the active alternate screen the main one. */
export function replaceMainScreen(state: EmulatorState): void {
  reportClear(state);
  state.inactiveScreen.lines = [];
  state.inAltScreen = false;
}

/** Before DECALN, which also resets the margins and origin mode. */
export function beforeAlignmentTest(state: EmulatorState): false {
  state.screen.scrollTop = 0;
  state.screen.scrollBottom = state.rows - 1;
  state.setXtermMode(ORIGIN_MODE, false);
  return false;
}

/** DECSTR. xterm resets its modes, the pen, the margins and the character sets. */
export function softReset(state: EmulatorState): void {
  state.handler.softReset();
  state.invalidateModes();
  state.saved[state.inAltScreen ? "alt" : "main"] = createHomeCursor();
  state.isCursorVisible = true;
  state.cursorStyle = 0;
  state.keyboard = new KeyboardModes();
}

/** RIS. xterm's own would allocate a new screen. */
export function fullReset(state: EmulatorState): void {
  const { screen } = state;
  reportClear(state);
  switchScreen(state, false);
  softReset(state);
  eraseRows(state);
  state.inactiveScreen.lines = [];
  state.saved.alt = createHomeCursor();
  screen.x = screen.y = 0;
  screen.tabs = {};
  for (let col = 0; col < state.cols; col += TAB_WIDTH) screen.tabs[col] = true;
  state.xterm.options.convertEol = false;
  state.setXtermMode(MOUSE_TRACKING_MODE, false);
  state.mouseEncoding = 0;
  state.joinsClusters = state.hasProtectedCells = false;
  state.listener.onReset?.();
}

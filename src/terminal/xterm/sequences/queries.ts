// Replies to the queries that xterm does not answer, or answers incorrectly.
import { CELL_SIZE_PX } from "../../input/encode_mouse.ts";
import { formatSgrCodes } from "../../screen/sgr.ts";
import { type Params, PROTECTED } from "../internals.ts";
import type { EmulatorState } from "../state.ts";
import { isModeSet } from "./modes.ts";
import { getPenStyle } from "../row.ts";

/** DSR. xterm reports a column past the edge while a wrap is pending, and ignores origin mode. */
export function reportStatus(state: EmulatorState, { params }: Params, prefix: string): boolean {
  const colorScheme = state.listener.theme === "light" ? 2 : 1;
  if (prefix && params[0] === 996) return replyCsi(state, `?997;${colorScheme}n`);
  if (params[0] !== 6) return false;
  const { screen: { x, y, scrollTop }, modes, cols } = state;
  const row = modes.originMode ? y - scrollTop : y;
  return replyCsi(state, `${prefix}${row + 1};${Math.min(x + 1, cols)}R`);
}

/** DECRQM. */
export function reportMode(state: EmulatorState, { params }: Params): boolean {
  const isSet = isModeSet(state, params[0]);
  return isSet !== undefined && replyCsi(state, `?${params[0]};${isSet ? 1 : 2}$y`);
}

/** The query of the kitty keyboard protocol. With a parameter it is our own reply, echoed. */
export function reportKittyFlags(state: EmulatorState, { params }: Params): void {
  if (params[0] === 0) replyCsi(state, `?${state.kittyFlags.flags}u`);
}

/** XTQMODKEYS. */
export function reportModifyOtherKeys(state: EmulatorState, { params }: Params): void {
  if (params[0] === 4) replyCsi(state, `>4;${state.keyboard.modifyOtherKeys}m`);
}

/** DA2. With more parameters it is our own reply, echoed. Answering that would loop forever. */
export const ignoreEchoedAttributes = (_: EmulatorState, { length }: Params): boolean => length > 1;

/** DA3. */
export function reportUnitId(state: EmulatorState, { params }: Params): void {
  if (params[0] === 0) replyDcs(state, "!|00000000");
}

/** XTVERSION. */
export function reportVersion(state: EmulatorState, { params }: Params): void {
  if (params[0] === 0) replyDcs(state, ">|livepty");
}

/** XTWINOPS. xterm answers 18, the size of the text area in cells. */
export function reportSize(state: EmulatorState, { params }: Params): boolean {
  const { rows, cols } = state;
  const { width, height } = CELL_SIZE_PX;
  if (params[0] === 14) return replyCsi(state, `4;${rows * height};${cols * width}t`);
  if (params[0] === 16) return replyCsi(state, `6;${height};${width}t`);
  return params[0] === 19 && replyCsi(state, `9;${rows};${cols}t`);
}

/** DECRQSS. `name` is the intermediate and final of the setting's sequence. */
export function reportSetting(state: EmulatorState, name: string): void {
  const { screen, handler: { _curAttrData: pen } } = state;
  const value = new Map([
    ["m", `0${formatSgrCodes(getPenStyle(pen))}`],
    ["r", `${screen.scrollTop + 1};${screen.scrollBottom + 1}`],
    [" q", `${state.cursorStyle || 2}`],
    ['"q', pen.bg & PROTECTED ? "1" : "0"],
    ['"p', "61;1"],
  ]).get(name);
  replyDcs(state, value ? `1$r${value}${name}` : "0$r");
}

function replyCsi({ listener }: EmulatorState, reply: string): true {
  listener.onReply?.(`\x1b[${reply}`);
  return true;
}

function replyDcs({ listener }: EmulatorState, reply: string): void {
  listener.onReply?.(`\x1bP${reply}\x1b\\`);
}

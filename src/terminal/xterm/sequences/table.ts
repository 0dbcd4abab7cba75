// The sequences for which livepty replaces or precedes xterm's handler. xterm handles all others.
import { getClusterWidth, getJoinState, getNextJoinState } from "../../screen/char_width.ts";
import type { Params, PublicTerminal } from "../internals.ts";
import type { EmulatorState } from "../state.ts";
import { convertParams } from "../params.ts";
import * as cursor from "./cursor.ts";
import * as erasing from "./erasing.ts";
import * as modes from "./modes.ts";
import { applySgr } from "./pen.ts";
import { print, repeat } from "./print.ts";
import * as queries from "./queries.ts";
import * as scrolling from "./scrolling.ts";

const [SGR, CUP, EL, CUU] = [..."mHKA"].map(getId);

/**
 * Returns false if xterm's handler must run next. In that case it may be called twice for one
 * sequence: by the fast path, and again by xterm's parser.
 */
type Handler = (state: EmulatorState, params: Params) => boolean | void;

/** By what follows `ESC [`, without the parameters. */
const CSI: Record<string, Handler> = {
  "m": ({ handler }, params) => applySgr(handler._curAttrData, params),
  "b": repeat,
  "H": cursor.moveTo,
  "f": cursor.moveTo,
  "d": cursor.moveToRow,
  "r": cursor.beforeSetMargins,
  "A": cursor.moveUp,
  "B": (state, { params }) => cursor.moveDown(state, params[0] || 1),
  "e": (state, { params }) => cursor.moveBy(state, 0, params[0] || 1),
  "C": (state, { params }) => cursor.moveBy(state, params[0] || 1, 0),
  "a": (state, { params }) => cursor.moveBy(state, params[0] || 1, 0),
  "D": (state, { params }) => cursor.moveBy(state, -(params[0] || 1), 0),
  "E": (state, { params }) => cursor.moveDown(state, params[0] || 1, 0),
  "F": (state, { params }) => cursor.moveDown(state, -(params[0] || 1), 0),
  "G": cursor.moveToColumn,
  "`": cursor.moveToColumn,
  "I": cursor.beforeForwardTab,
  "Z": cursor.beforeBackwardTab,
  "s": cursor.saveCursor,
  "u": cursor.restoreCursor,
  " q": cursor.setStyle,
  "J": erasing.eraseInDisplay,
  // A selective erase differs from a plain one only if DECSCA has protected a cell.
  "?J": (state, params) => !state.hasProtectedCells && erasing.eraseInDisplay(state, params),
  "?K": (state, params) => !state.hasProtectedCells && erasing.eraseInLine(state, params),
  '"q': (state, { params }) => {
    state.hasProtectedCells ||= params[0] === 1;
    return false;
  },
  "K": erasing.eraseInLine,
  "@": erasing.beforeInsertCharacters,
  "'}": erasing.beforeInsertColumns,
  "'~": erasing.cancelWrap,
  "S": (state, { params }) => scrolling.scrollUp(state, params[0] || 1),
  "T": (state, { params }) => scrolling.scrollDown(state, params[0] || 1),
  "L": (state, { params }) => scrolling.deleteLines(state, -(params[0] || 1)),
  "M": (state, { params }) => scrolling.deleteLines(state, params[0] || 1),
  "h": modes.beforeAnsiMode,
  "l": modes.beforeAnsiMode,
  "?h": (state, params) => modes.setModes(state, params, true),
  "?l": (state, params) => modes.setModes(state, params, false),
  "!p": modes.softReset,
  "?$p": queries.reportMode,
  "n": (state, params) => queries.reportStatus(state, params, ""),
  "?n": (state, params) => queries.reportStatus(state, params, "?"),
  ">c": queries.ignoreEchoedAttributes,
  "=c": queries.reportUnitId,
  ">q": queries.reportVersion,
  "t": queries.reportSize,
  ">u": ({ kittyFlags }, { params }) => kittyFlags.push(params[0]),
  "<u": ({ kittyFlags }, { params }) => kittyFlags.pop(params[0] || 1),
  "=u": ({ kittyFlags }, { params, length }) =>
    kittyFlags.update(params[0], length > 1 && params[1] || 1),
  "?u": queries.reportKittyFlags,
  ">m": ({ keyboard }, { params, length }) =>
    keyboard.setKeyModifierOption(params[0], length > 1 ? params[1] : undefined),
  ">n": ({ keyboard }, { params }) => keyboard.setKeyModifierOption(params[0], 0),
  "?m": queries.reportModifyOtherKeys,
};

/** By what follows `ESC`. */
const ESC: Record<string, (state: EmulatorState) => boolean | void> = {
  "7": cursor.saveCursor,
  "8": cursor.restoreCursor,
  "c": modes.fullReset,
  "#8": modes.beforeAlignmentTest,
};

const CSI_BY_ID = new Map(Object.entries(CSI).map(([name, handle]) => [getId(name), handle]));

/**
 * Runs a control sequence for the fast path.
 *
 * @param id The bytes of the prefix and the final.
 * @returns False if the sequence must go to xterm's parser.
 */
export function runCsi(state: EmulatorState, id: number, params: Params): boolean {
  // Engines inline these calls, which are nearly all the sequences of a redraw.
  if (id === SGR) applySgr(state.handler._curAttrData, params);
  else if (id === CUP) cursor.moveTo(state, params);
  else if (id === EL) erasing.eraseInLine(state, params);
  else if (id === CUU) cursor.moveUp(state, params);
  else {
    const handle = CSI_BY_ID.get(id);
    return handle !== undefined && handle(state, params) !== false;
  }
  return true;
}

/** Connects the handlers, the character widths and the listener to the xterm instance. */
export function registerHandlers(state: EmulatorState): void {
  const { xterm, core, handler } = state;
  for (const name in CSI) {
    xterm.parser.registerCsiHandler(parseName(name), runRegisteredCsi.bind(state, name));
  }
  for (const [name, handle] of Object.entries(ESC)) {
    xterm.parser.registerEscHandler(parseName(name), () => handle(state) !== false);
  }
  xterm.unicode.register({
    version: "livepty",
    wcwidth: (code) => getClusterWidth(getJoinState(code)) as 0 | 1 | 2,
    charProperties: (code, before) => getNextJoinState(code, before, state.joinsClusters),
  });
  xterm.unicode.activeVersion = "livepty";
  xterm.onData((reply) => state.listener.onReply?.(reply));
  xterm.onBell(() => state.listener.onBell?.());

  // The public API has no hook for text or for a row that scrolls off.
  handler.print = (codes, start, end) => print(state, codes, start, end);
  core._bufferService.scroll = (_, isWrapped = false) => scrolling.scrollOneRow(state, isWrapped);
  releaseUnusedMemory(state);
}

/** Frees the parts of xterm that are never used, which are a third of an idle terminal's size. */
function releaseUnusedMemory({ xterm, core, handler, parser }: EmulatorState): void {
  // The fast path has its own input buffer.
  handler._parseBuffer = undefined;
  // The public options are a pair of closures for each option, around the core's.
  (xterm as unknown as PublicTerminal)._publicOptions = core.options;
  for (const id in parser._escHandlers) {
    if (isNationalCharset(Number(id))) delete parser._escHandlers[id];
  }
  for (const table of [parser._escHandlers, parser._csiHandlers]) {
    // A copy has none of the spare capacity that `push` reserves.
    for (const id in table) table[id] = table[id].slice();
  }
}

function runRegisteredCsi(this: EmulatorState, name: string, list: (number | number[])[]): boolean {
  return CSI[name](this, convertParams(list, name === "m")) !== false;
}

/** Matches the sets other than ASCII, UK and line drawing, which the real xterm also ignores. */
function isNationalCharset(id: number): boolean {
  return /^(?:[(-+][^AB0]|[-./])/.test(String.fromCharCode(id >> 8, id & 0xff));
}

/** Splits a key of `CSI` or `ESC` into the parts that xterm's public API takes. */
function parseName(name: string): { prefix?: string; intermediates?: string; final: string } {
  const [, prefix, intermediates, final] = /^([<-?])?(.+)?(.)$/.exec(name)!;
  return { prefix, intermediates, final };
}

function getId(name: string): number {
  return [...name].reduce((id, character) => id << 8 | character.charCodeAt(0), 0);
}

// Mouse actions and focus changes. Each function validates its arguments at once, and returns a
// function that encodes the action later, because earlier queued input may change the modes.
import {
  checkChoice,
  checkInteger,
  checkObject,
  checkOptions,
  createValueError,
} from "../../base/checks.ts";
import { encodeKey } from "../../terminal/input/encode_key.ts";
import {
  encodeMouse,
  MAX_NOTCHES,
  MOUSE_MODIFIERS,
  type MouseReport,
} from "../../terminal/input/encode_mouse.ts";
import type { LiveTerminal } from "../../terminal/live_terminal.ts";
import type { Position, TerminalModes } from "../../terminal/types.ts";
import { SessionError } from "../session_error.ts";
import type { ClickOptions, DragOptions, MouseOptions, ScrollOptions } from "../types.ts";

/** Returns the sequences of an action, encoded for the program's current modes. */
export type ActionEncoder = () => (string | Uint8Array)[];

/** Each tracking level also reports the events of the levels before it. */
const TRACKING_LEVELS: TerminalModes["mouseTracking"][] = ["none", "x10", "vt200", "drag", "any"];
const BUTTONS = ["left", "middle", "right"];
const MAX_CLICK_COUNT = 3;
/** The most motion reports in a drag. Each is paced, and a real mouse also skips cells. */
const MAX_DRAG_STEPS = 16;

/** A press and a release of a button, `clickCount` times. */
export function prepareClick(
  terminal: LiveTerminal,
  position: Position,
  options: ClickOptions,
): ActionEncoder {
  checkOptions(options, ["button", "clickCount", "modifiers"]);
  const { button = "left", clickCount = 1 } = options;
  checkChoice("button", button, BUTTONS);
  checkInteger("clickCount", clickCount, 1, MAX_CLICK_COUNT);
  checkPosition("position", position, terminal);
  const modifiers = parseModifiers(options);
  const press: MouseReport = { type: "press", button, position, modifiers };
  const reports = Array(clickCount).fill([press, { ...press, type: "release" }]).flat();
  return () => encodeReports(terminal, "click", modifiers ? "vt200" : "x10", reports);
}

/** A motion with no button pressed. */
export function prepareHover(
  terminal: LiveTerminal,
  position: Position,
  options: MouseOptions,
): ActionEncoder {
  checkOptions(options, ["modifiers"]);
  checkPosition("position", position, terminal);
  const modifiers = parseModifiers(options);
  const motion: MouseReport = { type: "motion", button: "none", position, modifiers };
  return () => encodeReports(terminal, "hover", "any", [motion]);
}

/** A press at `from`, motions along a straight line, and a release at `to`. */
export function prepareDrag(
  terminal: LiveTerminal,
  from: Position,
  to: Position,
  options: DragOptions,
): ActionEncoder {
  checkOptions(options, ["button", "modifiers"]);
  const { button = "left" } = options;
  checkChoice("button", button, BUTTONS);
  checkPosition("from", from, terminal);
  checkPosition("to", to, terminal);
  const modifiers = parseModifiers(options);
  const [rows, cols] = [to.row - from.row, to.col - from.col];
  const stepCount = Math.min(Math.max(Math.abs(rows), Math.abs(cols)), MAX_DRAG_STEPS);
  const reports: MouseReport[] = [{ type: "press", button, position: from, modifiers }];
  for (let step = 1; step <= stepCount; step++) {
    const row = from.row + Math.round(rows * step / stepCount);
    const col = from.col + Math.round(cols * step / stepCount);
    reports.push({ type: "motion", button, position: { row, col }, modifiers });
  }
  reports.push({ type: "release", button, position: to, modifiers });
  return () => encodeReports(terminal, "drag", "vt200", reports);
}

/** `count` notches of the wheel. */
export function prepareScroll(
  terminal: LiveTerminal,
  direction: "up" | "down",
  options: ScrollOptions,
): ActionEncoder {
  checkOptions(options, ["count", "position", "modifiers"]);
  const { rows, cols } = terminal.size;
  const { count = 1, position = { row: rows >> 1, col: cols >> 1 } } = options;
  checkChoice("direction", String(direction), ["up", "down"]);
  checkInteger("count", count, 1, MAX_NOTCHES);
  checkPosition("position", position, terminal);
  const modifiers = parseModifiers(options);
  const notch: MouseReport = { type: "press", button: direction, position, modifiers };
  return () => {
    const { modes, inAltScreen } = terminal;
    // Like other terminals, send arrow keys to a full-screen program that does not track the wheel.
    if (inAltScreen && !modifiers && !isTracking(modes, "vt200")) {
      return Array(count).fill(encodeKey(direction, modes));
    }
    return encodeReports(terminal, "scroll", "vt200", Array(count).fill(notch));
  };
}

/** A focus report (mode 1004). */
export function prepareFocus(terminal: LiveTerminal, focused: boolean): ActionEncoder {
  if (typeof focused !== "boolean") throw createValueError("focused", "a boolean", focused);
  return () => {
    if (terminal.modes.focusReporting) return [focused ? "\x1b[I" : "\x1b[O"];
    const summary = "Cannot change the focus: the program has not enabled focus reporting.";
    throw new SessionError("unsupported", summary, terminal.snapshot());
  };
}

/** Encodes the reports that the program tracks. Throws if it tracks less than `minLevel`. */
function encodeReports(
  terminal: LiveTerminal,
  action: string,
  minLevel: TerminalModes["mouseTracking"],
  reports: MouseReport[],
): Uint8Array[] {
  const { modes } = terminal;
  if (!isTracking(modes, minLevel)) {
    const reason = modes.mouseTracking === "none"
      ? "the program has not asked for the mouse"
      : `it needs the mouse tracking mode "${minLevel}", and the program uses "${modes.mouseTracking}"`;
    throw new SessionError("unsupported", `Cannot ${action}: ${reason}.`, terminal.snapshot());
  }
  const levelByType = { press: "x10", release: "vt200", motion: "drag" } as const;
  return reports.filter(({ type }) => isTracking(modes, levelByType[type]))
    .map((report) => encodeMouse(report, modes.mouseEncoding));
}

function isTracking(modes: TerminalModes, minLevel: TerminalModes["mouseTracking"]): boolean {
  return TRACKING_LEVELS.indexOf(modes.mouseTracking) >= TRACKING_LEVELS.indexOf(minLevel);
}

function parseModifiers({ modifiers = [] }: MouseOptions): number {
  const getBit = (name: unknown) =>
    Object.entries(MOUSE_MODIFIERS).find(([key]) => key === String(name).toLowerCase())?.[1];
  if (!Array.isArray(modifiers) || !modifiers.every(getBit)) {
    throw createValueError("modifiers", 'an array of "Shift", "Alt" or "Ctrl"', modifiers);
  }
  return modifiers.reduce((mask, name) => mask | getBit(name)!, 0);
}

function checkPosition(name: string, position: Position, { size }: LiveTerminal): void {
  checkObject(name, position);
  checkInteger(`${name}.row`, position.row, 0, size.rows - 1);
  checkInteger(`${name}.col`, position.col, 0, size.cols - 1);
}

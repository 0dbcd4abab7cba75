// Reduces a log to its cursor movements, so that many sizes can be tried on it quickly.
// deno-lint-ignore-file no-control-regex
import { MAX_VIEWPORT } from "../../../base/size.ts";
import { textWidth } from "../line_text.ts";

/** Text that is printed, or a move. Rows and columns count from 0. */
export type Move =
  | { kind: "text"; text: string; width: number }
  | { kind: "up" | "down" | "left" | "right" | "toRow" | "toColumn" | "needsRows"; count: number }
  | { kind: "newline" | "tab" | "erase" | "save" | "restore" };

/**
 * The moves whose result may depend on the size. One pattern for all would scan far more slowly.
 */
const SIZE_DEPENDENT_MOVES = [/\r[^\r\n]/, /\x08/, /\x1b(?:\[[\d;]*[ACDFGHdfru]|[M8])/];

/** Colours, modes, and strings such as a title. */
const NON_MOVING_SEQUENCE = /\x1b(?:\[[\d;:]*m|[\]_P^k][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[(-+].)/g;
const TOKEN =
  /([^\0-\x1f\x7f]+)|\r{0,2}\n|\x1b\[([<-?]?)(\d{0,10})(?:;(\d{0,10}))?[\d;:]{0,64}[ -/]?([@-~])|\x1b.|[^]/y;
/** The mode that line editors enable. */
const BRACKETED_PASTE = "?2004";
/** zsh and fish print a marker and a row's worth of spaces, which wrap if a line is unfinished. */
const ROW_OF_SPACES = /[^ ]( {39,999})$/;
const MAX_HINTS = 4;

const CONTROLS: Record<string, Move> = {
  "\r": { kind: "toColumn", count: 0 },
  "\b": { kind: "left", count: 1 },
  "\t": { kind: "tab" },
  "\x1bM": { kind: "up", count: 1 },
  "\x1b7": { kind: "save" },
  "\x1b8": { kind: "restore" },
};
const NEWLINE: Move = { kind: "newline" };

/** Whether a log may render differently on a terminal of another size. */
export function mayDependOnSize(log: string): boolean {
  return SIZE_DEPENDENT_MOVES.some((move) => move.test(log));
}

/**
 * Returns the moves in a log, and the widths at which an editor in it seems to have wrapped a line.
 */
export function parseCursorMoves(log: string): { moves: Move[]; hintedWidths: Set<number> } {
  const text = log.replace(NON_MOVING_SEQUENCE, "");
  const moves: Move[] = [];
  const hintedWidths = new Set<number>();
  let isEditing = false;
  let printed = "";
  const addHint = (width: number): void => {
    if (width >= 40 && hintedWidths.size < MAX_HINTS) hintedWidths.add(width);
  };
  TOKEN.lastIndex = 0;
  for (let match; (match = TOKEN.exec(text));) {
    const { 0: token, 1: characters, 2: prefix, 3: first, 4: second, 5: final } = match;
    if (characters) {
      moves.push({ kind: "text", text: characters, width: textWidth(characters) });
      printed += characters;
    } else if (prefix) {
      if (prefix + first === BRACKETED_PASTE) isEditing = final === "h";
    } else if (final) {
      const count = Number(first) || 1;
      // Node's readline prints its whole line, and then moves to the column at which that ended.
      if (final === "G" && count > 1 && printed) addHint(textWidth(printed) - count + 1);
      // vim wraps a line by printing the last character of its row twice.
      if (final === "H" && /(\w)\1$/.test(printed.slice(-2))) addHint(textWidth(printed) - 1);
      if ("AGH".includes(final)) printed = "";
      moves.push(...getSequenceMoves(final, count, Number(second) || 1));
    } else if (token.endsWith("\n")) {
      moves.push(NEWLINE);
      printed = "";
    } else if (CONTROLS[token]) {
      moves.push(CONTROLS[token]);
      if (token !== "\r") continue;
      if (hintedWidths.size < MAX_HINTS) {
        const isMarker = text.slice(TOKEN.lastIndex, TOKEN.lastIndex + 3).includes(" \r");
        const spaces = isMarker && ROW_OF_SPACES.exec(printed.slice(-1000))?.[1].length;
        // A line editor that has filled a row prints one more character and goes back over it.
        addHint(spaces ? spaces + 1 : isEditing ? textWidth(printed) - 1 : 0);
      }
      printed = "";
    }
  }
  return { moves, hintedWidths };
}

function getSequenceMoves(final: string, count: number, second: number): Move[] {
  switch (final) {
    case "A":
      return [{ kind: "up", count }];
    case "B":
      return [{ kind: "down", count }];
    case "C":
      return [{ kind: "right", count }];
    case "D":
      return [{ kind: "left", count }];
    case "E":
      return [{ kind: "down", count }, CONTROLS["\r"]];
    case "F":
      return [{ kind: "up", count }, CONTROLS["\r"]];
    case "G":
      return [{ kind: "toColumn", count: count - 1 }];
    case "H":
    case "f":
      return [{ kind: "toRow", count: count - 1 }, { kind: "toColumn", count: second - 1 }];
    case "b":
      return [{ kind: "text", text: " ", width: Math.min(count, MAX_VIEWPORT) }];
    case "d":
      return [{ kind: "toRow", count: count - 1 }];
    case "r":
      return [{ kind: "needsRows", count: second }];
    case "J":
    case "K":
      return [{ kind: "erase" }];
    case "s":
      return [CONTROLS["\x1b7"]];
    case "u":
      return [CONTROLS["\x1b8"]];
    default:
      return [];
  }
}

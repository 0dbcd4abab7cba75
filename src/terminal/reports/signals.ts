import { formatColorOsc, Palette, PALETTE_SIZE, parseColor } from "../screen/palette.ts";
import type { StatusReport, TerminalEvent, Theme } from "../types.ts";
import type { EmulatorListener } from "../xterm/emulator.ts";
import { EventParser, truncateText } from "./events.ts";
import { parseStatusReport } from "./status_report.ts";

const [BEL, ST] = ["\x07", "\x1b\\"];
/** The terminfo capabilities that XTGETTCAP reports. */
const CAPABILITIES = new Map([
  ["TN", "xterm-256color"],
  ["name", "xterm-256color"],
  ["Co", "256"],
  ["colors", "256"],
  ["RGB", "8"],
]);

/** A reply to a query, a status report or an event. */
type Message = string | StatusReport | TerminalEvent;

/** Handles the output that is not on the grid: the title, colours, queries, status and events. */
export class Signals implements EmulatorListener {
  title = "";
  progress = "";
  readonly palette: Palette;
  readonly #events = new EventParser();
  /** Messages are queued, so that no listener runs during parsing. */
  readonly #queue: Message[] = [];
  #queueHead = 0;

  constructor(theme: Theme) {
    this.palette = new Palette(theme);
  }

  get theme(): Theme {
    return this.palette.theme;
  }

  /** Removes the oldest message. `shift` would take quadratic time over a flood of queries. */
  take(): Message | undefined {
    if (this.#queueHead < this.#queue.length) return this.#queue[this.#queueHead++];
    if (this.#queueHead > 0) this.#queueHead = this.#queue.length = 0;
  }

  /** Clears the title and the progress, and invalidates the earlier status reports. */
  clear(): void {
    this.title = this.progress = "";
    this.#queue.push({ source: "reset" });
  }

  onReply(reply: string): void {
    this.#queue.push(reply);
  }

  onBell(): void {
    this.#queue.push({ type: "bell" });
  }

  onReset(): void {
    this.palette.reset();
    this.#queue.push({ source: "reset" });
  }

  onString(text: string, terminator: string): void {
    if (text.startsWith("P+q")) this.#queue.push(...text.slice(3).split(";").map(reportCapability));
    const [, command, payload = ""] = /^\](\d+)(?:;(.*))?$/s.exec(text) ?? [];
    // A reply has the terminator of its query.
    if (command) this.#handleOsc(Number(command), payload, terminator === BEL ? BEL : ST);
  }

  #handleOsc(command: number, payload: string, terminator: string): void {
    if (command === 0 || command === 2) this.title = truncateText(payload);
    if (command === 9) this.progress = truncateText(payload);
    if (command === 7501 && payload === "?") this.onReply(`\x1b]7501;?${terminator}`);
    this.#handleColorOsc(command, payload, terminator);
    const message = parseStatusReport(command, payload) ?? this.#events.parse(command, payload);
    if (message) this.#queue.push(message);
  }

  /** OSC 4 is the palette, and 10 to 12 the foreground, background and cursor. Add 100 to reset. */
  #handleColorOsc(command: number, payload: string, terminator: string): void {
    const { palette } = this;
    const setOrReport = (index: number, spec: string): void => {
      if (spec === "?") this.onReply(formatColorOsc(index, palette.get(index), terminator));
      else palette.set(index, parseColor(spec) ?? palette.get(index));
    };
    if (command === 4) {
      for (const [, index, spec] of payload.matchAll(/([^;]*);([^;]*);?/gy)) {
        if (isPaletteIndex(index)) setOrReport(Number(index), spec);
      }
    } else if (command >= 10 && command <= 12) {
      const specs = payload.split(";", 13 - command);
      specs.forEach((spec, offset) => setOrReport(PALETTE_SIZE + command - 10 + offset, spec));
    } else if (command === 104) {
      if (!payload) palette.reset(PALETTE_SIZE);
      for (const index of payload.split(";")) if (isPaletteIndex(index)) palette.set(Number(index));
    } else if (command >= 110 && command <= 112) palette.set(PALETTE_SIZE + command - 110);
  }
}

const isPaletteIndex = (text: string): boolean => /^\d+$/.test(text) && Number(text) < PALETTE_SIZE;

/** Returns the reply to XTGETTCAP for one name. Names and values are hexadecimal. */
function reportCapability(hexName: string): string {
  // Only hexadecimal is echoed: a reply is input, and the child must not choose its text.
  if (!/^([0-9a-f]{2})+$/i.test(hexName)) return `\x1bP0+r${ST}`;
  const value = CAPABILITIES.get(String.fromCharCode(...Uint8Array.fromHex(hexName)));
  if (!value) return `\x1bP0+r${hexName}${ST}`;
  return `\x1bP1+r${hexName}=${new TextEncoder().encode(value).toHex()}${ST}`;
}

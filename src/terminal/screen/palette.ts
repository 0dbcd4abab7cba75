import type { TerminalColors, Theme } from "../types.ts";

/** The names of the themes. */
export const THEMES: Theme[] = ["dark", "light"];

/** The number of indexed colours. The foreground, background and cursor colours follow them. */
export const PALETTE_SIZE = 256;

// deno-fmt-ignore
const THEME_COLORS = {
  dark: {
    foreground: "#e5e5e5",
    background: "#000000",
    ansi: [
      "#000000", "#cd0000", "#00cd00", "#cdcd00", "#3b78ff", "#cd00cd", "#00cdcd", "#e5e5e5",
      "#7f7f7f", "#ff0000", "#00ff00", "#ffff00", "#7aa2ff", "#ff00ff", "#00ffff", "#ffffff",
    ],
  },
  light: {
    foreground: "#000000",
    background: "#ffffff",
    ansi: [
      "#000000", "#b80000", "#007a00", "#806c00", "#0040d0", "#a800a8", "#007484", "#bfbfbf",
      "#666666", "#e00000", "#008f00", "#997f00", "#2060f0", "#d000d0", "#008c9e", "#ffffff",
    ],
  },
};

/**
 * Returns a theme's colour as `#rrggbb`.
 *
 * @param index 0 to 15 for the ANSI colours, up to 231 for the 6×6×6 cube and up to 255 for the
 * greys. 256, 257 and 258 are the foreground, the background and the cursor.
 */
function getThemeColor(index: number, theme: Theme): string {
  const { ansi, foreground, background } = THEME_COLORS[theme];
  if (index < 16) return ansi[index];
  if (index >= PALETTE_SIZE) return index === PALETTE_SIZE + 1 ? background : foreground;
  if (index >= 232) return formatRgb((8 + (index - 232) * 10) * 0x010101);
  const getLevel = (stride: number): number => {
    const step = Math.floor((index - 16) / stride) % 6;
    return step && 55 + step * 40;
  };
  return formatRgb(getLevel(36) << 16 | getLevel(6) << 8 | getLevel(1));
}

/** Formats a 24-bit colour as `#rrggbb`. */
export function formatRgb(rgb: number): string {
  return `#${rgb.toString(16).padStart(6, "0")}`;
}

/** A theme, with the colours that the program has changed. Indexes are those of `getThemeColor`. */
export class Palette {
  readonly theme: Theme;
  readonly #overrides = new Map<number, string>();
  #colors: TerminalColors | undefined;

  constructor(theme: Theme) {
    this.theme = theme;
  }

  /** All colours. It is the same object until one changes. */
  get colors(): TerminalColors {
    return this.#colors ??= Object.freeze({
      foreground: this.get(PALETTE_SIZE),
      background: this.get(PALETTE_SIZE + 1),
      cursor: this.get(PALETTE_SIZE + 2),
      palette: Object.freeze(Array.from({ length: PALETTE_SIZE }, (_, index) => this.get(index))),
    });
  }

  get(index: number): string {
    return this.#overrides.get(index) ?? getThemeColor(index, this.theme);
  }

  /** Changes a colour to `#rrggbb`. Without `color`, restores the theme's. */
  set(index: number, color = getThemeColor(index, this.theme)): void {
    if (color === this.get(index)) return;
    if (color === getThemeColor(index, this.theme)) this.#overrides.delete(index);
    else this.#overrides.set(index, color);
    this.#colors = undefined;
  }

  /** Restores the theme's colours for the indexes below `end`. */
  reset(end = Infinity): void {
    for (const index of this.#overrides.keys()) if (index < end) this.set(index);
  }

  /** Returns the OSC sequences that set the changed colours. */
  serialize(): string {
    let sequences = "";
    for (const [index, color] of this.#overrides) sequences += formatColorOsc(index, color, "\x07");
    return sequences;
  }
}

/** Returns the colours of a new terminal in the dark theme. */
export const getDefaultColors = (): TerminalColors => DEFAULT_PALETTE.colors;

const DEFAULT_PALETTE = new Palette("dark");

/** Formats the OSC sequence that sets a colour, which is also the reply to a query for it. */
export function formatColorOsc(index: number, color: string, terminator: string): string {
  const selector = index < PALETTE_SIZE ? `4;${index}` : index - PALETTE_SIZE + 10;
  const spec = color.replace(/#(..)(..)(..)/, "rgb:$1$1/$2$2/$3$3");
  return `\x1b]${selector};${spec}${terminator}`;
}

/** Parses the X11 forms `rgb:r/g/b` and `#rgb`, of 1 to 4 digits a channel, as `#rrggbb`. */
export function parseColor(spec: string): string | undefined {
  const scaled = /^rgb:([\da-f]{1,4})\/([\da-f]{1,4})\/([\da-f]{1,4})$/i.exec(spec)?.slice(1)
    .map((hex) => Math.round(parseInt(hex, 16) * 255 / (16 ** hex.length - 1)));
  if (scaled) return formatRgb(scaled[0] << 16 | scaled[1] << 8 | scaled[2]);
  if (!/^#(?:[\da-f]{3}){1,4}$/i.test(spec)) return undefined;
  // In this form the digits are the most significant bits, and are not scaled.
  const width = (spec.length - 1) / 3;
  const channels = [0, 1, 2].map((index) => spec.slice(1 + index * width, 1 + (index + 1) * width));
  return `#${channels.map((hex) => hex.padEnd(2, "0").slice(0, 2)).join("").toLowerCase()}`;
}

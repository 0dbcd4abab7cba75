import type { NamedSession } from "../../service/sessions/named_session.ts";
import type { Scrollback } from "../../session/types.ts";
import { spansText } from "../../terminal/transcript/line_text.ts";
import type { Span } from "../../terminal/types.ts";
import type { ScreenDetails, ScreenLink, ScreenMessage, Scrolled } from "./protocol.ts";
import { ScreenPainter } from "./screen_painter.ts";

/** While more output than this arrives between two screens, no scrollback is sent. */
const FLOOD_THRESHOLD_BYTES = 128 * 1024;
/** A longer line is sent only once it is final, since every screen would repeat it. */
const MAX_PENDING_LINE_LENGTH = 100_000;

/** Creates the `screen` messages for one client, each from what that client has already been sent. */
export class ScreenEncoder {
  readonly #named: NamedSession;
  readonly #painter: ScreenPainter;
  #scrollback: Scrollback | undefined;
  #isScrollbackNew = false;
  #lastBacklog = 0;
  /** The JSON of each field as it was last sent. */
  readonly #sentFields = new Map<string, string>();

  constructor(named: NamedSession) {
    this.#named = named;
    this.#painter = new ScreenPainter(named.terminal);
  }

  /** Whether there is scrollback to send, even if the screen stays as it is. */
  get hasBacklog(): boolean {
    return this.#isScrollbackNew || (this.#scrollback?.behind ?? 0) > 0;
  }

  /** Includes scrollback from now on, starting at line `from`. An exposed terminal has none. */
  enableScrollback(from?: number): void {
    if (this.#scrollback) return;
    this.#scrollback = this.#named.session?.scrollback({ from, finalOnly: true });
    this.#isScrollbackNew = this.#scrollback !== undefined;
  }

  /** Returns the message that updates the client, or `undefined` if it is up to date. */
  encodeChanges(): ScreenMessage | undefined {
    const { terminal } = this.#named;
    this.#isScrollbackNew = false;
    const scrolled = this.#readScrollback();
    const data = this.#painter.paint({ isFullRepaint: scrolled !== undefined });
    const title = terminal.oscTitle;
    const wrapped = terminal.rows().flatMap((row, index) => row.wrapped ? [index] : []);
    const changes = this.#selectChanged({ title, wrapped, ...this.#getDetails() });
    if (!data && Object.keys(changes).length === 0) return undefined;
    const { size, inAltScreen: altScreen } = terminal;
    return { type: "screen", ...size, ...changes, title, data, altScreen, wrapped, scrolled };
  }

  #readScrollback(): Scrolled | undefined {
    const scrollback = this.#scrollback;
    if (!scrollback) return undefined;
    const isFlooding = scrollback.behind - this.#lastBacklog > FLOOD_THRESHOLD_BYTES;
    const batch = isFlooding ? undefined : scrollback.read();
    this.#lastBacklog = scrollback.behind;
    if (!batch?.dropped && !batch?.lines.length) return undefined;
    return { ...batch, position: scrollback.position };
  }

  #getDetails(): ScreenDetails {
    const { terminal } = this.#named;
    const pending = this.#lastBacklog === 0 ? this.#scrollback?.readPending() : undefined;
    const isShort = (text: string): boolean => text.length <= MAX_PENDING_LINE_LENGTH;
    const truncated = [{ text: "…", width: 1 }];
    return {
      hiddenLines: pending?.hidden.map((line) => isShort(spansText(line)) ? line : truncated) ?? [],
      tabbedLines:
        pending?.lines.map(spansText).filter((text) => isShort(text) && text.includes("\t")) ?? [],
      links: terminal.styledSnapshot().flatMap(findLinks),
      colors: terminal.colors,
    };
  }

  #selectChanged<Fields extends object>(fields: Fields): Partial<Fields> {
    return Object.fromEntries(
      Object.entries(fields).filter(([name, value]) => {
        const json = JSON.stringify(value);
        return this.#sentFields.get(name) !== json && this.#sentFields.set(name, json);
      }),
    ) as Partial<Fields>;
  }
}

function findLinks(spans: Span[], row: number): ScreenLink[] {
  let end = 0;
  return spans.flatMap(({ width, link: url }) => {
    end += width;
    return url ? [{ row, col: end - width, width, url }] : [];
  });
}

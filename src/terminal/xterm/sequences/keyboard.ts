// The keyboard modes, which xterm.js does not implement.

/** The most entries on a stack of flags. A further push evicts the oldest. */
const MAX_STACK_DEPTH = 16;
/** The five flags that the kitty keyboard protocol defines. */
const KNOWN_FLAGS = 0b11111;

/** The kitty keyboard protocol's flags for one screen, with the stack of earlier values. */
export class KittyFlagStack {
  flags = 0;
  #previous: number[] = [];

  /** `CSI > flags u`. */
  push(flags: number): void {
    if (this.#previous.push(this.flags) > MAX_STACK_DEPTH) this.#previous.shift();
    this.flags = flags & KNOWN_FLAGS;
  }

  /** `CSI < count u`. Popping more entries than the stack has resets the flags. */
  pop(count: number): void {
    const depth = this.#previous.length - count;
    this.flags = this.#previous[depth] ?? 0;
    this.#previous.length = Math.max(depth, 0);
  }

  /** `CSI = flags ; mode u`. Mode 1 assigns the flags, 2 sets them and 3 clears them. */
  update(flags: number, mode: number): void {
    if (mode === 1) this.flags = flags & KNOWN_FLAGS;
    if (mode === 2) this.flags |= flags & KNOWN_FLAGS;
    if (mode === 3) this.flags &= ~flags;
  }

  /** Returns the sequences that rebuild this stack on an empty one. */
  serialize(): string {
    const [bottom, ...pushed] = [...this.#previous, this.flags];
    return (bottom ? `\x1b[=${bottom}u` : "") + pushed.map((flags) => `\x1b[>${flags}u`).join("");
  }
}

/** The keyboard modes of a terminal. */
export class KeyboardModes {
  readonly main = new KittyFlagStack();
  readonly alt = new KittyFlagStack();
  modifyOtherKeys: 0 | 1 | 2 = 0;

  /** XTMODKEYS, `CSI > resource ; value m`. Resource 4 is modifyOtherKeys, and 0 is the default. */
  setKeyModifierOption(resource: number, value: number | undefined): void {
    // With no parameter, the sequence resets every resource.
    if (resource !== 4 && (resource !== 0 || value !== undefined)) return;
    this.modifyOtherKeys = Math.min(value ?? 0, 2) as 0 | 1 | 2;
  }
}

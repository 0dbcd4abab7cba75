import type { PtySize } from "../../../base/size.ts";
import type { AttachSocket } from "../attach_socket.ts";
import { getElement } from "../dom.ts";
import type { LiveScreen } from "../live_screen.ts";
import { addPasteButton, routeInput } from "./keyboard.ts";
import { type InputLoss, Outbox } from "./outbox.ts";
import type { Viewport } from "./viewport.ts";

/** How long input is buffered without a connection. After that, it might reach another prompt. */
const RECONNECT_TIMEOUT_MS = 5000;
const CONNECTION_LOST = "The connection was lost, so typing is off.";

/** The components that a {@link Takeover} uses. */
export interface TakeoverContext {
  socket: AttachSocket;
  screen: LiveScreen;
  viewport: Viewport;
  /** Shows a message until it is replaced. */
  warn(text: string): void;
  signal: AbortSignal;
}

/** A person's typing in a session, and the size that they have set, until they stop. */
export class Takeover {
  readonly #checkbox = getElement<HTMLInputElement>("typing");
  readonly #context: TakeoverContext;
  readonly #outbox: Outbox;
  #size: PtySize | undefined;
  #reconnectTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(context: TakeoverContext) {
    const { socket, screen, viewport, warn, signal } = this.#context = context;
    this.#outbox = new Outbox((message) => socket.send(message));
    routeInput(screen, (text) => {
      const dropped = this.#outbox.add(text);
      if (dropped) {
        warn(`Ctrl+C stopped the paste. ${formatLoss({ unsent: dropped, unconfirmed: 0 })}`);
      }
      viewport.follow();
    }, signal);
    // The oldest mouse encoding is bytes, not text.
    screen.terminal.onBinary((data) =>
      socket.send(Uint8Array.from(data, (char) => char.charCodeAt(0)))
    );

    this.#checkbox.addEventListener("change", () => {
      warn("");
      this.#setTyping(this.#checkbox.checked);
    }, { signal });
    getElement("fit").addEventListener("click", () => {
      this.#size = viewport.getFittingSize();
      socket.send({ type: "resize", ...this.#size, borrow: true });
      screen.terminal.focus();
    }, { signal });
    addPasteButton(screen, signal);
    signal.addEventListener("abort", () => this.end("You left the session."));
    this.end("");
  }

  /** Call this when the server has accepted a new connection. */
  handleConnect(writable: boolean): void {
    if (!writable) return this.end("");
    clearTimeout(this.#reconnectTimer);
    this.#reconnectTimer = undefined;
    this.#checkbox.disabled = getElement<HTMLButtonElement>("stop").disabled = false;
    // A warning about lost input stays.
    if (getElement("warning").textContent === CONNECTION_LOST) this.#context.warn("");
    if (this.#size) this.#context.socket.send({ type: "resize", ...this.#size, borrow: true });
    this.#outbox.resume();
  }

  /** Call this when the connection has failed. Typing continues after a quick reconnect. */
  handleDisconnect(): void {
    this.#outbox.pause();
    this.#reconnectTimer ??= setTimeout(() => {
      if (this.#checkbox.checked) this.#context.warn(CONNECTION_LOST);
      this.end(CONNECTION_LOST);
    }, RECONNECT_TIMEOUT_MS);
  }

  /** Call this when the server has written a chunk of input. */
  handleConfirmation(number: number): void {
    this.#outbox.confirm(number);
  }

  /** Call this when the server has rejected a chunk. The later ones are discarded too. */
  handleRejection(number: number, cause: string): void {
    this.#context.warn(`${cause} ${formatLoss(this.#outbox.discard(number))}`);
  }

  /** Disables typing. If that discards input, it warns, starting with `cause`. */
  end(cause: string): void {
    clearTimeout(this.#reconnectTimer);
    this.#checkbox.disabled = getElement<HTMLButtonElement>("stop").disabled = true;
    this.#setTyping(false);
    const loss = formatLoss(this.#outbox.discard());
    if (loss) this.#context.warn(`${cause} ${loss}`);
  }

  #setTyping(on: boolean): void {
    const { screen, socket } = this.#context;
    if (screen.typing && !on) socket.send({ type: "release" });
    screen.typing = this.#checkbox.checked = on;
    getElement<HTMLButtonElement>("fit").disabled =
      getElement<HTMLFieldSetElement>("keys").disabled =
        !on;
    if (on) return screen.terminal.focus();
    if (this.#size) socket.send({ type: "restore" });
    this.#size = undefined;
  }
}

/** Describes lost input by its length and not its text, which may be a password. */
function formatLoss({ unsent, unconfirmed }: InputLoss): string {
  const formatCount = (n: number): string =>
    `${n.toLocaleString("en")} character${n === 1 ? "" : "s"}`;
  return [
    unconfirmed && `${formatCount(unconfirmed)} may not have arrived.`,
    unsent && `The last ${formatCount(unsent)} ${unsent === 1 ? "was" : "were"} not sent.`,
  ].filter(Boolean).join(" ");
}

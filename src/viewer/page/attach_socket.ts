import {
  type ClientMessage,
  REFUSED,
  type ServerMessage,
  SUBPROTOCOL,
  TOKEN_PREFIX,
} from "../../http/attach/protocol.ts";

const MIN_RETRY_DELAY_MS = 100;
const MAX_RETRY_DELAY_MS = 2000;

/** The events of an {@link AttachSocket}. */
export interface AttachListener {
  onMessage(message: ServerMessage): void;
  /** The connection has closed. Unless the session has `ended`, it reconnects. */
  onClose?(cause: "ended" | "refused" | "lost"): void;
}

/** A connection to a session's `/attach` that reconnects after a failure. */
export class AttachSocket {
  readonly #url: URL;
  readonly #protocols: string[];
  readonly #listener: AttachListener;
  #socket!: WebSocket;
  #retryTimer: ReturnType<typeof setTimeout> | undefined;
  #retryDelayMs = MIN_RETRY_DELAY_MS;

  constructor(id: string, token: string, listener: AttachListener) {
    // The URL is relative, for a server behind a proxy.
    this.#url = new URL(`sessions/${id}/attach`, location.href.replace(/^http/, "ws"));
    const encoded = token.replace(/[^\w.~-]/g, (char) => `%${char.charCodeAt(0).toString(16)}`);
    this.#protocols = [SUBPROTOCOL, TOKEN_PREFIX + encoded];
    this.#listener = listener;
    this.#open();
  }

  /** Sends a message, or raw input, if there is a connection. */
  send(message: ClientMessage | Uint8Array<ArrayBuffer>): void {
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    this.#socket.send(message instanceof Uint8Array ? message : JSON.stringify(message));
  }

  /** Replaces the connection. A browser takes minutes to detect a silent failure. */
  reopen(): void {
    this.close();
    this.#listener.onClose?.("lost");
    this.#open();
  }

  /** Closes the connection permanently. */
  close(): void {
    clearTimeout(this.#retryTimer);
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
  }

  #open(): void {
    this.#socket = new WebSocket(this.#url, this.#protocols);
    this.#socket.onmessage = ({ data }) => {
      const message: ServerMessage = JSON.parse(data);
      if (message.type === "screen") this.#retryDelayMs = MIN_RETRY_DELAY_MS;
      this.#listener.onMessage(message);
    };
    this.#socket.onclose = ({ code }) => {
      if (code !== 1000) this.#retryTimer = setTimeout(() => this.#open(), this.#retryDelayMs);
      this.#retryDelayMs = Math.min(this.#retryDelayMs * 2, MAX_RETRY_DELAY_MS);
      this.#listener.onClose?.(code === 1000 ? "ended" : code === REFUSED ? "refused" : "lost");
    };
  }
}

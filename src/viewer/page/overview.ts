import type { SessionInfo } from "../../service/replies.ts";
import { AttachSocket } from "./attach_socket.ts";
import { createElement, getElement } from "./dom.ts";
import { LiveScreen } from "./live_screen.ts";
import { SessionLinks } from "./session_links.ts";

/** The interval between two updates of a thumbnail. */
const UPDATE_INTERVAL_MS = 250;

/** Every session as a live thumbnail. Only those in view are connected. */
export class Overview {
  readonly #token: string;
  readonly #links = new SessionLinks(getElement("overview"));
  readonly #observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) this.#setLive(target, isIntersecting);
  });
  #sessions = new Map<Element, SessionInfo>();
  /** The function that closes each connected thumbnail. */
  readonly #thumbnails = new Map<Element, () => void>();

  constructor(token: string) {
    this.#token = token;
    getElement("overview").hidden = false;
  }

  /** Shows these sessions, in this order. */
  show(sessions: SessionInfo[]): void {
    const previous = this.#sessions;
    this.#sessions = new Map(this.#links.show(sessions).map((link, at) => [link, sessions[at]]));
    for (const link of previous.keys()) {
      if (this.#sessions.has(link)) continue;
      this.#observer.unobserve(link);
      this.#setLive(link, false);
    }
    for (const link of this.#sessions.keys()) {
      if (previous.has(link)) continue;
      link.append(Object.assign(createElement("div", "thumbnail"), { inert: true }));
      this.#observer.observe(link);
    }
  }

  /** Removes the overview from the page. */
  close(): void {
    this.show([]);
    getElement("overview").hidden = true;
  }

  #setLive(link: Element, isLive: boolean): void {
    this.#thumbnails.get(link)?.();
    this.#thumbnails.delete(link);
    const session = this.#sessions.get(link);
    if (isLive && session) {
      this.#thumbnails.set(
        link,
        showThumbnail(link.querySelector(".thumbnail")!, session, this.#token),
      );
    }
  }
}

/** Displays a live thumbnail of the session in `frame`, until the result is called. */
function showThumbnail(frame: HTMLElement, { id, size }: SessionInfo, token: string): () => void {
  const screen = new LiveScreen(frame, size);
  const content = screen.terminal.element!;
  const observer = new ResizeObserver(() => {
    const { offsetWidth, offsetHeight } = content;
    content.style.scale = String(
      Math.min(frame.clientWidth / offsetWidth, frame.clientHeight / offsetHeight, 1),
    );
  });
  observer.observe(frame);
  observer.observe(content);
  const socket: AttachSocket = new AttachSocket(id, token, {
    async onMessage(message): Promise<void> {
      if (message.type !== "screen") return;
      await screen.paint(message);
      setTimeout(() => socket.send({ type: "ack" }), UPDATE_INTERVAL_MS);
    },
  });
  return () => {
    observer.disconnect();
    socket.close();
    screen.terminal.dispose();
  };
}

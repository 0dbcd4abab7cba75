import type { SessionInfo } from "../../service/replies.ts";
import { getSessionUrl } from "./route.ts";
import { getElement, setText } from "./dom.ts";
import { getSessionKey } from "./session_links.ts";
import { getStatusLabel } from "./status_label.ts";

/** Shows a browser notification when a session starts to need a person, if the user has opted in. */
export class Notifier {
  readonly #checkbox = getElement<HTMLInputElement>("notify");
  /** The open request of each session, with its notification if one was shown. */
  #requests = new Map<string, Notification | undefined>();

  constructor() {
    const checkbox = this.#checkbox;
    // The API needs HTTPS or loopback.
    checkbox.disabled = !("Notification" in globalThis);
    checkbox.checked = !checkbox.disabled && Notification.permission === "granted" &&
      localStorage.getItem("notify") === "true";
    checkbox.addEventListener("change", async () => {
      if (checkbox.checked && await Notification.requestPermission() !== "granted") {
        this.#disable("The browser does not allow notifications from this page.");
      }
      localStorage.setItem("notify", String(checkbox.checked));
    });
  }

  /** Notifies of each new request in `sessions`, and closes the notifications of answered ones. */
  update(sessions: SessionInfo[]): void {
    const previous = this.#requests;
    this.#requests = new Map();
    for (const session of sessions) {
      const { kind, text, detail } = getStatusLabel(session);
      if (kind !== "needs") continue;
      // The prompt's text is not part of the key, since it changes while a person types.
      const key = getSessionKey(session);
      this.#requests.set(
        key,
        previous.has(key) ? previous.get(key) : this.#notify(session, text, detail),
      );
      previous.delete(key);
    }
    for (const notification of previous.values()) notification?.close();
  }

  #notify({ id }: SessionInfo, state: string, body: string): Notification | undefined {
    if (!this.#checkbox.checked) return undefined;
    try {
      const notification = new Notification(`${id} ${state}`, { body, tag: id });
      notification.addEventListener("click", () => {
        location.hash = getSessionUrl(id);
        focus();
      });
      return notification;
    } catch {
      // Chrome on Android shows notifications only from a service worker.
      this.#disable("This browser cannot show notifications from this page.");
    }
  }

  #disable(reason: string): void {
    this.#checkbox.checked = false;
    setText(getElement("warning"), reason);
  }
}

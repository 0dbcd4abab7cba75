import type { SessionInfo } from "../../service/replies.ts";
import { getSessionUrl } from "./route.ts";
import { createElement, setChildren, setText } from "./dom.ts";
import { getStatusLabel } from "./status_label.ts";

/** A link for each session, with its name, its program and its state. */
export class SessionLinks {
  readonly #parent: HTMLElement;
  #links = new Map<string, HTMLAnchorElement>();

  constructor(parent: HTMLElement) {
    this.#parent = parent;
  }

  /** Shows these sessions in this order, and returns their links. A session keeps its element. */
  show(sessions: SessionInfo[], selectedId?: string): HTMLAnchorElement[] {
    this.#links = new Map(sessions.map((session) => {
      const key = getSessionKey(session);
      return [key, updateLink(this.#links.get(key) ?? createLink(session), session, selectedId)];
    }));
    const links = [...this.#links.values()];
    setChildren(this.#parent, links);
    return links;
  }
}

/** Distinguishes a session from an earlier one of the same name. */
export function getSessionKey({ id, startedAt }: SessionInfo): string {
  return `${id} ${startedAt}`;
}

function createLink({ id }: SessionInfo): HTMLAnchorElement {
  const parts = ["program", "state", "detail"].map((name) => createElement("small", name));
  return Object.assign(createElement("a", "", createElement("b", "", id), ...parts), {
    href: getSessionUrl(id),
  });
}

function updateLink(
  link: HTMLAnchorElement,
  session: SessionInfo,
  selectedId?: string,
): HTMLAnchorElement {
  const { kind, text, detail } = getStatusLabel(session);
  link.dataset.status = kind;
  link.ariaCurrent = session.id === selectedId ? "true" : null;
  link.title = [session.command?.join(" "), detail].filter(Boolean).join("\n");
  setText(link.querySelector(".program")!, session.program ?? session.command?.[0] ?? session.kind);
  setText(link.querySelector(".state")!, text);
  setText(link.querySelector(".detail")!, detail);
  return link;
}

// The OSC strings that are events: desktop notifications and clipboard writes.
import type { TerminalEvent } from "../types.ts";

/** The most UTF-16 units of a title, a progress text or a notification's title or body. */
const MAX_TEXT_LENGTH = 4096;
/** The most bytes of a clipboard write that are reported. */
export const MAX_CLIPBOARD_BYTES = 768 * 1024;

/** Truncates text to `MAX_TEXT_LENGTH`, without splitting a surrogate pair. */
export function truncateText(text: string): string {
  return text.slice(0, MAX_TEXT_LENGTH).replace(/[\ud800-\udbff]$/, "");
}

/** Decodes base64 as one line of text. Returns `""` if it is invalid. */
export function decodeBase64Line(base64: string): string {
  return new TextDecoder().decode(decodeBase64(base64)).replace(/\p{Cc}/gu, " ");
}

/** Parses a `key=value:key=value` list. */
export function parseFields(list: string): Map<string, string> {
  const fields = new Map<string, string>();
  for (const pair of list.split(":")) {
    const equals = pair.indexOf("=");
    if (equals > 0) fields.set(pair.slice(0, equals).trim(), pair.slice(equals + 1).trim());
  }
  return fields;
}

/** Parses OSC strings into events. It has state, because an OSC 99 notification comes in chunks. */
export class EventParser {
  #unfinished: { id: string | undefined; title: string; body: string } | undefined;

  /** Returns the event that an OSC string completes, if any. */
  parse(command: number, payload: string): TerminalEvent | undefined {
    // iTerm2's notification. ConEmu's commands, such as progress, start with a number.
    if (command === 9 && !/^\d\d?(?:;|$)/.test(payload)) return createNotification("", payload);
    const [, first, remainder] = /^([^;]*);(.*)$/s.exec(payload) ?? [];
    if (first === undefined) return undefined;
    if (command === 52) return parseClipboardWrite(remainder);
    if (command === 99) return this.#addChunk(parseFields(first), remainder);
    if (command !== 777 || first !== "notify") return undefined;
    const [title, ...body] = remainder.split(";");
    return createNotification(title, body.join(";"));
  }

  /** kitty's notification: `i` is its id, `p` the part, `e=1` base64, and `d=0` not the last. */
  #addChunk(fields: Map<string, string>, data: string): TerminalEvent | undefined {
    const [id, part = "title"] = [fields.get("i"), fields.get("p")];
    if (!this.#unfinished || this.#unfinished.id !== id) {
      this.#unfinished = { id, title: "", body: "" };
    }
    const notification = this.#unfinished;
    if (part === "title" || part === "body") {
      const text = fields.get("e") === "1" ? decodeBase64Line(data) : data;
      notification[part] = truncateText(notification[part] + text);
    }
    if (fields.get("d") === "0") return undefined;
    this.#unfinished = undefined;
    return createNotification(notification.title, notification.body);
  }
}

/** A notification with only a title has that as its body. */
function createNotification(title: string, body: string): TerminalEvent | undefined {
  if (!body) return title ? createNotification("", title) : undefined;
  return {
    type: "notification",
    ...title && { title: truncateText(title) },
    body: truncateText(body),
  };
}

/** As in xterm, `?` reads the clipboard, and invalid base64 clears it. */
function parseClipboardWrite(base64: string): TerminalEvent | undefined {
  if (base64 === "?") return undefined;
  const maxLength = MAX_CLIPBOARD_BYTES / 3 * 4;
  const isTruncated = base64.length > maxLength;
  // With `stream`, a character that the truncation has split is dropped.
  const text = new TextDecoder("utf-8", { ignoreBOM: true })
    .decode(decodeBase64(base64.slice(0, maxLength)), { stream: isTruncated });
  return { type: "clipboard", text, ...isTruncated && { truncated: true } };
}

function decodeBase64(base64: string): Uint8Array {
  try {
    return Uint8Array.fromBase64(base64);
  } catch {
    return new Uint8Array(0);
  }
}

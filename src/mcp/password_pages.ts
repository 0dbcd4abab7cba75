// Lets a person answer a password prompt in a browser, so that neither the model nor the MCP client
// receives the password.
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { html } from "hono/html";
import { DEFAULT_TIMEOUT_MS } from "../base/limits.ts";
import type { CallOperation } from "../service/operations.ts";
import type { SessionInfo } from "../service/replies.ts";
import { escapeControls } from "../service/reply_text.ts";
import type { PasswordOutcome } from "../service/tools/runner.ts";

/** Sends a URL elicitation, and resolves with whether the user agreed to open the page. */
export type ElicitUrl = (request: { message: string; url: string }) => Promise<boolean>;

/** The page for one prompt. */
interface PasswordPage {
  /** The session's state when the page was created. */
  info: SessionInfo;
  outcome: PasswordOutcome;
  /** Whether the user has agreed to open it. */
  isAccepted: boolean;
  url: string;
  server: Server;
}

/** The time until a page closes. A user who has declined it is not asked again before then. */
export const PAGE_LIFETIME_MS = 600_000;
const POLL_INTERVAL_MS = 100;
const MAX_FORM_BYTES = 64 * 1024;
/** Redacting a shorter password would corrupt ordinary output, and so reveal the password. */
const MIN_REDACTED_CHARS = 4;
const HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy":
    "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'",
  "cache-control": "no-store",
  "referrer-policy": "same-origin",
  connection: "close",
};

/** The single-use password pages of one server. Each has its own loopback port and random path. */
export class PasswordPages {
  readonly #call: CallOperation;
  /** By session id. */
  readonly #pages = new Map<string, PasswordPage>();
  /** Every password that was entered, for `redact`. */
  readonly #passwords = new Set<string>();

  constructor(call: CallOperation) {
    this.#call = call;
  }

  /**
   * Asks the user to answer the password prompt of the session `id`, and waits for that. A page
   * outlasts `timeout`, and a later call for the same prompt continues to wait for it.
   */
  async request(
    id: string,
    elicit: ElicitUrl,
    { timeout = DEFAULT_TIMEOUT_MS, signal }: { timeout?: number; signal: AbortSignal },
  ): Promise<PasswordOutcome> {
    const info = await this.#call("inspect", { id }, signal);
    let page = this.#pages.get(id);
    if (!page || !isSamePrompt(page.info, info)) page = await this.#open(info);
    if (!page.isAccepted && page.outcome === "pending") {
      const message = escapeControls(
        `${info.program} in the session "${id}" asks for a password: ${info.line}`,
      );
      page.isAccepted = await elicit({ message, url: page.url });
      if (!page.isAccepted && page.outcome === "pending") {
        page.outcome = "declined";
        page.server.close();
      }
    }
    const deadline = performance.now() + timeout;
    while (page.outcome === "pending" && performance.now() < deadline) {
      await delay(POLL_INTERVAL_MS, undefined, { signal });
      // The user may answer in the viewer instead, or the program may time out.
      const current = await this.#call("inspect", { id }, signal);
      if (!isSamePrompt(info, current)) this.#close(page, "answered");
    }
    return page.outcome;
  }

  /** Replaces each password that was entered on a page, in case a program prints it. */
  redact(text: string): string {
    return this.#passwords.values().reduce(
      (text, value) => text.replaceAll(value, "[password]"),
      text,
    );
  }

  /** Closes every page. */
  close(): void {
    for (const page of this.#pages.values()) this.#close(page, "failed");
  }

  async #open(info: SessionInfo): Promise<PasswordPage> {
    const server = createServer(async (request, response) => {
      const [status, content] = await this.#respond(page, request).catch(() => [400, ""] as const);
      response.writeHead(status, HEADERS).end(String(renderPage(content)));
    });
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/${crypto.randomUUID()}`;
    const page: PasswordPage = { info, outcome: "pending", isAccepted: false, url, server };
    const previous = this.#pages.get(info.id);
    if (previous) this.#close(previous, "answered");
    this.#pages.set(info.id, page);
    delay(PAGE_LIFETIME_MS, undefined, { ref: false }).then(() => this.#close(page, "failed"));
    return page;
  }

  async #respond(page: PasswordPage, request: IncomingMessage): Promise<[number, unknown]> {
    const { host, origin, pathname } = new URL(page.url);
    const { headers } = request;
    if (headers.host !== host || (headers.origin ?? origin) !== origin) return [403, "Forbidden."];
    if (request.url !== pathname || !page.server.listening) return [404, "There is no such page."];
    if (request.method !== "POST") return [200, renderForm(page.info)];
    if (!(Number(headers["content-length"]) <= MAX_FORM_BYTES)) {
      return [413, "The form is too large."];
    }
    // The page accepts one submission.
    page.server.close();
    const { id } = page.info;
    try {
      const secret = new URLSearchParams(await readText(request)).get("password") ?? undefined;
      if (!isSamePrompt(page.info, await this.#call("inspect", { id }))) {
        this.#close(page, "answered");
        return [409, "The program is no longer at this prompt, so the password was not sent."];
      }
      if (secret && secret.length >= MIN_REDACTED_CHARS) this.#passwords.add(secret);
      await this.#call("send", { id, secret });
      this.#close(page, "answered");
      return [200, "The password was sent to the program. You can close this page."];
    } catch (error) {
      this.#close(page, "failed");
      return [409, `The password was not sent. ${this.redact((error as Error).message)}`];
    }
  }

  #close(page: PasswordPage, outcome: PasswordOutcome): void {
    if (page.outcome === "pending") page.outcome = outcome;
    if (page.server.listening) page.server.close();
    if (this.#pages.get(page.info.id) === page) this.#pages.delete(page.info.id);
  }
}

/** Whether the same process, in the same shell command, still shows the same password prompt. */
function isSamePrompt(before: SessionInfo, after: SessionInfo): boolean {
  const fields = ["pid", "finished", "program", "line"] as const;
  return after.asks === "password" && fields.every((field) => before[field] === after[field]);
}

function renderForm({ id, program, command, line }: SessionInfo): unknown {
  const commandLine = command && html`, as part of <code>${command.join(" ")}</code>,`;
  return html`
    <p><b>${program}</b>${commandLine} in the session <b>${id}</b> asks:</p>
    <form method="post">
      <p><label for="password"><code>${line || "Password:"}</code></label></p>
      <input id="password" name="password" type="password" autocomplete="off" autofocus>
      <button>Send</button>
    </form>
    <p>The password goes to that program, and not to the model or your MCP client. An agent started
      the program, so enter it only if you expect this prompt.</p>
  `;
}

function renderPage(content: unknown): unknown {
  return html`
    <!DOCTYPE html>
    <html lang="en">
      <meta name="viewport" content="width=device-width">
      <meta name="color-scheme" content="light dark">
      <title>livepty: password</title>
      <body style="font: 1rem/1.5 system-ui; max-width: 36rem; margin: 3rem auto; padding: 0 1rem">
        <h1>Password</h1>
        ${content}
      </body>
    </html>
  `;
}

import { formatExitStatus } from "../../../base/exit_status.ts";
import type { ScreenMessage, ServerMessage } from "../../../http/attach/protocol.ts";
import type { SessionInfo } from "../../../service/replies.ts";
import type { History } from "../../../session/output/types.ts";
import { AttachSocket } from "../attach_socket.ts";
import { createElement, getElement, setText } from "../dom.ts";
import { LiveScreen } from "../live_screen.ts";
import { CommandList } from "./command_list.ts";
import { createRange } from "./lines.ts";
import { enableLinks } from "./links.ts";
import { PageOutput } from "./page_output.ts";
import { Search } from "./search.ts";
import { enableCopy, isScreenSelected } from "./selection.ts";
import { createSessionApi, type SessionApi } from "./session_api.ts";
import { Takeover } from "./takeover.ts";
import { Viewport } from "./viewport.ts";

/** The fraction of the area's height at which a selected command appears. */
const COMMAND_OFFSET = 0.1;

/** One session on the page: its output, its commands, and the controls around them. */
export class SessionView {
  readonly #closeController = new AbortController();
  readonly #id: string;
  readonly #api: SessionApi;
  readonly #screen: LiveScreen;
  readonly #output: PageOutput;
  readonly #viewport: Viewport;
  readonly #search: Search;
  readonly #commands: CommandList;
  readonly #socket: AttachSocket;
  readonly #takeover: Takeover;
  /** A screen that is not painted until the selection on the screen is cleared. */
  #pendingScreen: ScreenMessage | undefined;
  #status = "connecting";
  #lastError = "";
  #hasEnded = false;

  constructor({ id, size }: SessionInfo, token: string) {
    const { signal } = this.#closeController;
    this.#id = id;
    this.#api = createSessionApi(id, token);
    getElement("session").hidden = false;
    setText(getElement("name"), id);
    setText(getElement("title"), "");
    const screen = this.#screen = new LiveScreen(getElement("live"), size);
    const output = this.#output = new PageOutput(screen);
    const viewport = this.#viewport = new Viewport(screen, signal);
    this.#search = new Search(() => output.getLines(), (range) => viewport.reveal(range), signal);
    this.#commands = new CommandList(this.#api, ({ line }) => this.#revealLine(line), signal);
    enableCopy(output, signal);
    enableLinks(screen, output, signal);
    const socket = this.#socket = new AttachSocket(id, token, {
      onMessage: (message) => this.#handleMessage(message),
      onClose: (cause) => this.#handleClose(cause),
    });
    this.#takeover = new Takeover({ socket, screen, viewport, warn, signal });

    screen.terminal.onRender(() => this.#search.refresh());
    document.addEventListener("selectionchange", () => this.#paint(), { signal });
    getElement("download").addEventListener("click", () => this.#download(), { signal });
    getElement("stop").addEventListener("click", () => {
      if (!confirm(`End every process of the session "${id}"?`)) return;
      this.#api("POST", "close").catch((error) => warn(`Cannot stop: ${error.message}`));
    }, { signal });
    this.#showStatus();
  }

  /** Call this with each new description of the session. */
  update(session: SessionInfo): void {
    this.#commands.update(session);
  }

  /** Call this when the server does not respond. */
  reconnect(): void {
    if (!this.#hasEnded) this.#socket.reopen();
  }

  /** Call this when the session is no longer listed. Its output stays on the page. */
  markStopped(): void {
    if (this.#hasEnded) return;
    this.#socket.close();
    this.#handleClose("ended");
  }

  /** Removes the session from the page. */
  close(): void {
    this.#closeController.abort();
    this.#socket.close();
    this.#screen.terminal.dispose();
    getElement("session").hidden = true;
  }

  #handleMessage(message: ServerMessage): void {
    switch (message.type) {
      case "hello":
        this.#pendingScreen = undefined;
        this.#takeover.handleConnect(message.writable);
        return this.#showStatus(message.writable ? "live" : "live, read-only");
      case "screen":
        this.#pendingScreen = message;
        return void this.#paint();
      case "taken":
        return this.#takeover.handleConfirmation(message.number);
      case "exit":
        this.#hasEnded = true;
        return this.#showStatus(formatExitStatus(message));
      case "error":
        this.#lastError = message.message;
        if (message.number === undefined) return;
        return this.#takeover.handleRejection(message.number, message.message);
    }
  }

  #handleClose(cause: "ended" | "refused" | "lost"): void {
    if (cause !== "ended") {
      this.#takeover.handleDisconnect();
      return this.#showStatus(
        cause === "refused" ? `${this.#lastError} Retrying.` : "reconnecting",
      );
    }
    this.#takeover.end("The session has ended.");
    if (!this.#hasEnded) this.#showStatus("stopped");
    this.#hasEnded = true;
  }

  async #paint(): Promise<void> {
    this.#showStatus();
    const message = this.#pendingScreen;
    if (!message || isScreenSelected()) return;
    this.#pendingScreen = undefined;
    setText(getElement("title"), message.title);
    await this.#screen.paint(message);
    if (this.#closeController.signal.aborted) return;
    this.#output.update(message);
    this.#viewport.update();
    this.#search.refresh();
    // After a reconnect the scrollback continues, so the scroll position stays.
    this.#socket.send({ type: "ack", scrollback: true, from: this.#output.position });
  }

  #revealLine(number: number): void {
    const line = this.#output.findLine(number);
    warn(line ? "" : "The output of that command is no longer on this page.");
    if (line) this.#viewport.reveal(createRange(line, 0, 1), COMMAND_OFFSET);
  }

  /** Saves the server's history, which may be longer than the page's, or else the page's lines. */
  async #download(): Promise<void> {
    const output = this.#output;
    const { lines, dropped } = await this.#api<History>("GET", "history").catch(() => ({
      lines: output.getLines().map((line) => output.getWrittenText(line)),
      dropped: output.isTruncated,
    }));
    const text = (dropped ? ["[Earlier output is omitted.]", ...lines] : lines).join("\n");
    const href = URL.createObjectURL(new Blob([text.trimEnd(), "\n"], { type: "text/plain" }));
    Object.assign(createElement("a", ""), { href, download: `${this.#id}.txt` }).click();
    URL.revokeObjectURL(href);
  }

  #showStatus(status = this.#status): void {
    this.#status = status;
    const isPaused = this.#pendingScreen && isScreenSelected();
    setText(getElement("status"), isPaused ? "paused while text is selected" : status);
  }
}

function warn(text: string): void {
  setText(getElement("warning"), text);
}

import type { SessionInfo } from "../../../service/replies.ts";
import type { CommandRecord } from "../../../session/shell/command_types.ts";
import { createElement, getElement, setChildren, setText } from "../dom.ts";
import type { SessionApi } from "./session_api.ts";

/** A longer command line is truncated in the list. */
const MAX_COMMAND_LENGTH = 500;

/** The commands of a shell session, with their exit codes and durations. */
export class CommandList {
  readonly #root = getElement("commands");
  readonly #api: SessionApi;
  readonly #onSelect: (command: CommandRecord) => void;
  readonly #signal: AbortSignal;
  /** The items by their text, so that an unchanged one keeps its element and the focus. */
  #items = new Map<string, HTMLElement>();
  /** The progress of the shell at the last request. */
  #progress = "";

  constructor(api: SessionApi, onSelect: (command: CommandRecord) => void, signal: AbortSignal) {
    this.#api = api;
    this.#onSelect = onSelect;
    this.#signal = signal;
    this.#render([]);
  }

  /** Reloads the list if a command has started or ended. */
  async update({ finished, running, exit }: SessionInfo): Promise<void> {
    const progress = `${finished} ${running} ${!!exit}`;
    if (progress === this.#progress || (finished === 0 && !running)) return;
    this.#progress = progress;
    try {
      const { commands } = await this.#api<{ commands: CommandRecord[] }>("GET", "commands");
      if (progress === this.#progress && !this.#signal.aborted) this.#render(commands);
    } catch {
      // The next update retries.
      this.#progress = "";
    }
  }

  #render(commands: CommandRecord[]): void {
    const failedCount = commands.filter(({ exitCode }) => exitCode).length;
    const total = `${commands.length} command${commands.length === 1 ? "" : "s"}`;
    const summary = this.#root.querySelector("summary")!;
    setText(summary, failedCount > 0 ? `${total}, ${failedCount} failed` : total);
    summary.classList.toggle("failed", failedCount > 0);
    this.#root.hidden = commands.length === 0;
    this.#items = new Map(commands.map((command) => {
      const key = `${command.index} ${command.exitCode} ${command.line}`;
      return [key, this.#items.get(key) ?? this.#createItem(command)];
    }));
    setChildren(this.#root.querySelector("ol")!, [...this.#items.values()]);
  }

  #createItem(record: CommandRecord): HTMLElement {
    const { command, cwd, exitCode, duration } = record;
    const button = createElement(
      "button",
      exitCode ? "failed" : "",
      createElement(
        "span",
        "",
        exitCode === null ? "◐ unfinished" : `${exitCode ? "✗" : "✓"} exit ${exitCode}`,
      ),
      createElement("code", "", command.slice(0, MAX_COMMAND_LENGTH)),
      createElement("span", "", exitCode === null ? "" : formatDuration(duration)),
    );
    button.title = cwd;
    button.addEventListener("click", () => this.#onSelect(record));
    return createElement("li", "", button);
  }
}

function formatDuration(durationMs: number): string {
  if (durationMs < 1000) return `${durationMs} ms`;
  const seconds = Math.round(durationMs / 1000);
  if (seconds < 60) return `${(durationMs / 1000).toFixed(1)} s`;
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

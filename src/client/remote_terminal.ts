import { checkInteger, checkOptions } from "../base/checks.ts";
import type { PtySize } from "../base/size.ts";
import type { FormatScreenOptions, ScreenJson } from "../formats/format_screen.ts";
import type { Format, TextFormat } from "../formats/formats.ts";
import { diffLines } from "../terminal/screen/diff_lines.ts";
import type { FindOptions, Position, ScreenMatch, ScreenUpdate, Span } from "../terminal/types.ts";
import type { Fields, SessionChannel } from "./session_channel.ts";
import type { RemoteTarget, RemoteTerminal } from "./types.ts";
import { decodeGroups, encodePattern } from "./wire.ts";

/** A session's screen, read over HTTP. */
export class HttpTerminal implements RemoteTerminal {
  readonly #channel: SessionChannel;
  #baseline: string[] | undefined;

  constructor(channel: SessionChannel) {
    this.#channel = channel;
  }

  get size(): Promise<PtySize> {
    return this.#getField("size");
  }

  get cursorPosition(): Promise<Position> {
    return this.#getField("cursor");
  }

  get oscTitle(): Promise<string> {
    return this.#getField("title");
  }

  get oscProgress(): Promise<string> {
    return this.#getField("progress");
  }

  get inAltScreen(): Promise<boolean> {
    return this.#getField("altScreen");
  }

  get revision(): Promise<number> {
    return this.#getField("revision");
  }

  async snapshot(maxLines = 0): Promise<string[]> {
    checkInteger("maxLines", maxLines, 0);
    return (await this.#channel.call("snapshot", { maxLines })).lines;
  }

  async snapshotDiff(maxLines?: number, threshold?: number): Promise<ScreenUpdate> {
    const lines = await this.snapshot(maxLines);
    const update = diffLines(this.#baseline, lines, threshold);
    this.#baseline = [...lines];
    return update;
  }

  async styledSnapshot(): Promise<Span[][]> {
    const { spans, size } = await this.#channel.call("snapshot", { format: "json" });
    return Array.from({ length: size.rows }, (_, row) => spans![row] ?? []);
  }

  async find(what: RemoteTarget, options: FindOptions = {}): Promise<ScreenMatch[]> {
    checkOptions(options, ["region", "style"]);
    const fields = { ...options, text: encodePattern(what) } as Fields<"find">;
    return (await this.#channel.call("find", fields)).matches.map(decodeGroups);
  }

  format(format: TextFormat, options?: FormatScreenOptions): Promise<string>;
  format(format: "png", options?: FormatScreenOptions): Promise<Uint8Array<ArrayBuffer>>;
  async format(format: Format, options: FormatScreenOptions = {}): Promise<string | Uint8Array> {
    checkOptions(options, ["maxLines"]);
    const response = await this.#channel.request("snapshot", { ...options, format });
    return format === "png" ? response.bytes() : response.text();
  }

  async #getField<Key extends Exclude<keyof ScreenJson, "spans">>(
    key: Key,
  ): Promise<ScreenJson[Key]> {
    return (await this.#channel.call("snapshot", { maxLines: 1 }) as ScreenJson)[key];
  }
}

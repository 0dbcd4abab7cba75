import { checkInteger, checkOptions } from "../base/checks.ts";
import { DEFAULT_TIMEOUT_MS } from "../base/limits.ts";
import type { History, HistoryOptions } from "../session/output/types.ts";
import type { Match, ReaderOptions, WaitForOptions } from "../session/types.ts";
import type { SessionChannel } from "./session_channel.ts";
import type { RemoteReader } from "./types.ts";
import { decodeGroups, encodePatterns, getWaitFields } from "./wire.ts";

/** Creates a cursor in a session's output. */
export function openReader(channel: SessionChannel, options: ReaderOptions): RemoteReader {
  checkOptions(options, ["from"]);
  const opened = channel.setBarrier(channel.call("openReader", options));
  return {
    get hasUnread() {
      return opened.then((cursor) => channel.call("inspect", cursor)).then(({ unread }) => unread);
    },
    async read(options = {}) {
      const fields = { ...getHistoryFields(options), ...await opened };
      return toHistory(await channel.call("read", fields));
    },
    async waitFor(what, options = {}) {
      const fields = getWaitFields(options, ["fresh", "peek"], channel.timeout);
      const input = { ...fields, text: encodePatterns(what), ...await opened };
      return decodeGroups(await channel.wait("waitFor", input, options.signal));
    },
  };
}

/** Waits until the screen satisfies `predicate`, which runs in the client after each change. */
export async function waitForPredicate(
  channel: SessionChannel,
  predicate: (lines: string[]) => boolean,
  options: WaitForOptions,
): Promise<Match> {
  const { timeout = DEFAULT_TIMEOUT_MS, gone = false } = getWaitFields(
    options,
    ["gone"],
    channel.timeout,
  );
  const deadline = performance.now() + timeout;
  while (true) {
    const { lines, revision: since } = await channel.call("snapshot", {}, options.signal);
    if (Boolean(predicate(lines)) !== gone) {
      return { text: gone ? "" : lines.join("\n"), groups: [], index: 0, line: "" };
    }
    const remaining = Math.ceil(deadline - performance.now());
    // Past the deadline, a wait that must fail produces the server's own timeout error.
    const fields = remaining > 0 ? { since, timeout: remaining } : { timeout: 0 };
    await channel.call("waitForChange", fields, options.signal);
  }
}

/** Returns the fields that request lines without truncation. */
export function getHistoryFields(options: HistoryOptions): { maxLines: number; maxChars: 0 } {
  checkOptions(options, ["maxLines"]);
  const { maxLines = 0 } = options;
  checkInteger("maxLines", maxLines, 0);
  return { maxLines, maxChars: 0 };
}

/** Removes the fields that the library's `History` does not have. */
export function toHistory({ lines, dropped }: History): History {
  return { lines, dropped };
}

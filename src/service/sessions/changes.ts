// Change feeds for streams. Changes coalesce while the consumer is not reading, so a slow consumer
// costs no memory and still receives the final state.
import { setTimeout as delay } from "node:timers/promises";
import { resolvesWithin } from "../../base/timers.ts";
import type { SessionInfo } from "../replies.ts";
import type { Access } from "../types.ts";
import type { NamedSession } from "./named_session.ts";
import { getSessionInfo } from "./session_info.ts";
import type { SessionTable } from "./session_table.ts";

/** The difference from the previous session list. A reused id is in both arrays. */
export interface SessionListChange {
  removed: string[];
  changed: SessionInfo[];
}

/** Options of {@linkcode watchScreen}. */
interface WatchScreenOptions {
  signal: AbortSignal;
  /** Also yield after this many milliseconds without a change. */
  idleTimeout?: number;
  /** While this returns true, yield at every frame interval. */
  hasBacklog?(): boolean;
}

/** The minimum interval between updates of a screen that keeps changing. */
const FRAME_INTERVAL_MS = 16;
/** A very large screen is sent less often, so that a subscriber cannot starve the host. */
const CELLS_PER_MS = 1000;
const LIST_POLL_INTERVAL_MS = 100;
/** How long a state is cached. The kernel sends no event when it changes. */
const STATE_MAX_AGE_MS = { busy: 300, waiting: 2000, exited: Infinity };

/** Yields immediately, then whenever the screen may have changed, and once after the session ends. */
export async function* watchScreen(
  named: NamedSession,
  { signal, idleTimeout = Infinity, hasBacklog }: WatchScreenOptions,
): AsyncGenerator<void> {
  const { terminal, endSignal } = named;
  let change = Promise.withResolvers<void>();
  const unsubscribe = named.subscribe(() => change.resolve());
  // A consumer that has disconnected may never resume this generator, so `finally` is not enough.
  signal.addEventListener("abort", unsubscribe);
  try {
    while (!signal.aborted) {
      const isLast = endSignal.aborted;
      change = Promise.withResolvers();
      yield;
      if (isLast) return;
      const { rows, cols } = terminal.size;
      await delay(Math.max(FRAME_INTERVAL_MS, rows * cols / CELLS_PER_MS));
      if (!signal.aborted && !hasBacklog?.()) {
        await resolvesWithin(change.promise, idleTimeout, signal);
      }
      while (terminal.frameTimeLeft > 0 && !endSignal.aborted) await delay(FRAME_INTERVAL_MS);
    }
  } finally {
    signal.removeEventListener("abort", unsubscribe);
    unsubscribe();
  }
}

/** Yields the whole session list, and then its changes at each poll, until `sessions` closes. */
export async function* watchSessionList(
  sessions: SessionTable,
  access: Access,
  signal: AbortSignal,
): AsyncGenerator<SessionListChange> {
  const reported = new Map<NamedSession, { json: string; version: string; expiresAt: number }>();
  while (!signal.aborted && !sessions.isClosed) {
    const current = new Set(sessions.list());
    const change: SessionListChange = { removed: [], changed: [] };
    for (const named of reported.keys()) {
      if (!current.has(named) && reported.delete(named)) change.removed.push(named.id);
    }
    for (const named of current) {
      const last = reported.get(named);
      const unread = named.session && named.getCursor(access).reader.hasUnread;
      const version = [named.terminal.revision, named.inputCount, unread, named.exit].join();
      if (last?.version === version && performance.now() < last.expiresAt) continue;
      const info = await getSessionInfo(named, access);
      const json = JSON.stringify(info);
      const expiresAt = performance.now() + STATE_MAX_AGE_MS[info.state ?? "exited"];
      reported.set(named, { json, version, expiresAt });
      if (json !== last?.json) change.changed.push(info);
    }
    yield change;
    await delay(LIST_POLL_INTERVAL_MS);
  }
}

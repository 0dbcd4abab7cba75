// The streaming routes. Each produces its next part only when the connection can accept it.
import type { Context } from "hono";
import { type SSEStreamingApi, streamSSE } from "hono/streaming";
import { z } from "zod";
import { diffFields } from "../service/fields.ts";
import { parseInput } from "../service/parse_input.ts";
import { watchScreen, watchSessionList } from "../service/sessions/changes.ts";
import type { NamedSession } from "../service/sessions/named_session.ts";
import type { SessionTable } from "../service/sessions/session_table.ts";
import type { Access } from "../service/types.ts";
import { readQuery } from "./read_request.ts";

/** A comment, which stops a proxy from closing an idle stream and shows that the server is up. */
const HEARTBEAT = ": alive\n\n";
const SCREEN_HEARTBEAT_INTERVAL_MS = 15_000;
const LIST_HEARTBEAT_INTERVAL_MS = 2000;
const OUTPUT_HEADERS = {
  "content-type": "application/octet-stream",
  "cache-control": "no-cache",
  "x-accel-buffering": "no",
  "x-content-type-options": "nosniff",
};

export const eventsQuery = z.strictObject(diffFields);

/** Handles `/sessions/:id/events`. */
export function streamScreenEvents(named: NamedSession, c: Context): Response {
  const { since, threshold } = parseInput(eventsQuery, readQuery(c, eventsQuery));
  const lastId = c.req.header("last-event-id");
  const getExitId = (): string => `${named.screens.capture("stream").revision}-exit`;
  // An EventSource reconnects whenever a stream ends, until it receives this status.
  if (named.exit && lastId === getExitId()) return new Response(null, { status: 204 });
  named.checkSubscriberLimit();

  return streamEvents(c, new AbortController(), async (stream, signal) => {
    let baseline = named.screens.find(lastId ? parseInt(lastId) : since);
    let sentAt: number | undefined;
    for await (
      const _ of watchScreen(named, { signal, idleTimeout: SCREEN_HEARTBEAT_INTERVAL_MS })
    ) {
      const screen = named.screens.capture("stream");
      if (screen !== baseline || sentAt === undefined) {
        const diff = named.getDiff(baseline, threshold, "stream");
        await writeEvent(
          stream,
          "screen",
          { ...diff, title: named.terminal.oscTitle },
          `${screen.revision}`,
        );
      } else if (performance.now() - sentAt < SCREEN_HEARTBEAT_INTERVAL_MS) continue;
      else await stream.write(HEARTBEAT);
      [baseline, sentAt] = [screen, performance.now()];
    }
    if (named.exit) await writeEvent(stream, "exit", named.exit, getExitId());
  });
}

/** Handles `/events`, the stream of all sessions. */
export function streamListEvents(sessions: SessionTable, access: Access, c: Context): Response {
  const controller = new AbortController();
  sessions.addSubscriber(controller.signal);
  return streamEvents(c, controller, async (stream, signal) => {
    let sentAt: number | undefined;
    for await (const { removed, changed } of watchSessionList(sessions, access, signal)) {
      if (sentAt === undefined) await writeEvent(stream, "sessions", { sessions: changed });
      else if (removed.length + changed.length > 0) {
        for (const id of removed) await writeEvent(stream, "removed", { id });
        for (const info of changed) await writeEvent(stream, "session", info);
      } else if (performance.now() - sentAt < LIST_HEARTBEAT_INTERVAL_MS) continue;
      else await stream.write(HEARTBEAT);
      sentAt = performance.now();
    }
    await writeEvent(stream, "closing", {});
  });
}

/** Handles `/sessions/:id/output`. A client that falls too far behind is disconnected. */
export function streamOutput(named: NamedSession, c: Context): Response {
  const session = named.readable;
  if (c.req.method === "HEAD") return new Response(null, { headers: OUTPUT_HEADERS });
  // An exposed session can be withdrawn while its program keeps running.
  const unsubscribe = named.subscribe(() => named.endSignal.aborted && !named.exit && cancel());
  const reader = session.output().getReader();
  const cancel = (): void => void reader.cancel().catch(() => {});
  reader.closed.then(unsubscribe, unsubscribe);
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await reader.read();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel,
  }, { highWaterMark: 0 });
  return new Response(body, { headers: OUTPUT_HEADERS });
}

/** Streams the events that `write` sends. `controller` aborts when the stream ends, for any reason. */
function streamEvents(
  c: Context,
  controller: AbortController,
  write: (stream: SSEStreamingApi, signal: AbortSignal) => Promise<void>,
): Response {
  // Disables nginx's response buffering.
  c.header("x-accel-buffering", "no");
  return streamSSE(c, async (stream) => {
    stream.onAbort(() => controller.abort());
    try {
      // The body of a HEAD response is neither read nor cancelled.
      if (c.req.method !== "HEAD") await write(stream, controller.signal);
    } finally {
      controller.abort();
    }
  });
}

function writeEvent(
  stream: SSEStreamingApi,
  event: string,
  data: object,
  id?: string,
): Promise<void> {
  return stream.writeSSE({ event, id, data: JSON.stringify(data) });
}

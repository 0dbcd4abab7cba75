import type { SessionInfo } from "../../service/replies.ts";

/** The server sends a comment every 2 s, so a longer silence is a failure. */
const SILENCE_TIMEOUT_MS = 4500;
const MIN_RETRY_DELAY_MS = 100;
const MAX_RETRY_DELAY_MS = 1000;
/** A server that has restarted has a new port and a new token. */
const RESTART_HINT =
  "If it has restarted, open its new URL: for named sessions, run `livepty view` again.";

/** The events of {@link watchSessions}. */
export interface FeedListener {
  /** Receives every session, in the order of their start, whenever any has changed. */
  onSessions(sessions: SessionInfo[]): void;
  /** The list is no longer current. `isSilent` means that the connection is open but idle. */
  onError(message: string, isSilent: boolean): void;
  /** The token is invalid. There is no retry. */
  onUnauthorized(message: string): void;
}

/** Watches the server's sessions until `signal` aborts, and reconnects after a failure. */
export async function watchSessions(
  token: string,
  listener: FeedListener,
  signal: AbortSignal,
): Promise<void> {
  if (!/^[!-~]+$/.test(token)) return listener.onUnauthorized("The token is wrong.");
  let retryDelayMs = MIN_RETRY_DELAY_MS;
  let hasConnected = false;
  while (!signal.aborted) {
    const silence = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const resetTimeout = (): void => {
      clearTimeout(timer);
      timer = setTimeout(() => silence.abort(), SILENCE_TIMEOUT_MS);
    };
    let message = `The server has stopped, or cannot be reached. ${RESTART_HINT}`;
    try {
      resetTimeout();
      // `EventSource` could not send the token. The URL is relative, for a server behind a proxy.
      const response = await fetch("events", {
        headers: { authorization: `Bearer ${token}` },
        signal: AbortSignal.any([signal, silence.signal]),
      });
      if (response.ok) {
        [hasConnected, retryDelayMs] = [true, MIN_RETRY_DELAY_MS];
        await readEvents(response, resetTimeout, listener);
      } else message = (await response.json()).error.message;
      if (response.status === 401) {
        return listener.onUnauthorized(
          hasConnected ? `The server no longer accepts this token. ${RESTART_HINT}` : message,
        );
      }
    } catch {
      if (silence.signal.aborted) message = "The server does not answer. Retrying.";
    } finally {
      clearTimeout(timer);
    }
    if (signal.aborted) return;
    listener.onError(message, silence.signal.aborted);
    await new Promise((resolve) => setTimeout(resolve, retryDelayMs));
    retryDelayMs = Math.min(retryDelayMs * 2, MAX_RETRY_DELAY_MS);
  }
}

async function readEvents(
  response: Response,
  resetTimeout: () => void,
  listener: FeedListener,
): Promise<void> {
  const sessions = new Map<string, SessionInfo>();
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", part; !(part = await reader.read()).done;) {
    resetTimeout();
    const blocks = (rest + part.value).split("\n\n");
    rest = blocks.pop()!;
    const events = blocks.filter((block) => !block.startsWith(":"));
    for (const block of events) {
      const getField = (name: string) =>
        block.split("\n").find((line) => line.startsWith(`${name}: `))?.slice(name.length + 2);
      const [event, data] = [getField("event"), JSON.parse(getField("data") ?? "null")];
      if (event === "removed") sessions.delete(data.id);
      if (event === "session") sessions.set(data.id, data);
      if (event === "sessions") {
        for (const session of data.sessions) sessions.set(session.id, session);
      }
    }
    if (events.length > 0) listener.onSessions([...sessions.values()]);
  }
}

const MiB = 1024 * 1024;

/** The documented limits of the service. */
export const LIMITS = {
  /** Concurrent sessions and runs. The default of `maxSessions`. */
  sessionCount: 256,
  /** Finished sessions that stay readable. The default of `maxFinished`. */
  finishedCount: 64,
  /** Concurrent viewers and streams of one session, and streams of the session list. */
  subscriberCount: 256,
  /** Duration of one wait or run. */
  waitMs: 3_600_000,
  /** The `quiet` field of a wait. */
  quietMs: 60_000,
  /** The `gracePeriod` field, which also bounds how long a program can delay the server's close. */
  gracePeriodMs: 60_000,
  /** The `historyBytes` field. */
  historyBytes: 64 * MiB,
  /** Actions in one request. */
  actionCount: 1000,
  /** Array items and object fields in one request, at all depths together. */
  valueCount: 50_000,
  /** Length of a text or regular expression to wait for. */
  patternChars: 4096,
  /** Alternatives in one wait. */
  patternCount: 32,
  /** Size of a compiled regular expression. Matching time per character is proportional to it. */
  regexInstructions: 2000,
  /** Named cursors per session and token. */
  cursorCount: 64,
  /** Output in one reply. The default of `maxChars`. */
  replyChars: 16_000,
  /** Omitted output that stays readable. The newest omission is retained whatever its size. */
  omittedChars: 4 * MiB,
  /** Retained output of a run: the default and the maximum of `maxOutputBytes`. */
  runOutputBytes: 16 * MiB,
  /** Screen snapshots that one session retains as diff baselines. */
  baselineCount: 64,
  /** Total size of those baselines. The newest is retained whatever its size. */
  baselineChars: MiB,
  /** Size of a JSON body or a WebSocket message. */
  bodyBytes: 4 * MiB,
  /** Size of an MCP message. */
  mcpMessageBytes: 10 * MiB,
  /** Input that a program has not read yet. */
  backlogChars: 8 * MiB,
  /** Size of a `/render` request. */
  renderInputBytes: 32 * MiB,
  /** Size of a `/render` response. */
  renderOutputChars: 64 * MiB,
} as const;

import { formatExitStatus } from "../../base/exit_status.ts";
import type { SessionInfo } from "../../service/replies.ts";
import { ASKS } from "../../service/reply_text.ts";

/** A session's state in words, for a person who supervises it. */
export interface StatusLabel {
  /** `needs` is a session that asks something of a person. */
  kind: "needs" | "busy" | "ready" | "ended" | "failed";
  /** Such as "needs a password". */
  text: string;
  /** The question, or why the program is busy. */
  detail: string;
}

/** Describes the state of `session`. */
export function getStatusLabel(session: SessionInfo): StatusLabel {
  const { exit, state, asks, evidence, reason = "", line, idle, lastExitCode } = session;
  if (exit) {
    return {
      kind: exit.exitCode === 0 ? "ended" : "failed",
      text: formatExitStatus(exit),
      detail: "",
    };
  }
  if (session.pid === null) return { kind: "ready", text: "a screen", detail: "" };
  if (state !== "waiting") return { kind: "busy", text: "busy", detail: reason };
  const guess = evidence === "quiet" ? " (a guess)" : "";
  if (asks) return { kind: "needs", text: `needs ${ASKS[asks]}${guess}`, detail: line };
  if (idle) {
    return {
      kind: "ready",
      text: "idle",
      detail: lastExitCode ? `last exit code ${lastExitCode}` : "",
    };
  }
  return {
    kind: session.needsAnswer ? "needs" : "ready",
    text: `waits for input${guess}`,
    detail: line,
  };
}

/** Sorts the sessions that need a person first, and the finished ones last. The sort is stable. */
export function sortByUrgency(sessions: SessionInfo[]): SessionInfo[] {
  const getRank = (session: SessionInfo): number =>
    session.exit ? 2 : getStatusLabel(session).kind === "needs" ? 0 : 1;
  return sessions.toSorted((a, b) => getRank(a) - getRank(b));
}

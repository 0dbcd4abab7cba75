import type { StatusReport } from "../types.ts";
import { decodeBase64Line, parseFields } from "./events.ts";

const MAX_REPORT_BYTES = 4096;
const STATES = ["idle", "working", "done", "blocked", "error", "clear"] as const;
const KINDS = ["permission", "question", "auth"] as const;

/** Parses an OSC string that reports the program's state. Returns `undefined` for any other. */
export function parseStatusReport(command: number, payload: string): StatusReport | undefined {
  if (command === 7501) return parseProgramStatus(payload);
  if (command === 133 && /^A(;|$)/.test(payload)) return { source: "reset" };
  const progress = command === 9 && /^4(?:;([0-4]?)(?:;|$)|$)/.exec(payload);
  if (!progress) return undefined;
  // 1 is a percentage and 3 a bar without one; 0 removes it, 2 is an error and 4 a pause.
  const isRunning = progress[1] === "1" || progress[1] === "3";
  return { source: "progress", state: isRunning ? "working" : "clear" };
}

function parseProgramStatus(payload: string): StatusReport | undefined {
  if (new TextEncoder().encode(payload).length > MAX_REPORT_BYTES) return undefined;
  const fields = parseFields(payload);
  const state = STATES.find((name) => name === fields.get("state"));
  if (!state) return undefined;
  const kind = KINDS.find((name) => name === fields.get("kind"));
  const id = fields.get("id");
  const app = fields.get("app");
  // A message that is not base64 is omitted, and the state still counts.
  const message = decodeBase64Line(fields.get("msg") ?? "");
  return {
    source: "status",
    state,
    ...kind && { kind },
    ...id && { id },
    ...app && { app },
    ...message && { message },
  };
}

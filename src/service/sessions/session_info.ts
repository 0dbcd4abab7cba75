import { classifyPrompt } from "../../terminal/prompt/classify_prompt.ts";
import { getCursorLine } from "../../terminal/prompt/cursor_line.ts";
import type { SessionInfo } from "../replies.ts";
import { truncateText } from "../reply_text.ts";
import type { Access } from "../types.ts";
import type { NamedSession } from "./named_session.ts";

const MAX_PROMPT_CHARS = 200;

/**
 * Describes a session for a listing. It neither waits nor advances a cursor.
 *
 * @param reader The name of the cursor to which `unread` refers.
 */
export async function getSessionInfo(
  named: NamedSession,
  access: Access,
  reader?: string,
): Promise<SessionInfo> {
  const { origin: { id, kind, command }, session, terminal, shell } = named;
  const status = await session?.status();
  const screen = named.screens.capture("stream");
  const isWaiting = status?.state === "waiting";
  const idle = isWaiting && named.isAtShellPrompt;
  // The cursor's line in an editor is not a prompt.
  const hasPrompt = isWaiting && !idle && (!screen.altScreen || !!status.asks);
  const prompt = hasPrompt ? classifyPrompt(getCursorLine(terminal)) : undefined;
  return {
    id,
    pid: session?.pid ?? null,
    kind,
    command: command ? [...command] : null,
    size: screen.size,
    title: terminal.oscTitle,
    startedAt: named.startedAt,
    exit: status?.state === "exited" ? await named.exited : named.exit,
    ...status,
    idle,
    line: truncateText(prompt?.label ?? "", MAX_PROMPT_CHARS),
    needsAnswer: !!prompt && (!!status?.asks || prompt.isRequest),
    program: session?.foreground()?.name ?? null,
    lastExitCode: shell?.lastExitCode ?? null,
    running: shell?.running ?? false,
    finished: shell?.finished ?? 0,
    unread: !!session && named.getCursor(access, reader).reader.hasUnread,
    revision: screen.revision,
  };
}

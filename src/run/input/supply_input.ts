import { setTimeout as sleep } from "node:timers/promises";
import type { Settled } from "../../readiness/types.ts";
import type { RunScreen } from "../run_screen.ts";
import type { RunOptions } from "../types.ts";
import { convertLineBreaks, typeLines } from "./type_lines.ts";
import { getPrompt, settleSurely, waitForRead } from "./wait_for_read.ts";

/** The quiet period before a program is killed for waiting, where that is not certain. */
const KILL_QUIET_MS = 2000;
/** The time for which a question waits for a source that is open but yields nothing. */
const SOURCE_TIMEOUT_MS = 1000;
/** The interval between checks whether a program that ignores EOF has left the foreground. */
const FOREGROUND_CHECK_INTERVAL_MS = 100;
/** How many times each kind of reader receives Ctrl+D before it counts as ignoring it. */
const MAX_EOF_COUNT = { lines: 1000, keys: 1, pager: 1000 };
const QUIT_KEY = Uint8Array.of(0x71);

/** What a run's terminal receives as input. */
export interface InputPlan extends Pick<RunOptions, "onWaiting"> {
  /** Text that is typed as the program reads it. Without `onWaiting`, EOF follows it. */
  typed?: AsyncIterable<Uint8Array>;
  /** The `input` option of `run`, which is typed in the same way but not followed by EOF. */
  inputBytes?: Uint8Array;
}

/** Executes the plan. Resolves `waiting` if the program is to be killed for waiting. */
export async function supplyInput(
  screen: RunScreen,
  { typed, inputBytes, onWaiting = typed ? undefined : "wait" }: InputPlan,
): Promise<Settled | undefined> {
  const source = inputBytes ? [inputBytes] : typed;
  const typing = source &&
    typeLines(screen, inputBytes && onWaiting === "wait" ? source : convertLineBreaks(source));
  if (onWaiting === "fail") {
    // Many callers leave a pipe open that they never write to.
    if (typing) await Promise.race([typing, waitUntilUnanswered(screen)]);
    return await settleSurely(screen, { quiet: KILL_QUIET_MS });
  }
  await typing;
  const isEofSupplied = () => onWaiting === undefined || screen.inputCount > 0;
  while (onWaiting !== "wait" && await sendEof(screen, isEofSupplied()) === "ignored") {
    const isInForeground = screen.readiness.trackForeground();
    if (onWaiting === "eof") {
      const settled = await settleSurely(screen, { quiet: KILL_QUIET_MS });
      if (isInForeground()) return settled;
    }
    while (isInForeground()) await sleep(FOREGROUND_CHECK_INTERVAL_MS);
  }
}

async function waitUntilUnanswered(screen: RunScreen): Promise<void> {
  for (;;) {
    await screen.settle();
    const { inputCount } = screen;
    await sleep(SOURCE_TIMEOUT_MS, undefined, { ref: false });
    if (screen.inputCount === inputCount) return;
  }
}

/**
 * Presses Ctrl+D whenever the program reads, so that every read of a line returns EOF, as on a pipe.
 * In raw mode it is only a key. A pager scrolls by it, and so shows all its text before it is quit.
 *
 * @param isSupplied Whether the EOF ends input that the caller has supplied.
 */
async function sendEof(screen: RunScreen, isSupplied: boolean): Promise<"exited" | "ignored"> {
  const { pty, terminal, readiness } = screen;
  let isSameProgram = (): boolean => false;
  let previousState: string | undefined;
  for (let eofCount = 0;; eofCount++) {
    await waitForRead(screen, { isSupplied });
    const discipline = pty.getDiscipline();
    if (!discipline) return "exited";
    const prompt = getPrompt(screen);
    const kind = discipline.canonical ? "lines" : prompt.kind === "pager" ? "pager" : "keys";
    const state = kind === "pager" ? terminal.snapshot().join("\n") : kind;
    if (state !== previousState || !isSameProgram()) eofCount = 0;
    if (eofCount >= MAX_EOF_COUNT[kind]) return "ignored";
    previousState = state;
    isSameProgram = readiness.trackForeground();
    const shouldQuit = kind === "pager" && prompt.isLastPage;
    await screen.type(shouldQuit ? QUIT_KEY : Uint8Array.of(discipline.eof));
  }
}

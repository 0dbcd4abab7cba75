import { hasQuirk } from "../../base/quirks.ts";
import { readsWithoutPrompt } from "../../readiness/decider/prompt_tracker.ts";
import { getFinalReaders, getReaders, hostsTerminal } from "../../readiness/job.ts";
import type { Settled } from "../../readiness/types.ts";
import { classifyPrompt, type Prompt } from "../../terminal/prompt/classify_prompt.ts";
import { getCursorLine } from "../../terminal/prompt/cursor_line.ts";
import type { RunScreen } from "../run_screen.ts";

/** The time after which input goes to a program that may accept keys but is never seen to wait. */
const BUSY_TIMEOUT_MS = 5000;
/** The interval at which a guess that is not trusted is checked again. */
const RECHECK_INTERVAL_MS = 100;

/** Options of {@link waitForRead}. */
export interface ReadOptions {
  /** Whether the caller has supplied the input. Other input is never sent on a mere guess. */
  isSupplied: boolean;
  /** Whether the input takes effect without a reader, as Ctrl+C does. */
  isSignal?: boolean;
  /** The time after which to check whether a busy program accepts keys. */
  timeout?: number;
}

/** Waits until input can be typed. Resolves `busy` if the program accepts keys while it is busy. */
export async function waitForRead(screen: RunScreen, options: ReadOptions): Promise<Settled> {
  const { isSupplied, isSignal, timeout = BUSY_TIMEOUT_MS } = options;
  for (;;) {
    const settled =
      await (isSupplied ? screen.settle({ timeout }) : settleSurely(screen, { timeout }));
    if (settled.state !== "busy" || isSignal || acceptsKeysWhileBusy(screen, isSupplied)) {
      return settled;
    }
  }
}

/** Like `settle`, but ignores a guess that neither a visible reader nor a prompt supports. */
export async function settleSurely(
  screen: RunScreen,
  options: { timeout?: number; quiet?: number },
): Promise<Settled> {
  for (;;) {
    const settled = await screen.settle(options);
    if (settled.evidence !== "quiet") return settled;
    const job = screen.readiness.lastJob;
    const { isPrompt, isForm, text } = getPrompt(screen);
    const isRaw = !screen.pty.getDiscipline()?.canonical;
    const showsPrompt = (isPrompt && text !== "") || (isForm && isRaw) || settled.asks;
    const hasReader = readsWithoutPrompt(job) ||
      getFinalReaders(job).some(({ readMode, name }) => readMode && !hasQuirk(name, "remote"));
    if (showsPrompt || hasReader) return settled;
    await screen.readiness.waiter.poll(() => undefined, { timeout: RECHECK_INTERVAL_MS });
  }
}

/** Classifies the text at the cursor. */
export function getPrompt({ terminal }: RunScreen): Prompt {
  return classifyPrompt(getCursorLine(terminal));
}

/**
 * True of a program that reads a line beside a background job, animates the whole screen, or polls
 * between sleeps. Not of a spinner, which discards its keys and may be followed by a question.
 */
function acceptsKeysWhileBusy(screen: RunScreen, isSupplied: boolean): boolean {
  const { pty, terminal, readiness } = screen;
  const discipline = pty.getDiscipline();
  if (!discipline || pty.device.hasUnreadInput()) return false;
  const { canonical, echo } = discipline;
  const { state } = readiness.getActivity();
  const readers = getReaders(readiness.lastJob).filter((p) => p.readMode && !hostsTerminal(p));
  if (readers.some(({ name }) => !hasQuirk(name, "remote"))) {
    return canonical || terminal.inAltScreen || terminal.modes.applicationCursorKeys;
  }
  // Where a read cannot be seen, supplied input would otherwise never be delivered.
  if (state === "unknown" || readers.length > 0) return isSupplied && canonical;
  return !canonical && !echo && state === "occupied";
}

import { getShellName } from "../../base/shell_name.ts";
import { getFinalReaders } from "../job.ts";
import type { Sample, SentInput } from "../sample.ts";
import type { PromptAnalysis } from "./prompt_tracker.ts";

/**
 * How it is known that a program asks for a password: its `terminal` reads a line with echo off,
 * it has reported that (`status`), or the cursor is at a password `prompt`.
 */
export type SecretEvidence = "terminal" | "status" | "prompt";

/**
 * Returns the best evidence that a waiting program asks for a password and that no terminal would
 * echo it, or `undefined`.
 *
 * @param lastKey The last key of the input before `sample`.
 */
export function getSecretEvidence(
  sample: Sample,
  analysis: PromptAnalysis,
  lastKey: SentInput["key"],
): SecretEvidence | undefined {
  if (mayBeShellPrompt(sample, analysis)) return undefined;
  const { kind, isForm } = analysis;
  // Text that was typed, as in `echo Password:`, is not a prompt.
  const isAsked = kind === "password" && (lastKey !== "other" || isForm);
  const terminals = getFinalReaders(sample.job).map((reader) => reader.nestedTerminal ?? sample);
  // With several panes, only the text shows that the pane with the cursor is the one that asks.
  const isNestedHidden = terminals.some(hidesLine) && (isAsked || terminals.every(hidesLine));
  if (hidesLine(sample) || isNestedHidden) return "terminal";
  if (wouldEcho(sample)) return undefined;
  if (sample.report?.asks === "password") return "status";
  return isAsked ? "prompt" : undefined;
}

/** Whether the session's terminal, or a nested one that receives the input, echoes it. */
export function wouldEcho({ echo, job }: Pick<Sample, "echo" | "job">): boolean {
  return echo || getFinalReaders(job).some(({ nestedTerminal }) => nestedTerminal?.echo);
}

/** After `stty -echo`, a shell with no line editor reads in the same modes as a password prompt. */
function mayBeShellPrompt({ job }: Sample, { kind, text, previousText }: PromptAnalysis): boolean {
  if (kind === "shell" || kind === "continuation") return true;
  const isSameText = text !== "" && text === previousText && kind !== "field" &&
    kind !== "password";
  return isSameText && getFinalReaders(job).some(({ name }) => getShellName(name));
}

function hidesLine({ canonical, echo }: { canonical?: boolean; echo?: boolean }): boolean {
  return !!canonical && !echo;
}

import { checkInteger } from "../../base/checks.ts";
import { countBufferedBytes } from "../../terminal/log/read_cursor.ts";
import { checkWait } from "./check_wait.ts";
import { compileTargets, formatTargets, matchScreen } from "./match.ts";
import { NewTextFilter } from "./new_text_filter.ts";
import { TextSearch } from "./text_search.ts";
import type { ChangeOptions, Match, WaitForOptions, WaitTarget } from "./types.ts";
import type { Waits } from "./waits.ts";

/** Waits for text on the screen, or among the lines that have left it since the last input. */
export async function waitFor(
  waits: Waits,
  what: WaitTarget | readonly WaitTarget[],
  options: WaitForOptions,
): Promise<Match> {
  checkWait(options, ["fresh", "gone"]);
  const { fresh, gone } = options;
  const { output, output: { terminal, log } } = waits;
  const targets = compileTargets(what);
  /** It starts at the first check, when the last input is known. */
  let search: TextSearch | undefined;
  let input = output.lastInput;

  function getSearch(): TextSearch {
    if (search) return search;
    input = output.lastInput;
    // With `gone`, the search is for any new text.
    return search = new TextSearch(output, gone ? [/\S/g] : targets, {
      cursor: input.cursor,
      filters: fresh ? [new NewTextFilter(log, input)] : [],
      prefersScreen: true,
    });
  }

  function findText(): Match | undefined {
    if (fresh) return getSearch().find()?.match;
    const match = matchScreen(targets, terminal);
    if (match) return match;
    const search = getSearch();
    const hasScrolledText = countBufferedBytes(log, input.cursor) > 0 || terminal.rows()[0].wrapped;
    return hasScrolledText ? search.find()?.match : undefined;
  }

  let hasNewText = !fresh;
  function findAbsence(): Match | undefined {
    if (!(hasNewText ||= !!getSearch().find())) return undefined;
    const index = targets.findIndex((target) => !matchScreen([target], terminal));
    return index < 0 ? undefined : { text: "", groups: [], index, line: "" };
  }

  try {
    return await waits.waitUntil({
      description: formatTargets(what) + (gone ? " to go" : ""),
      requiresSentInput: fresh || gone,
      check: gone ? findAbsence : findText,
      countPendingChecks: () => gone && hasNewText ? 0 : search?.pendingBatchCount ?? 0,
    }, options);
  } finally {
    search?.[Symbol.dispose]();
  }
}

/** Waits until the terminal's `revision` differs from `options.since`. */
export async function waitForChange(waits: Waits, options: ChangeOptions): Promise<void> {
  checkWait(options, ["since"]);
  const { terminal } = waits.output;
  const { since = terminal.revision } = options;
  checkInteger("since", since, 0);
  const check = () => terminal.revision !== since || undefined;
  await waits.waitUntil({ description: "a change", check }, options);
}

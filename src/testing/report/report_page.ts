import { htmlRow } from "../../formats/write/html_row.ts";
import { escapeText, FONTS } from "../../formats/write/markup.ts";
import type { Command } from "../../pty/types.ts";
import { spansText } from "../../terminal/transcript/line_text.ts";
import type { Span, TerminalColors } from "../../terminal/types.ts";
import type { SecretTracker } from "./secret_tracker.ts";
import type { Step, StepLog } from "./step_log.ts";

const STYLE = `
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif }
body { max-width: 60rem; margin: 1.5rem auto; padding: 0 1rem }
h1 { font-size: 1.2rem; overflow-wrap: anywhere }
pre, code { font: 14px/1.15 ${FONTS}; font-variant-ligatures: none }
pre { margin: 0 0 .6rem; padding: .6rem; overflow-x: auto }
.failure { border-left: 4px solid #d33; background: #d331 }
details { border-top: 1px solid #8884 }
summary { padding: .4rem 0; cursor: pointer; overflow-wrap: anywhere }
small { opacity: .7; margin-left: .5em }`;

const MAX_STEP_NAME_LENGTH = 1000;
/** The number of final steps whose screens are expanded. */
const OPEN_STEP_COUNT = 3;

/** The content of a report. */
export interface Report {
  command: Command;
  /** The error message, already redacted, or `""` if nothing failed. */
  failure: string;
  colors: TerminalColors;
  log: StepLog;
  secrets: SecretTracker;
}

/** Returns an HTML page that needs no other file and runs no script. */
export function formatReportPage({ command, failure, colors, log, secrets }: Report): string {
  const formatText = (text: string) => escapeLines(secrets.redact(text));
  // A link's target is not on the screen, and may contain a secret.
  const formatRow = (spans: Span[]) => htmlRow(spans.map(({ link: _, ...span }) => span), colors);
  const formatScreen = (screen: Span[][]) => {
    const rows = screen.slice(0, screen.findLastIndex((spans) => spans.length > 0) + 1);
    const lines = rows.map(spansText);
    return secrets.redactLines(lines)
      .map((line, row) => line === lines[row] ? formatRow(rows[row]) : escapeText(line)).join("\n");
  };
  const formatStep = (step: Step, index: number) => {
    const { startMs, durationMs = 0, evidence, screen = [] } = step;
    const name = secrets.redact(step.getName()).slice(0, MAX_STEP_NAME_LENGTH);
    const details = [`at ${Math.round(startMs)} ms`, `took ${Math.round(durationMs)} ms`, evidence];
    return `<details${index >= log.steps.length - OPEN_STEP_COUNT ? " open" : ""}>
<summary>${log.droppedCount + index + 1}. <code>${escapeLines(name)}</code>
<small>${formatText(details.filter(Boolean).join(" · "))}</small></summary>
<pre class="screen">\n${formatScreen(screen)}</pre>
</details>`;
  };
  const title = formatText(command.join(" "));
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${STYLE}
.screen { color: ${colors.foreground}; background: ${colors.background} }</style>
<h1>${title}</h1>
${failure && `<pre class="failure">${escapeLines(failure)}</pre>`}
${log.droppedCount ? `<p>The first ${log.droppedCount} steps are omitted.</p>` : ""}
${log.steps.map(formatStep).join("\n")}
`;
}

function escapeLines(text: string): string {
  return text.split("\n").map(escapeText).join("\n");
}

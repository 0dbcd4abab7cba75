import { execFileSync } from "node:child_process";
import { getCurrentRelease } from "../../test/support/programs.ts";
import { createTempDirectory } from "../../test/support/temp_directory.ts";
import { compareDurations, type Row } from "../harness.ts";

/** An interactive program, and an input line that makes it print `N * 7`. */
export interface Repl {
  command: string[];
  line: string;
}

export const BASH: Repl = {
  command: ["env", "HISTFILE=/dev/null", "bash", "--norc", "--noprofile"],
  line: "echo $((N * 7))",
};

const ROUND_COUNT = 300;
const POLL_TIMEOUT_MS = 10_000;

/** Increases with each step, so that no earlier output contains the expected text. */
let operand = 100_000;

/**
 * Compares a step in livepty with `send-keys` and a `capture-pane` loop in a private tmux server.
 *
 * @param work The row's label.
 * @param submit Sends a line to a session that runs `repl`, and returns the reply or the screen.
 * @throws {Error} If a reply does not contain the line's result.
 */
export async function compareStep(
  work: string,
  submit: (line: string) => string | Promise<string>,
  repl = BASH,
): Promise<Row> {
  using home = createTempDirectory();
  const runTmux = (...args: string[]): string =>
    execFileSync(getCurrentRelease("tmux"), ["-S", `${home.path}/socket`, "-f/dev/null", ...args], {
      encoding: "utf8",
    });
  runTmux("new-session", "-d", "-x80", "-y24", "env", `HOME=${home.path}`, ...repl.command);
  using cleanup = new DisposableStack();
  cleanup.defer(() => void runTmux("kill-server"));

  const createInput = () => [repl.line.replace("N", `${++operand}`), `${operand * 7}`];
  async function stepInLivepty(): Promise<void> {
    const [line, expected] = createInput();
    const reply = await submit(line);
    if (!reply.includes(expected)) {
      throw new Error(`Expected ${expected} in the reply: ${reply}`);
    }
  }
  function stepInTmux(): void {
    const [line, expected] = createInput();
    const deadline = performance.now() + POLL_TIMEOUT_MS;
    // tmux parses a trailing semicolon as its own command separator.
    runTmux("send-keys", line.replace(/;$/, "\\;"), "Enter");
    while (!runTmux("capture-pane", "-p").includes(expected)) {
      if (performance.now() > deadline) {
        throw new Error(`tmux did not display ${expected}.`);
      }
    }
  }
  return await compareDurations(work, stepInLivepty, "tmux", stepInTmux, ROUND_COUNT);
}

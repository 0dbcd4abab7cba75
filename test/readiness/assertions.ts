import assert from "node:assert/strict";
import { linuxOnly } from "../pty/processes.ts";
import { requirePrograms } from "../support/programs.ts";
import { waitUntil } from "../support/wait_until.ts";

export const WAITING = { state: "waiting", evidence: "kernel" };

export const onLinux = (...programs) => linuxOnly.skip ? linuxOnly : requirePrograms(...programs);

/** Asserts that the session is busy for `reason`, for longer than the quiet period. */
export async function assertBusy(session, reason) {
  await waitUntil(async () => {
    const settled = await session.settle({ timeout: 300 });
    assert.equal(settled.state, "busy", JSON.stringify(settled));
    // On a loaded machine the program may not have reached that state yet.
    return reason.test(settled.reason);
  }, 10_000);
}

/** Submits a line, and returns the last lines of the screen once the program waits again. */
export async function submitAndSettle(session, line, count = 2) {
  await session.submit(line);
  const settled = await session.settle();
  assert.equal(settled.state, "waiting", JSON.stringify(settled));
  return session.terminal.snapshot().filter((text) => text && !text.startsWith("[0]")).slice(
    -count,
  );
}

import assert from "node:assert/strict";
import { spawn } from "../../mod.ts";
import { getProjectPath } from "./runtime.ts";

/** The path of one of the small programs that the session tests drive. */
export const getFixturePath = (name) => getProjectPath(`test/session/programs/${name}`);

/** Spawns a session, and waits until it first waits for input. */
export async function spawnSettled(command, options = {}) {
  const session = await spawn(command, options);
  await session.settle();
  return session;
}

/** An interactive bash with the prompt `$` and none of the user's files. */
export const spawnBash = (options = {}) =>
  spawnSettled(["bash", "--norc"], {
    env: { PS1: "$ ", HISTFILE: "", LANG: "C.UTF-8" },
    ...options,
  });

/** The screen, once the program waits. */
export async function getSettledScreen(session) {
  assert.equal((await session.settle()).state, "waiting");
  return session.terminal.snapshot();
}

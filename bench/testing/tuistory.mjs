// The scenarios on tuistory, with its default waits. Runs on Node.
import assert from "node:assert/strict";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { launchTerminal } from "tuistory";
import { getCommand } from "../../test/testing/scenarios.mjs";
import { SELECTED_SCENARIOS } from "./selected_scenarios.mjs";

const STEPS = {
  async type(session, text) {
    if (text !== "/web") return await session.type(text);
    // Its own pause of 1 ms is too short for Ink, which then ignores the keys.
    for (const key of text) await sleep(20, session.writeRaw(key));
    await session.waitIdle();
  },
  async press(session, ...keys) {
    for (const key of keys) await session.press(key.toLowerCase().split("+"));
  },
  see: (session, text) => session.waitForText(text),
  gone: (session, text) => session.text({ waitFor: (screen) => !screen.includes(text) }),
  async exit(session, code) {
    await session.waitForExit();
    assert.equal(session.exitInfo.exitCode, code);
  },
};

for (const [title, steps] of SELECTED_SCENARIOS) {
  const start = performance.now();
  const [command, ...args] = getCommand(title);
  const session = await launchTerminal({ command, args, rows: 24, cols: 80 });
  try {
    for (const [step, ...values] of steps) {
      await STEPS[step](session, ...values);
    }
  } catch {
    console.log(`✘ ${title} (${Math.round(performance.now() - start)}ms)`);
  } finally {
    session.close();
  }
}
process.exit();

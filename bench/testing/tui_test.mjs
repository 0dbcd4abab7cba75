// The scenarios on @microsoft/tui-test, with its default backend. Runs on Node.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { TuiTest } from "@microsoft/tui-test";
import { getCommand } from "../../test/testing/scenarios.mjs";
import { SELECTED_SCENARIOS } from "./selected_scenarios.mjs";

// It does not wait for a key to be read, so Ink would join or lose keys.
const KEY_PAUSES_MS = { ink: 20 };

const STEPS = {
  async type(terminal, pauseMs, text) {
    if (!pauseMs) return await terminal.type(text);
    for (const key of text) await sleep(pauseMs).then(() => terminal.type(key));
  },
  async press(terminal, pauseMs, ...keys) {
    for (const key of keys) {
      if (pauseMs) await sleep(pauseMs);
      await terminal.press(key);
    }
  },
  see: (terminal, _, text) => terminal.getByText(text).any().expect(),
  gone: (terminal, _, text) => terminal.getByText(text).expect({ not: true }),
  async exit(terminal, _, code) {
    await terminal.waitExit();
    assert.equal((await terminal.state()).exited, code);
  },
};

for (const [title, steps] of SELECTED_SCENARIOS) {
  const start = performance.now();
  const [command, ...args] = getCommand(title);
  const pauseMs = KEY_PAUSES_MS[title.split(" ")[0]];
  const terminal = TuiTest.ephemeral();
  try {
    await terminal.run(command, args, { rows: 24, cols: 80 });
    for (const [step, ...values] of steps) {
      await STEPS[step](terminal, pauseMs, ...values);
    }
  } catch {
    console.log(`✘ ${title} (${Math.round(performance.now() - start)}ms)`);
  } finally {
    await terminal.closeQuiet();
  }
}

import assert from "node:assert/strict";
import { test } from "node:test";
import { readTraces, replayTrace } from "./trace.ts";

for (const [name, trace] of Object.entries(readTraces())) {
  test(`the decider is neither early nor stuck in the trace of ${name}`, () => {
    for (const [index, answer] of replayTrace(trace).entries()) {
      const { label, resultTime } = trace[index];
      assert.ok(answer, `stuck after ${label}`);
      assert.ok(answer.time >= resultTime, `early after ${label}: ${JSON.stringify(answer)}`);
    }
  });
}

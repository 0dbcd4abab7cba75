// A trace is the recording of one program by `bench/readiness`: for each step, the inputs and
// samples that the decider received, and the time at which the step's result was on the screen.
import { readFileSync, writeFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { Decider } from "../../src/readiness/decider/decider.ts";
import { getProjectPath } from "../support/runtime.ts";

const TRACES_PATH = getProjectPath("test/readiness/traces.json.gz");
/** The time for which a replay assumes that nothing changes after the last sample of a step. */
const EXTRAPOLATION_MS = 10_000;

/** Reads the stored traces, by name. */
export function readTraces() {
  return JSON.parse(gunzipSync(readFileSync(TRACES_PATH)).toString());
}

/** Replaces the stored traces. */
export function writeTraces(traces) {
  const round = (_key, value) => typeof value === "number" ? Math.round(value * 100) / 100 : value;
  writeFileSync(TRACES_PATH, gzipSync(JSON.stringify(traces, round), { level: 9 }));
}

/** Replays a trace, and returns for each step the first `waiting` result with its time, if any. */
export function replayTrace(steps) {
  const decider = new Decider();
  return steps.map(({ events }) => {
    const lastSample = events.at(-1).sample;
    const time = lastSample.time + EXTRAPOLATION_MS;
    const extrapolated = { sample: { ...lastSample, time, startTime: time } };
    for (const { input, sample } of [...events, extrapolated]) {
      if (input) decider.recordInput(input);
      const settled = sample && decider.decide(sample).settled;
      if (settled?.state === "waiting") return { ...settled, time: sample.time };
    }
  });
}

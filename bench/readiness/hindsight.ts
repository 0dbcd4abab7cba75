// Drives a program, records what the decider receives, and judges each answer by what follows it.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Session, type Settled, spawn } from "../../mod.ts";
import { clock } from "../../src/base/clock.ts";
import { launch } from "../../src/pty/launch/launch.ts";
import type { Readiness } from "../../src/readiness/readiness.ts";
import type { Sample, SentInput } from "../../src/readiness/sample.ts";
import { createSession, SessionCore } from "../../src/session/session.ts";
import { createTempDirectory } from "../../test/support/temp_directory.ts";
import type { Expectation, Scenario, Services, Step } from "./scenario.ts";

/** A step is stuck if `settle` takes this long although the result is on the screen. */
const SETTLE_TIMEOUT_MS = 20_000;
/** How long the result may take to appear after an answer. */
const RESULT_TIMEOUT_MS = 10_000;
/** How long a step with no `expect` is watched for a further change of the screen. */
const WATCH_MS = 1000;
const WATCH_INTERVAL_MS = 50;

/** The recording of one step, and its verdict. */
export interface StepRecord {
  label: string;
  events: ({ input: SentInput } | { sample: Sample })[];
  /** Each change of the prompt's state or of the reason, up to the answer. */
  reasons: { time: number; reason: string }[];
  /** When the result was on the screen. `Infinity` if it never was. */
  resultTime: number;
  answerTime: number;
  settled: Settled;
  /** `invalid` means that the result never appeared: the scenario is wrong, or input was lost. */
  verdict: "correct" | "early" | "stuck" | "invalid";
  /** The screen at the time of the answer. */
  screen: string[];
}

/** Runs a scenario in a temporary home directory. It stops at a step that is stuck or invalid. */
export async function runScenario(
  scenario: Scenario,
  services: Services,
): Promise<StepRecord[]> {
  using home = createTempDirectory();
  for (const [name, content] of Object.entries(scenario.files ?? {})) {
    const path = join(home.path, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
  const env = { ...services.env, HOME: home.path, XDG_RUNTIME_DIR: home.path, ...scenario.env };
  const runScript = async (script: string | undefined) => {
    if (!script) return;
    await using shell = await spawn(["sh", "-c", script], { cwd: home.path, env });
    await shell.exited;
  };
  await using cleanup = new AsyncDisposableStack();
  cleanup.defer(() => runScript(scenario.teardown));
  await runScript(scenario.setup);

  const command = ["sh", "-c", `exec ${scenario.command}`];
  const options = {
    cwd: home.path,
    env,
    size: { rows: 24, cols: 80 },
    keyDelay: scenario.keyDelay,
  };
  const core = new SessionCore(launch(command, options), options);
  await using session = createSession(core);
  const steps: StepRecord[] = [];
  for (const step of [{ expect: scenario.ready }, ...scenario.steps]) {
    const record = await runStep(session, core.readiness, step);
    steps.push(record);
    if (record.verdict === "stuck" || record.verdict === "invalid") break;
  }
  return steps;
}

async function runStep(session: Session, readiness: Readiness, step: Step): Promise<StepRecord> {
  const events: StepRecord["events"] = [];
  const reasons: StepRecord["reasons"] = [];
  const { decider } = readiness;
  const { recordInput, decide } = Object.getPrototypeOf(decider) as typeof decider;
  decider.recordInput = (input) => {
    if (input) events.push({ input });
    recordInput.call(decider, input);
  };
  decider.decide = (sample, ...rest) => {
    events.push({ sample });
    const decision = decide.call(decider, sample, ...rest);
    const reason = `${decision.prompt?.state ?? "-"}: ${decision.settled.reason ?? "waiting"}`;
    if (reason !== reasons.at(-1)?.reason) reasons.push({ time: sample.time, reason });
    return decision;
  };

  let resultTime = step.expect ? Infinity : clock.now();
  let revision = session.terminal.revision;
  const checkScreen = () => {
    if (step.expect) {
      resultTime = isMet(step.expect, session) ? Math.min(resultTime, clock.now()) : Infinity;
    } else if (revision !== (revision = session.terminal.revision)) {
      resultTime = clock.now();
    }
  };
  using _subscription = session.terminal.onChange(checkScreen);
  if (step.submit !== undefined) await session.submit(step.submit);
  if (step.type !== undefined) await session.type(step.type);
  if (step.press) await session.press(...step.press);
  await step.act?.(session);
  if (step.expect) checkScreen();
  const settled = await session.settle({ timeout: SETTLE_TIMEOUT_MS });
  const answerTime = clock.now();
  const screen = session.terminal.snapshot();

  const isWatching = () =>
    step.expect
      ? resultTime === Infinity && clock.now() < answerTime + RESULT_TIMEOUT_MS
      : clock.now() < answerTime + WATCH_MS;
  while (settled.state === "waiting" && isWatching()) {
    await readiness.waiter.poll(() => undefined, { timeout: WATCH_INTERVAL_MS });
    events.push({ sample: readiness.getSample(true) });
  }
  let verdict: StepRecord["verdict"] = resultTime > answerTime ? "early" : "correct";
  if (settled.state === "busy") verdict = "stuck";
  if (resultTime === Infinity) verdict = "invalid";
  const label = step.submit ?? step.type ?? step.press?.join(" ") ?? step.label ?? "the start";
  return { label, events, reasons, resultTime, answerTime, settled, verdict, screen };
}

function isMet(expectation: Expectation, session: Session): boolean {
  if (typeof expectation === "function") return expectation(session);
  const text = session.terminal.snapshot().join("\n");
  return typeof expectation === "string" ? text.includes(expectation) : expectation.test(text);
}

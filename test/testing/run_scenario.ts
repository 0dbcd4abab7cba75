import { expect, launch } from "../../src/testing/mod.ts";
import { getCommand, SCENARIOS } from "./scenarios.mjs";

const STEPS = {
  type: (app, text) => app.type(text),
  press: (app, ...keys) => app.press(...keys),
  see: (app, text) => expect(app.getByText(text)).toBeVisible(),
  gone: (app, text) => expect(app.getByText(text)).not.toBeVisible(),
  exit: (app, code) => expect(app).toExit(code),
};

/** Runs one of the scenarios with the test kit. */
export async function runScenario(title, { fault, ...options } = {}) {
  await using app = await launch(getCommand(title, fault), options);
  for (const [step, ...values] of SCENARIOS[title]) await STEPS[step](app, ...values);
}

// The scenarios on livepty's test kit.
import { runScenario } from "../../test/testing/run_scenario.ts";
import { SELECTED_SCENARIOS } from "./selected_scenarios.mjs";

for (const [title] of SELECTED_SCENARIOS) await runScenario(title);

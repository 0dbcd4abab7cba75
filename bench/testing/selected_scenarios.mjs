import process from "node:process";
import { SCENARIOS } from "../../test/testing/scenarios.mjs";

/** The `[title, steps]` entries to run. The first argument of the process limits their number. */
export const SELECTED_SCENARIOS = Object.entries(SCENARIOS).slice(0, process.argv[2]);

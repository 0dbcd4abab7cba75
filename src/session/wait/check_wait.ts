import { checkDuration, checkOptions, checkSignal } from "../../base/checks.ts";
import type { SettleOptions } from "../../readiness/types.ts";

/** Validates the options of a wait. `otherNames` are those besides `timeout` and `signal`. */
export function checkWait(options: SettleOptions, otherNames: string[]): void {
  checkOptions(options, ["timeout", "signal", ...otherNames]);
  checkDuration("timeout", options.timeout);
  checkDuration("quiet", options.quiet);
  checkSignal(options.signal);
}

/** Validates the options of `settle`. */
export function checkSettleOptions(options: SettleOptions): void {
  checkWait(options, ["quiet"]);
}

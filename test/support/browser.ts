import { chromium } from "playwright-core";
import { findProgram } from "./programs.ts";

/** Headless Chromium from `PATH`, kept from making connections of its own. */
export function launchBrowser() {
  return chromium.launch({
    executablePath: findProgram("chromium"),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

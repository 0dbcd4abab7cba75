import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { diff } from "node:util";
import { checkOptions, checkString, createValueError } from "../base/checks.ts";
import { clock } from "../base/clock.ts";
import type { SessionCore } from "../session/session.ts";
import type { WaitOptions } from "../session/types.ts";
import { checkFind } from "../terminal/screen/find.ts";
import type { AppController } from "./app.ts";
import { FORMAT_VERSION, formatGoldenScreen, matchesGoldenScreen } from "./golden_format.ts";
import { isUpdatingSnapshots } from "./runner.ts";
import type { ScreenOptions } from "./types.ts";

const UPDATE_HINT = "If the screen is correct, run the test with LIVEPTY_UPDATE=1";
const DIFF_PREFIXES: Record<number, string> = { [1]: "-", [0]: " ", [-1]: "+" };

/**
 * How long a screen must stay unchanged to be written. Pressed buttons animate for about 200 ms.
 */
const STABLE_DURATION_MS = 400;
const MAX_STABLE_WAIT_MS = 1500;

/** Asserts that the settled screen equals a golden file, or writes that file. */
export async function matchScreen(
  controller: AppController,
  file: string | URL,
  options: ScreenOptions & WaitOptions,
): Promise<void> {
  const path = file instanceof URL ? fileURLToPath(file) : file;
  checkString("file", path);
  checkOptions(options, ["mask", "region", "styles", "timeout", "signal"]);
  const { mask = [], region, styles, ...waitOptions } = options;
  if (!Array.isArray(mask)) throw createValueError("mask", "an array of strings and RegExps", mask);
  for (const what of ["text", ...mask]) checkFind(what, { region });
  const { core } = controller;
  const getActual = () => formatGoldenScreen(core.terminal, { mask, region, styles }).join("\n");
  const expected = existsSync(path) ? readGoldenFile(path) : undefined;

  const isUpdating = isEnvironmentFlagSet("LIVEPTY_UPDATE") || isUpdatingSnapshots();
  if (isUpdating || expected === undefined) {
    const description = `a screen to write to ${path}`;
    await controller.assert(
      { expected: description, when: "settled", check: () => true },
      waitOptions,
    );
    if (!isUpdating && isEnvironmentFlagSet("CI")) {
      await controller.fail(
        `${path} is missing, and is not written in CI. ${UPDATE_HINT} and commit the file.`,
      );
    }
    if (getActual() === expected) return;
    const screen = await captureStableScreen(core, getActual, waitOptions.signal);
    mkdirSync(dirname(path), { recursive: true });
    return writeFileSync(path, `${screen}\n`);
  }

  const [, version] = /^# livepty screen, format (\d+)/.exec(expected) ?? [];
  if (Number(version) !== FORMAT_VERSION) {
    const problem = version
      ? `has format ${version}, and this version reads format ${FORMAT_VERSION}`
      : `is not a golden screen, which is UTF-8 text that starts with "# livepty screen"`;
    await controller.fail(`${path} ${problem}. ${UPDATE_HINT} to replace it.`);
  }
  await controller.assert({
    expected: `the screen to match ${path}`,
    when: "settled",
    check: () => matchesGoldenScreen(core.terminal, { mask, region, styles }, expected),
    describeActual: () => `${UPDATE_HINT}.`,
    formatDiff() {
      const lines = diff(expected.split("\n"), getActual().split("\n"))
        .map(([operation, line]) => `\n${DIFF_PREFIXES[operation]} ${line}`);
      return `The file (-) and the screen (+):${lines.join("")}`;
    },
  }, waitOptions);
}

/**
 * Reads a golden file without what an editor or git may have added: a BOM, CRs, indentation and
 * blank lines. No content is lost, since each row starts with `|` and has no trailing spaces.
 */
function readGoldenFile(path: string): string {
  const lines = readFileSync(path, "utf8").split(/[\r\n]+/);
  return lines.map((line) => line.trim()).filter(Boolean).join("\n");
}

/**
 * Returns the first screen that stays unchanged for `STABLE_DURATION_MS`, or else the one that was
 * shown longest. A program may wait for input while it animates, and unlike a comparison, a write
 * has no expected value to retry against.
 */
async function captureStableScreen(
  core: SessionCore,
  getScreen: () => string,
  signal: AbortSignal | undefined,
): Promise<string> {
  const durations = new Map<string, number>();
  let screen = getScreen();
  let revision = core.terminal.revision;
  let changeTime = clock.now();
  let sampleTime = changeTime;
  const stableScreen = await core.readiness.waiter.poll(() => {
    const now = clock.now();
    durations.set(screen, (durations.get(screen) ?? 0) + now - sampleTime);
    sampleTime = now;
    const next = core.terminal.revision === revision ? screen : getScreen();
    revision = core.terminal.revision;
    if (next !== screen) [screen, changeTime] = [next, now];
    const isStable = now - changeTime >= STABLE_DURATION_MS && core.readiness.acceptsInput();
    return core.exitStatus || isStable ? screen : undefined;
  }, { timeout: MAX_STABLE_WAIT_MS, signal });
  return stableScreen ?? [...durations].sort(([, a], [, b]) => b - a)[0][0];
}

function isEnvironmentFlagSet(name: string): boolean {
  return !/^(0|false|)$/i.test(process.env[name] ?? "");
}

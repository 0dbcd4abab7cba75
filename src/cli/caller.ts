// The settings that a program inherits from the command that starts it.
import { getHostSettings, getInheritedLimits } from "../pty/launch/settings.ts";
import { getChildEnvironment } from "../pty/launch/environment.ts";
import type { ProcessSettings, ResourceLimit } from "../pty/types.ts";
import { toAbsolutePath } from "./io/absolute_path.ts";
import type { FileReference } from "./io/recording_file.ts";

/** What a session inherits from its caller, besides the working directory and environment. */
export interface Caller extends ProcessSettings {
  /** The file of `--record`. */
  record?: FileReference;
}

/**
 * Returns the limit on open files that this command was started with. The runtimes raise the soft
 * limit at startup, so `bin/livepty` passes it in a variable, which this function unsets.
 */
export function consumeCallerLimits(): { nofile: ResourceLimit } {
  const { nofile } = getInheritedLimits();
  const text = process.env.LIVEPTY_OPEN_FILES;
  delete process.env.LIVEPTY_OPEN_FILES;
  return { nofile: { ...nofile, soft: text === "unlimited" ? text : Number(text) || nofile.soft } };
}

/** Returns the umask, priority and limits that this command was started with. */
export function consumeCallerSettings(): Required<ProcessSettings> {
  const settings = getHostSettings();
  return { ...settings, limits: { ...settings.limits, ...consumeCallerLimits() } };
}

/** Returns the launch options with which the daemon's child inherits from this process. */
export function inheritEnvironment(options: { cwd?: string; env?: Record<string, string> }) {
  const cwd = toAbsolutePath(options.cwd ?? ".");
  const env = getChildEnvironment({ cwd: options.cwd && cwd, env: options.env });
  return { cwd, env: Object.fromEntries(env), clearEnv: true };
}

/**
 * Clamps the `requested` settings to what a process with the `own` settings can grant without
 * privileges: no higher priority, and no higher hard limit. `clampedNames` lists what changed.
 */
export function clampSettings(
  requested: ProcessSettings,
  own: Required<ProcessSettings>,
): { settings: ProcessSettings; clampedNames: string[] } {
  const { nice = own.nice } = requested;
  const clampedNames = nice < own.nice ? ["priority"] : [];
  const limits: Record<string, ResourceLimit> = { ...requested.limits };
  for (const [name, { hard: max }] of Object.entries(own.limits)) {
    if (!limits[name] || !exceeds(limits[name].hard, max)) continue;
    const { soft } = limits[name];
    limits[name] = { soft: exceeds(soft, max) ? max : soft, hard: max };
    clampedNames.push(`${name} limit`);
  }
  return { settings: { ...requested, nice: Math.max(nice, own.nice), limits }, clampedNames };
}

function exceeds(value: ResourceLimit["hard"], max: ResourceLimit["hard"]): boolean {
  return max !== "unlimited" && (value === "unlimited" || value > max);
}

// macOS's `posix_spawn` runs its file actions before it starts the new session, so the terminal that
// they open is not the controlling terminal. The child must open it again. bash does that, applies
// the umask and the limits, and then executes the program.
import { DARWIN } from "../../../ffi/darwin.ts";
import { libc } from "../../../ffi/libc.ts";
import { openPipe, readUntilClosed } from "../io/descriptors.ts";
import { TerminalDevice } from "../io/terminal_device.ts";
import { createSetupError } from "../launch/child_setup.ts";
import { launchWithPosixSpawn } from "../launch/posix_spawn.ts";
import type { Launched, LaunchResult, LaunchSpec } from "../launch/spec.ts";
import { killSync, reapSync } from "../process/child_process.ts";
import { ERRNO } from "../system_error.ts";

const BASH_PATH = "/bin/bash";
/** Time for bash to execute the program. */
const EXEC_TIMEOUT_MS = 10_000;
/** Variables that the system strips from bash, or that bash changes. They travel as arguments. */
const ESCAPED_VARIABLE =
  /^(?:DYLD_\w+|LD_\w+|LC_\w+|LANG|PS[124]|PWD|OLDPWD|IFS|OPTIND|OPTERR|POSIXLY_CORRECT)=/;
/** Variables that bash always overwrites. */
const RESERVED_VARIABLE =
  /^(?:SHELLOPTS|BASH(?!_ENV|_FUNC_|_SILENCE)\w*|PPID|RANDOM|LINENO|SECONDS|HISTCMD)=/;
/** The `ulimit` option of each resource, and the number of `setrlimit` units in one of its units. */
const ULIMIT_OPTIONS: Record<string, [option: string, unit: number]> = {
  cpu: ["t", 1],
  nofile: ["n", 1],
  nproc: ["u", 1],
  fsize: ["f", 1024],
  data: ["d", 1024],
  stack: ["s", 1024],
  core: ["c", 1024],
  as: ["v", 1024],
  memlock: ["l", 1024],
};

// stderr is the pipe that reports an error or the exec: inside the braces, bash keeps only a
// close-on-exec copy of it. The script must run on bash 3.2, which macOS ships.
const SCRIPT = `exec 1<>"$1"
unset PWD OLDPWD
shift
while [ "$1" != -- ]; do export "$1" 2>/dev/null; shift; done
shift
{ exec -a "$0" "$@"; } 2>&1`;

/** Whether bash can apply `spec` exactly. */
export function canUseTrampoline({ env, settings }: LaunchSpec): boolean {
  const { umask: _umask, limits = {}, ...otherSettings } = settings;
  const areLimitsExact = Object.entries(limits).every(([name, { soft, hard }]) =>
    [soft, hard].every((value) => value === "unlimited" || value % ULIMIT_OPTIONS[name][1] === 0)
  );
  return areLimitsExact && Object.keys(otherSettings).length === 0 &&
    !env.some((entry) => RESERVED_VARIABLE.test(entry));
}

/** The default launcher on macOS. */
export function launchWithTrampoline(spec: LaunchSpec): LaunchResult {
  // A static import would add 1 ms to every start on Deno.
  const file = process.getBuiltinModule("node:path").resolve(spec.cwd ?? ".", spec.file);
  // bash would turn a failed exec into exit code 126 or 127. To get the errno instead, the program
  // is first started suspended, and then discarded.
  const flags = DARWIN.POSIX_SPAWN_START_SUSPENDED;
  const probe = launchWithPosixSpawn({ ...spec, file }, { flags, isControlling: false });
  if (typeof probe === "number") return probe;
  discardChild(probe);
  return launchWithBash({ ...spec, file });
}

/** Returns once the child has its controlling terminal and has executed the program. */
export function launchWithBash(spec: LaunchSpec): LaunchResult {
  const [reportInput, reportOutput] = openPipe();
  try {
    let launched;
    try {
      const device = TerminalDevice.open(spec.size, spec.termios);
      const options = { device, stderr: reportOutput, isControlling: false };
      launched = launchWithPosixSpawn(wrapInBash(spec, device.path), options);
    } finally {
      libc.close(reportOutput);
    }
    if (typeof launched === "number") return launched;
    if (readUntilClosed(reportInput, EXEC_TIMEOUT_MS).words.length === 0) return launched;
    discardChild(launched);
    throw createSetupError(ERRNO.EPERM);
  } finally {
    libc.close(reportInput);
  }
}

function discardChild({ device, pid }: Launched): void {
  device.close();
  killSync(pid);
  reapSync(pid);
}

function wrapInBash(spec: LaunchSpec, terminalPath: string): LaunchSpec {
  const { file, env, settings: { umask, limits = {} }, argv: [name, ...args] } = spec;
  const lines = Object.entries(limits).map(([resource, limit]) => {
    const [option, unit] = ULIMIT_OPTIONS[resource];
    const [soft, hard] = [limit.soft, limit.hard].map((value) =>
      value === "unlimited" ? value : BigInt(value) / BigInt(unit)
    );
    // The soft limit must be lowered before the hard limit, and raised after it.
    const setSoft = `ulimit -S${option} ${soft}`;
    return `${setSoft} 2>/dev/null; ulimit -H${option} ${hard} && ${setSoft} || exit`;
  });
  if (umask !== undefined) lines.push(`umask ${umask.toString(8)}`);
  // With -p, bash imports no startup file, option or function from the environment.
  const bash = ["bash", "--norc", "-p", "-c", [...lines, SCRIPT].join("\n")];
  const escaped = env.filter((entry) => ESCAPED_VARIABLE.test(entry));
  return {
    ...spec,
    file: BASH_PATH,
    argv: [...bash, name, terminalPath, ...escaped, "--", file, ...args],
    env: env.filter((entry) => !ESCAPED_VARIABLE.test(entry)),
  };
}

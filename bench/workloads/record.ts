// Records what real programs write to a terminal, once per suite.
import { type PtySize, run } from "../../mod.ts";
import { getProjectPath, getScriptCommand } from "../../test/support/runtime.ts";

/** A program's output, and what it does to the screen. */
export interface Workload {
  name: string;
  kind: "log" | "progress" | "redraw";
  bytes: Uint8Array;
}

/** The size of the terminal on which the programs are recorded. */
export const SIZE: PtySize = { rows: 24, cols: 80 };

const getShellCommand = (line: string): string[] => ["sh", "-c", line];
const getWorkloadCommand = (file: string): string[] => getScriptCommand(`bench/workloads/${file}`);

const SOURCE_DIRECTORY = getProjectPath("node_modules/@xterm/xterm/src");
const VIM_SCROLL_COMMAND = `for i in range(150) | exe "normal! \\<C-D>" | redraw | endfor`;

/** Each recording is truncated to 1 MB. */
const PROGRAMS: [string, Workload["kind"], string[]][] = [
  ["find", "log", getShellCommand("find /usr | head -c 1000000")],
  ["seq", "log", ["seq", "130000"]],
  ["coloured grep", "log", ["grep", "-rn", "--color=always", "this", SOURCE_DIRECTORY]],
  [
    "gcc",
    "log",
    getShellCommand(
      "cat /usr/include/std*.h /usr/include/linux/[a-f]*.h | gcc -fdiagnostics-color=always -fsyntax-only -Wall -Wtraditional -Wpadded -xc - 2>&1 | head -c 1000000",
    ),
  ],
  ["CJK and emoji log", "log", getWorkloadCommand("unicode_log.ts")],
  ["true-colour log", "log", getWorkloadCommand("colour_log.ts")],
  ["progress bar", "progress", getWorkloadCommand("progress_bar.ts")],
  ["vim", "redraw", [
    ..."vim -n -R -i NONE -u DEFAULTS".split(" "),
    ...["-c", "set number", "-c", VIM_SCROLL_COMMAND, "-c", "q"],
    `${SOURCE_DIRECTORY}/common/InputHandler.ts`,
  ]],
  ["htop", "redraw", getShellCommand("HTOPRC=/dev/null timeout --foreground 1.5 htop -d 1")],
  ["dashboard", "redraw", getWorkloadCommand("dashboard.ts")],
  ["Ink", "redraw", getWorkloadCommand("ink_tasks.ts")],
];

/** Records the programs for which `isSelected` returns true. Default: all of them. */
export function recordWorkloads(
  isSelected: (workload: Omit<Workload, "bytes">) => boolean = () => true,
): Promise<Workload[]> {
  const programs = PROGRAMS.filter(([name, kind]) => isSelected({ name, kind }));
  return Promise.all(programs.map(async ([name, kind, command]) => {
    const { stdoutBytes: bytes, stdout } = await run(command, {
      size: SIZE,
      env: { LANG: "C.UTF-8", CI: undefined, NO_COLOR: undefined },
      output: { maxOutputBytes: 1e6 },
      timeout: 60_000,
    });
    if (bytes.length < 2000) {
      throw new Error(`Cannot record ${name}: it printed only ${stdout}`);
    }
    return { name, kind, bytes };
  }));
}

/** Repeats or truncates `bytes` to `length` bytes. */
export function repeatBytes(bytes: Uint8Array, length: number): Uint8Array {
  const result = new Uint8Array(length);
  for (let offset = 0; offset < length; offset += bytes.length) {
    result.set(bytes.subarray(0, length - offset), offset);
  }
  return result;
}

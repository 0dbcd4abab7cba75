import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { openShell } from "../../mod.ts";
import { getCurrentRelease, requirePrograms } from "./programs.ts";
import { createTempDirectory } from "./temp_directory.ts";

/** The shells under test. Debian's fish and the current one have little in common. */
export const SHELLS = ["bash", "zsh", "fish", "fish 4"];

/** Each shell's start-up file. */
export const RC_FILES = { bash: ".bashrc", zsh: ".zshrc", fish: ".config/fish/config.fish" };

/** `fish` for `fish 4`. */
export const getShellFamily = (shell) => shell.split(" ")[0];

/** The program to run for one of `SHELLS`. */
export const getShellPath = (shell) => shell === "fish 4" ? getCurrentRelease("fish") : shell;

/** Writes a shell's start-up file in `home`. */
export function writeRc(home, shell, rc) {
  const file = join(home, RC_FILES[getShellFamily(shell)]);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, rc);
  // Without these directories, fish indexes every manual page in the background.
  for (const directory of [".local/share", ".cache"]) {
    mkdirSync(join(home, directory, "fish/generated_completions"), { recursive: true });
  }
}

/** Opens a shell in `home`, with `rc` as its only start-up file. */
export function openShellIn(home, shell, rc = "", options = {}) {
  writeRc(home, shell, rc);
  const unset = { ZDOTDIR: undefined, XDG_CONFIG_HOME: undefined, XDG_DATA_HOME: undefined };
  // zsh picks its vi mode by the editor's name.
  const env = { ...unset, HOME: home, LANG: "C.UTF-8", LESS: "", EDITOR: "", VISUAL: "" };
  return openShell({
    shell: getShellPath(shell),
    cwd: home,
    ...options,
    env: { ...env, ...options.env },
  });
}

/** A test with the shell open in a home directory of its own. `rc` may be given for each family. */
export function testShell(shell, name, rc, body, ...programs) {
  test(`${shell}: ${name}`, requirePrograms(getShellPath(shell), ...programs), async () => {
    using home = createTempDirectory();
    await using session = await openShellIn(home.path, shell, rc[getShellFamily(shell)] ?? rc);
    await body(session, home.path);
  });
}

/** The fields of a result that most tests compare. */
export const getOutcome = ({ state, exitCode, output }) => [state, exitCode, output];

/** Asserts that a command succeeds with just this output. */
export async function assertPrints(session, line, output) {
  assert.deepEqual(getOutcome(await session.exec(line)), ["done", 0, output], line);
}

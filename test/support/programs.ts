import { accessSync, constants } from "node:fs";
import { delimiter, resolve } from "node:path";
import process from "node:process";
import { getProjectPath } from "./runtime.ts";

/** The path of a program on `PATH` or at an absolute path, if there is one. */
export function findProgram(program) {
  return process.env.PATH.split(delimiter).map((directory) => resolve(directory, program)).find(
    (path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    },
  );
}

/** Test options that skip, naming the program, when one is missing. CI skips nothing. */
export function requirePrograms(...programs) {
  const missing = programs.filter((program) => !findProgram(program));
  if (missing.length === 0 || process.env.CI) return {};
  console.warn(`Skipping a test that needs ${missing.join(", ")}`);
  return { skip: `needs ${missing.join(", ")}` };
}

/** The path of a program's current release, which `scripts/install_programs.sh` installs. */
export const getCurrentRelease = (program) => getProjectPath(`.programs/bin/${program}`);

/** A `PATH` on which the current releases come first. */
export const CURRENT_RELEASES_PATH = getCurrentRelease("") + delimiter + process.env.PATH;

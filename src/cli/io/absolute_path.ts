import { isAbsolute, resolve } from "node:path";
import { getHostDirectory } from "../../pty/host_strings.ts";

/** Resolves a path against the working directory, even if that directory's name is not UTF-8. */
export function toAbsolutePath(path: string): string {
  const absolutePath = isAbsolute(path) ? path : `${getHostDirectory()}/${path}`;
  // Bun's `resolve` would replace the escaped bytes.
  return absolutePath.isWellFormed() ? resolve(absolutePath) : absolutePath;
}

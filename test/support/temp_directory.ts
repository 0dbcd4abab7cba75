import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Creates a directory, which is removed on disposal. */
export function createTempDirectory() {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "livepty-test-")));
  return {
    path,
    [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true, maxRetries: 3 }),
  };
}

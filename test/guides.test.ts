import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { relative } from "node:path";
import { test } from "node:test";
import { run, transcript } from "../mod.ts";
import { CURRENT_RELEASES_PATH, getCurrentRelease, requirePrograms } from "./support/programs.ts";
import { getProjectPath, getScriptCommand, getTestCommand } from "./support/runtime.ts";
import { createTempDirectory } from "./support/temp_directory.ts";

const read = (path) => readFileSync(getProjectPath(path), "utf8");
const { name, exports } = JSON.parse(read("deno.json"));
const guides = readdirSync(getProjectPath("docs/guides")).map((file) => `docs/guides/${file}`);

/** What the runtimes themselves create in a home directory. */
const CACHES = [".cache", ".bun", "Library"];
const ENV = { PATH: CURRENT_RELEASES_PATH, CI: undefined, NODE_TEST_CONTEXT: undefined };

for (const page of ["README.md", "docs/concepts.md", ...guides]) {
  for (const [index, [, code]] of [...read(page).matchAll(/^```ts\n(.*?)^```/gms)].entries()) {
    test(
      `program ${index + 1} of ${page} runs`,
      requirePrograms(getCurrentRelease("python3")),
      async () => {
        using work = createTempDirectory();
        using home = createTempDirectory();
        const file = `${work.path}/program.test.ts`;
        const path = relative(getProjectPath(), file);
        writeFileSync(file, fromSource(code));
        const command = code.includes('"node:test"')
          ? getTestCommand(path)
          : getScriptCommand(path);
        writeFileSync(`${work.path}/package.json`, '{ "type": "module" }');
        const { exitCode, stdoutBytes } = await run(command, {
          cwd: work.path,
          env: { ...ENV, HOME: home.path },
          timeout: 60_000,
        });
        assert.equal(exitCode, 0, transcript(stdoutBytes).join("\n"));
        const written = readdirSync(home.path).filter((name) => !CACHES.includes(name));
        assert.deepEqual(written, [], "An example must not write to the reader's home directory");
      },
    );
  }
}

/** Points the program at the source, where the package's name would lead Node to an old build. */
function fromSource(code) {
  const specifier = new RegExp(`"${name}(.*?)"`, "g");
  return code.replace(
    specifier,
    (_, subpath) => JSON.stringify(getProjectPath(exports[`.${subpath}`])),
  );
}

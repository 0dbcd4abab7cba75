import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { run, transcript } from "../../mod.ts";
import { getProjectPath } from "../support/runtime.ts";
import { createTempDirectory } from "../support/temp_directory.ts";

const getBinary = (name) => getProjectPath(`node_modules/.bin/${name}`);
/** Each runner starts its own runtime, so the host's makes no difference. */
const ONCE = { skip: !process.versions.bun && "runs only with Bun as the host" };
const STALE_SCREEN = "# livepty screen, format 1, 24 rows of 80\n| stale\n";

/** jest does not read TypeScript. Users get the compiled package, which needs no transformer. */
const JEST_TRANSFORMER = `const { stripTypeScriptTypes } = require("node:module");
module.exports = { process: (source) => ({ code: stripTypeScriptTypes(source) }) };`;
const JEST_CONFIG = {
  transform: { "\\.ts$": "<rootDir>/transformer.cjs" },
  extensionsToTreatAsEsm: [".ts"],
  cacheDirectory: "<rootDir>/cache",
};

/** Each prelude defines `test(name, body, timeout)`, `expect`, and `timers` if it can fake them. */
const RUNNERS = {
  "Deno.test, with its sanitizers": {
    command: [
      getBinary("deno"),
      "test",
      "-A",
      "--no-check",
      "--trace-leaks",
      "--config",
      getProjectPath("deno.json"),
    ],
    prelude: `const { expect } = kit, timers = undefined;
      const test = (name, fn, timeout) =>
        timeout || Deno.test({ name, fn, sanitizeOps: true, sanitizeResources: true });`,
    hasNoTimeout: true,
  },
  "node:test": {
    command: ["node", "--test", "--test-update-snapshots"],
    prelude: `import { mock, test as nodeTest } from "node:test";
      const { expect } = kit, test = (name, fn, timeout) => nodeTest(name, { timeout }, fn);
      const timers = { useFakeTimers: () => mock.timers.enable(), useRealTimers: () => mock.reset() };`,
    updates: true,
  },
  "bun:test": {
    command: [getBinary("bun"), "test", "--timeout", "60000"],
    prelude:
      `import { expect, jest as timers, test } from "bun:test"; expect.extend(kit.matchers);`,
  },
  vitest: {
    command: [
      "node",
      getBinary("vitest"),
      "run",
      "--globals",
      "--testTimeout=60000",
      "--update=all",
    ],
    prelude: "const timers = vi; expect.extend(kit.matchers);",
    updates: true,
  },
  jest: {
    command: ["node", "--experimental-vm-modules", getBinary("jest"), "--testTimeout=60000", "-u"],
    prelude: "const timers = import.meta.jest; expect.extend(kit.matchers);",
    updates: true,
  },
};

const TESTS = String.raw`
const start = () => kit.launch(["sh", "-c", "echo dra$0; read x; echo got $x; read x", "wn"]);

test("passes", async () => {
  await using app = await start();
  await app.write(Buffer.from("a\n"));
  await expect(app.getByText(/got a/)).toBeVisible();
  await expect(app.getByText("missing")).not.toBeVisible();
});

test("has a clean environment", async () => {
  await using app = await kit.launch(["env"]);
  await expect(app).toHaveOutput("TZ=UTC");
  await expect(app).not.toHaveOutput(/^(NODE_ENV|NODE_TEST|VITEST|JEST|TEST=|MODE=|BASE_URL)/);
});

test("fails with fake timers", async () => {
  timers?.useFakeTimers();
  try {
    await using app = await start();
    await app.submit("b");
    await expect(app.getByText("got b")).toBeVisible();
    await expect(app.getByText("got")).not.toBeVisible({ timeout: 50 });
  } finally {
    timers?.useRealTimers();
  }
});

let slowApp;
test("writes a golden screen", async () => {
  if (globalThis.Deno) return;
  slowApp = await start();
  await slowApp.submit("c");
  if (process.env.UPDATES) await expect(slowApp).toMatchScreen("app.screen");
  await slowApp.settle();
});

test("exceeds the runner's timeout", async () => {
  await expect(slowApp.getByText("never")).toBeVisible().catch(() => {});
}, 300);

test("closes", () => slowApp?.close());
`;

for (const [name, { command, prelude, updates, hasNoTimeout }] of Object.entries(RUNNERS)) {
  test(`tests pass, and fail with the screen, under ${name}`, ONCE, async () => {
    using directory = createTempDirectory();
    const files = {
      "app.test.mjs": `import * as kit from ${JSON.stringify(getProjectPath("src/testing/mod.ts"))};
        import { Buffer } from "node:buffer"; ${prelude} ${TESTS}`,
      "app.screen": STALE_SCREEN,
      "jest.config.json": JSON.stringify(JEST_CONFIG),
      "transformer.cjs": JEST_TRANSFORMER,
    };
    for (const [file, text] of Object.entries(files)) {
      writeFileSync(join(directory.path, file), text);
    }
    const env = {
      LIVEPTY_REPORTS: directory.path,
      LIVEPTY_TIMEOUT: "30000",
      LIVEPTY_UPDATE: undefined,
      NODE_TEST_CONTEXT: undefined,
      NODE_ENV: undefined,
      UPDATES: updates && "1",
    };
    const { stdoutBytes } = await run([...command, "./app.test.mjs"], {
      cwd: directory.path,
      env,
      timeout: 100_000,
    });
    const output = transcript(stdoutBytes).join("\n");
    assert.match(output, /\b4 pass|pass 4/);
    assert.match(output, /"got" not to be visible within 50 ms.*\| got b.*Every step is in/s);
    if (updates) assert.match(readFileSync(join(directory.path, "app.screen"), "utf8"), /got c/);
    if (hasNoTimeout) return;
    assert.match(output, /ended during the step: expect "never".*\| got c.*Every step is in/s);
  });
}

test("the code that waits for a child uses no clock that a runner can fake", () => {
  const globalTimer = /(?<![.\w])(?:setTimeout|setInterval|performance\.now)\(/;
  const files = ["pty", "readiness", "session", "testing"].flatMap((name) =>
    readdirSync(getProjectPath(`src/${name}`), { recursive: true }).map((file) =>
      `src/${name}/${file}`
    )
  ).filter((file) => file.endsWith(".ts"));
  const usesGlobalTimer = (file) => globalTimer.test(readFileSync(getProjectPath(file), "utf8"));
  assert.deepEqual(files.filter(usesGlobalTimer), [], "Use src/base/clock.ts");
});

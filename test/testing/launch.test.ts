import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { expect, launch } from "../../src/testing/mod.ts";
import { createTempDirectory } from "../support/temp_directory.ts";
import { launchScript, launchSettled, setHostEnv } from "./support.ts";

const SHOW = 'echo "$(stty size) ${CI-none} ${LC_ALL-none} ${LANG#*.} $TZ $OTHER [$(ls -A ~)]"';

test("the environment is fixed, and each part can be overridden", async () => {
  using _ = setHostEnv({ CI: "true", LC_ALL: "C", LANG: "C", OTHER: "kept" });
  const fixed = await launchSettled(SHOW);
  assert.deepEqual(fixed.terminal.snapshot(), ["24 80 none none UTF-8 UTC kept []"]);
  assert.ok(existsSync(fixed.home));
  await fixed[Symbol.asyncDispose]();
  assert.ok(!existsSync(fixed.home));

  using home = createTempDirectory();
  writeFileSync(join(home.path, "mine"), "");
  const env = { CI: "1", LANG: "C", TZ: "Asia/Tokyo", HOME: home.path };
  await using own = await launchSettled(SHOW, { env, size: { rows: 5, cols: 50 } });
  await own.close();
  assert.deepEqual(own.terminal.snapshot(), ["5 50 1 none C Asia/Tokyo kept [mine]"]);
  assert.ok(existsSync(home.path));
  await assert.rejects(launch(["true"], { cols: 5 }), /^TypeError: Unknown option "cols"/);
});

test("each key comes in a read of its own, in order, once the program reads", async () => {
  const reads = "while k=$(dd bs=99 count=1 2>/dev/null); do printf '[%s]' $k; done";
  await using app = await launchScript(`sleep 0.2; stty -icanon -echo; ${reads}`);
  await Promise.all([app.type("/é👍🏽"), app.press("a", "b"), app.type("c")]);
  await expect(app.getByText("[/][é][👍🏽][a][b][c]")).toBeVisible();
});

test("close lets a Node child write its coverage", async () => {
  const handlers = ["", 'process.on("SIGHUP", () => process.exit(7));'];
  for (const handler of handlers) {
    using directory = createTempDirectory();
    const [file, coverage] = ["server.mjs", "coverage"].map((name) => join(directory.path, name));
    writeFileSync(file, `${handler} setInterval(() => {}, 1e6); console.log("up");`);
    const app = await launch(["node", file], {
      env: { NODE_V8_COVERAGE: coverage },
      timeout: 30_000,
    });
    await expect(app.getByText("up")).toBeVisible();
    await app.close();
    await expect(app).toExit(handler ? 7 : "SIGHUP");
    const reports = readdirSync(coverage).map((name) => readFileSync(join(coverage, name), "utf8"));
    assert.ok(reports.some((report) => report.includes("server.mjs")));
  }
});

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import process from "node:process";
import { describe, test } from "node:test";
import { run } from "../../../mod.ts";
import { getHostSettings } from "../../../src/pty/launch/settings.ts";
import { createTempDirectory } from "../../support/temp_directory.ts";
import {
  getReport,
  getScenarioCommand,
  LAUNCHERS,
  linuxOnly,
  withShellSetup,
} from "../processes.ts";

for (const launcher of LAUNCHERS) {
  describe(launcher, () => {
    test("a child gets its own umask, nice value and limits, and the host keeps its", async () => {
      const before = getHostSettings();
      const limits = { nofile: { soft: 50, hard: 60 }, core: { soft: 0, hard: 0 } };
      const script = "echo $(umask; ps -o nice= -p $$; ulimit -Sn; ulimit -Hn; ulimit -c)";
      const { stdout } = await run(["sh", "-c", script], {
        launcher,
        umask: 0o27,
        nice: 19,
        limits,
      });
      assert.equal(stdout, "0027 19 50 60 0\r\n");
      assert.deepEqual(getHostSettings(), before);
    });

    test("a limit that cannot be granted is an error, and nothing runs", linuxOnly, async () => {
      using dir = createTempDirectory();
      // Not even root can lift this one.
      const limits = { nofile: { soft: 50, hard: "unlimited" } };
      await assert.rejects(run(["touch", `${dir.path}/ran`], { launcher, limits }), {
        code: "EPERM",
        step: "system",
        message: /hard limit/,
      });
      assert.equal(existsSync(`${dir.path}/ran`), false);
    });
  });
}

test("a process reads its own settings as JSON", async () => {
  const host = withShellSetup("umask 037 && ulimit -t 500", [
    "nice",
    "-n",
    "40",
    ...getScenarioCommand("settings"),
  ]);
  const { umask, nice, limits } = await getReport(host);
  assert.deepEqual([umask, limits.cpu], [0o37, { soft: 500, hard: 500 }]);
  assert.equal(nice, process.platform === "linux" ? 19 : 20);
  assert.ok((await run(["true"], JSON.parse(JSON.stringify(getHostSettings())))).success);
});

test("invalid settings are rejected", async () => {
  const limit = (value) => ({ limits: { cpu: value } });
  const invalidOptions = [
    { umask: "022" },
    { nice: 99 },
    { limits: { files: {} } },
    limit(5),
    limit({ soft: 2, hard: 1 }),
  ];
  for (const options of invalidOptions) {
    await assert.rejects(run(["true"], options), { code: "invalid" });
  }
});

test("arguments that are not UTF-8 reach a child byte for byte", linuxOnly, async () => {
  const host = withShellSetup(
    `set -- "$@" $'caf\\xe9' é $'\\xef\\xbf\\xbd' $'caf\\xff'`,
    getScenarioCommand("passArguments"),
  );
  assert.equal(await getReport(host), "caf\xe9 \xc3\xa9 \xef\xbf\xbd caf\xff\r\n");
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { linuxOnly } from "../pty/processes.ts";
import { PROGRAM_DRIVERS, startDriver } from "../support/program_drivers.ts";
import { requirePrograms } from "../support/programs.ts";
import { startSlowServer } from "../support/slow_server.ts";
import { startSshd } from "../support/sshd.ts";
import { createTempDirectory } from "../support/temp_directory.ts";

/** Longer than the quiet period. */
const SILENT_WORK_MS = 400;

for (const [name, pilot] of Object.entries(PROGRAM_DRIVERS)) {
  test(
    `settle is not early in ${name}`,
    requirePrograms(pilot.needs ?? pilot.command[0]),
    async () => {
      using directory = createTempDirectory();
      await using server = await startSlowServer();
      await using sshd = pilot.remoteCommand && await startSshd();
      await using session = await startDriver(pilot, directory.path, sshd);
      assert.equal((await session.settle()).state, "waiting");
      const slowLines = linuxOnly.skip ? [] : Object.values(pilot.slow ?? {});
      for (const [index, slowLine] of [undefined, ...slowLines, undefined].entries()) {
        const n = index + 1;
        await (slowLine
          ? session.submit(slowLine(n, SILENT_WORK_MS, server.url))
          : pilot.act(session, n));
        const settled = await session.settle();
        const report = [JSON.stringify(settled), ...session.terminal.snapshot()].join("\n");
        assert.ok(settled.state === "waiting" && pilot.isDone(session, n), report);
      }
    },
  );
}

import assert from "node:assert/strict";
import { spawn as spawnProcess } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { createServer } from "node:net";
import process from "node:process";
import { createInterface } from "node:readline";
import { describe, test } from "node:test";
import { libc } from "../../../ffi/libc.ts";
import { spawn } from "../../../mod.ts";
import { waitUntil } from "../../support/wait_until.ts";
import {
  getProcessState,
  getReport,
  getScenarioCommand,
  LAUNCHERS,
  linuxOnly,
} from "../processes.ts";

const rootOnly = process.getuid() === 0 ? {} : { skip: "needs root" };

/** Returns the pid of a session's leader, once it is blocked on its pipe. */
async function waitForLeader(session) {
  const pid = libc.getsid(session.pid);
  await waitUntil(() => readFileSync(`/proc/${pid}/comm`, "utf8") === "livepty-leader\n");
  return pid;
}

for (const launcher of LAUNCHERS) {
  describe(launcher, linuxOnly, () => {
    test("the leader has no memory, descriptor or directory of the host", async () => {
      await using session = await spawn(["cat"], { launcher });
      const path = `/proc/${await waitForLeader(session)}`;
      const residentKib = /VmRSS:\s*(\d+)/.exec(readFileSync(`${path}/status`, "utf8"))[1];
      assert.ok(residentKib < 8000, residentKib);
      await waitUntil(() => readdirSync(`${path}/fd`).join() === "0");
      assert.equal(readlinkSync(`${path}/cwd`), "/");
    });

    test("the leader ignores termination signals", async () => {
      await using session = await spawn(["cat"], { launcher });
      const pid = await waitForLeader(session);
      for (const name of ["HUP", "INT", "TERM", "USR1"]) process.kill(pid, `SIG${name}`);
      await session.submit("alive");
      await session.waitFor(/alive\s+alive/);
      assert.ok(getProcessState(pid));
    });

    test("a session can be closed while its leader is stopped", async () => {
      const session = await spawn(["cat"], { launcher });
      const pid = await waitForLeader(session);
      process.kill(pid, "SIGSTOP");
      await session.close();
      assert.equal(libc.getsid(pid), -1);
    });

    test(
      "a killed host that has dropped root leaves no process and no port",
      rootOnly,
      async () => {
        const [program, ...args] = getScenarioCommand("listening", launcher, "65534");
        const host = spawnProcess(program, args, { stdio: ["ignore", "pipe", "inherit"] });
        const [line] = await once(createInterface({ input: host.stdout }), "line");
        const { job, child, leader, port } = JSON.parse(line);
        host.kill("SIGKILL");
        await once(host, "exit");
        await waitUntil(() => ![job, child, leader].some(getProcessState));
        const server = createServer().listen(port, "127.0.0.1");
        await once(server, "listening");
        server.close();
      },
    );

    test("a host that has dropped root can close a root session", rootOnly, async () => {
      const status = await getReport(getScenarioCommand("closeAfterSetuid", launcher));
      assert.deepEqual(status, { exitCode: null, signal: "SIGHUP" });
    });
  });
}

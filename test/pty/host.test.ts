// The interaction of livepty with its host process.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { getProjectPath, runtime } from "../support/runtime.ts";
import { createTempDirectory } from "../support/temp_directory.ts";
import { waitUntil } from "../support/wait_until.ts";
import {
  execute,
  getProcessState,
  getReport,
  getScenarioCommand,
  injectFault,
  LAUNCHERS,
  withShellSetup,
  withStrace,
} from "./processes.ts";

const NAMESPACES = ["unshare", "--user", "--map-root-user", "--mount"];
const withNamespaces = (await execute([...NAMESPACES, "true"])).code === 0
  ? {}
  : { skip: "needs user namespaces" };

test("the host stays alive while a child runs, and exits by itself afterwards", async () => {
  assert.deepEqual(await getReport(getScenarioCommand("unawaited")), ["first\r\n", "second\r\n"]);
});

for (const [ending, code] of [["exit", 3], ["throw", 1], ["reject", 1]]) {
  test(`a host that ends by ${ending} leaves no child behind`, async () => {
    const result = await execute(getScenarioCommand("exitWithChildren", ending));
    assert.equal(result.code, code, result.stderr);
    const pids = JSON.parse(result.stdout);
    assert.equal(pids.length, 2);
    await waitUntil(() => !pids.some(getProcessState));
  });
}

test("a host that survives an uncaught error keeps its children", async () => {
  assert.deepEqual(await getReport(getScenarioCommand("survive")), { exitCode: 0, signal: null });
});

test("Workers run programs beside the main thread", async () => {
  const outputs = await getReport(getScenarioCommand("workers"));
  assert.deepEqual(outputs, ["main\r\n", "posix_spawn\r\n", "forkpty\r\n"]);
});

for (const ending of ["exit", "terminate"]) {
  test(`a Worker's children do not outlive its ${ending}`, async () => {
    const pids = await getReport(getScenarioCommand("endWorkerWithChildren", ending));
    assert.equal(pids.length, 2);
    await waitUntil(() => !pids.some(getProcessState));
  });
}

if (runtime !== "node") {
  test("a reload under --watch leaves no terminal and no zombie", async () => {
    using dir = createTempDirectory();
    const script = `${dir.path}/main.ts`;
    const source = `import ${JSON.stringify(getProjectPath("test/pty/hosts/watched.ts"))};`;
    writeFileSync(script, source);
    const flags = runtime === "bun"
      ? ["--watch", "--no-clear-screen"]
      : ["run", "-A", "--watch", "--quiet", "--config", getProjectPath("deno.json")];
    const host = spawn(process.execPath, [...flags, script]);
    try {
      const reports = [];
      for await (const line of createInterface({ input: host.stdout })) {
        if (reports.push(JSON.parse(line)) === 3) break;
        writeFileSync(script, `${source}// ${reports.length}`);
      }
      assert.deepEqual(reports, Array(3).fill({ children: [], descriptors: [] }));
    } finally {
      host.kill(runtime === "bun" ? "SIGTERM" : "SIGINT");
      await once(host, "close");
    }
  });
}

test("where the host ignores SIGCHLD, the status is lost and the output is not", async () => {
  const lost = { exitCode: null, signal: null, success: false, stdout: "kept\r\n" };
  assert.deepEqual(await getReport(getScenarioCommand("ignoreSigchld")), [lost, lost]);
});

for (const launcher of LAUNCHERS) {
  test(`${launcher}: running out of descriptors is a clear error, and is recoverable`, async () => {
    const report = await getReport(
      withShellSetup("ulimit -n 64", getScenarioCommand("exhaustDescriptors", launcher)),
    );
    assert.deepEqual(report, { codes: ["EMFILE"], survivors: [], leaked: [], later: "again\r\n" });
  });

  test(`${launcher}: running out of terminals is a clear error`, withNamespaces, async () => {
    const setup = "mount -t devpts -o newinstance,max=4,ptmxmode=666 devpts /dev/pts && " +
      "mount --bind /dev/pts/ptmx /dev/ptmx";
    const { message, ...rest } = await getReport([
      ...NAMESPACES,
      ...withShellSetup(setup, getScenarioCommand("exhaustTerminals", launcher)),
    ]);
    assert.match(message, /out of terminals/);
    assert.deepEqual(rest, { opened: 4, code: "ENOSPC", later: "again\r\n" });
  });
}

test("kill and close after the exit do not signal a reused pid", withNamespaces, async () => {
  const command = [
    ...NAMESPACES,
    "--pid",
    "--fork",
    "--mount-proc",
    ...getScenarioCommand("reusedPid"),
  ];
  assert.deepEqual(await getReport(command), { exitCode: 0, signal: null });
});

for (const error of ["ENOSYS", "EPERM"]) {
  test(`exits are detected where pidfd_open fails with ${error}`, withStrace, async () => {
    const strace = injectFault("pidfd_open", `error=${error}`);
    const report = await getReport([...strace, ...getScenarioCommand("endings")]);
    assert.deepEqual(report, { pidfds: [], endings: [7, 0, "SIGHUP", "SIGKILL"] });
  });
}

test("a child inherits no descriptor where there is no close_range", withStrace, async () => {
  const host = withShellSetup("exec 7</dev/null", getScenarioCommand("inherited", "posix_spawn"));
  const { descriptors } = await getReport([...injectFault("close_range", "error=ENOSYS"), ...host]);
  assert.deepEqual(descriptors, ["0", "1", "2"]);
});

test("a child inherits no descriptor where a leader is rejected, as by a CPU emulator", async () => {
  const { descriptors } = await getReport(
    withShellSetup("exec 7</dev/null", getScenarioCommand("withoutClone")),
  );
  assert.deepEqual(descriptors, ["0", "1", "2"]);
});

test("a host that is killed hangs up on its children", async () => {
  const { stdout } = await execute(getScenarioCommand("killed"));
  const pids = JSON.parse(stdout);
  assert.equal(pids.length, process.platform === "linux" ? 3 : 2);
  await waitUntil(() => !pids.some(getProcessState));
});

test("a cancellation hangs up on a child that may not be signalled", withStrace, async () => {
  const report = await getReport([
    ...injectFault("kill", "error=EPERM"),
    ...getScenarioCommand("cancel"),
  ]);
  assert.deepEqual(report, { cancelled: true, signal: "SIGHUP", stdout: "ready\r\n" });
});

test("a cancellation ends the child where /proc is not mounted", withNamespaces, async () => {
  const report = await getReport([
    ...NAMESPACES,
    ...getScenarioCommand("cancel", "mount -t tmpfs none /proc"),
  ]);
  assert.deepEqual(report, { cancelled: true, signal: "SIGTERM", stdout: "ready\r\n" });
});

// The PTY layer and its peers, each in a separate process.
import { execFileSync } from "node:child_process";
import { getProjectPath, getScriptCommand } from "../../test/support/runtime.ts";
import { createRows, measureSideBySide, type Row, scaleCount, type Suite } from "../harness.ts";
import { type Contender, startContender } from "../pty/start_contender.ts";
import { getPublishedPath } from "../runtimes.ts";

export default [
  measureSpawnAndEcho,
  measureLaunchers,
  measureImport,
  measureIdleSessions,
] satisfies Suite;

async function* measureSpawnAndEcho(): AsyncIterable<Row> {
  await using ours = startContender("livepty");
  await using adapter = startContender("livepty_node_pty");
  await using node = startContender("node_pty");
  await using zig = startContender("zigpty");
  await using bun = startContender("bun_terminal");

  const sampleSpawn = (contender: Contender) => () => contender.runJob("spawn", scaleCount(20));
  const ms = await measureSideBySide(15, {
    ours: sampleSpawn(ours),
    adapter: sampleSpawn(adapter),
    node: sampleSpawn(node),
    zig: sampleSpawn(zig),
    bun: sampleSpawn(bun),
  });
  const peers = { "node-pty": ms.node, zigpty: ms.zig, "`Bun.Terminal`": ms.bun };
  yield* createRows("spawn to exit, `openPty`", "ms", ms.ours, peers);
  yield* createRows("spawn to exit, `/node-pty`", "ms", ms.adapter, peers);

  const sampleEcho = (contender: Contender, opener = "open") => async () =>
    await contender.runJob("echo", scaleCount(500), opener) * 1000;
  // Many short rounds, since the latency doubles when the kernel moves `cat` to another core.
  const us = await measureSideBySide(15, {
    ours: sampleEcho(ours),
    session: sampleEcho(ours, "openSession"),
    adapter: sampleEcho(adapter),
    node: sampleEcho(node),
    bun: sampleEcho(bun),
  });
  yield* createRows("keystroke echo, `openPty`", "µs", us.ours, {
    "node-pty": us.node,
    "`Bun.Terminal`": us.bun,
  });
  yield* createRows("keystroke echo, `/node-pty`", "µs", us.adapter, { "node-pty": us.node });
  yield* createRows("keystroke echo, `Session`", "µs", us.session, { "node-pty": us.node });
}

async function* measureLaunchers(): AsyncIterable<Row> {
  await using large = startContender("livepty");
  await large.runJob("allocate", scaleCount(1024));
  // Not alternated: after a fork, the host takes a page fault on each page that it writes.
  const ours = await large.runJob("spawn", scaleCount(100));
  const theirs = await large.runJob("spawn", scaleCount(7), { launcher: "forkpty" });
  const work = "spawn to exit, from a host with 1 GiB allocated";
  yield { work, against: "the `forkpty` launcher", unit: "ms", ours, theirs };
}

async function* measureImport(): AsyncIterable<Row> {
  const sample = ([program, ...args]: string[]) => () =>
    Number(execFileSync(program, args, { encoding: "utf8" }));
  const sampleOurs = (script: string, sourcePath: string) =>
    sample(getScriptCommand(script, getPublishedPath(sourcePath)));

  const importScript = "bench/pty/import_time.js";
  const importMs = await measureSideBySide(7, {
    ours: sampleOurs(importScript, "src/pty/mod.ts"),
    theirs: sample(["node", getProjectPath(importScript), "node-pty"]),
  });
  yield { work: "import `/pty`", against: "node-pty", unit: "ms", ...importMs };

  const runMs = await measureSideBySide(7, {
    ours: sampleOurs("bench/pty/first_run.js", "src/run/mod.ts"),
    theirs: sampleOurs("bench/pty/first_run.js", "mod.ts"),
  });
  yield { work: "import `/run` and run `true`", against: "the root import", unit: "ms", ...runMs };
}

async function* measureIdleSessions(): AsyncIterable<Row> {
  await using ours = startContender("livepty");
  const { bytesPerSession, cpuFraction } = await ours.runJob<
    Record<string, number>
  >("idle", scaleCount(1000));
  yield { work: "host CPU, 1,000 idle sessions", unit: "% of a core", ours: cpuFraction * 100 };
  yield { work: "host memory per idle session", unit: "KB", ours: bytesPerSession / 1000 };
}

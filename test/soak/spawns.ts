// Many spawns, a few at a time, mixed with cancels, kills, resizes and failed launches.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import process from "node:process";
import { run, spawn } from "../../mod.ts";
import { createCollector } from "../pty/processes.ts";
import { createTempDirectory } from "../support/temp_directory.ts";
import { assertNoLeaks, measureResources } from "./leaks.ts";

const AT_ONCE = 8;
const [launcher, count] = [process.argv[2], Number(process.argv[3])];
const TEXT = Array.from({ length: 10_000 }, (_, index) => `${index + 100_000},`).join("");
using dir = createTempDirectory();
writeFileSync(`${dir.path}/text`, TEXT);

const KINDS = {
  async output(turn) {
    const length = 1 + turn * 7919 % TEXT.length;
    const result = await run(["head", "-c", `${length}`, "text"], { launcher, cwd: dir.path });
    assert.ok(result.success && result.stdout === TEXT.slice(0, length), `${length} bytes differ`);
  },
  async status(turn) {
    const { stdout, exitCode } = await run(["sh", "-c", `echo ${turn}; exit ${turn % 256}`], {
      launcher,
    });
    assert.deepEqual([stdout, exitCode], [`${turn}\r\n`, turn % 256]);
  },
  async input(turn) {
    const { stdout } = await run(["cat"], { launcher, input: { bytes: `${turn}\n\x04` } });
    assert.match(stdout, new RegExp(`^${turn}\r\n.*${turn}\r\n$`));
  },
  async cancel(turn) {
    const stop = new AbortController();
    const observer = { onStdoutBytes: () => stop.abort() };
    const running = run(["yes"], { launcher, observer, signal: stop.signal });
    if (turn % 3 === 0) stop.abort();
    assert.ok((await running).cancelled);
  },
  async timeout(turn) {
    const command = ["sh", "-c", "sleep 600 & wait"];
    assert.ok((await run(command, { launcher, timeout: 1 + turn % 3 })).timedOut);
  },
  async kill(turn) {
    const signal = ["SIGKILL", "SIGTERM", "SIGINT"][turn % 3];
    await using session = await spawn(["cat"], { launcher });
    session.kill(signal);
    assert.deepEqual(await session.exited, { exitCode: null, signal });
  },
  async resize(turn) {
    const size = { rows: 2 + turn % 50, cols: 2 + turn % 150 };
    const observer = createCollector();
    await using session = await spawn(["sh", "-c", "read x; stty size"], { launcher, observer });
    session.resize(size);
    await session.write("\n");
    await session.exited;
    session.resize({ rows: 3, cols: 3 });
    assert.equal(observer.text, `\r\n${size.rows} ${size.cols}\r\n`);
  },
  async close(turn) {
    const session = await spawn([turn % 3 ? "cat" : "true"], { launcher });
    await Promise.all([session.write("x".repeat(100)).catch(() => {}), session.close()]);
  },
  async failure(turn) {
    const [program, code] = turn % 2 ? ["/", "EACCES"] : ["livepty-no-such-program", "ENOENT"];
    await assert.rejects(run([program], { launcher }), { name: "SpawnError", code });
  },
};

let turns = 0;
let slowest = 0;
async function spawnUpTo(limit) {
  const kinds = Object.values(KINDS);
  await Promise.all(Array.from({ length: AT_ONCE }, async () => {
    while (turns < limit) {
      const [turn, start] = [turns++, performance.now()];
      await kinds[turn % kinds.length](Math.floor(turn / kinds.length));
      slowest = Math.max(slowest, performance.now() - start);
    }
  }));
}

await spawnUpTo(count / 4);
const before = await measureResources();
await spawnUpTo(count);
const growth = await assertNoLeaks(before);
console.log(`${turns} by ${launcher}, the slowest in ${Math.round(slowest)} ms; ${growth}`);

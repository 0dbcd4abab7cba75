// Many live sessions, one in twenty flooding: all are served, and Ctrl-C still lands.
import assert from "node:assert/strict";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { spawn } from "../../mod.ts";
import { warmUp } from "../pty/warm_up.ts";
import { assertNoLeaks, measureResources } from "./leaks.ts";

const [count, seconds] = process.argv.slice(2).map(Number);

/** Milliseconds that `work` takes. */
async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function crowd() {
  const [quiet, floods] = [[], []];
  while (quiet.length < count * 0.95) quiet.push(await spawn(["cat"]));
  while (floods.length < count * 0.05) {
    const flood = { bytes: 0 };
    const observer = { onStdoutBytes: (chunk) => void (flood.bytes += chunk.length) };
    flood.session = await spawn(["yes", "a line of a build log, of an ordinary length"], {
      observer,
    });
    floods.push(flood);
  }
  for (const flood of floods) flood.bytes = 0;

  let [answer, timer, round] = [0, 0, 0];
  for (const end = performance.now() + seconds * 1000; performance.now() < end; round++) {
    timer = Math.max(timer, await time(() => sleep(0)));
    // A tenth of the sessions at a time, until all have been used.
    await Promise.all(
      quiet.filter((_, index) => index % 10 === round % 10).map(async (session) => {
        const ask = async () => {
          await session.write(`${round}\n`);
          await session.waitFor(() => session.terminal.snapshot(2).join() === `${round},${round}`);
        };
        const took = await time(ask);
        answer = Math.max(answer, took);
      }),
    );
  }
  const shares = floods.map(({ bytes }) => bytes);
  const fairness = Math.min(...shares) / Math.max(...shares);
  assert.ok(fairness > 0.25, `One flood got ${fairness} of what another did`);

  const interrupt = await time(() =>
    Promise.all(floods.map(async ({ session }) => {
      await session.write("\x03");
      assert.equal((await session.exited).signal, "SIGINT");
    }))
  );
  const close = await time(() => Promise.all(quiet.map((session) => session.close())));
  const worst = Object.entries({ answer, timer, interrupt, close })
    .map(([name, milliseconds]) => `${name} ${Math.round(milliseconds)} ms`).join(", ");
  const rate = shares.reduce((sum, bytes) => sum + bytes) / seconds / 1e6;
  return `${count} sessions, ${Math.round(rate)} MB/s; least/most served ${fairness.toFixed(2)}; ` +
    `at worst: ${worst}`;
}

await warmUp();
const before = await measureResources();
console.log(await crowd());
// An allocator need not hand back what the crowd took.
console.log(await assertNoLeaks(before, { heap: 20, rss: Infinity }));

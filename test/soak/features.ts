// Readers, `wait --any`, `adopt`, the client and `openPty`, over and over: nothing is lost or kept.
import assert from "node:assert/strict";
import process from "node:process";
import { localHost, openShell } from "../../mod.ts";
import { connect } from "../../src/client/mod.ts";
import { openPty } from "../../src/pty/mod.ts";
import { startApiServer, TOKEN } from "../support/api_server.ts";
import { assertNoLeaks, measureResources } from "./leaks.ts";

const AT_ONCE = 4;
const count = Number(process.argv[2]);
const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => String(from + at));
const COUNTER = ["sh", "-c", "stty -echo; while read from to; do seq $from $to; done"];

/** A reader that reads after each step, and one that reads at the end, both get every line once. */
async function readsEverything(host, turn) {
  await using session = await host.spawn(COUNTER, { size: { rows: 2 + turn % 30, cols: 40 } });
  await session.settle();
  const [eager, late] = [await session.reader(), await session.reader()];
  let last = 0;
  for (const length of [1, 1 + turn * 37 % 700, 1 + turn % 25]) {
    await session.submit(`${last + 1} ${last + length}`);
    assert.equal((await session.settle()).state, "waiting");
    assert.deepEqual((await eager.read()).lines, numbers(last + 1, last += length));
  }
  await late.waitFor(/^1$/);
  assert.equal((await late.read()).lines.at(-1), String(last));
}

const KINDS = {
  readers: (turn) => readsEverything(localHost, turn),
  client: (turn, { remote }) => readsEverything(remote, turn),
  async waitAny(turn, { server, remote }) {
    const ids = ["a", "b", "c"].map((name) => `${name}${turn}`);
    const asker = ids[turn % 3];
    await using sessions = new AsyncDisposableStack();
    for (const id of ids) {
      const script = id !== asker ? "sleep 600" : turn % 2 ? "read answer" : "exit 3";
      sessions.use(await remote.spawn(["sh", "-c", script], { id }));
    }
    const { body } = await server.post("/wait", { ids });
    assert.deepEqual([body.id, body.state], [asker, turn % 2 ? "waiting" : "exited"]);
  },
  async adopt(turn) {
    await using shell = await openShell({ shell: "bash", startupFiles: false });
    await shell.exec(turn % 2 ? "HISTFILE= bash --norc" : "sh");
    await shell.adopt();
    const inner = await shell.exec(`cd /; echo ${turn}; (exit ${turn % 256})`);
    assert.deepEqual([inner.output.trim(), inner.exitCode, inner.cwd], [
      `${turn}`,
      turn % 256,
      "/",
    ]);
    await shell.exec("exit");
    assert.equal((await shell.exec("echo $$")).output.trim(), String(shell.pid));
  },
  async openPty(turn) {
    const length = 1 + turn * 7919 % 200_000;
    let received = 0;
    await using pty = await openPty(["head", "-c", `${length}`, "/dev/zero"], {
      onData(bytes) {
        received += bytes.length;
        if (turn % 2) return;
        pty.pause();
        setTimeout(() => pty.resume());
      },
    });
    assert.deepEqual([await pty.exited, received], [{ exitCode: 0, signal: null }, length]);
    await (await openPty(null)).close();
  },
};

let turns = 0;
async function workUpTo(limit, shared) {
  const kinds = Object.values(KINDS);
  await Promise.all(Array.from({ length: AT_ONCE }, async () => {
    while (turns < limit) {
      const turn = turns++;
      await kinds[turn % kinds.length](Math.floor(turn / kinds.length), shared);
    }
  }));
}

// One server lasts throughout, so that what it keeps of past sessions shows.
await using server = await startApiServer({ host: localHost });
const shared = { server, remote: connect({ url: server.url, token: TOKEN }) };
await workUpTo(count / 4, shared);
const before = await measureResources();
await workUpTo(count, shared);
assert.equal(server.api.sessionCount, 0);
// In a short run, the engine is still adding compiled code to the heap.
const growth = await assertNoLeaks(before, { heap: 10 });
console.log(`${turns} turns of ${Object.keys(KINDS).join(", ")}; ${growth}`);

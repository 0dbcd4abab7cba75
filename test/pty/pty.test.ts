import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import { run, spawn } from "../../mod.ts";
import { ActiveRun } from "../../src/run/active_run.ts";
import { waitUntil } from "../support/wait_until.ts";
import { createCollector, getProcessState, LAUNCHERS, linuxOnly } from "./processes.ts";

const IGNORE_SIGNALS = `trap '' ${
  Array.from({ length: 31 }, (_, index) => index + 1).join(" ")
} 2>/dev/null`;

test("resize, write, kill and close after exit touch no reused descriptor", async () => {
  const ended = await spawn(["true"]);
  await ended.exited;
  const observer = createCollector();
  await using next = await spawn(["sh", "-c", 'read x; echo "$x"; stty size'], { observer });
  ended.resize({ rows: 5, cols: 7 });
  ended.kill("SIGKILL");
  await assert.rejects(ended.write("stale\n"), /exited|ended/);
  await ended.close();
  await next.write("fresh\n");
  assert.deepEqual(await next.exited, { exitCode: 0, signal: null });
  assert.equal(observer.text, "fresh\r\nfresh\r\n24 80\r\n");
});

test("close ends a shell's background job that ignores SIGHUP", async () => {
  const observer = createCollector();
  const session = await spawn(["sh", "-i"], { observer, env: { ENV: undefined } });
  await session.write("sh -c 'trap \"\" HUP; echo job $$; exec sleep 600' &\n");
  const [, pid] = await observer.match(/job (\d+)/);
  await session.close();
  assert.equal(getProcessState(Number(pid)), undefined);
});

test("close ends what outlived the child", async () => {
  const observer = createCollector();
  const session = await spawn(["sh", "-c", "trap '' HUP; sleep 600 & echo $!"], { observer });
  await session.exited;
  assert.ok(getProcessState(Number(observer.text)));
  await session.close();
  assert.equal(getProcessState(Number(observer.text)), undefined);
});

test("close ends a session that keeps forking", async () => {
  const observer = createCollector();
  const script = `${IGNORE_SIGNALS}; while :; do sleep 600 & echo $!; sleep 0.005; done`;
  const session = await spawn(["sh", "-c", script], { observer, gracePeriod: 30 });
  await observer.match(/(\d+\s+){3}/);
  await session.close();
  assert.equal(getProcessState(Number(observer.text.match(/\d+/g).at(-1))), undefined);
});

test("close repeats a hangup that was lost, as one is while bash starts", async () => {
  const observer = createCollector();
  const script = "trap '' TERM; trap 'trap - HUP' HUP; echo ready; while :; do read x; done";
  const session = await spawn(["sh", "-c", script], { observer, gracePeriod: Infinity });
  await observer.match(/ready/);
  await session.close();
  assert.equal((await session.exited).signal, "SIGHUP");
});

test("a stopped child has not exited, and can be continued or closed", async () => {
  const observer = createCollector();
  const script = "kill -STOP $$; echo continued; kill -STOP $$";
  const session = await spawn(["sh", "-c", script], { observer, gracePeriod: Infinity });
  await waitUntil(() => getProcessState(session.pid) === "T");
  assert.equal((await session.settle({ timeout: 20 })).state, "busy");
  session.kill("SIGCONT");
  await observer.match(/continued/);
  await waitUntil(() => getProcessState(session.pid) === "T");
  await session.close();
  assert.deepEqual(await session.exited, { exitCode: null, signal: "SIGHUP" });
});

test("a child that ignores every signal it can is killed after the grace period", async () => {
  const observer = createCollector();
  const stop = new AbortController();
  const command = ["sh", "-c", `${IGNORE_SIGNALS}; echo ready; exec sleep 600`];
  const running = run(command, { observer, signal: stop.signal, gracePeriod: 20 });
  await observer.match(/ready/);
  stop.abort();
  const { signal, cancelled } = await running;
  assert.deepEqual({ signal, cancelled }, { signal: "SIGKILL", cancelled: true });
});

test("close ends a child whose output Ctrl+S has stopped", async () => {
  const observer = createCollector();
  const session = await spawn(["sh", "-c", `${IGNORE_SIGNALS}; exec yes`], {
    observer,
    gracePeriod: 20,
  });
  await observer.match(/y/);
  await session.write("\x13");
  await session.close();
  assert.equal((await session.exited).signal, "SIGKILL");
});

test("close interrupts a pending write and an observer that never settles", async () => {
  let held = false;
  const observer = { onStdoutBytes: () => new Promise(() => held = true) };
  const command = ["sh", "-c", "stty raw -echo; yes"];
  const session = await spawn(command, { observer, gracePeriod: 20 });
  await waitUntil(() => held);
  const rejected = assert.rejects(session.write(new Uint8Array(1_000_000)));
  await session.close();
  await rejected;
  assert.throws(() => process.kill(session.pid, 0), { code: "ESRCH" });
});

/** A wrapper that dies of `signal` at once, around a server that takes 300 ms to handle it. */
function createWrapperCommand(signal) {
  const server = `trap 'sleep 0.3; echo cleaned up; exit' ${signal}; echo ready; read x`;
  return ["sh", "-c", 'sh -c "$0"; :', server];
}

for (const launcher of LAUNCHERS) {
  test(
    `${launcher}: a server gets the grace period after its wrapper dies`,
    linuxOnly,
    async () => {
      const observer = createCollector();
      const controller = new AbortController();
      const options = { launcher, observer, signal: controller.signal, gracePeriod: 20_000 };
      const result = run(createWrapperCommand("TERM"), options);
      await observer.match(/ready/);
      controller.abort();
      assert.equal((await result).stdout, "ready\r\ncleaned up\r\n");
    },
  );
}

test("close gives a server the grace period after its wrapper dies", linuxOnly, async () => {
  const observer = createCollector();
  const server = "trap '' HUP; trap 'sleep 0.3; echo cleaned up; exit' TERM; echo ready; read x";
  const session = await spawn(["sh", "-c", 'sh -c "$0"; :', server], { observer });
  await observer.match(/ready/);
  await session.close();
  assert.match(observer.text, /cleaned up/);
});

const INTERRUPTS = {
  "Ctrl+C": ["INT", (active) => active.write(Uint8Array.of(3))],
  "a signal to the group": ["TERM", (active) => active.signalGroup("SIGTERM")],
};
for (const [name, [signal, interrupt]] of Object.entries(INTERRUPTS)) {
  test(`a server can finish handling ${name} after its wrapper dies`, linuxOnly, async () => {
    const observer = createCollector();
    const [, , , server] = createWrapperCommand(signal);
    const wrapper = "import subprocess, sys; subprocess.Popen(['sh', '-c', sys.argv[1]]).wait()";
    const command = ["python3", "-c", `import signal; signal.signal(2, 0); ${wrapper}`, server];
    const active = await ActiveRun.start(command, { observer, gracePeriod: 20_000 });
    await observer.match(/ready/);
    interrupt(active);
    assert.match((await active.result).stdout, /cleaned up/);
  });
}

test("Ctrl+C does not wait for a background job that ignores it", linuxOnly, async () => {
  const observer = createCollector();
  const script = "sh -c 'echo ready; exec sleep 600' & wait";
  await using session = await spawn(["sh", "-c", script], { observer, gracePeriod: Infinity });
  await observer.match(/ready/);
  await session.write("\x03");
  assert.equal((await session.exited).signal, "SIGINT");
});

for (const [name, setup] of [["handles", ""], ["ignores", IGNORE_SIGNALS]]) {
  test(`a detached process on the terminal that ${name} SIGTERM is ended`, linuxOnly, async () => {
    const observer = createCollector();
    const controller = new AbortController();
    const detached = `${setup}\necho pid $$; exec sleep 600`;
    const options = { observer, signal: controller.signal, gracePeriod: 200 };
    const result = run(["sh", "-c", 'setsid sh -c "$0" & wait', detached], options);
    const [, pid] = await observer.match(/pid (\d+)\s/);
    controller.abort();
    await result;
    await waitUntil(() => !getProcessState(Number(pid)));
  });
}

test("a daemon that has closed the terminal survives close", linuxOnly, async () => {
  const daemon = "exec <&- >&- 2>&-; kill -USR1 $PPID; exec sleep 600";
  const script = `trap 'echo pid $!' USR1; setsid sh -c "$0" & wait; wait`;
  const session = await spawn(["sh", "-c", script, daemon]);
  const pid = Number((await session.waitFor(/(?<=pid )\d+/)).text);
  await session.close();
  assert.ok(getProcessState(pid));
  process.kill(pid, "SIGKILL");
});

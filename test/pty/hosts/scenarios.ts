// Scenarios that need a process of their own. The first argument names one; it prints a line of JSON.
import { closeSync, openSync, writeFileSync, writeSync } from "node:fs";
import { once } from "node:events";
import { createServer } from "node:net";
import { constants } from "node:os";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { run, spawn } from "../../../mod.ts";
import { libc } from "../../../ffi/libc.ts";
import { os } from "../../../ffi/os.ts";
import { bun } from "../../../ffi/bun.ts";
import { deno } from "../../../ffi/deno.ts";
import { node } from "../../../ffi/node.ts";
import { getHostArguments } from "../../../src/pty/host_strings.ts";
import { getHostSettings } from "../../../src/pty/launch/settings.ts";
import { clock } from "../../../src/base/clock.ts";
import { runtime } from "../../support/runtime.ts";
import { waitUntil } from "../../support/wait_until.ts";
import {
  createCollector,
  getProcessState,
  LAUNCHERS,
  listChildren,
  listDescriptors,
  listOpenedSince,
} from "../processes.ts";
import { warmUp } from "../warm_up.ts";
import { spawnIgnoringSignals } from "./signal_ignoring_session.ts";

const report = (value) => writeSync(1, `${JSON.stringify(value)}\n`);
const echo = async (text, launcher) => (await run(["echo", text], { launcher })).stdout;

async function runInWorker(workerData) {
  const worker = new Worker(new URL("worker.ts", import.meta.url), { workerData });
  const [message] = await once(worker, "message");
  return { worker, message };
}

const scenarios = {
  async inherited(launcher) {
    await using _other = await spawn(["cat"], { launcher });
    const listing = await run(["sh", "-c", "ls /proc/$$/fd; :"], { launcher });
    const status = await run(["grep", "^Sig[BI]", "/proc/self/status"], { launcher });
    return { descriptors: listing.stdout.match(/\d+/g), signals: status.stdout };
  },

  // Not by strace: on older systems the runtime starts its threads with the same system call.
  withoutClone() {
    Object.defineProperty(libc, "clone", { value: () => -1 });
    return scenarios.inherited("posix_spawn");
  },

  async nonUtf8Environment(launcher) {
    process.env.TEST_SET = "new";
    delete process.env.TEST_DELETED;
    const { stdoutBytes } = await run(["env"], { launcher, env: { TEST_REPLACED: "é" } });
    return String.fromCharCode(...stdoutBytes).match(/^TEST_.*/gm).sort();
  },

  settings: getHostSettings,

  async passArguments() {
    const { stdoutBytes } = await run(["echo", ...getHostArguments().slice(1)]);
    return String.fromCharCode(...stdoutBytes);
  },

  async spawnMany(launcher, count) {
    await warmUp(launcher);
    const before = listDescriptors();
    const counts = { ran: 0, failed: 0 };
    // A directory passes the search, and fails only in the child.
    const programs = ["/", "livepty-no-such-program", ...Array(8).fill("true")];
    for (let done = 0; done < count; done += programs.length) {
      await Promise.all(programs.map((program, index) => {
        const start = index % 4 === 3 ? spawn : run;
        return start([program], { launcher }).then((result) => result.exited)
          .then(() => counts.ran++, () => counts.failed++);
      }));
    }
    return { ...counts, leaked: listOpenedSince(before), children: listChildren() };
  },

  /** Shortens each wait of the launcher that exceeds `minTimeoutMs` to 100 ms. */
  async forkFailure(cwd, minTimeoutMs = 100) {
    const { now } = clock;
    let skippedMs = 0;
    clock.now = () => now() + skippedMs;
    const signature = { parameters: ["buffer", "u64", "i32"], result: "i32" };
    const poll = { bun, deno, node }[runtime].bind(os.libraries[0], "poll", signature);
    function pollBriefly(fds, count, timeoutMs) {
      if (timeoutMs <= minTimeoutMs) return poll(fds, count, timeoutMs);
      const readyCount = poll(fds, count, 100);
      if (readyCount === 0) skippedMs += timeoutMs;
      return readyCount;
    }
    Object.defineProperty(libc, "poll", { value: pollBriefly });
    const running = run(["/usr/bin/env"], { launcher: "forkpty", cwd });
    const { code, message } = await running.catch((error) => error);
    return { code, message, children: listChildren() };
  },

  async pending() {
    const observer = createCollector();
    await using session = await spawn(["sh", "-c", "stty raw; echo ready; sleep 600"], {
      observer,
    });
    await observer.match(/ready/);
    let written = false;
    session.write("x".repeat(2_000_000)).then(() => written = true, () => {});
    // A host that polls would never use under 5% of a core for 100 ms.
    const wentIdle = await waitUntil(async () => {
      const start = process.cpuUsage();
      await sleep(100);
      const { user, system } = process.cpuUsage(start);
      return user + system < 5000;
    });
    return { wentIdle, written };
  },

  unawaited() {
    const late = (word) => run(["sh", "-c", `sleep 0.1; echo ${word}`]);
    late("first").then(async (first) => report([first.stdout, (await late("second")).stdout]));
  },

  async exitWithChildren(ending) {
    report((await spawnIgnoringSignals()).pids);
    if (ending === "exit") process.exit(3);
    if (ending === "reject") return void Promise.reject(new Error("Abandoned"));
    setTimeout(() => {
      throw new Error("Abandoned");
    });
  },

  /** Dies while its shell, with a job in the background, is not in the foreground. */
  async killed() {
    const observer = createCollector();
    const session = await spawn(["bash", "--norc"], { observer, env: { HISTFILE: "" } });
    await session.write("sleep 600 & sh -c 'echo job $0; exec sleep 600' $!\n");
    const [, job] = await observer.match(/job (\d+)\s/);
    report([Number(job), ...listChildren().map(({ pid }) => pid)]);
    process.kill(process.pid, "SIGKILL");
  },

  /** Handles an uncaught error in each possible way, with a listener added after livepty's. */
  async survive() {
    const session = await spawn(["cat"]);
    const raise = () => {
      throw new Error("Survived");
    };
    const faults = {
      error: () => setTimeout(raise),
      unhandledrejection: () => sleep().then(raise),
    };
    const handle = (listen, fault) => new Promise((resolve) => (listen(resolve), fault()));
    await handle((done) => process.once("uncaughtException", done), faults.error);
    await handle((done) => process.once("unhandledRejection", done), faults.unhandledrejection);
    for (const [type, fault] of runtime === "deno" ? Object.entries(faults) : []) {
      await handle((done) => process.once("uncaughtException", done), fault);
      await handle(
        (done) => addEventListener(type, (event) => done(event.preventDefault()), { once: true }),
        fault,
      );
    }
    await session.write("\x04");
    return await session.exited;
  },

  async cancel(setup = "true") {
    const stop = new AbortController();
    const options = { observer: { onStdoutBytes: () => stop.abort() }, signal: stop.signal };
    const script = `${setup} && echo ready && exec sleep 600`;
    const { cancelled, signal, stdout } = await run(["sh", "-c", script], options);
    return { cancelled, signal, stdout };
  },

  async workers() {
    const echoInWorker = async (launcher) => (await runInWorker({ launcher })).message;
    return await Promise.all([echo("main"), ...LAUNCHERS.map(echoInWorker)]);
  },

  async endWorkerWithChildren(ending) {
    const { worker, message: pids } = await runInWorker({});
    report(pids);
    if (ending === "exit") process.exit(0);
    await worker.terminate();
    await waitUntil(() => !pids.some(getProcessState));
  },

  async ignoreSigchld() {
    const SIG_IGN = 1;
    const signature = { parameters: ["i32", "u64"], result: "u64" };
    const signal = { bun, deno, node }[runtime].bind(os.libraries[0], "signal", signature);
    signal(constants.signals.SIGCHLD, SIG_IGN);
    return await Promise.all(LAUNCHERS.map(async (launcher) => {
      const { exitCode, signal, success, stdout } = await run(["echo", "kept"], { launcher });
      return { exitCode, signal, success, stdout };
    }));
  },

  /** Starts with no descriptor free, then one, and so on; and closes a session with none free. */
  async exhaustDescriptors(launcher) {
    const heldFds = [];
    const fill = () => {
      try {
        for (;;) heldFds.push(openSync("/dev/null"));
      } catch { /* None is left. */ }
    };
    const codes = new Set();
    const succeeds = () =>
      run(["true"], { launcher }).catch(({ code, message }) => void codes.add(code ?? message));
    const freeUntilLaunch = async () => {
      for (fill(); !await succeeds(); closeSync(heldFds.pop())) {
        if (heldFds.length === 0) throw new Error(`No launch succeeded: ${[...codes]}`);
      }
      for (const fd of heldFds.splice(0)) closeSync(fd);
    };
    // Deno sets up its signals a moment after it starts, and panics if it has no descriptor then.
    process.on("SIGWINCH", () => {});
    await freeUntilLaunch();
    await warmUp(launcher);
    const before = listDescriptors();
    const { session, pids } = await spawnIgnoringSignals({ launcher });
    fill();
    await session.close();
    await freeUntilLaunch();
    const leaked = listOpenedSince(before);
    const later = await echo("again", launcher);
    return { codes: [...codes], survivors: pids.filter(getProcessState), leaked, later };
  },

  async exhaustTerminals(launcher) {
    const sessions = [];
    try {
      while (sessions.length < 10) {
        sessions.push(await spawn(["cat"], { launcher }));
      }
    } catch ({ code, message }) {
      await Promise.all(sessions.map((session) => session.close()));
      return { opened: sessions.length, code, message, later: await echo("again", launcher) };
    }
  },

  /** Runs as the first process of a namespace, where it may choose the next id. */
  async reusedPid() {
    // A new thread of the host may take the id first.
    return await waitUntil(async () => {
      const ended = await spawn(["true"]);
      await ended.exited;
      // The session's leader takes the id before the program's.
      writeFileSync("/proc/sys/kernel/ns_last_pid", `${ended.pid - 2}`);
      await using next = await spawn(["cat"]);
      if (next.pid !== ended.pid) return;
      ended.kill("SIGKILL");
      await ended.close();
      await next.write("\x04");
      return await next.exited;
    });
  },

  /** Reports its processes, drops root if `uid` is set, and then waits to be killed. */
  async listening(launcher, uid) {
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const observer = createCollector();
    const session = await spawn(["bash", "--norc"], { launcher, observer, env: { HISTFILE: "" } });
    await session.write("sh -c 'echo job $$; exec sleep 600' &\n");
    const job = Number((await observer.match(/job (\d+)\s/))[1]);
    await warmUp(launcher);
    const pids = { job, child: session.pid, leader: libc.getsid(session.pid) };
    if (uid) libc.setuid(Number(uid));
    report({ ...pids, port: server.address().port });
  },

  async closeAfterSetuid(launcher) {
    const session = await spawn(["sleep", "600"], { launcher });
    await warmUp(launcher);
    const leader = libc.getsid(session.pid);
    libc.setuid(65534);
    await session.close();
    await waitUntil(() => libc.getsid(leader) < 0);
    return await session.exited;
  },

  async nodePtyNohup() {
    const pty = await import("../../../src/node_pty/mod.ts");
    const terminal = pty.spawn("sh", ["-c", "trap '' HUP; echo ready; exec sleep 600"]);
    await once(terminal, "data");
    report(terminal.pid);
    process.exit(0);
  },

  async locale() {
    return (await run(["sh", "-c", "locale charmap; echo $LANG"])).stdout;
  },

  async endings() {
    const [cat, { session }] = [await spawn(["cat"]), await spawnIgnoringSignals()];
    const pidfds = listDescriptors().filter((name) => name.includes("pidfd"));
    const quick = await run(["sh", "-c", "exit 7"]);
    const held = await run(["sh", "-c", "trap '' HUP; cat <&2 & sleep 0.1"]);
    await Promise.all([cat.close(), session.close()]);
    const signals = [(await cat.exited).signal, (await session.exited).signal];
    return { pidfds, endings: [quick.exitCode, held.exitCode, ...signals] };
  },
};

const [name, ...args] = process.argv.slice(2);
const result = await scenarios[name](...args);
if (result !== undefined) report(result);

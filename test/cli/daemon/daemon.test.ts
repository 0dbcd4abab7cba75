import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, mkdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { linuxOnly } from "../../pty/processes.ts";
import { findProgram, requirePrograms } from "../../support/programs.ts";
import { getProjectPath } from "../../support/runtime.ts";
import { waitUntil } from "../../support/wait_until.ts";
import { createSandbox, FROM_SOURCE, isRunning, waitForExit } from "../sandbox.ts";

/** Starts a session, and resolves with the process ids of its program and of the daemon. */
async function startSession(box, name) {
  const command = ["sh", "-c", 'echo "pids $$ $PPID."; exec cat'];
  const { stdout, stderr } = await box.livepty(["start", name, "--wait", ".", "--", ...command]);
  assert.equal(stderr, "");
  const [program, daemon] = /pids (\d+) (\d+)/.exec(stdout).slice(1).map(Number);
  return { program, daemon };
}

const startConcurrently = (box, count) =>
  Promise.all(Array.from({ length: count }, (_, index) => startSession(box, `s${index}`)));

test("ten commands that race get one daemon, which exits with its last session", async () => {
  await using box = createSandbox();
  const started = await startConcurrently(box, 10);
  const [{ daemon }] = started;
  assert.deepEqual(started.map((pids) => pids.daemon), Array(10).fill(daemon));
  assert.equal(statSync(box.runtimeDirectory).mode & 0o777, 0o700);
  const stopped = await box.livepty(["stop", "s0", "nobody", "s1"]);
  assert.deepEqual([stopped.code, stopped.stderr], [1, 'livepty: There is no session "nobody".\n']);
  assert.equal(JSON.parse((await box.livepty(["ls", "--json"])).stdout).sessions.length, 8);
  assert.equal((await box.livepty(["stop", "--all"])).code, 0);
  await waitForExit(daemon);
  assert.deepEqual(box.daemons(), []);
  assert.equal(await isRunning(started[9].program), false);
});

test("the socket of a killed daemon is replaced, once", async () => {
  await using box = createSandbox();
  const { daemon } = await startSession(box, "old");
  process.kill(daemon, "SIGKILL");
  await waitForExit(daemon);
  assert.equal(new Set((await startConcurrently(box, 3)).map((pids) => pids.daemon)).size, 1);
});

for (const signal of ["SIGKILL", "SIGTERM"]) {
  test(`after ${signal} to the daemon, commands report its sessions as lost`, async () => {
    await using box = createSandbox();
    const { daemon } = await startSession(box, "lost");
    await startSession(box, "stopped");
    await box.livepty(["stop", "stopped"]);
    process.kill(daemon, signal);
    await waitForExit(daemon);
    const assertLost = async () => {
      const { code, stderr } = await box.livepty(["read", "lost"]);
      assert.equal(code, 1);
      assert.match(
        stderr,
        new RegExp(`"lost" was lost: its daemon \\(pid ${daemon}\\) was killed`),
      );
    };
    await assertLost();
    assert.match((await box.livepty(["read", "stopped"])).stderr, /no session "stopped"/);
    await startSession(box, "new");
    await assertLost();
    assert.match((await box.livepty(["ls"])).stderr, /killed or crashed: lost\./);
    assert.equal((await box.livepty(["stop", "--all"])).code, 0);
    assert.deepEqual(await box.livepty(["ls"]), { code: 0, stdout: "", stderr: "" });
  });
}

test(
  "a denied socket is reported, and a live daemon survives it",
  requirePrograms("strace"),
  async () => {
    await using box = createSandbox();
    // The errors with which a seccomp sandbox rejects these calls.
    const runDenied = async (syscall, args) => {
      const flags = ["-f", "--seccomp-bpf", "-o", "/dev/null", `-etrace=${syscall}`];
      const program = ["strace", ...flags, `-einject=${syscall}:error=EPERM`, ...FROM_SOURCE];
      await using denied = createSandbox({ program, env: box.env });
      const { code, stderr } = await denied.livepty(args);
      assert.equal(code, 1, stderr);
      assert.match(stderr, /^livepty: .*socket \(E(PERM|ACCES)\).*sandbox.*"livepty mcp".*\n$/);
    };
    await runDenied("bind", ["start", "a", "--", "cat"]);
    await startSession(box, "a");
    await Promise.all([runDenied("connect", ["read", "a"]), runDenied("connect", ["start", "b"])]);
    assert.match((await box.livepty(["ls"])).stdout, /^a +waiting .*\n$/);
  },
);

test("SIGTERM to the daemon ends its sessions", async () => {
  await using box = createSandbox();
  const { program, daemon } = await startSession(box, "one");
  process.kill(daemon, "SIGTERM");
  await waitForExit(daemon);
  assert.deepEqual([await isRunning(program), box.daemons()], [false, []]);
});

test("a daemon whose directory is deleted ends its sessions, and does not affect the next daemon", async () => {
  await using box = createSandbox();
  const { program, daemon } = await startSession(box, "old");
  rmSync(box.runtimeDirectory, { recursive: true });
  await startSession(box, "new");
  await waitForExit(daemon);
  assert.equal(await isRunning(program), false);
  assert.match((await box.livepty(["ls"])).stdout, /^new +waiting .*\n$/);
});

test("when a recording fails, the session keeps running and each reply says so", async () => {
  await using box = createSandbox();
  await using shell = await box.onTerminal(`mkfifo a.cast; head -n 1 a.cast & reader=$!
    livepty start a --record a.cast -- cat; wait $reader; livepty send a --type x`);
  await shell.exited;
  for (const args of [["send", "a", "--type", "y"], ["screen", "a"], ["ls"]]) {
    const { code, stdout, stderr } = await box.livepty(args);
    assert.equal(code, 0);
    assert.match(stdout, /xy|waiting/);
    assert.match(stderr, /recording of "a" has stopped\. Cannot record to a\.cast.*EPIPE/);
  }
});

test("a recording goes to the caller's descriptor, whatever the daemon has there", async () => {
  await using box = createSandbox();
  await using shell = await box.onTerminal(`livepty start a --record a.cast -- cat >/dev/null
    livepty start b --record /dev/fd/7 --wait bee -- echo bee 7>b.cast >/dev/null
    livepty start c --record >(livepty render - >c.tmp; mv c.tmp c) -- echo sea >/dev/null
    livepty start d --record a.cast -- cat 2>&1 | grep -o 'another session'
    livepty send a --type ay >/dev/null; until [ -e c ]; do sleep 0.02; done
    livepty screen a; livepty render a.cast; livepty render b.cast; cat c`);
  await shell.exited;
  assert.deepEqual(shell.terminal.snapshot(), ["another session", "ay", "ay", "bee", "sea"]);
});

test("a recording with a stalled reader blocks only its own program", async () => {
  await using box = createSandbox();
  await using shell = await box.onTerminal(`mkfifo a.cast
    { until [ -e go ]; do sleep 0.02; done; livepty render - | tail -n 1; } <a.cast & reader=$!
    livepty start a --timeout 200ms --record a.cast -- seq 200000 | head -n 1 | cut -c -11
    livepty start b --wait up -- echo up >/dev/null; livepty screen b; touch go; wait $reader`);
  await shell.exited;
  assert.deepEqual(shell.terminal.snapshot(), ["state: busy", "up", "200000"]);
});

test("a FIFO with no reader fails the start at its timeout", async () => {
  await using box = createSandbox();
  await using shell = await box.onTerminal(`mkfifo a.cast
    livepty start a --timeout 100ms --record a.cast -- cat; echo $?; livepty ls`);
  await shell.exited;
  assert.match(shell.terminal.snapshot().join("\n"), /a\.cast: that FIFO has no reader\.\n124$/);
});

test("a session gets its caller's limits and priority, not the daemon's", async () => {
  await using box = createSandbox();
  await using shell = await box.onTerminal(`livepty start a -- cat >/dev/null
    show='echo $(ulimit -n) $(ulimit -t) $(ps -o nice= -p $$) end'
    ulimit -n 200 -t 999; nice -n 3 sh -c "$show"
    nice -n 3 "\${LIVEPTY[@]}" start b --wait end -- sh -c "$show" >/dev/null; livepty screen b`);
  await shell.exited;
  const [expected, seen] = shell.terminal.snapshot();
  assert.match(expected, /^200 999 -?\d+ end$/);
  assert.equal(seen, expected);
});

test("a program gets its caller's soft limit on open files, which the runtime raises", async () => {
  await using box = createSandbox();
  await using shell = await box.onTerminal(`livepty start a -- cat >/dev/null
    show='echo $(ulimit -n) end'; ulimit -Sn 256
    livepty start b --wait end -- sh -c "$show" >/dev/null; livepty screen b
    livepty snap -- sh -c "$show"; livepty run -- sh -c "$show"; :`);
  await shell.exited;
  assert.deepEqual(shell.terminal.snapshot().filter(Boolean), Array(3).fill("256 end"));
});

test(
  "the npm command passes on a soft limit that its parent does not have",
  requirePrograms("bun"),
  async () => {
    const env = { PATH: `${dirname(findProgram("bun"))}:${process.env.PATH}` };
    await using box = createSandbox({ program: [getProjectPath("bin/livepty")], env });
    await using shell = await box.onTerminal(`show='echo $(ulimit -n) $LIVEPTY_OPEN_FILES end'
    limited() { (ulimit -Sn 256; exec "$LIVEPTY" "$@" -- sh -c "$show"); }
    limited start b --wait end >/dev/null; livepty screen b; limited snap; limited run`);
    await shell.exited;
    assert.deepEqual(shell.terminal.snapshot().filter(Boolean), Array(3).fill("256 end"));
  },
);

test("a session starts in a directory whose name is not UTF-8", linuxOnly, async () => {
  await using box = createSandbox();
  await using shell = await box.onTerminal(String.raw`
    mkdir -p $'caf\xe9/in'; cd $'caf\xe9'; echo here >file; echo there >in/file
    livepty start a --record a.cast --wait here -- cat file >/dev/null; livepty screen a
    livepty start b --cwd in --wait there -- cat file >/dev/null; livepty screen b
    cd ..; livepty start c --cwd $'caf\xe9' --wait here -- cat file >/dev/null; livepty screen c
    rm -r caf*`);
  await shell.exited;
  assert.deepEqual(shell.terminal.snapshot(), ["here", "there", "here"]);
});

test("a daemon that cannot raise its limits clamps them, with a notice", async () => {
  await using box = createSandbox();
  await using shell = await box.onTerminal(
    `
    (ulimit -n 300; nice -n 3 "\${LIVEPTY[@]}" start a -- cat >/dev/null); ulimit -n 400 -t 999
    livepty start b --wait end -- sh -c 'echo $(ulimit -n) $(ulimit -t) end' >/dev/null
    livepty screen b`,
    { size: { rows: 9, cols: 200 } },
  );
  await shell.exited;
  // Root may raise them.
  const expected = /^(400|livepty: .*daemon's lower .*nofile limit.*\n300) 999 end$/;
  assert.match(shell.terminal.snapshot().join("\n"), expected);
});

test("a call to a stopped daemon fails", async () => {
  await using box = createSandbox();
  const { daemon } = await startSession(box, "a");
  process.kill(daemon, "SIGSTOP");
  const calls = [["wait", "a", "--timeout", "10ms"], ["start", "b", "--timeout", "0"], ["ls"]];
  const results = await Promise.all(calls.map((args) => box.livepty(args)));
  process.kill(daemon, "SIGCONT");
  for (const { code, stderr } of results) {
    assert.equal(code, 124);
    assert.match(stderr, new RegExp(`does not answer.*kill -CONT ${daemon}`));
  }
  assert.equal((await box.livepty(["wait", "a"])).code, 0);
});

test("a daemon of another version is reported with the way to end it", async () => {
  await using box = createSandbox();
  const { daemon } = await startSession(box, "a");
  const about = JSON.stringify({ version: "9.9.9", pid: daemon });
  writeFileSync(`${box.runtimeDirectory}/current/about`, about);
  for (const args of [["send", "a", "--type", "x"], ["start", "b"], ["ls"]]) {
    const { code, stderr } = await box.livepty(args);
    assert.equal(code, 1);
    assert.match(stderr, new RegExp(`version 9.9.9.*"kill ${daemon}"`));
  }
});

test("the daemon keeps running for a viewer, which gets removed and added sessions", async () => {
  await using box = createSandbox();
  const { daemon } = await startSession(box, "a");
  const url = new URL((await box.livepty(["view"])).stdout);
  const token = new URLSearchParams(url.hash.slice(1)).get("token");
  const connect = async () => {
    const headers = { authorization: `Bearer ${token}` };
    const { body } = await fetch(`${url.origin}/events`, { headers });
    return body.pipeThrough(new TextDecoderStream()).getReader();
  };
  const readUntil = async (page, pattern) => {
    for (let text = ""; !pattern.test(text);) {
      const { value, done } = await page.read();
      assert.ok(!done);
      text += value;
    }
  };
  const page = await connect();
  await readUntil(page, /event: sessions/);
  await box.livepty(["stop", "--all"]);
  await readUntil(page, /event: removed/);
  await page.cancel();
  assert.equal((await box.livepty(["ls"])).stdout, "");
  const reloaded = await connect();
  assert.equal((await startSession(box, "b")).daemon, daemon);
  await readUntil(reloaded, /"id":"b"/);
  await reloaded.cancel();
});

test("a start that fails leaves no daemon", async () => {
  await using box = createSandbox();
  for (const [args, code] of [[["a", "--", "no-such-program"], 127], [["bad name"], 2]]) {
    assert.equal((await box.livepty(["start", ...args])).code, code);
    await waitUntil(() => box.daemons().length === 0);
  }
});

test("the daemon holds no pipe of its first caller", async () => {
  await using box = createSandbox();
  await using shell = await box.onTerminal(
    "livepty start one -- cat 2>&1 3>&1 47>&1 | cat; echo the pipe closed",
  );
  await shell.waitFor(/state: [^]*the pipe closed/);
});

test("requests to the daemon bypass the user's HTTP proxy", async () => {
  let connections = 0;
  await using proxy = createServer((socket) => socket.destroy(void connections++));
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${proxy.address().port}`;
  const env = { HTTP_PROXY: url, http_proxy: url, NO_PROXY: "", no_proxy: "" };
  await using box = createSandbox({ env });
  await startSession(box, "one");
  await using shell = await box.onTerminal("livepty attach one");
  await shell.waitFor("pids");
  assert.equal(connections, 0);
});

test("a directory that other users can access is rejected", async () => {
  await using box = createSandbox();
  const assertRejected = async () => {
    const { code, stderr } = await box.livepty(["start", "one"]);
    assert.deepEqual([code, /must be a directory that you own/.test(stderr)], [1, true]);
    rmSync(box.runtimeDirectory, { recursive: true });
  };
  mkdirSync(box.runtimeDirectory);
  chmodSync(box.runtimeDirectory, 0o770);
  await assertRejected();
  chmodSync(box.path, 0o700);
  symlinkSync(box.path, box.runtimeDirectory);
  await assertRejected();
});

test("a runtime directory too long for a socket's path works", async () => {
  await using box = createSandbox();
  const env = { XDG_RUNTIME_DIR: `${box.path}/${"long".repeat(30)}` };
  const script = 'echo "$PPID."; ps -ww -o args= -p $PPID; echo end; exec cat';
  const args = ["start", "one", "--size", "9x999", "--wait", "end", "--", "sh", "-c", script];
  const { stdout } = await box.livepty(args, { env });
  assert.equal((await box.livepty(["stop", "one"], { env })).code, 0);
  const [, daemon, directory] = /(\d+)\.\n.* (\/tmp\/livepty-\d+-\w+)\n/.exec(stdout);
  await waitForExit(daemon);
  rmSync(directory, { recursive: true });
});

// The contract of both launchers.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { describe, test } from "node:test";
import { run, spawn, SpawnError } from "../../../mod.ts";
import { createTempDirectory } from "../../support/temp_directory.ts";
import {
  createCollector,
  execute,
  getReport,
  getScenarioCommand,
  injectFault,
  LAUNCHERS,
  linuxOnly,
  listChildren,
  withShellSetup,
  withStrace,
} from "../processes.ts";

const expectSpawnError = (code, message = /./, step = "program") => (error) => {
  assert.ok(error instanceof SpawnError, error);
  assert.deepEqual([error.code, error.step], [code, step]);
  assert.match(error.message, message);
  return true;
};

for (const launcher of LAUNCHERS) {
  const sh = (script, options = {}) => run(["sh", "-c", script], { launcher, ...options });

  describe(launcher, () => {
    test("the child has one terminal for its three streams, of the given size", async () => {
      const script = "[ -t 0 -a -t 1 -a -t 2 ] && stty size; echo a; echo b >&2; echo c";
      const { stdout } = await sh(script, { size: { rows: 33, cols: 111 } });
      assert.equal(stdout, "33 111\r\na\r\nb\r\nc\r\n");
    });

    test("the child leads the foreground job of its controlling terminal", async () => {
      const { stdout } = await sh("echo $$ $(ps -o pgid= -o tpgid= -p $$) > /dev/tty");
      assert.match(stdout, /^(\d+) \1 \1\r\n$/);
    });

    test("/dev/tty opens after the child has closed its streams", async () => {
      const { stdout } = await sh("exec <&- >&- 2>&-; sleep 0.02; echo back > /dev/tty");
      assert.equal(stdout, "back\r\n");
    });

    test("arguments, environment and directory arrive exactly", async () => {
      using dir = createTempDirectory();
      const args = ["", "a b", "'\"$HOME*", "é漢🚀", "x".repeat(100_000)];
      const script = 'printf "[%s]" "$@" "$VALUE" "$(pwd -P)"';
      const options = { launcher, cwd: dir.path, env: { VALUE: "é=1" } };
      const { stdout } = await run(["sh", "-c", script, "sh", ...args], options);
      assert.equal(stdout, [...args, "é=1", dir.path].map((text) => `[${text}]`).join(""));
      const cleared = await run(["env"], { launcher, clearEnv: true });
      assert.equal(cleared.stdout.replace(/^SHLVL=.*\r\n/m, ""), "TERM=xterm-256color\r\n");
    });

    test("variables that are not UTF-8 are inherited byte for byte", linuxOnly, async () => {
      const entries = [
        "KEPT=caf\\xe9=\\xf0\\x9f \\xc3\\xa9",
        "\\xff=1",
        "SET=\\xe9",
        "DELETED=\\xe9",
      ];
      const words = [...entries, "REPLACED=\\xe9"].map((entry) => `$'TEST_${entry}'`).join(" ");
      const host = withShellSetup(
        `set -- env ${words} "$@"`,
        getScenarioCommand("nonUtf8Environment", launcher),
      );
      assert.deepEqual(await getReport(host), [
        "TEST_KEPT=caf\xe9=\xf0\x9f \xc3\xa9",
        "TEST_REPLACED=\xc3\xa9",
        "TEST_SET=new",
        "TEST_\xff=1",
      ]);
    });

    test("an exit code is a result, 127 included, and a signal is named", async () => {
      for (const code of [0, 1, 127, 255]) {
        const { exitCode, signal, success } = await sh(`exit ${code}`);
        assert.deepEqual([exitCode, signal, success], [code, null, code === 0]);
      }
      for (const name of ["TERM", "KILL", "ABRT", "PIPE", "USR1"]) {
        const { exitCode, signal, success } = await sh(`ulimit -c 0; kill -${name} $$`);
        assert.deepEqual([exitCode, signal, success], [null, `SIG${name}`, false]);
      }
    });

    test("Ctrl-C interrupts", async () => {
      const observer = createCollector();
      await using session = await spawn(["cat"], { launcher, observer });
      await session.write("ready\n");
      await observer.match(/ready\r\nready/);
      await session.write("\x03");
      assert.deepEqual(await session.exited, { exitCode: null, signal: "SIGINT" });
    });

    test("a resize delivers SIGWINCH", async () => {
      const observer = createCollector();
      const script = "trap 'stty size; exit' WINCH; echo ready; while :; do sleep 0.01; done";
      await using session = await spawn(["sh", "-c", script], { launcher, observer });
      await observer.match(/ready/);
      session.resize({ rows: 50, cols: 132 });
      await session.exited;
      assert.equal(observer.text, "ready\r\n50 132\r\n");
    });

    test("Backspace erases a whole character", async () => {
      const { stdout } = await sh("read x; printf '<%s>' \"$x\"", {
        input: { bytes: "a漢\x7f\n" },
      });
      assert.match(stdout, /<a>$/);
    });

    test("a program that cannot start is a SpawnError that names the cause", async () => {
      using dir = createTempDirectory();
      const file = (name, text, mode = 0o755) => {
        writeFileSync(`${dir.path}/${name}`, text, { mode });
        return `${dir.path}/${name}`;
      };
      const cases = [
        [["livepty-no-such-program"], "ENOENT", /not on PATH/],
        [["ls -l"], "ENOENT", /separate array element/],
        [[`${dir.path}/missing`], "ENOENT", /missing/],
        [[dir.path], "EACCES"],
        [[file("plain", "#!/bin/sh\n", 0o644)], "EACCES"],
        [[`${dir.path}/plain/below`], "ENOTDIR"],
        [[file("crlf", "#!/bin/sh\r\n")], "ENOENT", /CRLF/],
        [[file("binary", "\x7fELF\0\0\0\0")], "ENOEXEC", /binary file/],
        [[file("bom", "\ufeff#!/bin/sh\n")], "ENOEXEC", /byte order mark/],
        [[file("nested", `#!${dir.path}/binary\n`)], "ENOEXEC", /interpreter/],
        [["true", "x".repeat(4_000_000)], "E2BIG"],
      ];
      for (const [command, code, message] of cases) {
        await assert.rejects(run(command, { launcher }), expectSpawnError(code, message));
      }
      await assert.rejects(
        spawn([`${dir.path}/binary`], { launcher }),
        expectSpawnError("ENOEXEC"),
      );
      for (const [cwd, code] of [["missing", "ENOENT"], ["plain", "ENOTDIR"]]) {
        const failed = run(["true"], { launcher, cwd: `${dir.path}/${cwd}` });
        await assert.rejects(failed, expectSpawnError(code, /working directory/, "cwd"));
      }
      assert.deepEqual(listChildren().filter(({ state }) => state === "Z"), []);
    });

    test("a script without a #! line runs under sh, as with execvp", async () => {
      using dir = createTempDirectory();
      mkdirSync(`${dir.path}/-bin`);
      writeFileSync(`${dir.path}/-bin/tool`, 'printf "[%s]" "$0" "$@"; exit 4', { mode: 0o755 });
      writeFileSync(`${dir.path}/empty`, "", { mode: 0o755 });
      const options = { launcher, cwd: dir.path, env: { PATH: "-bin" } };
      for (const program of ["tool", "-bin/tool"]) {
        const { stdout, exitCode } = await run([program, "a b", "-c"], options);
        assert.deepEqual([stdout, exitCode], ["[-bin/tool][a b][-c]", 4]);
      }
      assert.ok((await run(["./empty"], options)).success);
    });

    test("the program is found on the child's PATH, relative to the child's directory", async () => {
      using dir = createTempDirectory();
      for (const name of ["directory/tool", "plain", "bin"]) {
        mkdirSync(`${dir.path}/${name}`, { recursive: true });
      }
      writeFileSync(`${dir.path}/plain/tool`, "", { mode: 0o644 });
      writeFileSync(`${dir.path}/bin/tool`, "#!/bin/sh\necho found", { mode: 0o755 });
      const start = (program, PATH) => run([program], { launcher, cwd: dir.path, env: { PATH } });
      assert.equal((await start("tool", "/missing:directory:plain:bin")).stdout, "found\r\n");
      assert.equal((await start("./bin/tool", "")).stdout, "found\r\n");
      await assert.rejects(start("tool", "plain"), expectSpawnError("EACCES"));
      await assert.rejects(start("sh", "bin"), expectSpawnError("ENOENT"));
    });

    test("a child inherits no descriptor and no ignored or blocked signal", linuxOnly, async () => {
      const setup = "trap '' HUP INT QUIT TSTP USR2; exec 7</dev/null 200</dev/null; ulimit -n 100";
      const { descriptors, signals } = await getReport(
        withShellSetup(setup, getScenarioCommand("inherited", launcher)),
      );
      assert.deepEqual(descriptors, ["0", "1", "2"]);
      assert.match(signals, /^SigBlk:\s0+\r\nSigIgn:\s0+\r\n$/);
    });

    test("an ordinary subprocess of the host inherits no terminal", linuxOnly, async () => {
      await using _session = await spawn(["cat"], { launcher });
      const { stdout } = await execute(["ls", "-l", "/proc/self/fd/"]);
      assert.match(stdout, / 2 -> /);
      assert.doesNotMatch(stdout, /ptmx|pts\/|pidfd|eventpoll/);
    });

    test("many spawns, some failing, leave no descriptor and no zombie", async () => {
      const count = launcher === "forkpty" ? 60 : 1000;
      const report = await getReport(getScenarioCommand("spawnMany", launcher, count));
      assert.deepEqual(report, { ran: count * 0.8, failed: count * 0.2, leaked: [], children: [] });
    });
  });
}

// The signal hits each forked child at its chdir, the step before execve.
for (const [fault, signal] of [["crashes", "KILL"], ["hangs", "STOP"]]) {
  test(`forkpty gives a clear error if the child ${fault} before exec`, withStrace, async () => {
    using dir = createTempDirectory();
    const strace = [...injectFault("chdir", `signal=${signal}`), "-P", dir.path];
    const { message, ...rest } = await getReport([
      ...strace,
      ...getScenarioCommand("forkFailure", dir.path),
    ]);
    assert.match(message, /crashed or hung before exec.*posix_spawn/);
    assert.deepEqual(rest, { code: "ECHILD", children: [] });
  });
}

test("forkpty gives a clear error if exec itself never ends", withStrace, async () => {
  const strace = [...injectFault("execve", "delay_enter=1500000"), "-P", "/usr/bin/env"];
  const { code, children } = await getReport([
    ...strace,
    ...getScenarioCommand("forkFailure", "/", "3000"),
  ]);
  assert.deepEqual({ code, children }, { code: "ETIMEDOUT", children: [] });
});

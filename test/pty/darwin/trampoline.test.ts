// The bash trampoline uses nothing specific to macOS, so it runs on every system.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { loadLibc } from "../../../ffi/libc.ts";
import { canUseTrampoline, launchWithBash } from "../../../src/pty/darwin/trampoline.ts";
import { createTermios } from "../../../src/pty/io/terminal_device.ts";
import { Pty } from "../../../src/pty/pty.ts";
import { createTempDirectory } from "../../support/temp_directory.ts";
import { findProgram } from "../../support/programs.ts";
import { linuxOnly, listProcesses } from "../processes.ts";

function createSpec(program, argv, env = [], settings = {}) {
  loadLibc();
  const size = { rows: 5, cols: 50 };
  return { file: findProgram(program), argv, env, size, settings, termios: createTermios() };
}

function start(...parameters) {
  const launched = launchWithBash(createSpec(...parameters));
  let text = "";
  const pty = new Pty(launched, {}, { onOutput: (chunk) => text += Buffer.from(chunk) });
  return { pty, output: pty.exited.then(() => text) };
}

test("the program gets its arguments and its own name exactly", async () => {
  const args = ["", "--", "a b", "$(exit 1)", "*", "-x"];
  const { output } = start("sh", ["sh", "-c", 'printf "[%s]" "$@"', "sh", ...args]);
  assert.equal(await output, args.map((text) => `[${text}]`).join(""));
  const named = start("sh", ["my name", "-c", "echo $0 >&2"]);
  assert.equal(await named.output, "my name\r\n");
});

test("the environment passes through bash without acting on it", async () => {
  using dir = createTempDirectory();
  writeFileSync(`${dir.path}/startup`, "echo sourced");
  const env = [
    `BASH_ENV=${dir.path}/startup`,
    "DYLD_LIBRARY_PATH=/a b",
    "IFS=x",
    "LC_ALL=no_SUCH.locale",
    "OLDPWD=/missing",
    "PS1=$ ",
    "SHLVL=3",
    "odd.name=$(exit 1)",
  ];
  const { output } = start("env", ["env"], env);
  assert.deepEqual((await output).trim().split("\r\n").sort(), env);
});

test("an environment that bash would change is known beforehand", async () => {
  const own = "SHELLOPTS BASHOPTS BASH BASH_VERSION BASHPID PPID RANDOM LINENO SECONDS HISTCMD";
  for (const name of `${own} UID EUID GROUPS HOSTNAME PATH SHELL PS3`.split(" ")) {
    const env = [`${name}=errexit`];
    const printed = (await start("env", ["env"], env).output).split("\r\n");
    assert.ok(printed.includes(env[0]) || !canUseTrampoline({ env, settings: {} }), name);
  }
  assert.ok(canUseTrampoline({ env: ["PATH=/bin", "BASH_ENV=x"], settings: {} }));
});

test("the launch ends only once bash has become the program", async () => {
  const { pty } = start("cat", ["cat"]);
  assert.match(listProcesses().find(({ pid }) => pid === pty.pid).name, /cat$/);
  pty.write(Uint8Array.of(3), "reject");
  assert.equal((await pty.exited).signal, "SIGINT");
});

test("the program inherits nothing but its terminal", linuxOnly, async () => {
  const { output } = start("sh", ["sh", "-c", "ls -1 /proc/$$/fd; :"]);
  assert.equal(await output, "0\r\n1\r\n2\r\n");
});

test("bash applies the umask and the limits", async () => {
  const limits = { nofile: { soft: 256, hard: 300 }, fsize: { soft: 2048, hard: "unlimited" } };
  const argv = ["bash", "-c", "echo $(umask; ulimit -Sn; ulimit -Hn; ulimit -Sf; ulimit -Hf)"];
  const parameters = ["bash", argv, [], { umask: 0o27, limits }];
  assert.ok(canUseTrampoline(createSpec(...parameters)));
  assert.equal(await start(...parameters).output, "0027 256 300 2 unlimited\r\n");
});

test("a limit that bash cannot set is an error", linuxOnly, () => {
  const limits = { nofile: { soft: 50, hard: 2 ** 40 } };
  assert.throws(() => start("true", ["true"], [], { limits }), { code: "EPERM" });
});

test("settings that bash cannot express select another launcher", () => {
  for (const settings of [{ nice: 5 }, { uid: 1 }, { limits: { core: { soft: 1, hard: 1 } } }]) {
    assert.equal(canUseTrampoline({ env: [], settings }), false);
  }
});

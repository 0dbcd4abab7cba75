// Programs that forward input to another terminal, local or remote.
import assert from "node:assert/strict";
import { test } from "node:test";
import { getCurrentRelease } from "../support/programs.ts";
import { spawnSettled } from "../support/sessions.ts";
import { openShellIn } from "../support/shells.ts";
import { SSHD, startSshd } from "../support/sshd.ts";
import { createTempDirectory } from "../support/temp_directory.ts";
import { assertBusy, onLinux, submitAndSettle } from "./assertions.ts";

const BASH = "env PS1='$ ' HISTFILE= bash --norc";
const withSsh = onLinux("ssh", SSHD);

test("a remote shell is busy until its prompt returns", withSsh, async () => {
  await using sshd = await startSshd();
  for (const shell of [BASH, "env PS1='$ ' dash"]) {
    await using ssh = await spawnSettled([...sshd.command, "-t", shell]);
    assert.deepEqual(await submitAndSettle(ssh, "sleep 0.5; echo done"), ["done", "$"]);
    assert.deepEqual(await ssh.status(), { state: "waiting", evidence: "prompt" });
    assert.deepEqual(await submitAndSettle(ssh, "printf Building...; sleep 0.5; echo ok"), [
      "Building...ok",
      "$",
    ]);
    assert.deepEqual(await submitAndSettle(ssh, "printf Working; sleep 0.5; echo"), [
      "Working",
      "$",
    ]);
    if (shell === BASH) {
      await ssh.submit("sleep 0.3");
      assert.deepEqual(await submitAndSettle(ssh, "sleep 0.5; echo ahead"), ["ahead", "$"]);
    }
    await ssh.submit("sleep 500");
    await assertBusy(ssh, /^ssh \(pid \d+\) .*127\.0\.0\.1.*shows no prompt$/);
  }
});

test("a remote question, read, password prompt or pager is waiting", withSsh, async () => {
  await using sshd = await startSshd();
  await using ssh = await spawnSettled([...sshd.command, "-t", BASH]);
  const cases = [
    ["read -p 'Continue? ' x", undefined, "y"],
    ["read -s -p 'Password: ' x", "password", "secret"],
    ["read x", undefined, "line"],
    ["seq 100 | less", undefined, "q"],
  ];
  for (const [line, asks, answer] of cases) {
    await ssh.submit(line);
    const settled = await ssh.settle();
    assert.deepEqual([settled.state, settled.asks], ["waiting", asks], line);
    await submitAndSettle(ssh, answer);
  }
  await ssh.type("echo Password:");
  assert.equal((await ssh.settle()).asks, undefined);
});

test("a remote command with no terminal is busy until it ends", withSsh, async () => {
  await using sshd = await startSshd();
  await using shell = await openShellIn(sshd.home, "bash");
  const { state, output } = await shell.exec(`${sshd.command.join(" ")} 'sleep 0.9; echo done'`);
  assert.deepEqual([state, output], ["done", "done"]);
});

test("a remote command that reads is waiting, and is marked as a guess", withSsh, async () => {
  await using sshd = await startSshd();
  await using cat = await spawnSettled([...sshd.command, "cat"]);
  assert.equal((await cat.settle()).evidence, "quiet");
  assert.deepEqual(await submitAndSettle(cat, "line"), ["line", "line"]);

  for (const options of [[], ["-t"]]) {
    const line = 'echo Name:; read x; sleep 0.5; echo "hi $x"';
    await using ssh = await spawnSettled([...sshd.command, ...options, line]);
    await ssh.waitFor("Name:");
    assert.equal((await ssh.settle()).evidence, "quiet");
    await ssh.submit("Ann");
    assert.equal((await ssh.settle()).state, "exited");
    assert.deepEqual(ssh.terminal.snapshot(), ["Name:", "Ann", "hi Ann"]);
  }
});

test("a remote command is busy again after its only read", withSsh, async () => {
  await using sshd = await startSshd();
  const line = "read x; echo starting; sleep 1; echo done";
  await using direct = await spawnSettled([...sshd.command, line]);
  await direct.submit("a");
  assert.equal((await direct.settle()).state, "exited");

  await using interactive = await spawnSettled(sshd.command);
  await interactive.submit(line);
  assert.equal((await interactive.settle()).state, "waiting");
  assert.equal((await submitAndSettle(interactive, "a"))[0], "done");
});

test("the local echo is not a reply from a remote command", withSsh, async () => {
  await using sshd = await startSshd();
  await using ssh = await spawnSettled([
    ...sshd.command,
    "echo 'Name?'; read x; read x; sleep 0.8",
  ]);
  await ssh.write("one\rtwo\r");
  assert.equal((await ssh.settle()).state, "exited");
});

for (
  const [name, program] of Object.entries({
    "Debian's tmux": "tmux",
    tmux: getCurrentRelease("tmux"),
  })
) {
  const startTmux = (directory) =>
    spawnSettled(
      [program, "-S", "socket", "-f", "/dev/null", "new", BASH, ";"]
        .concat("set", "destroy-unattached", "on"),
      { cwd: directory.path, env: { TMUX: undefined } },
    );

  test(
    `a pane of ${name} is inspected like the session's terminal`,
    onLinux(program, getCurrentRelease("node")),
    async () => {
      using directory = createTempDirectory();
      await using tmux = await startTmux(directory);
      await tmux.submit("sleep 0.4");
      assert.deepEqual(await submitAndSettle(tmux, "echo ahead"), ["ahead", "$"]);
      await tmux.submit("read -s x");
      assert.equal((await tmux.settle()).asks, "password");
      await submitAndSettle(tmux, "secret");
      await submitAndSettle(tmux, "cat");
      assert.deepEqual(await submitAndSettle(tmux, "line"), ["line", "line"]);
      await tmux.press("Ctrl+D");
      await submitAndSettle(tmux, `NODE_REPL_HISTORY= ${getCurrentRelease("node")}`);
      const line = "await new Promise((done) => setTimeout(done, 600, 42))";
      assert.deepEqual(await submitAndSettle(tmux, line), ["42", ">"]);
    },
  );

  test(`work in another window of ${name} does not keep it busy`, onLinux(program), async () => {
    using directory = createTempDirectory();
    await using tmux = await startTmux(directory);
    await tmux.submit("while :; do sleep 0.1; done");
    await assertBusy(tmux, /^sleep .* is asleep$/);
    await tmux.press("Ctrl+B", ":");
    await submitAndSettle(tmux, `new-window "${BASH}"`);
    assert.deepEqual(await submitAndSettle(tmux, "sleep 0.4; echo done"), ["done", "$"]);
  });
}

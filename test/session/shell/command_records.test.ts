import assert from "node:assert/strict";
import { test } from "node:test";
import { CommandRecords, MAX_RECORDED_CHARS } from "../../../src/session/shell/command_records.ts";
import { SHELLS, testShell } from "../../support/shells.ts";

const listCommands = (shell) =>
  shell.getCommands().map(({ index, command, cwd, exitCode }) => [index, command, cwd, exitCode]);
const createSequence = (count) => Array.from({ length: count }, (_, index) => index + 1).join("\n");

for (const shell of SHELLS) {
  testShell(
    shell,
    "each command has a record, however it was entered",
    "",
    async (session, home) => {
      assert.deepEqual(session.getCommands(), []);
      const startTime = Date.now();
      await session.exec("cd /usr\necho one");
      await session.submit("sh -c 'echo two; exit 3'");
      await session.result();
      await session.press("Enter");
      await session.result();
      await session.type("echo threx");
      await session.press("Backspace", "e", "Enter");
      await session.result();
      await session.exec("echo 'a");
      await session.submit("b'");
      await session.result();
      await session.exec("sleep 0.1; exit 4");

      assert.deepEqual(listCommands(session), [
        [0, "cd /usr\necho one", home, 0],
        [1, "sh -c 'echo two; exit 3'", "/usr", 3],
        [2, "echo three", "/usr", 0],
        [3, "echo 'a\nb'", "/usr", 0],
        [4, "sleep 0.1; exit 4", "/usr", 4],
      ]);
      assert.deepEqual(
        [0, 1, 2, 3].map((index) => session.getCommandOutput(index)),
        ["one", "two", "three", "a\nb"].map((output) => ({ output, truncated: false })),
      );
      const { startedAt, duration } = session.getCommands().at(-1);
      assert.ok(startedAt >= startTime && startedAt <= Date.now() && duration >= 100);
    },
  );
}

testShell("bash", "a record has the whole output, and leaves results alone", "", async (shell) => {
  await shell.exec(String.raw`seq 100; read -p 'Name? '; printf 1%%; read -s; printf '\r99%%\n'`);
  assert.equal(shell.getCommands()[0].exitCode, null);
  await shell.submit("you");
  await shell.settle();
  assert.equal(shell.getCommandOutput(0).output, `${createSequence(100)}\nName? you\n1%`);
  assert.equal((await shell.result()).output, "you\n1%");
  await shell.press("Enter");
  assert.equal((await shell.result()).output, "99%");
  assert.equal(shell.getCommandOutput(0).output, `${createSequence(100)}\nName? you\n99%`);

  for (const index of [-1, 1, 0.5]) {
    assert.throws(() => shell.getCommandOutput(index), /^RangeError: index must be .* from 0 to 0/);
  }
});

testShell("bash", "maxChars keeps both ends, and the record has the rest", "", async (shell) => {
  const whole = createSequence(300_000);
  const { output, omitted, truncated } = await shell.exec("seq 300000", { maxChars: 200 });
  const [head, tail] = output.split(
    `[${omitted.characters} characters omitted; see getCommandOutput(0)]\n`,
  );
  assert.ok(output.length <= 200 && head.startsWith("1\n2\n") && tail.endsWith("\n300000"), output);
  assert.equal(head + whole.slice(head.length, head.length + omitted.characters) + tail, whole);
  assert.equal(truncated, false);
  assert.deepEqual(shell.getCommandOutput(omitted.index), { output: whole, truncated: false });

  for (const maxChars of [1, 2, 10, 55, 56, 57]) {
    const result = await shell.exec("seq 1000", { maxChars });
    assert.ok(result.output.length <= maxChars && result.omitted, `${maxChars}`);
  }
  assert.equal((await shell.exec("echo fits", { maxChars: 4 })).omitted, undefined);
  await assert.rejects(shell.exec("true", { maxChars: -1 }), /^RangeError: maxChars/);
});

testShell("bash", "a record says when the start of its output was dropped", "", async (shell) => {
  await shell.exec("echo early");
  await shell.exec("seq 500000");
  await shell.exec("seq 1500000");
  assert.deepEqual(shell.getCommandOutput(0), { output: "", truncated: true });
  const { output, truncated } = shell.getCommandOutput(2);
  assert.ok(truncated && output.length <= MAX_RECORDED_CHARS);
  assert.ok(createSequence(1_500_000).endsWith(`\n${output}`));
});

test("the oldest records are removed, and the indexes of the others stay", () => {
  const records = new CommandRecords();
  assert.throws(() => records.getOutput(0), /^RangeError: index/);
  for (let index = 0; index < 1005; index++) {
    records.start(
      { command: "true", cwd: "/", line: 0 },
      () => ({ output: `${index}`, truncated: false }),
    );
    records.finish(0);
  }
  assert.deepEqual([records.list().length, records.list()[0].index], [1000, 5]);
  assert.equal(records.getOutput(5).output, "5");
  assert.throws(() => records.getOutput(4), /from 5 to 1004/);

  records.start(
    { command: "x".repeat(MAX_RECORDED_CHARS), cwd: "/", line: 0 },
    () => ({ output: "", truncated: false }),
  );
  assert.equal(records.list().length, 1);
});

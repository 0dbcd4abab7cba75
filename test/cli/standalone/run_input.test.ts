// `livepty run` with input on a pipe.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { requirePrograms } from "../../support/programs.ts";
import { createSandbox } from "../sandbox.ts";

test("piped input is typed in, and then ends", async () => {
  await using box = createSandbox();
  const cases = [
    ["hi\n", ["cat"], "hi\r\nhi\r\n"],
    ["hi", ["cat"], "hihi"],
    ["\ufeffa\r\nb\r\n", ["wc", "-c"], /^a\r\nb\r\n *4\r\n$/],
    ["a\x13b\n", ["sh", "-c", "wc -c"], /^a\^Sb\r\n *4\r\n$/],
    ["", ["sh", "-c", "cat; cat; cat; echo end"], "end\r\n"],
    ["echo $((6 * 7))\n", ["bash", "--norc", "+o", "history"], /42\r\n[^]*exit/],
  ];
  await Promise.all(cases.map(async ([input, command, expected]) => {
    const { code, stdout } = await box.livepty(["run", "--", ...command], { input });
    (typeof expected === "string" ? assert.equal : assert.match)(stdout, expected);
    assert.equal(code, 0);
  }));
});

test("long lines and much input arrive whole", async () => {
  await using box = createSandbox();
  const input = `${"é".repeat(50_000)}\n${"a line\n".repeat(30_000)}`;
  await box.livepty(["run", "--", "sh", "-c", "cat >got"], { input });
  assert.ok(readFileSync(`${box.path}/got`, "utf8") === input);
});

test(
  "each line waits for its prompt, so no password is shown or lost",
  requirePrograms("python3"),
  async () => {
    await using box = createSandbox();
    const code = "import getpass; print(input('Name: '), len(getpass.getpass()))";
    const args = ["run", "--input", "ann\n", "--", "python3", "-c", code];
    const { stdout } = await box.livepty(args, { input: "secret\n" });
    assert.equal(stdout, "Name: ann\r\nPassword: \r\nann 6\r\n");
  },
);

test("a line waits for a prompt that comes late, or after many others", async () => {
  await using box = createSandbox();
  const secret = 'read -sp "Password: " p; echo "${#p}"';
  const cases = [
    [`sleep 5.5; ${secret}`, "hunter2\n"],
    [`for n in {1..120}; do read; done; ${secret}`, `${"y\n".repeat(120)}hunter2\n`],
    [`for n in {1..1100}; do read; done; ${secret}`, `${"y\n".repeat(1100)}hunter2\n`],
    [`head -n 1100 >/dev/null; ${secret}`, `${`${"data ".repeat(15)}\n`.repeat(1100)}hunter2\n`],
  ];
  await Promise.all(cases.map(async ([script, input]) => {
    const { stdout } = await box.livepty(["run", "bash", "-c", script], { input });
    assert.match(stdout, /Password: 7\r\n$/);
    assert.doesNotMatch(stdout, /hunter2/);
  }));
});

test("a program that never becomes idle still gets its input", async () => {
  await using box = createSandbox();
  const cases = [
    ["while sleep 0.05; do printf .; done & read a; kill $!; echo got $a", "x\n"],
    ["stty raw -echo; until read -t 0; do sleep 0.05; done; read -n 1 a; echo got $a", "x\n"],
    ["trap 'echo got x' INT; sleep 1000", "\x03"],
  ];
  await Promise.all(cases.map(async ([script, input]) => {
    const { stdout } = await box.livepty(["run", "bash", "-c", script], { input });
    assert.match(stdout, /got x/);
  }));
});

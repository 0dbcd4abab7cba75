import assert from "node:assert/strict";
import { test } from "node:test";
import { run, transcript } from "../../../mod.ts";
import { linuxOnly } from "../../pty/processes.ts";
import { requirePrograms } from "../../support/programs.ts";
import { getProjectPath } from "../../support/runtime.ts";

const bash = (script, onWaiting, options?) =>
  run(["bash", "-c", script], { onWaiting, timeout: 60_000, ...options });

test("fail ends the run at a question, and returns it", async () => {
  const result = await bash("echo one; sleep 0.3; read -p 'Overwrite a.txt? ' x", "fail");
  const { success, timedOut, question, stderr } = result;
  assert.deepEqual([success, timedOut, question], [false, false, "Overwrite a.txt?"]);
  assert.match(stderr, /for input: Overwrite a\.txt\?\n$/);
});

test("fail does not kill a program that works silently or has its input", async () => {
  const result = await bash("read x; sleep 0.5; echo $x", "fail", { input: { bytes: "a\n" } });
  assert.deepEqual([result.success, "question" in result], [true, false]);
});

test("with onWaiting, each line of input waits for its question", async () => {
  const script = "read -p 'Name: ' a; read -sp 'Password: ' b; echo $a ${#b}";
  const { stdout } = await bash(script, "fail", { input: { bytes: "ann\nhunter2\n" } });
  assert.equal(stdout, "Name: ann\r\nPassword: ann 7\r\n");
});

test("a question is found on the terminal beside stdin, and under a menu", async () => {
  const script = String.raw`cat >/dev/null; printf 'Pick one\n> a\n  b\n'; read -sn 1 </dev/tty`;
  assert.equal((await bash(script, "fail", { stdin: "data" })).question, "Pick one\n> a\n  b");
});

test("eof ends every read of a line", async () => {
  const script = "cat; for n in {1..100}; do read x && exit 1; done; wc -c";
  const { stdout, success } = await bash(script, "eof");
  assert.deepEqual([stdout.trim(), success], ["0", true]);
  assert.ok((await run(["bash", "--norc", "+o", "history"], { onWaiting: "eof" })).success);
});

test("eof kills a program that keeps asking", async () => {
  const keys = await bash("stty raw; printf 'Sure? '; cat >/dev/null", "eof");
  assert.match(keys.question, /^Sure\?/);
  const lines = await bash(String.raw`until read -p $'\nSure? '; do :; done`, "eof");
  assert.equal(lines.question, "Sure?");
});

test("eof scrolls a pager through all of its text", requirePrograms("less", "more"), async () => {
  for (const pager of ["less -X", "more"]) {
    const { success, stdoutBytes } = await bash(`seq 300 | LESS= ${pager}`, "eof");
    const numbers = transcript(stdoutBytes).filter(Number).map(Number);
    assert.deepEqual([success, numbers], [true, Array.from({ length: 300 }, (_, n) => n + 1)]);
  }
  assert.match((await bash("seq 300 | LESS= less", "fail")).question, /\n23\n:$/);
});

test("a password in the middle of much data is neither shown nor lost", async () => {
  const script = "head -n 1200 >/dev/null; read -sp 'Password: ' p; echo ${#p}; wc -l";
  const bytes = `${"before\n".repeat(1200)}hunter2\n${"after\n".repeat(50)}`;
  const { stdout } = await bash(script, "eof", { input: { bytes } });
  assert.doesNotMatch(stdout, /hunter2/);
  assert.match(stdout, /\nPassword: 7\r\n(after\r\n){50} *50\r\n$/);
});

test("a filter in a pipeline gets its data in large pieces", async () => {
  const writes = [];
  const observer = { onStdoutBytes: (bytes) => void writes.push(bytes) };
  const input = { bytes: "line\n".repeat(50_000) };
  const { stdout } = await bash("cat | wc -l", "eof", { input, observer });
  assert.match(stdout, /\b50000\r\n$/);
  // A line that is typed alone is echoed alone.
  assert.ok(writes.length < 25_000);
});

test("a filter's data ends at Ctrl+D, and a password may follow it", async () => {
  // Job control makes `wc` the foreground job.
  const script = "set -m; wc -l; read -sp 'Password: ' p; echo ${#p}; wc -l";
  const bytes = `${"before\n".repeat(3000)}\x04hunter2\n${"after\n".repeat(50)}`;
  const { stdout } = await bash(script, "eof", { input: { bytes } });
  assert.doesNotMatch(stdout, /hunter2/);
  assert.match(stdout, /3000\r\nPassword: 7\r\n(after\r\n){50} *50\r\n$/);
});

test("input reaches getpass without being echoed", requirePrograms("python3"), async () => {
  const script = "import getpass, time; time.sleep(0.3); print(len(getpass.getpass()), input())";
  const input = { bytes: "hunter2\nend\n" };
  const { stdout } = await run(["python3", "-c", script], { input, timeout: 60_000 });
  assert.equal(stdout, "Password: \r\nend\r\n7 end\r\n");
});

const RUNTIMES = {
  Node: ["node", "--input-type=module", "-e"],
  Deno: [getProjectPath("node_modules/.bin/deno"), "eval"],
  Bun: [getProjectPath("node_modules/.bin/bun"), "-e"],
};
for (const [name, command] of Object.entries(RUNTIMES)) {
  test(`input waits while a script on ${name} works before its prompt`, linuxOnly, async () => {
    const script = `import { createInterface } from "node:readline/promises";
      const lines = createInterface(process.stdin, process.stdout);
      console.log("starting");
      await new Promise((resolve) => setTimeout(resolve, 3500));
      console.log("Hello", await lines.question("Name: "));
      lines.close();`;
    const { stdout } = await run([...command, script], {
      input: { bytes: "Ann\n" },
      timeout: 30_000,
    });
    assert.match(stdout, /Hello Ann/);
  });
}

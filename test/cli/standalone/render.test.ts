import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { createSandbox } from "../sandbox.ts";

test("render reads a file or stdin, as a transcript or a last screen", async () => {
  await using box = createSandbox();
  const log = "one\n10%\r100%\n\x1b[32mdone\x1b[0m\n";
  writeFileSync(`${box.path}/a.log`, log);
  assert.equal((await box.livepty(["render", "a.log"])).stdout, "one\n100%\ndone\n");
  const args = ["render", "--screen", "--size", "3x20", "--json", "-"];
  const screen = JSON.parse((await box.livepty(args, { input: log })).stdout);
  assert.deepEqual(screen.lines, ["100%", "done"]);
  assert.equal(screen.spans[1][0].fg, 2);
});

test("render reports the number of an invalid line", async () => {
  await using box = createSandbox();
  const input = '{"version":2,"width":80,"height":24}\n[0.1,"o","a"]\n[0.2,"o\n';
  const { code, stderr } = await box.livepty(["render", "-"], { input });
  assert.equal(code, 1);
  assert.match(stderr, /^livepty: Cannot render stdin: Line 3/);
});

test("a closed pipe ends render and run quietly", async () => {
  await using box = createSandbox();
  await using shell = await box.onTerminal(`
    yes | livepty render - | head -n 1; echo "render \${PIPESTATUS[1]}"
    livepty run -- yes | head -n 1; echo "run \${PIPESTATUS[0]}"`);
  await shell.exited;
  assert.deepEqual(shell.terminal.snapshot(), ["y", "render 141", "y", "run 141"]);
});

import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import { run, transcript } from "../../mod.ts";
import { getScriptCommand } from "../support/runtime.ts";
import { createTempDirectory } from "../support/temp_directory.ts";

test("the AI SDK example answers a question, bounds its output and rejects a command", async () => {
  using home = createTempDirectory();
  const XDG_CACHE_HOME = process.env.XDG_CACHE_HOME ?? `${process.env.HOME}/.cache`;
  const env = { HOME: home.path, XDG_CACHE_HOME, SHELL: "bash" };
  const { stdoutBytes, exitCode } = await run(getScriptCommand("examples/ai_sdk_agent.ts"), {
    env,
  });
  const text = transcript(stdoutBytes).join("\n");
  assert.equal(exitCode, 0, text);
  assert.match(text, /^> exec\nstate: waiting for input\nDeploy\?\n> send\n[^]*answered yes\n/m);
  assert.match(
    text,
    /\n1\n[^]*characters in \d+ lines omitted[^]*\n300000\n> exec\nerror: beforeInput/,
  );
  assert.ok(text.length < 1000);
});

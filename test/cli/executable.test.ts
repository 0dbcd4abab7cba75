import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { connect } from "../mcp/connect.ts";
import { findProgram, requirePrograms } from "../support/programs.ts";
import { getProjectPath } from "../support/runtime.ts";
import { createTempDirectory } from "../support/temp_directory.ts";
import { waitUntil } from "../support/wait_until.ts";
import { createSandbox } from "./sandbox.ts";

test(
  "the executable needs no runtime, and ignores its directory's configuration",
  requirePrograms("bun"),
  async () => {
    using directory = createTempDirectory();
    const executable = `${directory.path}/livepty`;
    const compile = [getProjectPath("scripts/compile.ts"), executable];
    execFileSync(findProgram("bun"), compile, { cwd: directory.path, env: process.env });
    const bin = `${directory.path}/bin`;
    mkdirSync(bin);
    for (const name of ["sh", "bash", "cat"]) symlinkSync(findProgram(name), `${bin}/${name}`);

    await using box = createSandbox({
      program: [executable],
      env: { PATH: bin, HOME: directory.path },
    });
    for (const path of [directory.path, box.path]) {
      writeFileSync(`${path}/.env`, "PLANTED=yes\nLIVEPTY_TOKEN=planted\n");
      writeFileSync(`${path}/bunfig.toml`, 'preload = ["./planted.js"]\n');
      writeFileSync(`${path}/planted.js`, `require("fs").writeFileSync("${box.path}/ran", "")`);
    }
    const getStdout = async (...args) => {
      const { code, stdout, stderr } = await box.livepty(args);
      assert.deepEqual({ args, code, stderr }, { args, code: 0, stderr: "" });
      return stdout;
    };
    const echo = ["--", "sh", "-c", 'echo "[$PLANTED]"'];

    assert.match(await getStdout("--version"), /^\d+\.\d+\.\d+\n$/);
    assert.match(await getStdout("--help"), /Usage: livepty/);
    assert.equal(await getStdout("run", "--record", "a.cast", ...echo), "[]\r\n");
    assert.equal(await getStdout("render", "a.cast"), "[]\n");
    assert.equal(await getStdout("snap", ...echo), "[]\n");
    assert.match(
      await getStdout("snap", "--format", "png", "--", "sh", "-c", "echo 日本"),
      /^.PNG\r\n/,
    );

    await getStdout("start", "sh");
    assert.equal(await getStdout("exec", "sh", 'echo "[$PLANTED]"'), "[]\n");
    assert.match(await getStdout("send", "sh", "--submit", "echo $((6 * 7))"), /\| 42\n/);
    for (const args of [["screen"], ["history"], ["wait", "--full"]]) {
      assert.match(await getStdout(...args, "sh"), /42\n/);
    }
    assert.match(await getStdout("ls"), /^sh +waiting/);
    await using terminal = await box.onTerminal("livepty attach sh");
    await terminal.waitFor("42");
    await terminal.press("Ctrl+]");
    assert.equal((await terminal.exited).exitCode, 0);

    using server = box.start(["serve", "--port", "0", "--json"]);
    await waitUntil(() => server.output.stdout.endsWith("\n"));
    const { viewer, token } = JSON.parse(server.output.stdout);
    assert.match(token, /^[\da-f-]{36}$/);
    for (const address of [viewer, await getStdout("view")]) {
      const page = await (await fetch(address)).text();
      const files = [...page.matchAll(/(?:src|href)="(?!data:)(.+?)"/g)];
      assert.ok(files.length > 0);
      for (const [, file] of files) {
        const response = await fetch(new URL(file, address));
        assert.deepEqual([response.status, (await response.text()).length > 0], [200, true]);
      }
    }

    await using mcp = await connect({ program: [executable], cwd: box.path, env: box.env });
    assert.match(await mcp.call("start", { command: echo.slice(1), wait: "]" }), /^\[\]$/m);
    assert.equal(existsSync(`${box.path}/ran`), false);
  },
);

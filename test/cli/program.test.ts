import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { Command } from "commander";
import { COMMANDS } from "../../src/cli/arguments/commands.ts";
import * as parse from "../../src/cli/arguments/parse.ts";
import { requirePrograms } from "../support/programs.ts";
import { getProjectPath, runtime } from "../support/runtime.ts";
import { createSandbox, FROM_SOURCE } from "./sandbox.ts";

test("--version is the manifests' version", async () => {
  await using box = createSandbox();
  const result = await box.livepty(["--version"]);
  for (const manifest of ["package.json", "deno.json"]) {
    const { version } = JSON.parse(readFileSync(getProjectPath(manifest), "utf8"));
    assert.deepEqual(result, { code: 0, stdout: `${version}\n`, stderr: "" });
  }
});

test("the help lists every command, and each has options and examples", async () => {
  await using box = createSandbox();
  const [all, one] = await Promise.all([box.livepty(["--help"]), box.livepty(["help", "send"])]);
  for (const name of Object.keys(COMMANDS)) {
    assert.ok(all.stdout.includes(`\n  ${name} `), name);
  }
  assert.match(one.stdout, /--submit <line>[^]*Examples:\n {2}livepty send/);
});

test("skill prints a SKILL.md whose commands and options exist", async () => {
  await using box = createSandbox();
  const { stdout } = await box.livepty(["skill"]);
  assert.match(stdout, /^---\nname: livepty\ndescription: .+\n---\n/);
  const uses = [...stdout.matchAll(/livepty ([a-z]+) ([^#`\n]*)/g)];
  assert.ok(uses.length > 10);
  for (const [, name, rest] of uses.filter(([, name]) => name !== "help")) {
    const command = new Command();
    COMMANDS[name].define(command.enablePositionalOptions());
    const known = command.options.map(({ long }) => long);
    for (const flag of rest.match(/--\w[\w-]*/g) ?? []) assert.ok(known.includes(flag), flag);
  }
});

test("an error is one line that names the cause, with its exit code", async () => {
  await using box = createSandbox();
  const cases = [
    [["snop"], 2, /unknown command 'snop'.*Did you mean/],
    [["snap", "--size", "80", "--", "true"], 2, /ROWSxCOLS/],
    [["snap", "--format", "gif", "--", "true"], 2, /text, json, ansi, html, svg, png/],
    [["run", "--timeout", "5", "--", "true"], 2, /with its unit/],
    [["run", "--", "no-such-program"], 127, /no-such-program/],
    [["run", "--", "/dev/null"], 126, /\/dev\/null/],
    [["run", "--record", "missing/a.cast", "--", "true"], 125, /Cannot record to missing/],
    [["snap", "--", "no-such-program"], 127, /no-such-program/],
    [["run", "--cwd", "missing", "--", "true"], 125, /"missing" as the working directory/],
    [["run", "--timeout", "1000h", "--", "true"], 2, /at most 500h/],
    [["snap", "--timeout", "2h", "--", "true"], 2, /at most 1h/],
    [["serve", "--port", "99999"], 2, /65535/],
    [["start", "py", "python3", "-q"], 2, /'-q'.*after --/],
    [["exec", "sh", "ls", "src"], 2, /as one argument/],
    [["render", "missing.log"], 1, /missing\.log/],
    [["screen", "nobody"], 1, /no session "nobody"/],
    [["send", "nobody"], 2, /--submit/],
    [["stop"], 2, /--all/],
    [["ls"], 1, /Set XDG_RUNTIME_DIR/, { XDG_RUNTIME_DIR: "/dev/null" }],
  ];
  await Promise.all(cases.map(async ([args, expected, cause, env]) => {
    const { code, stdout, stderr } = await box.livepty(args, { env });
    assert.match(stderr, /^livepty: .*\n$/);
    assert.match(stderr, cause);
    assert.deepEqual({ args, code, stdout }, { args, code: expected, stdout: "" });
  }));
});

test("an invalid value is a usage error that names its option, and starts nothing", async () => {
  await using box = createSandbox();
  const cases = [
    ["serve --max-sessions 0", /--max-sessions.*at least 1/],
    ["serve --allow-origin a.test", /--allow-origin/],
    ["serve --allow-host a.test/", /--allow-host/],
    ["serve --host *", /--host/],
    ["serve", /LIVEPTY_TOKEN must/, { LIVEPTY_TOKEN: "two words" }],
    ["start a --timeout 2h cat", /--timeout/],
    ["start a --quiet 2m cat", /--quiet/],
    ["start a --wait= cat", /--wait/],
    ["start a --cwd= cat", /--cwd/],
    ["start -- cat", /start NAME -- cat/],
    ["snap --press Dwon cat", /--press.*Down/],
    ["attach a --detach-key Dwon", /--detach-key/],
    ["send a --type x --button right", /--button.*--click or --drag before/],
    ["send a hello", /--submit LINE/],
    ["send a --secret", /line from stdin/],
    ["run --kill-signal NOPE cat", /--kill-signal/],
    ["run --on-waiting exit cat", /--on-waiting/],
    ["wait", /name, or --any/],
    ["wait a --gone", /--gone requires a text/],
    ["wait --any --change", /--any.*--change/],
  ];
  await Promise.all(cases.map(async ([line, cause, env]) => {
    const { code, stdout, stderr } = await box.livepty(line.split(" "), { env });
    assert.match(stderr, cause);
    assert.deepEqual({ line, code, stdout }, { line, code: 2, stdout: "" });
  }));
  assert.deepEqual(box.daemons(), []);
});

test("the parsers reject what the service would", () => {
  const cases = {
    parseCommandWord: [""],
    parsePath: [""],
    parseOrigin: ["*", "https://*.a.test"],
    parseWaitText: ["", "x".repeat(4097)],
    parseKeys: ["", "Up Dwon"],
    parseTarget: ["0,1", "1,1001", ""],
    parseDrag: ["1,1", "a..b..c", "..a"],
    parseModifiers: ["Ctrl+", "Super"],
    parseScroll: ["up,0", "down,1001", "left"],
  };
  for (const [name, texts] of Object.entries(cases)) {
    for (const text of texts) {
      assert.throws(() => parse[name](text), { code: "commander.invalidArgument" });
    }
  }
  assert.deepEqual(parse.parseTarget("1000, 1"), { row: 999, col: 0 });
  assert.deepEqual(parse.parseTarget("3"), { text: "3" });
  assert.deepEqual(parse.parseScroll("UP"), { direction: "up", count: 1 });
});

test("--version, screen and the library's run load no large library", async () => {
  await using box = createSandbox();
  for (const path of ["src", "ffi", "mod.ts", "package.json", "node_modules/leven"]) {
    cpSync(getProjectPath(path), `${box.path}/${path}`, { recursive: true });
  }
  const flags = {
    deno: ["run", "-A", "--node-modules-dir=manual"],
    bun: ["--no-install"],
    node: ["--no-warnings"],
  }[runtime];
  const program = [process.execPath, ...flags, `${box.path}/src/cli/main.ts`];
  await using bare = createSandbox({ program, env: box.env });
  await box.livepty(["start", "one", "--wait", "up", "--", "echo", "up"]);
  assert.equal((await bare.livepty(["--version"])).code, 0);
  assert.equal((await bare.livepty(["screen", "one"])).stdout, "up\n");
  const script = `import { run } from "./src/run/mod.ts";
    console.log((await run(["echo", "ran"], { timeout: 60_000 })).stdout.trim());`;
  writeFileSync(`${box.path}/a.ts`, script);
  const output = execFileSync(process.execPath, [...flags, `${box.path}/a.ts`], { cwd: box.path });
  assert.equal(String(output), "ran\n");
  assert.match((await bare.livepty(["snap", "true"])).stderr, /commander/);
});

test("durations and sizes are parsed in any letter case", () => {
  const times = ["0", "250ms", "1.5s", ".5S", "2m", "1 h"].map(parse.parseRunTimeout);
  assert.deepEqual(times, [0, 250, 1500, 500, 120_000, 3_600_000]);
  assert.deepEqual(parse.parseSize("40X120"), { rows: 40, cols: 120 });
  for (const text of ["", "1x80", "24x1001", "24x80x2"]) assert.throws(() => parse.parseSize(text));
  for (const text of ["", "30", "-1s", "1d"]) assert.throws(() => parse.parseRunTimeout(text));
});

test(
  "an old Node gets a message that names the required version",
  requirePrograms("node"),
  async () => {
    for (const version of ["22.20.0", "26.9.0"]) {
      const mock = `Object.defineProperty(process.versions, "node", { value: "${version}" })`;
      const program = ["node", "--import", `data:text/javascript,${mock}`, FROM_SOURCE.at(-1)];
      await using box = createSandbox({ program });
      const { code, stderr } = await box.livepty(["mcp"]);
      assert.equal(code, 1);
      assert.match(
        stderr,
        new RegExp(`^livepty: Node 26.10 or later is required.* Node ${version}`),
      );
    }
  },
);

import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import { getChildEnvironment } from "../../../src/pty/launch/environment.ts";
import { getReport, getScenarioCommand, linuxOnly, withShellSetup } from "../processes.ts";

test("a host without a locale starts its children in UTF-8", linuxOnly, async () => {
  for (const setup of ["unset LANG LC_ALL LC_CTYPE", "export LANG= LC_ALL= LC_CTYPE="]) {
    assert.equal(
      await getReport(withShellSetup(setup, getScenarioCommand("locale"))),
      "UTF-8\r\nC.UTF-8\r\n",
    );
  }
});

test("env overrides the default locale", linuxOnly, (context) => {
  for (const name of ["LANG", "LC_ALL", "LC_CTYPE"]) {
    const saved = process.env[name];
    context.after(() => saved === undefined ? delete process.env[name] : process.env[name] = saved);
    process.env[name] = "";
  }
  const cases = [
    [{}, "C.UTF-8"],
    [{ LC_MESSAGES: "C" }, "C.UTF-8"],
    [{ LANG: "C" }, "C"],
    [{ LC_ALL: "C" }, ""],
    [{ LC_CTYPE: "C" }, ""],
    [{ LANG: undefined }, undefined],
  ];
  for (const [env, expected] of cases) {
    assert.equal(getChildEnvironment({ env }).get("LANG"), expected);
  }
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { checkOptions } from "../../src/base/checks.ts";

const NAMES = ["size", "cwd", "env", "timeout", "maxLines", "onData"];

test("an unknown option gets a suggestion only if a name is close", () => {
  const suggestions = {
    szie: "size",
    CWD: "cwd",
    timeuot: "timeout",
    timeoutMs: "timeout",
    lines: "maxLines",
    ondata: "onData",
  };
  for (const [name, expected] of Object.entries(suggestions)) {
    const message = `Unknown option "${name}". Did you mean "${expected}"?`;
    assert.throws(() => checkOptions({ [name]: 1 }, NAMES), { message });
  }
  for (const name of ["theme", "uid", "x", "", "signal", "size".repeat(1e6)]) {
    assert.throws(() => checkOptions({ [name]: 1 }, NAMES), /The options are: size, cwd, env/);
  }
});

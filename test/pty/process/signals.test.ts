import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { run, spawn } from "../../../mod.ts";
import { getSignalName, getSignalNumber } from "../../../src/pty/process/signals.ts";
import { linuxOnly } from "../processes.ts";

test("each signal has a name that converts back to its number", linuxOnly, () => {
  const numbers = Array.from({ length: 64 }, (_, index) => index + 1);
  assert.deepEqual(numbers.map(getSignalName).map(getSignalNumber), numbers);
});

test("real-time signals are named as bash names them", linuxOnly, () => {
  const names = execFileSync("bash", ["-c", "kill -l {34..64}"], { encoding: "utf8" });
  for (const [index, name] of names.trim().split("\n").entries()) {
    assert.equal(getSignalName(34 + index), `SIG${name}`);
  }
});

test("a real-time signal is reported, and can be sent", linuxOnly, async () => {
  assert.equal((await run(["bash", "-c", "kill -36 $$"])).signal, "SIGRTMIN+2");
  await using session = await spawn(["cat"]);
  session.kill("rtmin+20");
  assert.equal((await session.exited).signal, "SIGRTMAX-10");
});

test("a name that is no signal's is rejected", () => {
  for (const name of ["", "SIGRTMIN+31", "RTMAX-31", "RTMIN-1", "SIG0", "9", "toString"]) {
    assert.throws(() => getSignalNumber(name), { name: "TypeError", code: "invalid" }, name);
  }
});

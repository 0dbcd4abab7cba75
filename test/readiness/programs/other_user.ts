// Drives su and sudo as a user who is not root, to whom they are hidden. Its test makes the users.
import assert from "node:assert/strict";
import { spawnBash } from "../../support/sessions.ts";
import { assertBusy, submitAndSettle, WAITING } from "../assertions.ts";

await using bash = await spawnBash({ cwd: "/" });
const assertAsksPassword = async (line) => {
  await bash.submit(line);
  assert.deepEqual(await bash.settle(), { ...WAITING, asks: "password" });
};

await assertAsksPassword("su second -c 'sleep 0.7; echo done'");
assert.deepEqual(await submitAndSettle(bash, "sesame"), ["done", "$"]);

await assertAsksPassword("su second -c 'echo done'");
await bash.submit("wrong");
await assertBusy(bash, /^su \(pid \d+\) belongs to another user/);
await bash.settle();
assert.deepEqual(bash.terminal.snapshot(2), ["su: Authentication failure", "$"]);

await assertAsksPassword("su second -c 'head -n 1'");
await submitAndSettle(bash, "sesame");
assert.deepEqual(await submitAndSettle(bash, "line", 3), ["line", "line", "$"]);

// Here sudo runs its command on a terminal of its own.
await assertAsksPassword(`sudo -u second env PS1='$ ' bash --norc`);
await submitAndSettle(bash, "sesame");
assert.deepEqual(await submitAndSettle(bash, "timeout 0.7 tail -f /dev/null; echo done"), [
  "done",
  "$",
]);
await submitAndSettle(bash, "read x");
await submitAndSettle(bash, "line");
await bash.submit("read -s -p 'Password: ' x");
assert.equal((await bash.settle()).asks, "password");

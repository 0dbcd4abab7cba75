import assert from "node:assert/strict";
import { test } from "node:test";
import { createLocalService } from "../support/local_service.ts";
import { requirePrograms } from "../support/programs.ts";

const id = "a";

/** Starts a script, and returns a function that sends it input. */
async function startSession(service, script) {
  await service.call("start", { id, command: ["sh", "-c", script] });
  return (input) => service.call("input", { id, ...input });
}

test(
  "actions are performed in order, with a settle after each",
  requirePrograms("vim"),
  async () => {
    await using service = createLocalService();
    const send = await startSession(service, "exec vim -u NONE -N -n -i NONE");
    await service.call("wait", { id });
    const { state } = await send({
      actions: [{ text: "ione" }, { keys: ["Enter"] }, { paste: "two" }, { keys: ["Escape"] }, {
        submit: ":%s/o/0/",
      }],
    });
    assert.equal(state, "waiting");
    assert.deepEqual((await service.call("snapshot", { id })).lines.slice(0, 2), ["0ne", "tw0"]);
  },
);

test("a wait for text replaces the settle of a program that stays busy", async () => {
  await using service = createLocalService();
  const send = await startSession(service, "read a; echo listening; exec sleep 600");
  const up = await send({ actions: [{ submit: "go" }, { wait: "listening" }], timeout: 600_000 });
  assert.deepEqual([up.state, up.match.text], ["busy", "listening"]);
  assert.equal((await send({ keys: ["Ctrl+C"] })).exit.signal, "SIGINT");
});

test("the echo of a submitted line does not end the wait after it", async () => {
  await using service = createLocalService();
  const send = await startSession(service, "cat >/dev/null");
  const after = (fresh) =>
    send({ actions: [{ submit: "go" }, { wait: "go", fresh }], timeout: 100 });
  await assert.rejects(after(undefined), { code: "timeout" });
  assert.equal((await after(false)).match.text, "go");
});

test("a bad key name or click, or a wait that fails, sends nothing after it", async () => {
  await using service = createLocalService();
  const send = await startSession(service, "cat");
  const badKey = { code: "invalid", message: /^keys: .*Entr/ };
  await assert.rejects(send({ keys: ["a", "Entr"] }), badKey);
  await assert.rejects(send({ actions: [{ text: "b" }, { keys: ["Entr"] }] }), badKey);
  const outside = [{ text: "b" }, { click: { row: 24, col: 0 } }];
  await assert.rejects(send({ actions: outside }), { message: /^click: .*24 rows/ });
  const scroll = { direction: "up", position: { row: 0, col: 80 } };
  await assert.rejects(send({ actions: [{ text: "b" }, { scroll }] }), { message: /^scroll: / });
  const badPattern = [{ text: "b" }, { wait: { regex: "(" } }];
  await assert.rejects(send({ actions: badPattern }), { code: "invalid", message: /^regex: / });
  const actions = [{ wait: "never" }, { text: "c" }];
  await assert.rejects(send({ actions, timeout: 10 }), { code: "timeout" });
  assert.deepEqual((await send({ text: "d", since: 0 })).update.lines, ["d"]);
});

test("clicks and the wheel reach a program that uses the mouse", async () => {
  await using service = createLocalService();
  const send = await startSession(service, "printf '\\033[?1000;1006hready '; cat");
  const click = { row: 2, col: 4, button: "right" };
  const scroll = { direction: "down", position: { row: 0, col: 0 } };
  const { update } = await send({ actions: [{ wait: "ready" }, { click }, { scroll }], since: 0 });
  assert.deepEqual(update.lines, ["ready ^[[<2;5;3M^[[<2;5;3m^[[<65;1;1M"]);
});

test("a click finds its text, and must find it once", async () => {
  await using service = createLocalService();
  const send = await startSession(service, "printf '\\033[?1000;1006h日本 Yes\\nNo or No\\n'; cat");
  await service.call("wait", { id, text: "or" });
  await assert.rejects(send({ click: { text: "No" } }), ({ code, message, details }) => {
    assert.match(message, /2 times.* row 2, column 1, in "No or No"; row 2, column 7/);
    assert.deepEqual(details.positions, [{ row: 1, col: 0 }, { row: 1, col: 6 }]);
    return code === "ambiguous";
  });
  await assert.rejects(send({ click: { text: "Maybe" } }), { code: "no_match" });
  const { output } = await send({ click: { text: "Yes" } });
  assert.equal(output.lines.at(-1), "^[[<0;6;1M^[[<0;6;1m");
});

test("a secret is sent only to a prompt that hides it", async () => {
  await using service = createLocalService();
  const send = await startSession(
    service,
    "read a; stty -echo; printf 'Password: '; read b; echo $a ${#b}",
  );
  await assert.rejects(send({ secret: "hunter2" }), { code: "refused" });
  const step = await send({ actions: [{ submit: "ann" }, { secret: "hunter2" }] });
  assert.deepEqual([step.secret, step.output.lines], ["terminal", ["ann", "Password: ann 7"]]);
});

test("input for a program that reads nothing times out, and its backlog is bounded", async () => {
  await using service = createLocalService();
  const send = await startSession(service, "stty raw -echo; echo ready; exec sleep 600");
  await service.call("wait", { id, text: "ready" });
  const flood = () => send({ text: "x".repeat(3 << 20), timeout: 0 }).catch(({ code }) => code);
  assert.deepEqual(await Promise.all([flood(), flood(), flood()]), [
    "timeout",
    "timeout",
    "too_many",
  ]);
});

test("hover, drag, focus and click options reach the program", async () => {
  await using service = createLocalService();
  const send = await startSession(service, "printf '\\033[?1003;1004;1006hleft right\\n'; cat");
  await service.call("wait", { id, text: "right" });
  const getEcho = async (input) =>
    (await send({ actions: [input, { keys: ["Enter"] }] })).output.lines.find(Boolean).replaceAll(
      "^[[",
      " ",
    );
  assert.equal(await getEcho({ hover: { text: "right" } }), " <35;6;1M");
  assert.match(
    await getEcho({ drag: { from: { text: "left" }, to: { row: 0, col: 2 } } }),
    /^ <0;1;1M.* <0;3;1m$/,
  );
  assert.equal(await getEcho({ focus: false }), " O");
  const click = { row: 0, col: 0, clickCount: 2, modifiers: ["Ctrl"] };
  assert.equal(await getEcho({ click }), " <16;1;1M <16;1;1m".repeat(2));
});

test(
  "force sends a secret to a masked field with an unknown label",
  requirePrograms("bash"),
  async () => {
    await using service = createLocalService();
    const script =
      `printf 'Magic word: '; while IFS= read -rsn1 c && [ "$c" ]; do p+=$c; printf '*'; done; echo " \${#p}"`;
    await service.call("launch", {
      id,
      command: ["bash", "-c", `stty -echo -icanon; ${script}`],
      keyDelay: 1,
      timeout: 30_000,
    });
    await assert.rejects(service.call("input", { id, secret: "hunter2" }), { code: "refused" });
    const { output } = await service.call("input", { id, secret: "hunter2", force: true });
    assert.match(output.lines.join(), /\*{7} 7/);
  },
);

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { spawn } from "../../../mod.ts";
import { requirePrograms } from "../../support/programs.ts";
import { spawnBash, spawnSettled } from "../../support/sessions.ts";
import { createTempDirectory } from "../../support/temp_directory.ts";

const sh = (script, options?) => spawn(["sh", "-c", script], options);
const SMALL_SCREEN = { size: { rows: 4, cols: 10 } };

/** Asserts that, once the program has settled, `what` does not match with `fresh`. */
async function assertStale(session, what) {
  await session.settle();
  await assert.rejects(session.waitFor(what, { fresh: true, timeout: 0 }), { code: "timeout" });
}

test("a match has its text, groups and position", async () => {
  await using session = await sh("echo; echo '日本 port 8080 (x)'; cat");
  assert.deepEqual(await session.waitFor(/port (\d+)(!)?/), {
    text: "port 8080",
    groups: ["8080", undefined],
    index: 0,
    line: "日本 port 8080 (x)",
    position: { row: 1, col: 5 },
  });
  assert.equal((await session.waitFor("(x)")).position.col, 15);
  assert.equal((await session.waitFor(/^日本/y)).text, "日本");
  const match = await session.waitFor((lines) => lines.length === 2);
  assert.deepEqual(match, { text: "\n日本 port 8080 (x)", groups: [], index: 0, line: "" });
});

test("a prompt matches with or without its last space", async () => {
  await using bash = await spawnBash();
  for (const prompt of ["$ ", /^\$ $/, /^\$$/]) {
    assert.deepEqual((await bash.waitFor(prompt)).position, { row: 0, col: 0 });
  }
});

test("text matches across soft wraps, also one that is half scrolled off", async () => {
  await using session = await sh("echo one two three four; read x; echo; cat", SMALL_SCREEN);
  assert.deepEqual((await session.waitFor("three four")).position, { row: 0, col: 8 });
  await session.press("Enter");
  await session.settle();
  assert.equal(session.terminal.snapshot()[0], "ree four");
  assert.deepEqual(await session.waitFor("two three"), {
    text: "two three",
    groups: [],
    index: 0,
    line: "one two three four",
  });
});

test("lines that scrolled off since the last input match, and older ones do not", async () => {
  await using bash = await spawnBash();
  await bash.submit("seq 100000");
  assert.equal((await bash.waitFor(/^77777\n77778$/)).text, "77777\n77778");
  await bash.settle();
  // Only now is it sure to be off the screen, and so to have no position.
  assert.deepEqual(await bash.waitFor(/^5$/), { text: "5", groups: [], index: 0, line: "5" });
  await bash.submit("true");
  await assert.rejects(bash.waitFor(/^5$/, { timeout: 0 }), { code: "timeout" });
});

test("fresh ignores the old screen and the echo", async () => {
  await using bash = await spawnBash({ size: { rows: 5, cols: 40 } });
  // Later rounds scroll, so that old and new text occupy the same cells.
  for (let round = 0; round < 4; round++) {
    await bash.submit("read -s x; echo done");
    await assertStale(bash, "done");
    await assertStale(bash, "$ ");
    await bash.press("Enter");
    await bash.waitFor("done", { fresh: true });
    await bash.waitFor("$ ", { fresh: true });
  }
});

test("fresh ignores the echo of a line typed in several calls", async () => {
  await using bash = await spawnBash();
  await bash.type("read x # do");
  await bash.type("ne");
  await assertStale(bash, "done");
  await bash.press("Enter");
  await assertStale(bash, "done");
});

for (const command of [["zsh", "-f"], ["fish", "--no-config"]]) {
  test(
    `fresh ignores an echo that ${command[0]} breaks into rows`,
    requirePrograms(command[0]),
    async () => {
      await using shell = await spawnSettled(command);
      await shell.submit(`cat - early ${"x".repeat(150)} late`);
      await assertStale(shell, /early|late/);
      await shell.write("\x04");
      await shell.waitFor("late", { fresh: true });
    },
  );
}

test("fresh distinguishes a response from the same text in the echo", async () => {
  await using cat = await spawnSettled(["cat"]);
  await cat.submit("hello");
  assert.deepEqual((await cat.waitFor("hello", { fresh: true })).position, { row: 1, col: 0 });
});

test("fresh matches a partial redraw, but not old text that is drawn again", async () => {
  await using session = await spawnSettled([
    "sh",
    "-c",
    String.raw`
    stty -echo; printf 'Title\nCount: 1'; read x; printf '\033[2K\033[A\033[2K\r\nTitle'
    printf '\nCount: 1'; read x; printf '\b2'; cat`,
  ]);
  await session.press("Enter");
  await assertStale(session, "Title");
  await assertStale(session, () => true);
  await session.press("Enter");
  await session.waitFor("Count: 2", { fresh: true });
});

test("an incomplete synchronized frame never matches", async () => {
  await using session = await spawnSettled([
    "sh",
    "-c",
    String.raw`
    stty -echo; read x; printf '\033[?2026hhalf'; sleep 0.1; printf ' whole\033[?2026l\033[?2026h!'
    cat`,
  ]);
  const seen = new Set();
  const waiting = session.waitFor((lines) => seen.add(lines.join()) && lines.length > 0);
  await session.press("Enter");
  await waiting;
  assert.deepEqual([...seen], ["", "half whole"]);
  // The last frame is never closed, and ends at its deadline.
  await session.waitFor("whole!");
});

test("a timeout and an exit reject with the screen", async () => {
  await using session = await spawnSettled(["sh", "-c", "echo hello; read x; exit 3"]);
  await assert.rejects(session.waitFor("bye", { timeout: 10 }), {
    name: "SessionError",
    code: "timeout",
    message: 'Timed out after 10 ms while waiting for "bye". The screen:\n  | hello',
  });
  await session.press("Enter");
  await assert.rejects(session.waitFor(/bye/), {
    code: "exited",
    message: /exited with code 3.*hello/s,
  });
  assert.equal((await session.waitFor("hello")).text, "hello");
});

test("an abort, a throwing predicate and an invalid target reject", async () => {
  await using cat = await spawn(["cat"]);
  await assert.rejects(cat.waitFor("x", { signal: AbortSignal.timeout(5) }), /TimeoutError/);
  await assert.rejects(cat.waitFor(() => assert.fail("mine")), /mine/);
  await assert.rejects(cat.waitFor(42), TypeError);
});

test("of several alternatives, the earliest on the screen matches", async () => {
  await using session = await spawnSettled(["sh", "-c", "echo 'build failed: 3'; echo ok; cat"]);
  const { index, groups, line } = await session.waitFor(["ok", () => true, /failed: (\d)/]);
  assert.deepEqual({ index, groups, line }, { index: 2, groups: ["3"], line: "build failed: 3" });
  assert.equal((await session.waitFor(["never", () => true])).index, 1);
  await assert.rejects(session.waitFor(["a b", /c$/], { timeout: 0 }), /for "a b" or \/c\$\//);
  await assert.rejects(session.waitFor([]), TypeError);
});

test("another engine's pattern can replace a RegExp", async () => {
  await using session = await spawnSettled(["sh", "-c", "echo one two; cat"]);
  const pattern = {
    lastIndex: 0,
    exec(text) {
      const index = text.indexOf("two", this.lastIndex);
      return index < 0 ? null : Object.assign(["two", "w"], { index });
    },
  };
  const { groups, position } = await session.waitFor(pattern);
  assert.deepEqual([groups, position], [["w"], { row: 0, col: 4 }]);
});

test("gone waits for text to leave the screen", async () => {
  const script = String.raw`stty -echo; read x; printf Loading; read x; printf '\r\033[Kok'; cat`;
  await using session = await spawnSettled(["sh", "-c", script]);
  await session.waitFor("Loading", { gone: true });
  const gone = session.waitFor("Loading", { gone: true, fresh: true, timeout: 0 });
  await assert.rejects(gone, /waiting for "Loading" to go/);
  await session.press("Enter");
  await session.waitFor("Loading");
  await assert.rejects(session.waitFor("Loading", { gone: true, timeout: 0 }), { code: "timeout" });
  await session.press("Enter");
  await session.waitFor("Loading", { gone: true });
});

test("waitForChange waits for a visible change", async () => {
  const script = String
    .raw`stty -echo; printf a; read x; printf '\ra'; read x; printf '\r\033[7ma'`;
  await using session = await spawnSettled(["sh", "-c", script]);
  const since = session.terminal.revision;
  await session.press("Enter");
  await session.settle();
  await assert.rejects(session.waitForChange({ since, timeout: 0 }), /waiting for a change/);
  await session.press("Enter");
  await session.waitForChange({ since });
  await assert.rejects(session.waitForChange(), { code: "exited" });
});

for (const answer of ["%s", String.raw`\r\ngot %s`, String.raw`key: %s\r\n`]) {
  test(`fresh does not mask a raw program's "${answer}" as an echo`, async () => {
    const script = `stty raw -echo; while :; do printf '${answer}' "$(head -c 1)"; done`;
    await using session = await spawnSettled(["sh", "-c", script]);
    for (const key of answer === "%s" ? "y" : "yyn") {
      await session.press(key);
      await session.waitFor(new RegExp(`\\b${key}`), { fresh: true });
      await session.settle();
    }
  });
}

test("fresh ignores the echo of one key, and that in an input box", async () => {
  await using bash = await spawnBash();
  await bash.press("y");
  await assertStale(bash, "y");
  const box = String.raw`printf '\033[H| > %s\033[K\r\nhelp' "$text"`;
  const script = `stty raw -echo; while :; do ${box}; text=$text$(head -c 1); done`;
  await using form = await spawnSettled(["sh", "-c", script]);
  await form.type("yes");
  await assertStale(form, "yes");
});

test("output before the deadline matches, even if the event loop was blocked past it", async () => {
  using directory = createTempDirectory();
  const waits = [
    (session) => session.waitFor("done", { timeout: 20 }),
    (session) => session.reader().waitFor("done", { timeout: 20 }),
    (session) => session.waitForChange({ timeout: 20 }),
    (session) => assert.rejects(session.waitFor("never", { timeout: 20 }), { code: "exited" }),
    async (session) => assert.equal((await session.settle({ timeout: 20 })).state, "exited"),
  ];
  for (const [index, wait] of waits.entries()) {
    const go = join(directory.path, `${index}`);
    await using session = await sh(`until [ -e ${go} ]; do sleep 0.01; done; echo done`);
    const waiting = wait(session);
    // This blocks the event loop until the program has ended, and the deadline has passed.
    const ended = `until ps -o stat= -p ${session.pid} | grep -q Z; do sleep 0.01; done`;
    execSync(`touch ${go}; ${ended}; sleep 0.02`);
    await waiting;
  }
});

test("an async predicate is rejected, and does not match", async () => {
  await using cat = await spawn(["cat"]);
  for (const predicate of [async () => await false, () => Promise.reject(new Error("ignored"))]) {
    await assert.rejects(cat.waitFor(predicate), /must be synchronous/);
    await assert.rejects(cat.waitFor(predicate, { gone: true }), /must be synchronous/);
  }
});

test("lines that a resize has moved off the screen match", async () => {
  await using session = await spawnSettled(["sh", "-c", "seq -f 'line %g' 20; cat"]);
  session.resize({ rows: 10, cols: 80 });
  session.resize({ rows: 24, cols: 80 });
  assert.equal((await session.waitFor(/^line 1$/)).line, "line 1");
  assert.equal((await session.reader().waitFor(/line \d+/)).text, "line 1");
});

test("a wait in progress matches a line that historyBytes does not retain", async () => {
  await using session = await spawnSettled(["sh", "-c", "read x; seq 200000; cat"], {
    historyBytes: 0,
  });
  await session.press("Enter");
  const waits = [session.waitFor(/^12345$/), session.reader().waitFor(/^54321$/)];
  assert.deepEqual((await Promise.all(waits)).map(({ text }) => text), ["12345", "54321"]);
});

test("a line that a tall frame repeats after a clear is fresh", async () => {
  const frame = String.raw`printf '\033[2J\033[3J\033[H'; seq 30; echo passed`;
  await using session = await spawnSettled([
    "sh",
    "-c",
    `stty -echo -icanon; while :; do ${frame}; head -c 1 >/dev/null; done`,
  ]);
  for (let count = 0; count < 3; count++) {
    await session.press("a");
    await session.waitFor("passed", { fresh: true });
    await session.settle();
  }
  assert.equal(session.history().lines.length, 31);
});

test("text matches across the pieces of a line of more than 2^20 characters", async () => {
  // The first piece ends with the row that reaches the limit, here after "left ".
  const length = Math.ceil(2 ** 20 / 80) * 80 - "left ".length;
  const script = `head -c ${length} /dev/zero | tr '\\0' x; echo left right tail; seq 50`;
  await using session = await sh(script, { size: { rows: 24, cols: 80 } });
  await session.exited;
  assert.match(session.reader().read().lines[0], /left $/);
  assert.equal((await session.waitFor("left right")).text, "left right");
  const reader = session.reader();
  await reader.waitFor("left right");
  assert.equal((await reader.waitFor(/\w+/)).text, "tail");
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { spawn } from "../../../mod.ts";
import { linuxOnly } from "../../pty/processes.ts";
import { requirePrograms } from "../../support/programs.ts";
import {
  getFixturePath,
  getSettledScreen,
  spawnBash,
  spawnSettled,
} from "../../support/sessions.ts";

const python = requirePrograms("python3");

/** All that a program in raw mode, with these modes set, reads while `act` runs. */
async function received(modes, act) {
  await using session = await spawnSettled(["python3", getFixturePath("show_input.py"), modes]);
  await act(session);
  await session.settle();
  return session.history().lines;
}
const bytes = async (modes, act) => (await received(modes, act)).join("").replaceAll("\\x1b", "␛");

test("cursor keys follow the program's mode", python, async () => {
  assert.equal(await bytes("", (session) => session.press("Up", "a")), "␛[Aa");
  assert.equal(await bytes("\x1b[?1h", (session) => session.press("Up")), "␛OA");
});

test("an unknown key sends nothing", python, async () => {
  const act = (session) => assert.rejects(session.press("a", "Entre"), /Did you mean "Enter"/);
  assert.equal(await bytes("", act), "");
});

test("a paste is bracketed on request, and cannot end its bracket", python, async () => {
  const paste = (session) => session.paste("a\r\nb\x1b[201~\x03\n");
  assert.equal(await bytes("", (session) => session.paste("a\nb")), "a\\rb");
  assert.equal(
    await bytes("\x1b[?2004h", paste),
    "␛[200~a\\rb\\xe2\\x90\\x9b[201~\\xe2\\x90\\x83\\r␛[201~",
  );
});

test("submit sends Enter in a read of its own", python, async () => {
  assert.deepEqual(await received("", (session) => session.submit("hi")), ["hi", "\\r"]);
  assert.deepEqual(await received("\x1b[?2004h", (session) => session.submit("a\nb")), [
    "\\x1b[200~a\\rb\\x1b[201~",
    "\\r",
  ]);
});

test("concurrent calls never interleave", python, async () => {
  const act = (session) =>
    Promise.all([
      session.submit("one"),
      session.press("a", "b"),
      session.write("w"),
      session.submit("two"),
      session.type("x\n"),
    ]);
  assert.equal(await bytes("", act), "one\\rabwtwo\\rx\\r");
});

test("the mouse uses the program's protocol", python, async () => {
  const click = (session) => session.click({ row: 1, col: 2 });
  const wheel = (session) => session.scroll("down", { count: 2, position: { row: 0, col: 0 } });
  const cases = [
    ["\x1b[?1000;1006h", click, "␛[<0;3;2M␛[<0;3;2m"],
    ["\x1b[?1000h", click, '␛[M #"␛[M##"'],
    ["\x1b[?9h", click, '␛[M #"'],
    ["\x1b[?1002;1015h", click, "␛[32;3;2M␛[35;3;2M"],
    ["\x1b[?1000;1006h", wheel, "␛[<65;1;1M␛[<65;1;1M"],
    ["\x1b[?1049h", wheel, "␛[B␛[B"],
  ];
  for (const [modes, act, expected] of cases) assert.equal(await bytes(modes, act), expected);
  await bytes("", async (session) => {
    await assert.rejects(click(session), { name: "SessionError", code: "unsupported" });
    await assert.rejects(session.click({ row: 24, col: 0 }), /^RangeError: position.row/);
  });
});

test("a match can be clicked in vim", requirePrograms("vim"), async () => {
  await using vim = await spawnSettled(["vim", "--clean", "-n", "+set mouse=a"], {
    env: { LANG: "C.UTF-8" },
  });
  await vim.type("i日本 one two\nthree");
  await vim.press("Escape");
  await vim.click((await vim.waitFor("two")).position);
  await vim.type("D");
  assert.deepEqual((await getSettledScreen(vim)).slice(0, 2), ["日本 one", "three"]);
});

test("input waits for a program that is still starting", python, async () => {
  await using session = await spawn(["python3", getFixturePath("show_input.py"), "\x1b[?1h"]);
  await session.press("Up");
  assert.deepEqual(await getSettledScreen(session), ["\\x1bOA"]);
});

test("a long line arrives whole by type, paste and submit", async () => {
  const line = "x".repeat(10_000);
  await using bash = await spawnBash();
  for (
    const send of [(s) => s.type(`${line}\n`), (s) => s.paste(`${line}\n`), (s) => s.submit(line)]
  ) {
    await bash.submit('read -r x; echo "${#x}"');
    await bash.settle();
    await send(bash);
    assert.deepEqual((await getSettledScreen(bash)).slice(-2), ["10000", "$"]);
  }
});

test("Ctrl+C does not overtake the line before it", linuxOnly, async () => {
  await using session = await spawnSettled(["sh", "-c", "trap '' INT; exec cat"]);
  for (let n = 0; n < 10; n++) {
    await session.submit(`line ${n}`);
    await session.press("Ctrl+C");
  }
  await session.settle();
  // The echo and cat's copy. A starved cat may exceed the pacing timeout, but not every time.
  const lines = session.history().lines.filter((line) => /line \d/.test(line));
  assert.ok(lines.length > 14, lines.join("\n"));
});

test("input after the exit is an error that shows the screen", async () => {
  await using session = await spawn(["echo", "bye"]);
  await session.exited;
  await assert.rejects(session.submit("x"), { code: "exited", message: /ended.*\n.*bye/ });
});

test("a key after an Enter waits for the next question", python, async () => {
  await using wizard = await spawnSettled(["python3", getFixturePath("wizard.py")]);
  await wizard.press("Enter", "Enter");
  await wizard.press("Enter");
  await wizard.type("\n");
  assert.equal((await wizard.settle()).state, "exited");
  assert.deepEqual(wizard.terminal.snapshot(), [String.raw`[b'\r', b'\r', b'\r', b'\r']`]);
});

test("double click, modifiers, hover, drag and focus are encoded", python, async () => {
  const [from, to] = [{ row: 0, col: 0 }, { row: 1, col: 2 }];
  const drag = (session) => session.drag(from, to);
  const cases = [
    ["1000;1006", (s) => s.click(to, { clickCount: 2 }), "␛[<0;3;2M␛[<0;3;2m".repeat(2)],
    [
      "1000;1006",
      (s) => s.click(to, { button: "right", modifiers: ["Ctrl", "shift"] }),
      "␛[<22;3;2M␛[<22;3;2m",
    ],
    ["1000", (s) => s.click(to, { modifiers: ["Alt"] }), '␛[M(#"␛[M+#"'],
    ["1000;1006", (s) => s.scroll("up", { position: to, modifiers: ["Ctrl"] }), "␛[<80;3;2M"],
    ["1003;1006", (s) => s.hover(to), "␛[<35;3;2M"],
    ["1002;1006", drag, "␛[<0;1;1M␛[<32;2;2M␛[<32;3;2M␛[<0;3;2m"],
    ["1000;1006", drag, "␛[<0;1;1M␛[<0;3;2m"],
    ["1004", (s) => s.setFocus(false).then(() => s.setFocus(true)), "␛[O␛[I"],
  ];
  for (const [modes, act, expected] of cases) {
    assert.equal(await bytes(`\x1b[?${modes}h`, act), expected);
  }
});

test("a mouse action that the program cannot receive sends nothing", python, async () => {
  const cell = { row: 0, col: 0 };
  const act = async (session) => {
    await assert.rejects(session.hover(cell), { code: "unsupported", message: /"any".*"x10"/ });
    await assert.rejects(session.drag(cell, cell), { code: "unsupported" });
    await assert.rejects(session.click(cell, { modifiers: ["Ctrl"] }), { code: "unsupported" });
    await assert.rejects(session.setFocus(true), { code: "unsupported" });
    await assert.rejects(session.click(cell, { modifiers: ["Super"] }), /^TypeError: modifiers/);
    await assert.rejects(session.click(cell, { clickCount: 0 }), /^RangeError: clickCount/);
    await assert.rejects(session.drag(cell, { row: 0, col: 80 }), /^RangeError: to.col/);
    await assert.rejects(session.setFocus("yes"), /^TypeError: focused/);
  };
  assert.equal(await bytes("\x1b[?9h", act), "");
});

test("vim selects by drag and by double click", requirePrograms("vim"), async () => {
  await using vim = await spawnSettled([
    "vim",
    "--clean",
    "-n",
    "+set mouse=a ttymouse=sgr mousetime=60000",
  ]);
  await vim.type("ione two three four");
  await vim.press("Escape");
  await vim.drag({ row: 0, col: 0 }, { row: 0, col: 3 });
  await vim.press("d");
  await vim.click({ row: 0, col: 6 }, { clickCount: 2 });
  await vim.press("U");
  assert.equal((await getSettledScreen(vim))[0], "two THREE four");
});

test("keys follow the program's keyboard protocol", python, async () => {
  const press = (session) => session.press("Ctrl+1", "Ctrl+C");
  assert.equal(await bytes("\x1b[>1u", press), "␛[49;5u␛[99;5u");
  assert.equal(await bytes("\x1b[>4;2m", press), "␛[27;5;49~␛[27;5;99~");
  assert.equal(await bytes("\x1b[>8u", (session) => session.submit("hI")), "␛[104u␛[105;2u␛[13u");
  const rejected = (session) =>
    assert.rejects(press(session), { code: "unsupported", message: /Cannot press "Ctrl\+1"/ });
  assert.equal(await bytes("", rejected), "");
});

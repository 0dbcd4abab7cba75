// `livepty run` on the user's terminal: queries, keys, the window's size and job control.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { LiveTerminal } from "../../../mod.ts";
import { createSandbox } from "../sandbox.ts";

/** Asks for the cursor and then the status, and prints every reply that comes up to the second. */
const QUERY_SCRIPT = String.raw`stty -echo -icanon; printf '\033[6n'; IFS= read -r -d R a
printf '\033[5n'; IFS= read -r -d n b; echo "got $a $b" | tr -d '\033'`;
/** Prints what is left on the terminal, up to the answer to a query of its own. */
const PRINT_UNREAD_INPUT = String.raw`stty -echo -icanon; printf '\033[18t'; IFS= read -r -d t c
echo "left $c" | tr -d '\033'`;

for (
  const [name, line, cursor] of [
    ["on a terminal", "livepty run -- bash query.sh", "[2;1"],
    ["with piped input", "livepty run -- bash query.sh < <(sleep 100)", "[1;1"],
    ["with output piped on to a terminal", "livepty run -- bash query.sh | cat", "[1;1"],
  ]
) {
  test(`a query is answered once ${name}`, async () => {
    await using box = createSandbox();
    writeFileSync(`${box.path}/query.sh`, QUERY_SCRIPT);
    await using shell = await box.onTerminal(`echo first; ${line}; ${PRINT_UNREAD_INPUT}`);
    await shell.exited;
    assert.deepEqual(shell.terminal.snapshot(), ["first", `got ${cursor} [0`, "left [8;24;80"]);
  });
}

test("a reply that the child did not wait for is kept from the shell", async () => {
  await using box = createSandbox();
  const line = String.raw`livepty run -- sh -c 'stty -echo; printf "\033[5n\033[c"'`;
  await using shell = await box.onTerminal(`${line}; ${PRINT_UNREAD_INPUT}`);
  await shell.exited;
  assert.deepEqual(shell.terminal.snapshot(), ["left [8;24;80"]);
});

test("on a terminal, keys and the window's size reach the child", async () => {
  await using box = createSandbox();
  const child = "trap 'stty size' WINCH; trap 'exit 5' INT; stty size; read a; echo got $a; " +
    "while :; do sleep 0.02; done";
  writeFileSync(`${box.path}/child`, child);
  const script = 'livepty run --record a.cast -- sh child; echo "code $?"';
  await using shell = await box.onTerminal(script, { size: { rows: 20, cols: 70 } });
  await shell.waitFor("20 70");
  await shell.submit("keys");
  await shell.waitFor("got keys");
  shell.resize({ rows: 30, cols: 90 });
  await shell.waitFor("30 90");
  await shell.press("Ctrl+C");
  await shell.waitFor("code 5");
  assert.match(readFileSync(`${box.path}/a.cast`, "utf8"), /"width":70,"height":20[^]*"r","90x30"/);
});

test("output reaches the terminal unchanged, and a killed child's modes are restored", async () => {
  await using box = createSandbox();
  const modes = ["[>1u", "[?1049;1000;1004;1006;2004;1h", "[?25l", "[>5u", "[>4;2m", "[6 q", "="];
  const child = String.raw`stty raw; printf 'a\nb\r\n\033${modes.join("\\033")}'; kill -9 $$`;
  writeFileSync(`${box.path}/child`, child);
  await using shell = await box.onTerminal(
    'before=$(stty -g); livepty run -- sh child; [ "$before" = "$(stty -g)" ] && echo restored',
  );
  await shell.exited;
  assert.deepEqual(shell.terminal.snapshot(), ["a", " b", "restored"]);
  assert.deepEqual(shell.terminal.modes, new LiveTerminal().modes);
  shell.terminal.feed("\x1b[?1049h");
  assert.equal(shell.terminal.modes.kittyKeyboardFlags, 0);
});

test("with piped output, the keyboard is captured only once the child reads", async () => {
  await using box = createSandbox();
  await using shell = await box.onTerminal(`
    livepty run -- sh -c 'echo up; until [ -e go ]; do sleep 0.02; done; read a; echo "child $a"' |
      { head -n 1; read b </dev/tty; echo "pager $b"; touch go; cat; }`);
  await shell.waitFor("up");
  await shell.type("one\n");
  await shell.waitFor("pager one");
  await shell.type("two\n");
  await shell.waitFor("child two");
});

test("a background job does not access the terminal", async () => {
  await using box = createSandbox();
  await using shell = await box.onTerminal(
    'set -m; livepty run -- echo hello & wait $!; echo "=$?"',
  );
  assert.deepEqual((await shell.waitFor(/hello[^]*=(\d+)/)).groups, ["0"]);
});

test("a background job gets the keyboard once it is in the foreground", async () => {
  await using box = createSandbox();
  await using shell = await box.onTerminal(`set -m
    livepty run -- sh -c 'echo up; read a; echo "child $a"' & read b; echo "shell $b"; fg`);
  await shell.waitFor(/^up/m);
  await shell.type("one\n");
  await shell.waitFor("shell one");
  await shell.type("two\n");
  await shell.waitFor("child two");
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { LiveTerminal } from "../../../src/terminal/live_terminal.ts";
import { classifyPrompt } from "../../../src/terminal/prompt/classify_prompt.ts";
import { getCursorLine } from "../../../src/terminal/prompt/cursor_line.ts";

function renderLine(output, cols = 80) {
  const terminal = new LiveTerminal({ rows: 12, cols });
  terminal.feed(output.replaceAll("\n", "\r\n"));
  return getCursorLine(terminal);
}

const OUTPUTS = {
  none: ["", "done\n", "Type checking\n", "Building:\n", "Press Ctrl+C to stop\n"],
  progress: ["Building...", "42%", "⠋ Installing"],
  ambiguous: ["Fetching", "Installing:", "Step [1/3]", "Name:\n", "Wrong password", "◇  Password"],
  shell: ["$ ", "~/y/n $ ", "ann@host:~/password# ", "press@host:~> ", "src ❯ "],
  repl: [">>> ", "(gdb) ", "sqlite> "],
  continuation: ["> ", "dquote> ", "... "],
  question: [
    "Continue? ",
    "Overwrite [y/N] ",
    "Press Enter...",
    "Are you sure?\n",
    "Change the password (y/n): ",
    "? Save the password? (Y/n) ",
  ],
  field: ["Name: ", "? Project name ", "? Name of the secret store "],
  password: [
    "Password: ",
    "Enter PIN for 'card': ",
    "[sudo] Passwort für al: ",
    "? API key ",
    "? One-time code [input is masked] ",
    "\x1b[?25l◆  Passphrase\n│  _\n└\n",
    "│ Enter the password of │\n│ the database          │\n│ ______ │\n│ <Ok> │\x1b[A\x1b[3G",
    `Enter passphrase for key '/${"long/".repeat(20)}id': `,
  ],
  pager: [":", "--More--(10%)", "(END)"],
};

for (const [kind, outputs] of Object.entries(OUTPUTS)) {
  test(`classifyPrompt recognizes the kind ${kind}`, () => {
    for (const output of outputs) {
      assert.equal(classifyPrompt(renderLine(output)).kind, kind, JSON.stringify(output));
    }
  });
}

test("the label of a menu is its question", () => {
  assert.equal(classifyPrompt(renderLine("? Color\n> red\n  blue\n")).label, "? Color");
});

test("getCursorLine converts the column of the cursor to a string index", () => {
  const { text, textAfter } = renderLine("密码 e\u0301😀: rest\x1b[4D");
  assert.deepEqual([text, textAfter], ["密码 e\u0301😀: ", "rest"]);
});

test("getCursorLine joins soft-wrapped rows", () => {
  for (const prompt of ["Your password: ", "Password?:", "Enter your password:"]) {
    const { text, linesAbove } = renderLine(`a line that wraps\n${prompt}`, 10);
    assert.deepEqual([text, linesAbove], [prompt, ["a line that wraps"]]);
  }
});

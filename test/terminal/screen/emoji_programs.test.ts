// Programs that count the cells of an emoji in different ways must each get the screen they mean.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { spawn } from "../../../mod.ts";
import { getCurrentRelease, requirePrograms } from "../../support/programs.ts";
import { getScriptCommand } from "../../support/runtime.ts";
import { createTempDirectory } from "../../support/temp_directory.ts";

const EMOJI = ["👨\u200d👩\u200d👧", "❤\ufe0f", "👍🏽", "🇩🇪", "1\ufe0f\u20e3"];
const BASH = ["bash", "--norc"];

async function drive(command, steps) {
  using home = createTempDirectory();
  writeFileSync(`${home.path}/file`, EMOJI.map((emoji) => `${emoji} old end\n`).join(""));
  const env = { HOME: home.path, LC_ALL: "C.UTF-8", PS1: "> ", CI: undefined, TMUX: undefined };
  await using session = await spawn(command, { cwd: home.path, env });
  await steps(session);
}

async function editCommandLine(session, emojis) {
  await session.waitFor(/^>$/);
  for (const [index, emoji] of emojis.entries()) {
    await session.type(`git commit -m ${emoji}`);
    await session.waitFor(new RegExp(`^> git commit -m ${[...emoji][0]}`));
    await session.press("Ctrl+W");
    await session.type(`done${index}`);
    await session.waitFor(`done${index}`);
    assert.equal(session.terminal.snapshot()[0], `> git commit -m done${index}`);
    await session.press("Ctrl+U");
  }
}

/** Changes a word after each emoji, for which the editor moves the cursor by its own count. */
async function editFile(session) {
  await session.waitFor("old end");
  for (let row = 1; row <= EMOJI.length; row++) {
    await session.write(`${row}G$bbrO`);
    await session.waitFor((lines) => lines[row - 1].includes("O"));
  }
  const rows = session.terminal.snapshot().slice(0, EMOJI.length);
  assert.deepEqual(rows.map((row) => row.slice(-8)), EMOJI.map(() => " Old end"));
}

test("bash erases an emoji whole", () => drive(BASH, (bash) => editCommandLine(bash, EMOJI)));

test("bash erases a whole emoji inside tmux", requirePrograms("tmux"), () => {
  const tmux = ["tmux", "-u", "-S", "socket", "-f", "/dev/null", "new", "env", "PS1=> ", ...BASH];
  const settings = [";", "set", "-g", "exit-unattached", "on"];
  // tmux 3.3 and bash themselves disagree on a joined emoji.
  return drive([...tmux, ...settings], (tmux) => editCommandLine(tmux, EMOJI.slice(1)));
});

test(
  "vim edits after an emoji",
  requirePrograms("vim"),
  () => drive(["vim", "-n", "-i", "NONE", "-u", "NONE", "file"], editFile),
);

test(
  "Neovim asks for mode 2027, and edits after an emoji",
  requirePrograms(getCurrentRelease("nvim")),
  () =>
    drive([getCurrentRelease("nvim"), "-n", "--clean", "file"], async (nvim) => {
      await nvim.waitFor(() => nvim.terminal.serialize().includes("\x1b[?2027h"));
      await nvim.press("Ctrl+L");
      await editFile(nvim);
      assert.equal(nvim.terminal.cell({ row: 0, col: 0 }).text, EMOJI[0]);
    }),
);

test("an Ink program redraws rows that have emoji", () =>
  drive(getScriptCommand("test/terminal/screen/ink_emoji.ts", ...EMOJI), async (ink) => {
    await ink.exited;
    assert.deepEqual(ink.terminal.snapshot(), EMOJI.map((emoji) => `${emoji} step 2`));
  }));

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { getCurrentRelease, requirePrograms } from "../../support/programs.ts";
import {
  getFixturePath,
  getSettledScreen,
  spawnBash,
  spawnSettled,
} from "../../support/sessions.ts";
import { createTempDirectory } from "../../support/temp_directory.ts";
import { waitUntil } from "../../support/wait_until.ts";

const waitForKittyFlags = (session) =>
  waitUntil(() => session.terminal.modes.kittyKeyboardFlags > 0);

for (
  const [name, editor] of [["Neovim", getCurrentRelease("nvim")], ["Vim", getCurrentRelease("vim")]]
) {
  test(
    `${name} distinguishes chords that have no legacy encoding`,
    requirePrograms(editor),
    async () => {
      using home = createTempDirectory();
      const mappings = ["<C-1> one", "<C-S-A> two", "<S-CR> three"].map((map) =>
        `+inoremap ${map}`
      );
      await using session = await spawnSettled([
        editor,
        "--clean",
        "-n",
        ...mappings,
        "+startinsert",
      ], {
        env: { HOME: home.path },
      });
      await session.waitFor("INSERT");
      await session.press("Ctrl+1", "Ctrl+Shift+A", "Shift+Enter", "Escape");
      await session.waitFor("onetwothree");
    },
  );
}

test("helix receives Ctrl+1 and Super", requirePrograms(getCurrentRelease("hx")), async () => {
  using home = createTempDirectory();
  const config = `${home.path}/config.toml`;
  writeFileSync(config, '[keys.normal]\nC-1 = "insert_mode"\n[keys.insert]\nCmd-k = "select_mode"');
  await using helix = await spawnSettled([getCurrentRelease("hx"), "-c", config], {
    env: { HOME: home.path },
  });
  await waitForKittyFlags(helix);
  await helix.press("Ctrl+1");
  await helix.waitFor("INS");
  await helix.press("Super+k");
  await helix.waitFor("SEL");
});

test(
  "fish 4 receives chords, and its commands get the legacy keys",
  requirePrograms(getCurrentRelease("fish")),
  async () => {
    using home = createTempDirectory();
    const binding = "bind ctrl-shift-a 'commandline -i \"echo o(echo k); cat\"'";
    await using fish = await spawnSettled([getCurrentRelease("fish"), "-N", "-C", binding], {
      env: { HOME: home.path, LANG: "C.UTF-8" },
    });
    await waitForKittyFlags(fish);
    await fish.press("Ctrl+Shift+A", "Enter");
    await fish.waitFor(/^ok$/);
    await waitUntil(() => fish.foreground().name === "cat");
    await assert.rejects(fish.press("Ctrl+1"), { code: "unsupported" });
    await fish.press("Ctrl+C");
    await waitForKittyFlags(fish);
  },
);

test("Ink decodes chords in the kitty protocol", async () => {
  await using ink = await spawnSettled(["node", getFixturePath("ink_keys.mjs")], {
    env: { CI: undefined },
  });
  await waitForKittyFlags(ink);
  await ink.press("Shift+Enter", "Ctrl+1", "Super+k");
  await ink.waitFor("keys: shift+enter ctrl+1 super+k");
});

const CRASH = String.raw`sh -c 'printf "\033[>31u\033[>4;2m"; kill -9 $$'`;

test("bash gets the legacy keys after a program has crashed with the modes set", async () => {
  await using bash = await spawnBash();
  await bash.submit(CRASH);
  await bash.settle();
  await bash.type("wrong");
  await bash.press("Ctrl+U");
  await bash.submit("echo right");
  assert.deepEqual((await getSettledScreen(bash)).slice(-3), ["$ echo right", "right", "$"]);

  // An attached terminal reads the modes, so they are also reset with no input.
  await bash.submit(CRASH);
  await bash.settle();
  await waitUntil(() => bash.terminal.modes.kittyKeyboardFlags === 0);
});

test("in canonical mode, Enter and Ctrl+C work whatever the flags are", async () => {
  await using session = await spawnSettled(["sh", "-c", String.raw`printf '\033[>31u'; exec cat`]);
  await session.submit("line");
  assert.deepEqual(await getSettledScreen(session), ["line", "line"]);
  await session.press("Ctrl+C");
  assert.equal((await session.exited).signal, "SIGINT");
});

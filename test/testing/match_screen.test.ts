import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { expect, launch } from "../../src/testing/mod.ts";
import { launchScript, setHostEnv, SHORT_TIMEOUT } from "./support.ts";
import { getCurrentRelease, requirePrograms } from "../support/programs.ts";
import { createTempDirectory } from "../support/temp_directory.ts";

const HEADER = "# livepty screen, format 1, 24 rows of 80\n";
const unsetCiVariables = () => setHostEnv({ CI: undefined, LIVEPTY_UPDATE: undefined });

test("a missing file is written once the program has settled, and then compared", async () => {
  using _ = unsetCiVariables();
  await using app = await launchScript(
    "echo one; sleep 0.2; echo; echo two; read -s; echo three; read",
  );
  const file = join(app.directory, "new/menu.screen");
  await expect(app).toMatchScreen(file);
  const text = readFileSync(file, "utf8");
  assert.equal(text, `${HEADER}| one\n|\n| two\n`);
  writeFileSync(file, `\ufeff${text.replaceAll("\n", " \r\n")}\r\n`);
  await expect(app).toMatchScreen(pathToFileURL(file));

  await app.press("Enter");
  await app.settle();
  writeFileSync(file, `${HEADER}| one\n| 1.5\n| two\n`);
  await assert.rejects(
    expect(app).toMatchScreen(file, SHORT_TIMEOUT),
    /LIVEPTY_UPDATE=1.*\n {2}\| one\n- \| 1\.5\n\+ \|\n {2}\| two\n\+ \| three\n/s,
  );
  using __ = setHostEnv({ LIVEPTY_UPDATE: "1" });
  await expect(app).toMatchScreen(file);
  assert.equal(readFileSync(file, "utf8"), `${text}| three\n`);
});

test("a screen that is only transient does not match", async () => {
  using _ = unsetCiVariables();
  await using app = await launchScript("echo one; sleep 0.2; echo two");
  const file = join(app.directory, "menu.screen");
  writeFileSync(file, `${HEADER}| one\n`);
  await assert.rejects(expect(app).toMatchScreen(file), /\+ \| two/);
});

test("in CI a missing file fails, and so does another format anywhere", async () => {
  using _ = setHostEnv({ CI: "true", LIVEPTY_UPDATE: undefined });
  await using app = await launchScript("echo one");
  const file = join(app.directory, "menu.screen");
  await assert.rejects(expect(app).toMatchScreen(file), /is missing, and is not written in CI/);
  assert.ok(!existsSync(file));
  writeFileSync(file, "# livepty screen, format 2\n");
  await assert.rejects(
    expect(app).toMatchScreen(file),
    /has format 2, and this version reads format 1/,
  );
  writeFileSync(file, "one\n");
  await assert.rejects(expect(app).toMatchScreen(file), /is not a golden screen/);
  await assert.rejects(expect(app).toMatchScreen(file, { mask: /a/ }), /^TypeError: mask must/);
});

test("a file matches however an editor has saved it", async () => {
  using _ = unsetCiVariables();
  await using app = await launchScript("echo one; echo; echo '  two'; read");
  const file = join(app.directory, "menu.screen");
  const text = `${HEADER}| one\n|\n|   two\n`;
  for (const newline of ["\r", "\r\r\n", "\n\n", "\t\n  "]) {
    writeFileSync(file, `\n${text.replaceAll("\n", newline)}`);
    await expect(app).toMatchScreen(file);
  }
  writeFileSync(file, `\ufeff${text}`, "utf16le");
  await assert.rejects(expect(app).toMatchScreen(file), /UTF-8/);
});

const TEXTUAL_APP = `
from textual.app import App
from textual.widgets import Button, Label
class Demo(App):
    def compose(self):
        yield Button("Save")
        yield Label("ready")
    def on_button_pressed(self):
        self.query_one(Label).update("done")
Demo().run()`;

test(
  "the first write waits for an animation to end",
  requirePrograms(getCurrentRelease("python")),
  async () => {
    using _ = unsetCiVariables();
    using directory = createTempDirectory();
    await using app = await launch([getCurrentRelease("python"), "-c", TEXTUAL_APP], {
      timeout: 30_000,
    });
    await app.getByText("Save").click();
    const file = join(directory.path, "saved.screen");
    await expect(app).toMatchScreen(file, { styles: true });
    const text = readFileSync(file, "utf8");
    // A pressed button swaps the colours of its top and bottom borders.
    const [top, bottom] = ["▔", "▁"].map((border) => RegExp(`fg=(\\d+)»${border}`).exec(text)[1]);
    assert.ok(Number(top) > Number(bottom), text);
    assert.match(text, /done/);
  },
);

test("a screen that never stops changing is still written", async () => {
  using _ = unsetCiVariables();
  await using app = await launchScript(
    String.raw`printf '\e[?1049hn=0'; until read -t 0.1; do printf '\rn=%d' $((++n % 2)); done`,
  );
  const file = join(app.directory, "blink.screen");
  await expect(app).toMatchScreen(file);
  assert.match(readFileSync(file, "utf8"), /^\| n=[01]$/m);
});

test("a stored file matches whether or not it joins a wide character after blanks", async () => {
  await using app = await launchScript(String.raw`printf 'a1\033[999G日\nb2\033[999G本'; read`);
  const file = join(app.directory, "wide.screen");
  for (const first of ["| a <masked> 日", "| a <masked>\n| 日"]) {
    for (const second of ["| b <masked> 本", "| b <masked>\n| 本"]) {
      writeFileSync(file, `${HEADER}${first}\n${second}\n`);
      await expect(app).toMatchScreen(file, { mask: [/\d/] });
    }
  }
  writeFileSync(file, `${HEADER}| a <masked>\n| 本\n| b <masked>\n| 本\n`);
  await assert.rejects(expect(app).toMatchScreen(file, { mask: [/\d/], ...SHORT_TIMEOUT }));
});

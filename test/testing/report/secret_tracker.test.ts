import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { expect } from "../../../src/testing/mod.ts";
import { launchSettled, setHostEnv, SHORT_TIMEOUT } from "../support.ts";

const SECRET = "ZQJXKVW";
const readRaw = (mask) =>
  `stty -icanon -echo; while read -n1 k && [ "$k" ]; do x+=$k; printf '${mask}'; done`;
const PROMPTS = {
  "a terminal with no echo": "read -sp 'Say it: ' x",
  "a prompt that names a password": `printf '\\e[?1049hPassword: '; ${readRaw("")}`,
  "a field below its label": `printf 'Paste the token, then press Enter\\n\\n[ ]'; ${readRaw("")}`,
  "a prompt that shows stars": `printf '\\e[?1049hSay it: '; ${readRaw("*")}`,
};
const INPUTS = [
  (app) => app.submit(SECRET),
  (app) => app.type(`${SECRET}\n`),
  (app) => app.write(`${SECRET}\n`),
  (app) => app.press(...SECRET, "Enter"),
  (app) => app.paste(SECRET).then(() => app.press("Enter")),
  async (app) => {
    for (const key of `${SECRET}\n`) await app.type(key);
  },
  async (app) => {
    for (const key of [...SECRET, "Enter"]) await app.press(key).then(() => app.settle());
  },
];

/** No other word in an error or a report consists of the secret's letters. */
function assertRedacted(error, description) {
  const page = readFileSync(error.report, "utf8");
  const text = [error.stack, error.summary, ...error.screen, page].join("\n")
    .replaceAll(/livepty-\w+-?\w*|\/tmp\/\S*/g, "");
  assert.doesNotMatch(text, /\b[ZQJXKVW]+\b/, description);
  assert.match(error.message, /\(hidden\)/);
}

for (const [name, prompt] of Object.entries(PROMPTS)) {
  test(`a password that is typed at ${name} is redacted when it is printed back`, async () => {
    for (const send of INPUTS) {
      // The second copy wraps.
      await using app = await launchSettled(`${prompt}; printf '\\ngot %s\\n%84s.' $x $x`);
      await send(app);
      await expect(app).toExit(0);
      const failures = [
        () => expect(app.getByText(SECRET)).not.toBeVisible(),
        () => app.waitFor("none"),
      ];
      for (const fail of failures) {
        assertRedacted(await fail().catch((error) => error), String(send));
      }
    }
  });
}

test("a password is redacted in a box, a link, a golden diff, and at the top of the screen", async () => {
  using _ = setHostEnv({ LIVEPTY_UPDATE: undefined });
  const outputs = [
    String.raw`printf '\n│ \e[1m%s\e[m │\n│ \e[31m%s\e[m │' ${"${x:0:3} ${x:3}"}`,
    String.raw`printf '%s \e]8;;https://example.com/%s\alink\e]8;;\a' $x $x`,
    String.raw`printf '\n%83s' $x; yes '' | head -23`,
  ];
  for (const output of outputs) {
    await using app = await launchSettled(`read -sp 'Password: ' x; ${output}; read`);
    await app.submitSecret(SECRET);
    await app.settle();
    const file = join(app.directory, "empty.screen");
    writeFileSync(file, "# livepty screen, format 1, 24 rows of 80\n");
    const options = { styles: true, ...SHORT_TIMEOUT };
    assertRedacted(await expect(app).toMatchScreen(file, options).catch((error) => error), output);
  }
});

test("a short password, and one that was corrected with Backspace, are redacted", async () => {
  for (const keys of [[..."ZQJ"], [..."ZQa", "Backspace", ..."JXK"]]) {
    await using app = await launchSettled(`read -sp 'PIN: ' x; echo "got $x"`);
    await app.press(...keys, "Enter");
    assertRedacted(await app.waitFor("none").catch((error) => error), String(keys));
  }
});

test("ordinary input is kept, even on a screen that mentions a password", async () => {
  const text = String.raw`printf '\e[?1049hChange token\n'; read -sn1; read -p 'Name: '`;
  await using app = await launchSettled(`${text}; echo "Hi, $REPLY"; read`);
  await app.type("iAda Lovelace\n");
  await app.settle();
  await assert.rejects(expect(app).toExit(0, SHORT_TIMEOUT), /Hi, Ada Lovelace/);
});

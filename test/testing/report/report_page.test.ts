import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { expect } from "../../../src/testing/mod.ts";
import { launchBrowser } from "../../support/browser.ts";
import { requirePrograms } from "../../support/programs.ts";
import { launchSettled, SHORT_TIMEOUT } from "../support.ts";

const MARKUP = "</pre><script>document.title=1</script><img src=x>";

test(
  "a report shows each step, and a child's text stays text",
  requirePrograms("chromium"),
  async () => {
    await using app = await launchSettled(
      `read -p 'Name? ' x; echo "hi $x"; read -s; echo later; read`,
    );
    await app.submit(MARKUP);
    await app.settle();
    await app.press("Enter");
    await app.settle();
    const { report } = await expect(app.getByText("bye")).toBeVisible(SHORT_TIMEOUT).catch((
      error,
    ) => error);

    await using browser = await launchBrowser();
    const page = await browser.newPage();
    await page.goto(pathToFileURL(report).href);
    assert.equal(await page.locator("script, img").count(), 0);
    assert.match(await page.locator(".failure").textContent(), /^Expected "bye" to be visible/);
    const names = ["settle", `submit "${MARKUP}"`, "settle", "press Enter", "settle"];
    assert.deepEqual(await page.locator("code").allTextContents(), [
      ...names,
      'expect "bye" to be visible',
    ]);
    assert.match(
      await page.locator("small").first().textContent(),
      /^at \d+ ms · took \d+ ms · waiting, by \w+ evidence/,
    );
    const screens = await page.locator(".screen").allTextContents();
    assert.deepEqual(screens.slice(0, 2), ["Name?", `Name? ${MARKUP}\nhi ${MARKUP}`]);
  },
);

import assert from "node:assert/strict";
import { localHost } from "../../mod.ts";
import { viewer } from "../../src/viewer/mod.ts";
import { startApiServer } from "../support/api_server.ts";
import { launchBrowser } from "../support/browser.ts";

export const DESKTOP = { viewport: { width: 1200, height: 700 } };
export const PHONE = { viewport: { width: 390, height: 700 }, isMobile: true, hasTouch: true };

/** An API with the viewer, whose `start` runs a bash script as a session and waits for its text. */
export async function startViewerServer() {
  const server = await startApiServer({ host: localHost, viewer });
  async function start(id, script, text, size = undefined) {
    await server.post(`/sessions/${id}`, { command: ["bash", "-c", script], size });
    assert.equal((await server.post(`/sessions/${id}/wait`, { text })).status, 200);
  }
  const info = async (id) => (await server.get(`/sessions/${id}`)).body;
  return { ...server, start, info };
}

/** Opens an address in a new browser. At the end of its scope, an error on the page fails the test. */
export async function openViewer(address, device = DESKTOP) {
  const browser = await launchBrowser();
  const page = await browser.newPage({
    ...device,
    permissions: ["clipboard-read", "clipboard-write"],
  });
  const pageErrors = [];
  page.on("pageerror", (error) => pageErrors.push(error.message));
  await page.goto(address);
  return {
    page,
    waitForText: (selector, text) => page.locator(selector, { hasText: text }).first().waitFor(),
    typing: page.getByLabel("Allow typing"),
    /** Whether the element is wholly in the window, and nothing clips it. */
    isInViewport: (locator) =>
      locator.evaluate((target) =>
        new Promise((resolve) =>
          new IntersectionObserver(([entry]) => resolve(entry.intersectionRatio > 0.95)).observe(
            target,
          )
        )
      ),
    paste: (text) =>
      page.locator("#live textarea").evaluate((box, text) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", text);
        box.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
      }, text),
    async [Symbol.asyncDispose]() {
      await browser.close();
      assert.deepEqual(pageErrors, []);
    },
  };
}

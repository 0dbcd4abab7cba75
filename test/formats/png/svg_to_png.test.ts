import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { formatScreen, LiveTerminal, render } from "../../../src/formats/mod.ts";
import { findProgram, requirePrograms } from "../../support/programs.ts";
import { getProjectPath, getScriptCommand } from "../../support/runtime.ts";
import { createTempDirectory } from "../../support/temp_directory.ts";

function createTerminal(output, size = { rows: 4, cols: 8 }) {
  const terminal = new LiveTerminal(size);
  terminal.feed(`\x1b[?25l${output}`);
  return terminal;
}

const png = async (output) => Buffer.from(await formatScreen(createTerminal(output), "png"));

test("a PNG has the size of its screen, and shows it as it was at the call", async () => {
  const terminal = createTerminal("one");
  const drawing = formatScreen(terminal, "png");
  terminal.feed("two");
  const image = Buffer.from(await drawing);
  assert.equal(image.toString("latin1", 1, 4), "PNG");
  assert.deepEqual([image.readUInt32BE(16), image.readUInt32BE(20)], [8 * 9 + 16, 4 * 18 + 16]);
  assert.ok(image.equals(await png("one")));
});

test("each style and script has glyphs of its own", async () => {
  const outputs = [
    "",
    "a",
    "\x1b[1ma",
    "\x1b[3ma",
    "\x1b[31ma",
    "日",
    "本",
    "🚀",
    "🐛",
    "ש",
    "⠋",
    "⠙",
  ];
  const images = await Promise.all(outputs.map(png));
  assert.equal(new Set(images.map((image) => image.toString("hex"))).size, outputs.length);
});

test("render gives one part, and rejects a image that is too large", async () => {
  const parts = (log) => Array.fromAsync(render(new Blob([log]).stream(), { format: "png" }));
  const [image, ...others] = await parts("a\tb\nc\n");
  assert.deepEqual([Buffer.from(image).readUInt32BE(16), others], [9 * 9 + 16, []]);
  await assert.rejects(parts(`${"x".repeat(80)}\n`.repeat(2000)), {
    name: "RenderError",
    message: /16 million pixels/,
  });
});

const DRAW_PNG = "test/formats/programs/draw_png.ts";
const getOutput = ([program, ...args]) => execFileSync(program, args, { encoding: "utf8" });

test("a PNG is drawn on another thread, which does not keep the host alive", () => {
  assert.equal(getOutput(getScriptCommand(DRAW_PNG)), "PNG PNG on another thread\n");
});

test(
  "an executable has that thread too, and a bundle falls back to the main thread",
  requirePrograms("bun"),
  () => {
    using directory = createTempDirectory();
    const [bun, entry, built] = [
      findProgram("bun"),
      getProjectPath(DRAW_PNG),
      `${directory.path}/built`,
    ];
    execFileSync(bun, [getProjectPath("scripts/compile.ts"), built, entry], {
      cwd: directory.path,
    });
    assert.equal(getOutput([built]), "PNG PNG on another thread\n");
    execFileSync(bun, ["build", "--target=bun", entry, "--outfile", `${built}.js`]);
    assert.equal(getOutput([bun, `${built}.js`]), "PNG PNG on this thread\n");
  },
);

test("box lines and blocks have no seams, at any zoom", requirePrograms("chromium"), async () => {
  const terminal = createTerminal("┌─┬─╮█╔═\r\n│ ┃ │█║\r\n├─╂─┤█╠═\r\n╰─┴─┘█╚═");
  const images = [
    ["image/png", await formatScreen(terminal, "png"), [1]],
    ["image/svg+xml", formatScreen(terminal, "svg"), [1, 1.25, 2, 2.7]],
  ];
  // Segments that must be lit throughout, in pixels from the grid's corner: x, y, width, height.
  const segments = [[4, 8, 32, 1], [4, 8, 1, 45], [22, 8, 1, 54], [46, 0, 7, 72], [57, 8, 1, 54]];
  await using browser = await chromium.launch({ executablePath: findProgram("chromium") });
  const page = await browser.newPage();
  for (const [type, image, zooms] of images) {
    const url = `data:${type};base64,${Buffer.from(image).toString("base64")}`;
    const darkest = await page.evaluate(async ({ url, zooms, segments }) => {
      const image = Object.assign(new Image(), { src: url });
      await image.decode();
      return zooms.flatMap((zoom) => {
        const canvas = new OffscreenCanvas(300, 300).getContext("2d");
        canvas.drawImage(image, 0, 0, image.width * zoom, image.height * zoom);
        return segments.map(([x, y, width, height]) => {
          const start = [x, y].map((at) => Math.floor((at + 8.5) * zoom));
          const extent = [width, height].map((length) => Math.floor((length - 1) * zoom) || 1);
          return Math.min(...canvas.getImageData(...start, ...extent).data);
        });
      });
    }, { url, zooms, segments });
    assert.ok(darkest.every((value) => value > 200), `${type}: ${darkest}`);
  }
});

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { run } from "../../mod.ts";
import { render, TEXT_FORMATS } from "../../src/formats/mod.ts";
import { requirePrograms } from "../support/programs.ts";
import { createTempDirectory } from "../support/temp_directory.ts";
import { renderToString } from "./render_to_string.ts";

const OUTPUT = "10%\r100%\r\n\r\n\x1b[32mdoné 🚀\x1b[0m\r\n";
const EXPECTED = "100%\n\ndoné 🚀\n";
const header = (fields = "") => `Script started on 2027-01-02 08:00:00+00:00 [${fields}]\n`;
const FOOTER = `\nScript done on 2027-01-02 08:00:01+00:00 [COMMAND_EXIT_CODE="0"]\n`;
const FILES = {
  log: OUTPUT,
  typescript: header(`COMMAND="make" <not executed on terminal>`) + OUTPUT + FOOTER,
  v1: `${
    JSON.stringify({ version: 1, width: 80, height: 24, stdout: [[0.1, OUTPUT]] }, null, 2)
  }\n`,
  v2: `{"version":2,"width":80,"height":24}\n${JSON.stringify([0.1, "o", OUTPUT])}\n`,
  v3: `{"version":3,"term":{"cols":80,"rows":24}}\n# note\n${JSON.stringify([0, "o", OUTPUT])}\n`,
};

for (const [kind, file] of Object.entries(FILES)) {
  test(`${kind}: the same result however the file was saved or chunked`, async () => {
    const saved = [
      file,
      `\ufeff${file}`,
      file.replaceAll("\r\n", "\n"),
      file.replace(/\r?\n/g, "\r\n"),
      file.replaceAll("\n", "\r\n"),
      file.trimEnd(),
      `${file}\n\n`,
    ];
    for (const text of saved) {
      for (const options of [{}, { step: 1 }, { screen: true }]) {
        assert.equal(
          await renderToString(text, options),
          EXPECTED,
          JSON.stringify({ text, options }),
        );
      }
    }
  });
}

test("CR line endings are read in an asciicast, and rejected in a typescript", async () => {
  const convert = (file) => file.replace(/\r?\n/g, "\r");
  for (const file of [FILES.v1, FILES.v2, FILES.v3]) {
    assert.equal(await renderToString(convert(file)), EXPECTED);
  }
  // There, a CR cannot be told from a redraw.
  await assert.rejects(renderToString(convert(FILES.typescript)), /lines end in CR/);
});

test("every format is a whole document, also of an empty input", async () => {
  assert.equal(
    await renderToString("\x1b[31ma\nb", { format: "ansi" }),
    "\x1b[0;31ma\x1b[0m\n\x1b[0;31mb\x1b[0m\n",
  );
  assert.deepEqual(JSON.parse(await renderToString("a\n\x1b[1mb", { format: "json" })), [
    { text: "a", spans: [{ text: "a", width: 1 }] },
    { text: "b", spans: [{ text: "b", width: 1, bold: true }] },
  ]);
  assert.deepEqual(JSON.parse(await renderToString("", { format: "json" })), []);
  assert.match(
    await renderToString("a<\nb", { format: "html" }),
    /^<!doctype[^]*>\na&lt;\nb\n<\/pre>\n$/,
  );
  assert.match(await renderToString("", { format: "svg" }), /^<svg [^]*<\/svg>\n$/);
});

test("the size is used where the file states none", async () => {
  const options = { screen: true, size: { rows: 2, cols: 4 } };
  assert.equal(await renderToString("abcdefghij", options), "efgh\nij\n");
  const typescript = header(`TERM="xterm" TTY="/dev/pts/0" COLUMNS="5" LINES="3"`);
  assert.equal(
    await renderToString(`${typescript}abcdefghijk${FOOTER}`, options),
    "abcde\nfghij\nk\n",
  );
});

test("a full-screen program's bare line feed keeps its column on the last screen", async () => {
  for (const step of [1, Infinity]) {
    const padding = ".".repeat(5000);
    assert.equal(
      await renderToString(`${padding}\x1b[?1049h\x1b[Hab\ncd`, { screen: true, step }),
      "ab\n  cd\n",
    );
  }
  assert.equal(await renderToString("\x1b[?1049hx\x1b[?1049lab\ncd", { screen: true }), "ab\ncd\n");
});

test("a typescript of several sessions loses only script's own lines", async () => {
  const long = "line 🚀\r\n".repeat(5000);
  const file = header(`COMMAND="echo a\necho b" <not executed on terminal>`) + long + "last" +
    FOOTER +
    header() + "Script done on time\r\nend\r\n" + FOOTER;
  const expected = `${long.replaceAll("\r", "")}last\nScript done on time\nend\n`;
  for (const step of [7, 4099, Infinity]) {
    assert.equal(await renderToString(file, { step }), expected);
  }
});

test("an edited first line loses no output", async () => {
  const file = `${header(`COMMAND="ls" <not executed on terminal>`).trim()} note\n["a"]\n${FOOTER}`;
  assert.equal(await renderToString(file), `["a"]\n`);
});

test("a typescript that script itself wrote", requirePrograms("script"), async () => {
  using directory = createTempDirectory();
  const path = join(directory.path, "typescript");
  const command = process.platform === "darwin"
    ? ["script", "-q", path, "echo", "hello"]
    : ["script", "-c", "echo hello", path];
  await run(command, { env: { LC_ALL: "C", SHELL: "/bin/sh" } });
  assert.equal(await renderToString(readFileSync(path)), "hello\n");
});

test("a log of JSON lines is a log", async () => {
  for (const first of [`{"version":2,"rows":7}`, `{"a":{"version":2,"width":3}}`, `{"cut": "sho`]) {
    const log = `${first}\n{"width":3}\n`;
    assert.equal(await renderToString(log), log);
  }
});

test("UTF-16 and compressed files are rejected by name", async () => {
  const utf16 = Buffer.from("\ufeffhello", "utf16le");
  await assert.rejects(renderToString(utf16), { name: "RenderError", message: /UTF-16/ });
  await assert.rejects(renderToString(utf16.swap16()), { name: "RenderError", message: /UTF-16/ });
  await assert.rejects(renderToString(gzipSync("hello")), {
    name: "RenderError",
    message: / zcat/,
  });
  const starts = {
    zstdcat: "28b52ffd0458",
    xzcat: "fd377a585a000004",
    bzcat: "425a6839314159265359",
    unzip: "504b03041400",
  };
  for (const [tool, hex] of Object.entries(starts)) {
    const message = new RegExp(tool);
    await assert.rejects(renderToString(Buffer.from(hex, "hex")), { name: "RenderError", message });
  }
});

test("input that is not a stream of bytes is rejected, not treated as an empty file", async () => {
  for (const input of [Buffer.from("hello"), "hello", [new ArrayBuffer(5)]]) {
    await assert.rejects(Array.fromAsync(render(input)), {
      name: "TypeError",
      message: /Uint8Array chunks/,
    });
  }
});

test("invalid options throw before any input is read", () => {
  assert.throws(() => render(new ReadableStream(), { format: "pdf" }), TypeError);
  assert.throws(() => render(new ReadableStream(), { size: { rows: 5000, cols: 80 } }), RangeError);
});

test("an endless input streams, and is cancelled when iteration stops", async () => {
  for (const format of TEXT_FORMATS.filter((format) => format !== "svg")) {
    let cancelled = false;
    const endless = new ReadableStream({
      pull: (controller) => controller.enqueue(new TextEncoder().encode("again\n".repeat(1000))),
      cancel: () => void (cancelled = true),
    });
    for await (const part of render(endless, { format })) {
      assert.match(part, /again/);
      break;
    }
    assert.ok(cancelled, format);
  }
});

test("a long run of blank lines comes in parts of a bounded size", async () => {
  const log = new Blob(["\n".repeat(400_000), "end"]);
  const parts = await Array.fromAsync(render(log.stream()));
  assert.equal(parts.join(""), `${await log.text()}\n`);
  assert.ok(parts.every((part) => part.length < 200_000));
});

test("output that fills a huge screen over and over lets timers run", async () => {
  const header = JSON.stringify({ version: 2, width: 1000, height: 1000 });
  const event = JSON.stringify([0, "o", "\x1b#8\x1b[2J".repeat(100_000)]);
  let ticked = false;
  for await (const part of render(new Blob([header, "\n", event]).stream())) {
    assert.ok(part.length < 200_000);
    if (ticked) break;
    setTimeout(() => ticked = true);
  }
  assert.ok(ticked);
});

test("an SVG over its limit is rejected", async () => {
  await assert.rejects(renderToString("x\n".repeat(10_001), { format: "svg" }), {
    name: "RenderError",
    message: /at most 10000 lines/,
  });
});

test("a line that changes colour without end is streamed, and stays one line", async () => {
  const log = new Blob(["\x1b[31ma\x1b[32mb".repeat(50_000)]);
  const parts = await Array.fromAsync(render(log.stream(), { format: "html" }));
  assert.ok(parts.every((part) => part.length < 1_000_000));
  const text = parts.join("").replace(/^[^]*<pre.*\n|<\/?(span|pre)[^>]*>/g, "");
  assert.ok(text === `${"ab".repeat(50_000)}\n\n`);
});

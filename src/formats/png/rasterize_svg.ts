// This file and those that it loads are several megabytes. `drawPng` loads it on first use.
import { initWasm, Resvg } from "@resvg/resvg-wasm";
import { files } from "./renderer.generated.js";

/** Characters that DejaVu Sans Mono covers. Other fonts take ten times as long to open. */
const IN_MAIN_FONT =
  /^[\0-\u017f\u0391-\u03c9\u0400-\u045f\u2010-\u2026\u2190-\u21ff\u25a0-\u25ff✓✔✗✘✖❯]*$/;

let renderer: Promise<Uint8Array[]> | undefined;
let otherScripts: Promise<Uint8Array[]> | undefined;

/** Draws an SVG with the embedded fonts, on this thread. */
export async function rasterizeSvg(svg: string): Promise<Uint8Array<ArrayBuffer>> {
  const fontBuffers = [...await (renderer ??= startRenderer())];
  if (!IN_MAIN_FONT.test(svg)) {
    otherScripts ??= import("./other_scripts.generated.js").then(({ files }) => unpack(files));
    fontBuffers.push(...await otherScripts);
  }
  const image = new Resvg(svg, { font: { fontBuffers } });
  const pixels = image.render();
  try {
    return pixels.asPng() as Uint8Array<ArrayBuffer>;
  } finally {
    pixels.free();
    image.free();
  }
}

/** Resolves with the main fonts. */
async function startRenderer(): Promise<Uint8Array[]> {
  const [wasm, ...fonts] = await unpack(files);
  await initWasm(wasm).catch((error) => {
    // The host may use resvg as well.
    if (!/Already initialized/.test(error.message)) throw error;
  });
  return fonts;
}

function unpack(files: string[]): Promise<Uint8Array<ArrayBuffer>[]> {
  return Promise.all(files.map(async (base64) => {
    const { body } = await fetch(`data:application/gzip;base64,${base64}`);
    return new Response(body!.pipeThrough(new DecompressionStream("gzip"))).bytes();
  }));
}

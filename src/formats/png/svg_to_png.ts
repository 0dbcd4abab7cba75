import { createArgumentError } from "../../base/checks.ts";
import { RenderError } from "../render_error.ts";

/** Rasterizing takes 4 bytes per pixel. */
const MAX_PIXELS = 16_000_000;

/** Converts the output of `SvgWriter` to a PNG of the same size. */
export async function svgToPng(svg: string): Promise<Uint8Array<ArrayBuffer>> {
  const [, width, height] = /width="(\d+)" height="(\d+)"/.exec(svg)!;
  if (Number(width) * Number(height) > MAX_PIXELS) {
    throw new RenderError(
      `A PNG can have at most 16 million pixels, and this one would be ${width}×${height}: ` +
        "use the svg or html format, or draw fewer lines",
    );
  }
  // package.json keeps this out of a bundle for browsers, which then lacks it or has it empty.
  const { drawPng, cause } = await import("./draw_png.ts").catch((cause) => ({ cause })) as {
    drawPng?: (svg: string) => Promise<Uint8Array<ArrayBuffer>>;
    cause?: unknown;
  };
  if (drawPng) return drawPng(svg);
  throw Object.assign(createArgumentError("This build has no PNG renderer: use the svg format."), {
    cause,
  });
}

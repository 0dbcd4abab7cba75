import { render } from "../../src/formats/mod.ts";

/** The whole document for a file, which is delivered `step` bytes at a time. */
export async function renderToString(file, { step = Infinity, ...options } = {}) {
  const bytes = typeof file === "string" ? new TextEncoder().encode(file) : file;
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += step) yield bytes.subarray(at, at + step);
  }
  return (await Array.fromAsync(render(chunks(), options))).join("");
}

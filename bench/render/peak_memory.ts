// Renders a coloured log of the given megabytes in the given format, and prints its peak memory.
import process from "node:process";
import { type Format, render } from "../../src/formats/mod.ts";

const [megabytes, format] = process.argv.slice(2);
const block = new TextEncoder().encode(
  Array.from(
    { length: 1000 },
    (_, step) => `\x1b[32mINFO\x1b[0m step ${step} ${"of the build ".repeat(step % 12)}\r\n`,
  ).join(""),
);

async function* generateLog(): AsyncGenerator<Uint8Array> {
  for (let sent = 0; sent < Number(megabytes) * 1e6; sent += block.length) {
    yield block.slice();
  }
}

let peak = 0;
for await (const _ of render(generateLog(), { format: format as Format })) {
  peak = Math.max(peak, process.memoryUsage.rss());
}
console.log(String(peak / 1e6));

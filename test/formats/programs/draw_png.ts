// Draws two images, prints what came of it, and must then end by itself.
import { formatScreen, LiveTerminal } from "../../../src/formats/mod.ts";

let drewHere = false;
const { instantiate } = WebAssembly;
WebAssembly.instantiate = ((...args) => {
  drewHere = true;
  return instantiate(...args);
}) as typeof instantiate;

const terminal = new LiveTerminal();
const kinds = [];
for (const text of ["plain", "日本"]) {
  terminal.feed(text);
  kinds.push(String.fromCharCode(...(await formatScreen(terminal, "png")).subarray(1, 4)));
}
console.log(kinds.join(" "), drewHere ? "on this thread" : "on another thread");

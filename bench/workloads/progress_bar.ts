// Redraws a download's bar in place, across the whole row, as pip and tqdm do.
import process from "node:process";

const STEPS = 4000;
const width = process.stdout.columns - 40;

let text = "";
for (let step = 0; step <= STEPS; step++) {
  const done = Math.floor(width * step / STEPS);
  const bar = `\x1b[35m${"━".repeat(done)}\x1b[90m${"━".repeat(width - done)}\x1b[0m`;
  text += `\r${bar} ${(step / 7).toFixed(1)}/571.4 MB ${
    (20 + step % 97 / 10).toFixed(1)
  } MB/s\x1b[K`;
}
process.stdout.write(`${text}\n`);

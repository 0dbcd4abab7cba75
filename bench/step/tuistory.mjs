// Prints the duration in ms of each tuistory step, including its default idle delay. Runs on Node.
import process from "node:process";
import { launchTerminal } from "tuistory";

const { command, line } = JSON.parse(process.argv[2]);
const session = await launchTerminal({
  command: command[0],
  args: command.slice(1),
  rows: 24,
  cols: 80,
});
await session.waitForText(/[$#>]$/m);
const durationsMs = [];
for (let n = 1001; n <= 1005; n++) {
  const start = performance.now();
  // Its `type` pauses between keys; this leaves only the wait.
  session.writeRaw(line.replace("N", n));
  await session.press("enter");
  const text = await session.text({ immediate: true });
  durationsMs.push(performance.now() - start);
  if (!text.includes(n * 7)) {
    throw new Error(`Expected ${n * 7} on the screen:\n${text}`);
  }
}
console.log(JSON.stringify(durationsMs));
session.close();
process.exit();

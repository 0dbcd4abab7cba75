// Prints the duration in ms of importing a module and running `true` with it.
import process from "node:process";

const start = performance.now();
const { run } = await import(process.argv[2]);
await run(["true"]);
console.log(String(performance.now() - start));

// Prints the duration in ms of importing a module in a new process. It has no other import.
const name = globalThis.Deno?.args[0] ?? globalThis.process.argv[2];
const start = performance.now();
await import(name);
console.log(String(performance.now() - start));

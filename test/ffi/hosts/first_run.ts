// Imports the package and runs a program, optionally simulating another system. It prints how many
// libraries the import opened, and the result of the run.
import process from "node:process";

const [platform, arch] = process.argv.slice(2);
for (const [name, value] of Object.entries({ platform, arch })) {
  if (value) Object.defineProperty(process, name, { value });
}
if (platform && globalThis.Deno) {
  Object.defineProperty(Deno, "build", { value: { ...Deno.build, os: platform, arch } });
}

const ffi = globalThis.Deno ?? process.getBuiltinModule(globalThis.Bun ? "bun:ffi" : "node:ffi") ??
  {};
const { dlopen } = ffi;
let opened = 0;
ffi.dlopen = (...args) => (opened++, dlopen(...args));

const { LiveTerminal, spawn } = await import("../../../mod.ts");
new LiveTerminal().feed("needs no FFI");
const openedByImport = opened;
try {
  await using session = await spawn(["cat"]);
  await session.submit("hello");
  const { state } = await session.settle();
  const lines = session.terminal.snapshot();
  console.log(JSON.stringify({ openedByImport, openedByRun: opened > 0, state, lines }));
} catch ({ message }) {
  console.log(JSON.stringify({ openedByImport, message }));
}

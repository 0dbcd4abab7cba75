// Deno takes 9 ms to initialize `node:process`. So ffi/ and src/pty/ do not import it, and touch the
// global `process` only on paths that a launch on Deno does not take.
const build = globalThis.Deno?.build;
const ARCHES: Record<string, string> = { x86_64: "x64", aarch64: "arm64" };

/** The runtime, operating system and architecture, by Node's names. */
export const host = {
  runtime: build ? "deno" : process.versions.bun ? "bun" : "node",
  system: build?.os ?? process.platform,
  arch: build ? ARCHES[build.arch] ?? build.arch : process.arch,
} as const;

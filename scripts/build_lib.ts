// Writes lib/, the JavaScript and declarations of the npm package. Bun runs the source, but Deno
// and Node reject TypeScript inside node_modules.
import { execFileSync } from "node:child_process";
import { globSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, relative } from "node:path";

const entryPoints = Object.values<string>(JSON.parse(readFileSync("deno.json", "utf8")).exports);

rmSync("lib", { recursive: true, force: true });
// `npm run check` checks the types, with Deno's globals.
execFileSync("node_modules/.bin/tsc", [
  ...["--noCheck", "--declaration", "--rewriteRelativeImportExtensions", "--verbatimModuleSyntax"],
  ...["--target", "esnext", "--module", "nodenext", "--types", "node"],
  ...["--rootDir", ".", "--outDir", "lib", ...entryPoints],
], { stdio: "inherit" });

for (const path of globSync("lib/**/*.d.ts")) {
  // The declarations use `Symbol.asyncDispose`, which a user's `target` may lack.
  const isEntryPoint = entryPoints.includes(path.replace(/^lib(.*)\.d\.ts$/, ".$1.ts"));
  const header = isEntryPoint ? `/// <reference lib="esnext.disposable" />\n` : "";
  const text = readFileSync(path, "utf8")
    .replace(/^#!.*\n/, "")
    // tsc rewrites the extensions of imports only in JavaScript.
    .replace(/((?:from |import\()"\.[^"]*)\.ts"/g, '$1.js"')
    // Only internal declarations use Node's types, which a user may not have installed.
    .replace(/^import .* from "node:/gm, "// @ts-ignore\n$&");
  writeFileSync(path, header + text);
}

// The PNG renderer and its fonts are half of the package, so lib/ shares them with src/.
for (const path of globSync("src/**/*.generated.js")) {
  writeFileSync(`lib/${path}`, `export * from "${relative(dirname(`lib/${path}`), path)}";\n`);
}

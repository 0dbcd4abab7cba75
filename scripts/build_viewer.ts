// Part of `npm run build`: bundles the viewer's page and xterm.js into a module, which a package
// and a compiled executable can both contain.
import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";
import { FONTS } from "../src/formats/write/markup.ts";

const readText = (path: string): string => readFileSync(path, "utf8");

const licenses = ["@xterm/xterm/LICENSE", "get-east-asian-width/license", "leven/license"]
  .map((path) => readText(`node_modules/${path}`)).join("\n");
const [script] = buildSync({
  entryPoints: ["src/viewer/page/main.ts"],
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  write: false,
}).outputFiles;
const styles = [
  readText("node_modules/@xterm/xterm/css/xterm.css"),
  `:root { --fonts: ${FONTS} }`,
  readText("src/viewer/page/page.css"),
];

const assets = {
  "/": { type: "text/html; charset=utf-8", body: readText("src/viewer/page/index.html") },
  "/viewer/page.js": {
    type: "text/javascript; charset=utf-8",
    body: `/*!\n${licenses}*/\n${script.text}`,
  },
  "/viewer/page.css": { type: "text/css; charset=utf-8", body: styles.join("\n") },
};
writeFileSync(
  "src/viewer/assets.generated.ts",
  `// deno-fmt-ignore-file
// Written by \`npm run build\`.
import type { StaticFiles } from "../http/types.ts";

export const assets: StaticFiles = ${JSON.stringify(assets, null, 2)};
`,
);
